"""A user's own module. Stored weights and runs need this class, so it must not change."""

import torch


class Network(torch.nn.Module):
    def __init__(self, game, width=16):
        super().__init__()
        self.sizes = [game.num_actions, game.players]
        self.register_buffer("offset", torch.rand(width))  # a new instance draws other numbers
        self.body = torch.nn.Sequential(
            torch.nn.Linear(game.layout.size, width), torch.nn.BatchNorm1d(width), torch.nn.Dropout(0.1)
        )
        self.head = torch.nn.Linear(width, sum(self.sizes))

    def forward(self, observations, masks):
        return self.head((self.body(observations) + self.offset).tanh()).split(self.sizes, dim=1)
