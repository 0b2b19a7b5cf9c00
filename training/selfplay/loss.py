"""PPO's loss for the policy, over the legal actions alone.

In torch, a softmax over lists of different lengths takes longer than the network does. So a kernel works
out the loss's gradient for each logit, and torch carries it back from there.
"""

import math

import numpy as np
import torch
from torch import Tensor

from ...agents.policy.inputs import Legal
from ...envs.compiler.jit import kernel
from ...envs.engine.core import Array

_MEASURES = ("policy_gradient_loss", "entropy", "approx_kl", "clip_fraction")


@kernel
def _gradient(
    legal: Legal,
    logits: Array,
    actions: Array,
    old_log_probs: Array,
    advantages: Array,
    clip: float,
    bonus: float,
    slopes: Array,
) -> tuple[float, float, float, float]:
    """Fill `slopes`, and return the sum of each of `_MEASURES`."""
    losses = entropies = divergences = clipped = 0.0
    for move in range(len(actions)):
        first, stop = legal.starts[move], legal.starts[move + 1]
        top, taken = logits[first], first
        for index in range(first, stop):
            top = max(top, logits[index])
            taken = index if legal.actions[index] == actions[move] else taken
        total = weighted = np.float32(0)
        for index in range(first, stop):
            slopes[index] = math.exp(logits[index] - top)  # the probability, times `total`
            total += slopes[index]
            weighted += slopes[index] * logits[index]
        log_total, mean_logit = top + math.log(total), weighted / total
        log_ratio = logits[taken] - log_total - old_log_probs[move]
        ratio, advantage = math.exp(log_ratio), advantages[move]
        gain, bounded = ratio * advantage, min(max(ratio, 1 - clip), 1 + clip) * advantage
        pull = gain if gain <= bounded else 0.0
        for index in range(first, stop):
            slopes[index] *= (pull + bonus * (logits[index] - mean_logit)) / total
        slopes[taken] -= pull

        losses -= min(gain, bounded)
        entropies += log_total - mean_logit
        divergences += ratio - 1 - log_ratio
        clipped += abs(ratio - 1) > clip
    return losses, entropies, divergences, clipped


def policy_loss(
    legal: Legal,
    logits: Tensor,
    actions: Array,
    old_log_probs: Array,
    advantages: Array,
    clip: float,
    bonus: float,
) -> tuple[Tensor, dict[str, float]]:
    """A tensor with the gradient of the mean clipped loss less `bonus` times the entropy, and what to log."""
    plain = logits.detach().contiguous().cpu().numpy()
    slopes = np.empty_like(plain)
    sums = _gradient(legal, plain, actions, old_log_probs, advantages, clip, bonus, slopes)
    loss = logits @ torch.from_numpy(slopes).to(logits.device) / len(actions)
    return loss, {name: total / len(actions) for name, total in zip(_MEASURES, sums, strict=True)}
