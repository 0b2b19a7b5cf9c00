"""Backpropagation through the two built-in policies, by hand. The tests hold it to autograd's.

`d_x` is the loss's gradient for `x`.
"""

from typing import Any

import numpy as np

from ...agents.policy.inputs import Inputs, Legal
from ...agents.policy.layers import Head, Linear, chunk_for, padded_zeros, used_inputs, wanted_output
from ...agents.policy.networks import FlatNetwork, RowNetwork
from ...envs.compiler.bits import members
from ...envs.compiler.jit import kernel
from ...envs.compiler.simd_floats import add_to, load, part, store, where_positive
from ...envs.engine.core import WORD, Array


@kernel
def _add_linear(
    chunk: Array, inputs: Array, relu: Any, d_outputs: Array, d_weights: Array, d_bias: Array
) -> None:
    for start in range(0, d_outputs.shape[1], len(chunk[0].units)):
        for row in range(len(inputs)):
            d_units = load(part(d_outputs, row, start, chunk))
            if relu is not None:
                d_units = where_positive(d_units, part(relu, row, start, chunk))
                store(part(d_outputs, row, start, chunk), d_units)
            add_to(part(d_bias, 0, start, chunk), 1, d_units)
            for first in range(0, len(d_weights), WORD):
                for offset in members(used_inputs(inputs, row, first, len(d_weights))):
                    source: Any = np.uint64(first + offset)
                    add_to(part(d_weights, source, start, chunk), inputs[row, source], d_units)


@kernel
def _add_head(
    chunk: Array, inputs: Array, weights: Array, legal: Any, units: int, d_outputs: Array, sums: Any
) -> None:
    d_weights, d_bias, d_inputs = sums
    for index, d_output in enumerate(d_outputs):
        row, unit = wanted_output(legal, units, index)
        d_bias[0, unit] += d_output
        for start in range(0, weights.shape[1], len(chunk[0].units)):
            add_to(part(d_weights, unit, start, chunk), d_output, load(part(inputs, row, start, chunk)))
            add_to(part(d_inputs, row, start, chunk), d_output, load(part(weights, unit, start, chunk)))


@kernel
def _add_to_owners(chunk: Array, rows: Array, owners: Array, totals: Array) -> None:
    for row in range(len(rows)):
        for start in range(0, rows.shape[1], len(chunk[0].units)):
            units = load(part(rows, row, start, chunk))
            add_to(part(totals, owners[row], start, chunk), 1, units)


class Gradients:
    """Adds up the gradients of a network's parameters over some blocks of positions."""

    def __init__(self, network: RowNetwork | FlatNetwork) -> None:
        self._network = network
        self.arrays: dict[str, Array] = {}  # the sums, with the names and shapes of the weights' arrays
        self._padded: dict[str, tuple[Array, Array]] = {}  # the same memory, as the kernels write it
        self._transposed: dict[Linear, Linear] = {}

    def _sums(self, name: str, layer: Linear | Head) -> tuple[Array, Array]:
        if name not in self._padded:
            (outputs, inputs), is_head = layer.weight.shape, isinstance(layer, Head)
            d_weights = padded_zeros(outputs, inputs) if is_head else padded_zeros(inputs, outputs)
            self._padded[name] = d_weights, (d_bias := padded_zeros(1, outputs))
            self.arrays[f"{name}.weight"] = (d_weights if is_head else d_weights.T)[:outputs, :inputs]
            self.arrays[f"{name}.bias"] = d_bias[0, :outputs]
        return self._padded[name]

    def _linear(self, name: str, layer: Linear, inputs: Array, d_outputs: Array, relu: Array | None) -> None:
        """Given the layer's outputs as `relu`, it first takes `d_outputs` through the ReLU, in place."""
        _add_linear(chunk_for(d_outputs), inputs, relu, d_outputs, *self._sums(name, layer))

    def _back(self, layer: Linear, d_outputs: Array) -> Array:
        """The gradient for a layer's inputs."""
        if layer not in self._transposed:
            self._transposed[layer] = Linear(layer.weight.T, np.zeros(layer.weight.shape[1]))
        return self._transposed[layer](d_outputs, relu=False)

    def _head(
        self, name: str, head: Head, inputs: Array, d_outputs: Array, legal: Legal | None = None
    ) -> Array:
        """Without `legal`, `d_outputs` is (rows, units). Return the gradient for the head's inputs."""
        d_inputs = np.zeros(inputs.shape, np.float32)
        sums = *self._sums(name, head), d_inputs
        _add_head(
            chunk_for(inputs), inputs, head.padded_weight, legal, d_outputs.shape[-1], d_outputs.ravel(), sums
        )
        return d_inputs

    def add(self, inputs: Inputs, hidden: list[Array], d_logits: Array, d_values: Array) -> None:
        """One block's share, from its forward pass and the loss's gradients for its logits and values."""
        net, legal = self._network, inputs.legal
        if isinstance(net, FlatNetwork):
            observations, first, second = hidden
            d_second = self._head("layer2", net.logit, second, d_logits, legal)
            d_second += self._head("value", net.value, second, d_values)
            self._linear("layer1", net.layers[1], first, d_second, relu=second)
            self._linear(
                "layer0", net.layers[0], observations, self._back(net.layers[1], d_second), relu=first
            )
            return

        assert inputs.actions is not None
        context, rows, mixed, critic = hidden
        d_mixed = self._head("logit", net.logit, mixed, d_logits[:, None])
        self._linear("mix", net.mix, rows, d_mixed, relu=mixed)
        d_rows = self._back(net.mix, d_mixed)
        self._linear("row", net.row, inputs.actions, d_rows, relu=rows)
        d_query = np.zeros((len(context), rows.shape[1]), np.float32)
        _add_to_owners(chunk_for(d_rows), d_rows, legal.games, d_query)
        self._linear("query", net.query, context, d_query, relu=None)

        d_critic = self._head("value", net.value, critic, d_values)
        self._linear("critic", net.critic, context, d_critic, relu=critic)
        d_context = self._back(net.query, d_query)
        d_context += self._back(net.critic, d_critic)
        self._linear("context", net.context, inputs.positions, d_context, relu=context)
