"""Modules as researchers write them."""

import threading

import torch
from torch import nn


class Plain(nn.Module):
    def __init__(self, game, width=16, gain=1, activation=torch.relu):
        super().__init__()
        self.register_buffer("scale", torch.tensor(game.layout.scale))
        self.sizes, self.gain, self.activation = [game.num_actions, game.players], gain, activation
        self.body, self.head = self.first(game.layout.size, width), nn.Linear(width, sum(self.sizes))

    def first(self, size, width):
        return nn.Linear(size, width)

    def hidden(self, inputs):
        return self.body(inputs)

    def forward(self, observations, masks):
        outputs = self.head(self.activation(self.hidden(observations * self.scale)))
        return (self.gain * outputs).split(self.sizes, dim=1)


class Lazy(Plain):
    def first(self, size, width):
        self.never_called = nn.LazyLinear(2)
        return nn.LazyLinear(width)


class Remembers(Plain):
    def hidden(self, inputs):
        self.features = self.body(inputs)
        self.log = {"mean": [self.features.mean()]}
        return self.features


class Caches(Plain):
    """It keeps its weights' copy for as long as it stays in evaluation mode."""

    cached = None

    def hidden(self, inputs):
        if self.training or self.cached is None:
            self.cached = None if self.training else self.body.weight.clone()
        return nn.functional.linear(inputs, self.body.weight if self.training else self.cached)


class HalfLayer(Plain):
    def first(self, size, width):
        return nn.Linear(size, width, dtype=torch.bfloat16)

    def hidden(self, inputs):
        return self.body(inputs.bfloat16()).float()


class AllHalf(Plain):
    def __init__(self, game):
        super().__init__(game)
        self.bfloat16()


class Double(Plain):
    def __init__(self, game):
        super().__init__(game)
        self.double()


class Drops(Plain):
    def first(self, size, width):
        return nn.Sequential(nn.Linear(size, width), nn.BatchNorm1d(width), nn.Dropout(0.3))


class Normed(Plain):
    def first(self, size, width):
        return nn.Sequential(
            nn.utils.weight_norm(nn.Linear(size, width)),
            nn.utils.spectral_norm(nn.Linear(width, width)),
            nn.utils.parametrizations.weight_norm(nn.Linear(width, width)),
        )


class Attends(Plain):
    def first(self, size, width):
        self.register_buffer("causal", nn.Transformer.generate_square_subsequent_mask(4))
        self.attention = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
        return nn.Linear(size, width)

    def hidden(self, inputs):
        return self.attention(self.body(inputs).view(-1, 4, 4), self.causal).flatten(1)


class ExtraState(Plain):
    lessons = 0

    def hidden(self, inputs):
        self.lessons += torch.is_grad_enabled()
        return self.body(inputs) * (1 + self.lessons / 100)

    def get_extra_state(self):
        return {"lessons": self.lessons, "shape": (1, 2)}

    def set_extra_state(self, state):
        self.lessons = state["lessons"]


class Sparse(Plain):
    def first(self, size, width):
        return nn.Embedding(8, width, sparse=True)

    def hidden(self, inputs):
        return self.body((inputs * 7).long().clamp(0, 7)).mean(dim=1)


class Constant(Plain):
    """Its outputs are views of a parameter."""

    def forward(self, observations, masks):
        return self.head.bias.expand(len(masks), -1).split(self.sizes, dim=1)


class CompilesItsBody(Plain):
    def first(self, size, width):
        return torch.compile(nn.Linear(size, width), backend="eager")


class HoldsALock(Plain):
    def first(self, size, width):
        self.lock = threading.Lock()
        return nn.Linear(size, width)
