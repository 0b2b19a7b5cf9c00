"""Backpropagation through the two built-in policies, by hand. The tests hold it to autograd's."""

from typing import Any

import numpy as np

from ...agents.policy.inputs import Inputs
from ...agents.policy.layers import Head, Linear, chunked, used_inputs
from ...agents.policy.networks import FlatNetwork, RowNetwork, first_outputs
from ...envs.compiler.bits import members
from ...envs.compiler.jit import kernel
from ...envs.compiler.simd_floats import add_to, load
from ...envs.engine.core import WORD, Array


@kernel
def _through_relu(outputs: Array, gradient: Array) -> None:
    for row in range(len(outputs)):
        for unit in range(outputs.shape[1]):
            gradient[row, unit] = gradient[row, unit] if outputs[row, unit] > 0 else 0


@kernel
def _add_linear(inputs: Array, gradient: Array, for_weights: Array, for_bias: Array) -> None:
    for chunk in range(gradient.shape[1]):
        for row in range(len(inputs)):
            units = load(gradient[row, chunk].units)
            add_to(for_bias[0, chunk].units, 1, units)
            for first in range(0, len(for_weights), WORD):
                for offset in members(used_inputs(inputs, row, first, len(for_weights))):
                    source = np.uint64(first + offset)
                    add_to(for_weights[source, chunk].units, inputs[row, source], units)


@kernel
def _add_rows(totals: Array, targets: Array, factors: Any, rows: Array, sources: Array) -> None:
    """`totals[targets[i]] += factors[i] * rows[sources[i]]`, for each i. None stands for factors of 1."""
    for i in range(len(targets)):
        for chunk in range(totals.shape[1]):
            factor = 1 if factors is None else factors[i]
            add_to(totals[targets[i], chunk].units, factor, load(rows[sources[i], chunk].units))


class Gradients:
    """Adds up the gradients of a network's parameters over some blocks of positions."""

    def __init__(self) -> None:
        self._sums: dict[str, tuple[Any, Array, Array]] = {}  # by name: the layer, for its weights, its bias
        self._transposed: dict[Linear, Linear] = {}

    def _for(self, name: str, layer: Linear | Head) -> tuple[Array, Array]:
        if name not in self._sums:
            zeros = np.zeros_like(layer.weight.T if isinstance(layer, Linear) else layer.weight)
            self._sums[name] = layer, chunked(zeros), np.zeros(layer.bias.shape, layer.bias.dtype)
        return self._sums[name][1:]

    def _linear(self, name: str, layer: Linear, inputs: Array, gradient: Array, relu: Array | None) -> None:
        """`gradient` is for the layer's outputs. Given those as `relu`, it goes back through the ReLU first."""
        if relu is not None:
            _through_relu(relu, gradient)
        _add_linear(inputs, gradient.view(layer.weights.dtype), *self._for(name, layer))

    def _back(self, layer: Linear, gradient: Array) -> Array:
        """The gradient for a layer's inputs."""
        if layer not in self._transposed:
            self._transposed[layer] = Linear(layer.weight.T, np.zeros(layer.weight.shape[1]))
        return self._transposed[layer](gradient, relu=False)

    def _head(self, name: str, head: Head, inputs: Array, rows: Array, units: Array, gradient: Array) -> Array:
        """Return the gradient for its inputs."""
        for_weights, for_bias = self._for(name, head)
        for_bias += np.bincount(units, gradient, len(for_bias))
        _add_rows(for_weights, units, gradient, inputs.view(head.weights.dtype), rows)
        for_inputs = np.zeros(inputs.shape, np.float32)
        _add_rows(for_inputs.view(head.weights.dtype), rows, gradient, head.weights, units)
        return for_inputs

    def _add_rows(
        self, net: RowNetwork, inputs: Inputs, hidden: list[Array], for_logits: Array, for_values: Array
    ) -> None:
        assert inputs.actions is not None
        context, rows, mixed, critic = hidden
        each_action = first_outputs(len(rows), 1)
        for_mixed = self._head("logit", net.logit, mixed, *each_action, for_logits)
        self._linear("mix", net.mix, rows, for_mixed, relu=mixed)
        for_rows = self._back(net.mix, for_mixed)
        self._linear("row", net.row, inputs.actions, for_rows, relu=rows)

        for_query, chunk = np.zeros((len(context), rows.shape[1]), np.float32), net.row.weights.dtype
        _add_rows(for_query.view(chunk), inputs.legal.games, None, for_rows.view(chunk), each_action[0])
        self._linear("query", net.query, context, for_query, relu=None)
        for_critic = self._head("value", net.value, critic, *first_outputs(*for_values.shape), for_values.ravel())
        self._linear("critic", net.critic, context, for_critic, relu=critic)

        for_context = self._back(net.query, for_query)
        for_context += self._back(net.critic, for_critic)
        self._linear("context", net.context, inputs.positions, for_context, relu=context)

    def _add_flat(
        self, net: FlatNetwork, inputs: Inputs, hidden: list[Array], for_logits: Array, for_values: Array
    ) -> None:
        (observations, first, second), legal = hidden, inputs.legal
        for_second = self._head("layer2", net.logit, second, legal.games, legal.actions, for_logits)
        for_second += self._head("value", net.value, second, *first_outputs(*for_values.shape), for_values.ravel())
        self._linear("layer1", net.layers[1], first, for_second, relu=second)
        self._linear("layer0", net.layers[0], observations, self._back(net.layers[1], for_second), relu=first)

    def add(
        self, net: RowNetwork | FlatNetwork, inputs: Inputs, hidden: list[Array], for_logits: Array, for_values: Array
    ) -> None:
        """One block's share, from its forward pass and the loss's gradients for its logits and values."""
        if isinstance(net, RowNetwork):
            self._add_rows(net, inputs, hidden, for_logits, for_values)
        else:
            self._add_flat(net, inputs, hidden, for_logits, for_values)

    def arrays(self) -> dict[str, Array]:
        """The sums, with the names and shapes of the weights' arrays."""
        arrays = {}
        for name, (layer, for_weights, for_bias) in self._sums.items():
            outputs, inputs = layer.weight.shape
            matrix = for_weights.view(np.float32).T if isinstance(layer, Linear) else for_weights.view(np.float32)
            arrays[f"{name}.weight"] = matrix[:outputs, :inputs]
            arrays[f"{name}.bias"] = for_bias.view(np.float32).ravel()[:outputs]
        return arrays
