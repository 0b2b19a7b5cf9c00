"""Who is ranked, and in which games."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ... import envs
from ..tournament.participants import Participant, enter_all

ANCHOR = "greedy"
# Rough CPU seconds a move, to share out the games by. Measured times would give each run another plan.
SEARCHERS = {"mcts": 1.5e-3, "hard": 4e-3, "ppo:simulations=100": 1.5e-3, "champion": 1.6e-2}
HEADLINE = ("champion", "hard")  # the pair at the top, whose games are by far the dearest
QUICK_MOVE = 3e-5
AGENTS = ("random", ANCHOR, "easy", "medium", "ppo", "value", "value:weights=v0", *SEARCHERS)


class Table(NamedTuple):
    title: str
    name: str
    options: Mapping[str, Any]
    equal_time: int = 0  # the simulations with which mcts thinks at least as long as the champion

    @property
    def game(self) -> envs.Game:
        return envs.game(self.name, **self.options)

    def entrants(self, seed: int) -> dict[str, Participant]:
        """Release 1's `value` is left out where it is still the newest."""
        entered = {each.name: each for each in enter_all(AGENTS, self.game, seed)}
        if entered["value"].digest == entered["value:weights=v0"].digest:
            del entered["value:weights=v0"]
        return entered


TABLES = (
    Table("Dandelions for 2", "dandelions", {"players": 2}, 8000),
    Table("Dandelions for 3", "dandelions", {"players": 3}, 5000),
    Table("Dreadful Meadows for 2", "dreadful_meadows", {"players": 2}),
    Table("Dreadful Meadows for 3", "dreadful_meadows", {"players": 3}),
    Table("Dreadful Meadows for 4", "dreadful_meadows", {"players": 4}),
    Table("Sour Solo", "sour_solo", {}),
    Table("Sour Solo with a random deck for each deal", "sour_solo", {"cards": "random"}),
)
