"""Grade each agent in reviewed records by its choices. A language model's random moves stand apart."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..agents.review.accounts import Judgement, Totals
from ..agents.review.units import POINTS
from ..envs.records.format import located, replay
from ..envs.util.checks import sequence, whole_number
from ..envs.util.formats import compact_json
from .statistics.intervals import mean_of, share_of
from .statistics.tables import aligned


class _Player(NamedTuple):
    agent: str
    is_random: bool
    game: str
    unit: str


def random_moves(record: Mapping[str, Any]) -> set[int]:
    """The numbers, from 1, of the moves that were played at random for a language model."""
    with located(record):
        numbers = sequence("random_moves", record.get("random_moves") or [], "numbers of moves")
        return {whole_number("a random move", number, 1, len(record["moves"])) for number in numbers}


class Grades:
    """A choice is a move that was not forced. Each deal counts once, so intervals are over deals."""

    def __init__(self) -> None:
        # By deal: each choice's loss, and whether the adviser knew none better.
        self._choices: dict[_Player, dict[str, list[tuple[float, bool]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._records, self._has_model = 0, False

    def add(self, record: Mapping[str, Any], judgements: Sequence[Judgement], totals: Totals) -> None:
        if not (agents := record.get("agents")):
            return
        self._records += 1
        self._has_model |= "prompt_version" in record
        deal, random = compact_json(record.get("deal") or self._records), random_moves(record)
        moves = zip(replay(record), judgements, totals.losses.tolist(), strict=False)
        for number, (position, judged, loss) in enumerate(moves, 1):
            if position.masks.sum() > 1:
                player = _Player(agents[judged.seat], number in random, record["game"], totals.unit)
                self._choices[player][deal].append((loss, judged.charge == 0))

    def _row(self, player: _Player) -> dict[str, str]:
        deals = self._choices[player].values()
        losses, agreements = np.array([np.mean(choices, axis=0) for choices in deals]).T
        loss, form = mean_of(losses), ".2f" if player.unit == POINTS else ".1%"
        several = len(deals) > 1
        return {
            "over all records": player.agent + " (random moves)" * player.is_random,
            "game": player.game,
            "deals": f"{len(deals):,}",
            "choices": f"{sum(map(len, deals)):,}",
            "the adviser's, or as good": format(share_of(agreements) if several else agreements[0], ".0%"),
            "lost a choice": format(loss._replace(low=max(loss.low, 0)) if several else loss.mean, form),
            "unit": player.unit,
        }

    def text(self) -> str:
        """A table, or nothing for a lone game that no language model played."""
        if not self._choices or not (self._records > 1 or self._has_model):
            return ""
        return aligned([self._row(player) for player in sorted(self._choices)])
