"""An attention network for Sour Solo and Dreadful Meadows, with a token for each Patch, cell and card.

The table's token attends to all the tokens, which sums up the position. Each action's logit then comes from
that summary and the token that the action names. Needs torch. Run:

    meadowgym train sour_solo --algo selfplay --module examples/token_network.py:Network
"""

import torch
from torch import nn

from meadowgym import envs


def mlp(inputs, width, outputs):
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


class Network(nn.Module):
    def __init__(self, game, width=32, heads=2):
        super().__init__()
        self.tokens = envs.Tokens(game)
        self.embed = nn.ModuleDict(
            {kind: nn.Linear(len(names), width) for kind, names in self.tokens.features.items()}
        )
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.summarise = mlp(2 * width, 4 * width, width)
        self.policy = nn.ModuleDict(
            {kind: nn.Linear(width, actions.shape[1]) for kind, actions in self.tokens.actions.items()}
        )
        self.value = mlp(width, 4 * width, game.players)

    def forward(self, observations, masks):
        # Most rows are padding. Put each game's tokens first, and drop the rows that no game then uses.
        rows, embedded, padding = {}, {}, []
        for kind, (features, present) in self.tokens.split(observations).items():
            present, order = present.sort(dim=1, descending=True, stable=True)
            used = present.any(dim=0)
            rows[kind] = order[:, used, None]
            embedded[kind] = self.embed[kind](features.take_along_dim(rows[kind], dim=1))
            padding.append(~present[:, used])

        # One query keeps this cheap. On a GPU, try an nn.TransformerEncoder over `keys`, with the same mask.
        table, keys = embedded["table"], torch.cat(list(embedded.values()), dim=1).relu()
        seen, _ = self.attention(table, keys, keys, key_padding_mask=torch.cat(padding, dim=1))
        summary = self.summarise(torch.cat([table, seen], dim=2))

        # Each token's outputs go back to its own row.
        outputs = {}
        for kind, head in self.policy.items():
            packed = head((embedded[kind] + summary).relu())
            blank = packed.new_zeros(len(packed), *self.tokens.actions[kind].shape)
            outputs[kind] = blank.scatter(1, rows[kind].expand_as(packed), packed)
        return self.tokens.logits(outputs), self.value(summary[:, 0])
