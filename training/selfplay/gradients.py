"""The gradients of `trainer.ppo_loss`, by hand, for the fast path. The tests hold them to autograd's."""

import math
from typing import Any

import numpy as np

from ...agents.policy.inputs import Legal
from ...envs.compiler.jit import kernel
from ...envs.engine.core import Array

_METRICS = ("policy_gradient_loss", "entropy", "approx_kl", "clip_fraction")


@kernel
def _policy_gradient(
    starts: Array, logits: Array, targets: Any, clip: float, entropy_weight: float, gradient: Array
) -> tuple[float, float, float, float]:
    """Fill `gradient`, and return the sum of each of `_METRICS`."""
    losses = entropies = divergences = clipped = 0.0
    for move, chosen in enumerate(targets.chosen):
        legal, top = range(np.uint64(starts[move]), np.uint64(starts[move + 1])), logits[chosen]
        for index in legal:
            top = max(top, logits[index])
        total = weighted = np.float32(0)
        for index in legal:
            gradient[index] = math.exp(logits[index] - top)  # the probability, times `total`
            total += gradient[index]
            weighted += gradient[index] * logits[index]
        log_total, mean_logit = top + math.log(total), weighted / total
        log_ratio = logits[chosen] - log_total - targets.log_probs[move]
        ratio, advantage = math.exp(log_ratio), targets.advantages[move]
        # Ratios are compared, as two products of different precision would differ by rounding alone.
        bounded = min(ratio, 1 + clip) if advantage > 0 else max(ratio, 1 - clip)
        d_gain = ratio * advantage if bounded == ratio else 0.0  # for the chosen log-probability
        for index in legal:
            gradient[index] *= (d_gain + entropy_weight * (logits[index] - mean_logit)) * (1 / total)
        gradient[chosen] -= d_gain

        losses -= bounded * advantage
        entropies += log_total - mean_logit
        divergences += ratio - 1 - log_ratio
        clipped += abs(ratio - 1) > clip
    return losses, entropies, divergences, clipped


def ppo_gradients(
    legal: Legal,
    logits: Array,
    values: Array,
    targets: Any,
    *,
    clip: float,
    entropy_weight: float,
    value_weight: float,
) -> tuple[Array, Array, dict[str, float]]:
    d_logits, errors = np.empty_like(logits), values - targets.returns
    sums = _policy_gradient(legal.starts, logits, targets, clip, entropy_weight, d_logits)
    metrics = {name: total / len(values) for name, total in zip(_METRICS, sums, strict=True)}
    metrics["value_loss"] = np.vdot(errors, errors) / errors.size
    return d_logits, errors * (2 * value_weight / values.shape[1]), metrics
