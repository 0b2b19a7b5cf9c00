"""Question 5: how does strong play go?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ....envs import States
from ....envs.dreadful_meadows.state import JACK
from ...statistics.intervals import Estimate, mean_of, share_of
from ...statistics.plots import stacked_bars
from ...tournament.matches import final_states
from ..rankings import strongest
from ..report import Figure, Section, Table
from ..sampler import PAIRINGS, Sample
from ..wording import in_words, points_and_verdict

_AGENTS = ("greedy", "mcts", "value", "champion")  # the last is described in words
_MOST_GAMES = 400 * PAIRINGS  # that are looked into, for each agent
_OPENING_TURNS, _OPENINGS = 3, 5
_ACTIONS = ("buy", "harvester", "sprite", "retrieve")  # a turn has one of these
_SOURCES = {
    "cards": "cards",
    "harvesters": "Harvesters",
    "clusters": "Clusters",
    "candy": "Candy",
    "penalty": "penalty",
}
_ENDINGS = {"harvesters": "the last Harvester", "bag": "the empty Bag", "pile": "the empty pile"}

Measures = dict[str, dict[str, Estimate]]  # by topic, then by item


def _openings(sample: Sample, games: int) -> list[str]:
    """The action of each of the first turns, in each game."""
    states = States(sample.match.game, sample.match.deals[:games], threads=1)
    starts = sample.played.starts[:games, 0]
    turns: list[dict[int, str]] = [{} for _ in range(games)]
    while len(rows := np.flatnonzero((states._records["turns"] < _OPENING_TURNS) & ~states.done)):
        actions = sample.played.actions[starts[rows] + states.moves[rows]]
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            verb = states.move_text(action, row).split()[0]
            if verb in _ACTIONS:  # a Bonus may add a Sprite, but only after the turn's own action
                turns[row].setdefault(int(states._state(row)["turns"]), verb)
        states.step(actions, rows)
    return [", ".join(verbs.values()) for verbs in turns]


def _measures(sample: Sample) -> Measures:
    games = min(sample.match.games, _MOST_GAMES)
    finals = final_states(sample.match, sample.played, slice(games))
    outcomes = [finals.outcome(row) for row in range(games)]
    openings = np.array(_openings(sample, games))
    common = [opening for opening, _ in Counter(openings.tolist()).most_common(_OPENINGS)]
    return {
        "points": {source: mean_of([each["points"][0][source] for each in outcomes]) for source in _SOURCES},
        "length": {"turns": mean_of([each["turns"] for each in outcomes]), "moves": mean_of(finals.moves)},
        "ended_by": {end: share_of([each["ended_by"] == end for each in outcomes]) for end in _ENDINGS},
        "opening": {opening: share_of(openings == opening) for opening in common},
    }


def _jack(sample: Sample) -> str:
    ranking = strongest(sample)
    first, second, *_ = ranking.order
    if first == JACK:
        gap = f"{ranking.names[second]}'s differs from it by {points_and_verdict(ranking.gap(second, JACK))}"
    else:
        gap = f"it differs from {ranking.leader}'s by {points_and_verdict(ranking.gap(JACK, first))}"
    return (
        f"Jack's mean score ranks {ranking.order.index(JACK) + 1} of 5 in this sample, and {gap} "
        f"({sample.agent}, {sample.deck} deck, {ranking.scores[JACK].size:,} games each)."
    )


def _described(measures: Measures, source: str) -> Iterator[str]:
    points = in_words(f"{measures['points'][name]:z.1f} from {title}" for name, title in _SOURCES.items())
    yield f"A strong game's points are {points} ({source})."
    endings = in_words(f"{words} in {measures['ended_by'][name]:.0%}" for name, words in _ENDINGS.items())
    turns = measures["length"]["turns"]
    yield f"A game lasts {turns:.1f} of your turns, and is ended by {endings} ({source})."
    openings = in_words(f'"{name}" in {share:.0%}' for name, share in list(measures["opening"].items())[:2])
    yield f"The commonest actions of the first {_OPENING_TURNS} turns are {openings} of games ({source})."


def _cells(sample: Sample, measures: Measures) -> dict[str, str]:
    opening, share = next(iter(measures["opening"].items()))
    return {
        "agent": sample.agent,
        "games": f"{min(sample.match.games, _MOST_GAMES):,}",
        "turns": f"{measures['length']['turns']:.1f}",
        **{f"ended by {words}": f"{measures['ended_by'][name]:.0%}" for name, words in _ENDINGS.items()},
        "commonest opening": opening,
        "its share": f"{share:.0%}",
    }


def answer(ladder: Mapping[str, Sample]) -> Section:
    samples: Sequence[Sample] = [ladder[agent] for agent in _AGENTS]
    measured = {sample.agent: _measures(sample) for sample in samples}
    points = {
        agent: {title: measures["points"][source].mean for source, title in _SOURCES.items()}
        for agent, measures in measured.items()
    }
    best = samples[-1]
    source = f"{best.agent}, {best.deck} deck, {min(best.match.games, _MOST_GAMES):,} games"
    return Section(
        question="How does strong play go?",
        findings=[*_described(measured[best.agent], source), _jack(ladder["value"]), _jack(best)],
        figures=[
            Figure("points", f"Points by source, {best.deck} deck.", stacked_bars(points, "Mean points"))
        ],
        tables=[
            Table(
                f"Length, endings and openings, {best.deck} deck.",
                [_cells(sample, measured[sample.agent]) for sample in samples],
            )
        ],
        data={
            "play": [
                {"deck": best.deck, "agent": agent, "topic": topic, "item": item, "value": value}
                for agent, measures in measured.items()
                for topic, items in measures.items()
                for item, value in items.items()
            ]
        },
    )
