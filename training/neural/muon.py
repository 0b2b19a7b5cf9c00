"""The Muon optimiser for matrices, with Adam for the rest.

Muon gives all directions of a layer's update the same size, and learns these games in fewer steps
than Adam. torch's own takes matrices only and works in bfloat16, which most CPUs lack.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor, nn

_QUINTIC, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5  # Muon's usual polynomial
_MOMENTUM, _SQUARES_DECAY, _EPSILON = 0.9, 0.99, 1e-7
_ADAM_SIZE = 0.2  # the usual size of an entry of Adam's update, so that both can share a learning rate


def orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, which bring every singular value close to 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + _EPSILON)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


def _is_matrix(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(parameter.flatten(1).shape) > 1


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    if _is_matrix(gradient):
        matrix = gradient.lerp(mean, _MOMENTUM).flatten(1)  # a convolution has more axes
        return (orthogonal(matrix) * (_ADAM_SIZE * math.sqrt(max(matrix.shape)))).reshape_as(gradient)
    square = state["square"].lerp_(gradient.square(), 1 - _SQUARES_DECAY)
    bias = 1 - _SQUARES_DECAY ** state["step"].add_(1)
    return mean / (square / bias).sqrt_().add_(_EPSILON)


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    def kept(self, parameter: Tensor) -> dict[str, Tensor]:
        """A parameter's state, made on first use so that it follows the parameter to its device."""
        state: dict[str, Tensor] = self.state[parameter]
        if not state:
            state["mean"] = torch.zeros_like(parameter)
            if not _is_matrix(parameter):
                state |= {"square": torch.zeros_like(parameter), "step": parameter.new_zeros(())}
        return state

    def tensors(self, network: nn.Module) -> dict[str, Tensor]:
        """A checkpoint's share: the network's live tensors, and what is kept for each parameter."""
        tensors = {f"policy/{name}": tensor for name, tensor in network.state_dict().items()}
        for name, parameter in network.named_parameters():
            tensors |= {f"{part}/{name}": kept for part, kept in self.kept(parameter).items()}
        return tensors

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    parameter.data.sub_(_direction(parameter.grad, self.kept(parameter)), alpha=group["lr"])
