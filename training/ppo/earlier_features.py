"""Open stored runs and saved models whose row policy read an earlier version of the features.

A new version only adds features at the end. With weights of 0 for those, a policy plays as it did, and learns
to use them if it trains on.
"""

from torch import Tensor
from torch.nn import functional

from ...agents.policy.inputs import Describer

_READ_FEATURES = ("context.weight", "row.weight")  # in the order of a `Describer`'s widths


def widened(name: str, tensor: Tensor, describe: Describer) -> Tensor:
    """A stored parameter, or what an optimiser or a snapshot keeps of it, with a column for each feature."""
    for layer, widths in zip(_READ_FEATURES, zip(*describe.widths.values(), strict=True), strict=True):
        if name.endswith(layer) and tensor.ndim and tensor.shape[-1] in widths[:-1]:
            return functional.pad(tensor, (0, widths[-1] - tensor.shape[-1]))
    return tensor
