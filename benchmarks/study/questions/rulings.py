"""Do the findings survive other readings of two unclear rules?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .... import envs
from ....envs.dreadful_meadows.state import CONFECTIONERS, LEAF, NINA
from ....envs.engine.core import Array
from ...tournament.matches import Match, final_states
from ..rankings import SOUR_NAMES, hardest, strongest
from ..sampler import Sample, Sampler, mean_by_pairing
from ..wording import points_and_verdict

READERS = ("value", "mcts")  # the first learned our rulings; the second learns nothing, and so adapts


class Reading(NamedTuple):
    name: str
    words: str
    options: dict[str, Any]
    sour: int  # the only side that it changes
    scoring_only: bool

    @property
    def deals(self) -> slice:
        """Those of a sample that it changes."""
        return slice(self.sour, None, CONFECTIONERS)


READINGS = (
    Reading(
        "Nina: yours",
        "only your Harvesters give Sour Nina a turn",
        {"sour_nina_harvesters": "yours"},
        NINA,
        False,
    ),
    Reading("Leaf: flat 3", "Sour Leaf charges a flat 3 a card", {"sour_leaf_penalty": 3}, LEAF, True),
    Reading("Leaf: flat 6", "Sour Leaf charges a flat 6 a card", {"sour_leaf_penalty": 6}, LEAF, True),
)


class Reread(NamedTuple):
    reading: Reading
    usual: Sample
    sample: Sample  # only its scores follow the reading
    same_moves: bool

    @property
    def finding(self) -> str:
        changes = (self.sample.scores - self.usual.scores)[..., self.reading.sour]
        side, sample = SOUR_NAMES[self.reading.sour], self.sample
        return (
            f"If {self.reading.words}, the mean score against {side} changes by "
            f"{points_and_verdict(mean_by_pairing(changes))} ({sample.agent}, {sample.deck} deck, "
            f"{changes.size:,} games against {side}{', the same moves scored anew' * self.same_moves}). "
            f"Over all {sample.match.games:,} games, {hardest(sample).in_short}; "
            f"{strongest(sample).in_short}."
        )


def _with_scores(usual: Sample, reading: Reading, changed: Array) -> Sample:
    scores = usual.played.scores.copy()
    scores[reading.deals, 0] = changed
    return Sample(usual.match, replace(usual.played, scores=scores))


def _under(reading: Reading, usual: Sample) -> Match:
    return replace(usual.match, game=envs.game(usual.match.game, **reading.options))


def reread(sampler: Sampler, ladder: Mapping[str, Sample]) -> list[Reread]:
    found = []
    for reading in READINGS:
        for agent in READERS:
            usual, match = ladder[agent], _under(reading, ladder[agent])
            # A value network predicts the points still to come under our scoring. Other scoring misleads it
            # into playing worse, which would pass for a harder game, so it keeps its moves.
            same_moves = reading.scoring_only and agent == "value"
            if same_moves:
                scores = final_states(match, usual.played, reading.deals).scores
            else:
                (again,) = sampler.play(reading.name, [replace(match, lanes=match.lanes[reading.deals])])
                scores = again.played.scores[:, 0]
            found.append(Reread(reading, usual, _with_scores(usual, reading, scores), same_moves))
    return found
