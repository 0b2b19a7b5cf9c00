"""An attention network for Sour Solo and Dreadful Meadows, with a token for each Patch, cell and card.

Each action's logit comes from the token that it names. Needs torch. Run:

    meadowgym train sour_solo --algo selfplay --module examples/token_network.py:Network
"""

import torch
from torch import nn

from meadowgym import envs


class Network(nn.Module):
    def __init__(self, game, width=32, layers=1, heads=2):
        super().__init__()
        self.tokens = envs.Tokens(game)
        self.embed = nn.ModuleDict(
            {kind: nn.Linear(len(names), width) for kind, names in self.tokens.features.items()}
        )
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, 2 * width, dropout=0, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.policy = nn.ModuleDict(
            {kind: nn.Linear(width, actions.shape[1]) for kind, actions in self.tokens.actions.items()}
        )
        self.value = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, game.players))

    def forward(self, observations, masks):
        # Most rows are padding. Put each game's tokens first, and drop the rows that no game then uses.
        rows, embedded, padding = {}, {}, []
        for kind, (features, present) in self.tokens.split(observations).items():
            present, order = present.sort(dim=1, descending=True, stable=True)
            used = int(present.any(dim=0).sum())
            rows[kind] = order[:, :used, None]
            embedded[kind] = self.embed[kind](features.take_along_dim(rows[kind], dim=1))
            padding.append(~present[:, :used])

        # Every token starts out knowing the table: the phase, the Market and the clocks.
        hidden = torch.cat(list(embedded.values()), dim=1) + embedded["table"]
        for layer in self.layers:
            hidden = layer(hidden, src_key_padding_mask=torch.cat(padding, dim=1))
        by_kind = dict(zip(rows, hidden.split([part.shape[1] for part in padding], dim=1), strict=True))

        # Each token's outputs go back to its own row.
        outputs = {}
        for kind, head in self.policy.items():
            packed = head(by_kind[kind])
            blank = packed.new_zeros(len(packed), *self.tokens.actions[kind].shape)
            outputs[kind] = blank.scatter(1, rows[kind].expand_as(packed), packed)
        return self.tokens.logits(outputs), self.value(by_kind["table"][:, 0])
