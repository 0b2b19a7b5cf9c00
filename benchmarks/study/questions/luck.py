"""Question 4: is a score luck or skill?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ....envs.dreadful_meadows.state import CONFECTIONERS
from ....envs.engine.core import Array
from ....envs.records.format import Record
from ...statistics.intervals import Estimate, mean_of
from ...statistics.plots import stacked_bars
from ...tournament.matches import Match, record_of
from ..plan import CLAIRVOYANT_ROUNDS, FRESH_SEEDS, LUCK_ROUNDS
from ..rankings import NAMES, SOUR_NAMES
from ..report import Figure, Section, Table
from ..sampler import PAIRINGS, SPLIT, Sample, Sampler
from ..variance import across_agents, shares, within_agent
from ..wording import in_words
from .skill import change_on_shared_deals, gain

# Agents and their budgets. The last picks the easiest and hardest deals. `value` has no chance of its own,
# so a short search stands in for it.
_AGENTS = {"greedy": 0, "mcts": 25, "champion": 6}
_SEEDS = 4
_EXTREMES = 5  # at each end
_FEWEST_ROUNDS, _FEWEST_FRESH_SEEDS = 3, 4


def _extreme_deals(
    sampler: Sampler, match: Match, first: Array
) -> tuple[list[dict[str, Any]], list[Record], str]:
    """Play the deals with the lowest and highest `first` scores again, as picking them flattered them."""
    order = np.argsort(first, kind="stable")
    picked = [*order[:_EXTREMES].tolist(), *order[::-1][:_EXTREMES].tolist()]
    again = replace(match, lanes=[match.lanes[deal] for deal in picked])
    seeds = range(_SEEDS, _SEEDS + sampler.plan.rounds(FRESH_SEEDS, _FEWEST_FRESH_SEEDS))
    samples = sampler.play("Extreme deals", [sampler.reseeded(again, step) for step in seeds])
    fresh = np.array([sample.played.scores.ravel() for sample in samples], float)
    rows = [
        samples[0].labels
        | {"end": "hardest" if place < _EXTREMES else "easiest", "split": SPLIT, "seed": sampler.seed}
        | {"lane": match.lanes[deal], "confectioner": NAMES[deal % PAIRINGS // CONFECTIONERS].lower()}
        | {"sour": NAMES[deal % CONFECTIONERS].lower(), "first_score": float(first[deal])}
        | {"fresh_score": mean_of(fresh[:, place])}
        for place, deal in enumerate(picked)
    ]
    records = [record_of(samples[0].match, samples[0].played, place) for place in range(len(picked))]
    hard, easy = (mean_of(half.mean(axis=1)) for half in np.split(fresh, 2, axis=1))
    was_hard, was_easy = (half.mean() for half in np.split(first[picked], 2))
    finding = (
        f"Of {len(first):,} deals, the {_EXTREMES} hardest first averaged {was_hard:.1f} and the {_EXTREMES} "
        f"easiest {was_easy:.1f}. On {len(seeds)} fresh seeds they average {hard:.1f} and {easy:.1f} "
        f"({samples[0].agent}, {samples[0].deck} deck)."
    )
    return rows, records, finding


def _deal_cells(row: Mapping[str, Any]) -> dict[str, str]:
    sour = SOUR_NAMES[NAMES.index(row["sour"].title())]
    return {
        "deal": f"{row['end']}: lane {row['lane']}",
        "pairing": f"{row['confectioner'].title()} against {sour}",
        "first mean": f"{row['first_score']:.1f}",
        "on fresh seeds": f"{row['fresh_score']:.1f}",
    }


def answer(sampler: Sampler, ladder: Mapping[str, Sample]) -> Section:
    rounds = sampler.plan.rounds(LUCK_ROUNDS, _FEWEST_ROUNDS)
    matches = [sampler.match(agent, rounds, sampler.plan.capped(budget)) for agent, budget in _AGENTS.items()]
    names = [match.agent.name for match in matches]
    crossing = [sampler.reseeded(match, step) for match in matches for step in range(_SEEDS)]
    seer, *crossed = sampler.play(
        "Luck", [sampler.match("clairvoyant", sampler.plan.rounds(CLAIRVOYANT_ROUNDS)), *crossing]
    )
    scores = np.reshape([sample.scores for sample in crossed], (len(_AGENTS), _SEEDS, rounds, PAIRINGS))
    splits = {agent: shares(within_agent, scores[[number]]) for number, agent in enumerate(names)}
    together = splits["all three"] = shares(across_agents, scores)
    deals, records, deals_finding = _extreme_deals(sampler, matches[-1], scores[-1].mean(axis=0).ravel())

    def listed(split: Mapping[str, Estimate]) -> str:
        return in_words(f"{share:.0%} from the {source}" for source, share in split.items())

    source = f"{seer.deck} deck, {rounds * PAIRINGS:,} deals by {_SEEDS} seeds"
    percents = {
        name: {kind: 100 * share.mean for kind, share in each.items()} for name, each in splits.items()
    }
    bars = stacked_bars(percents, "Share of the variance in scores (%)", "%")
    champion, spread = ladder["champion"], f"scores have a standard deviation of {scores[-1].std():.1f}"
    sight = gain(seer, champion)
    share_cells = [
        {"agent": agent, "source": kind, "share of the variance": f"{share:.0%}"}
        for agent, split in splits.items()
        for kind, share in split.items()
    ]
    return Section(
        question="Luck or skill?",
        findings=[
            f"Among {in_words(names)}, the variance in scores comes {listed(together)} ({source}). "
            "The agent's share depends on how far apart the chosen agents are.",
            f"For {names[-1]} alone, {spread}, and their variance comes {listed(splits[names[-1]])} "
            f"({source}). Another seed changes a few close choices, and with them which Patches and cards "
            "arrive when, so that part is luck too.",
            deals_finding,
            f"Letting {champion.agent} see the Bag and the pile {change_on_shared_deals(seer, champion)}. "
            "A search that made perfect use of what it saw could gain more.",
        ],
        figures=[Figure("variance", f"Where the variance comes from: {source}.", bars)],
        tables=[
            Table(f"The same shares, with their intervals: {source}.", share_cells),
            Table(f"The extreme deals for {names[-1]}, {seer.deck} deck.", [*map(_deal_cells, deals)]),
        ],
        data={
            "variance": [
                {"deck": seer.deck, "agent": agent, "source": source, "share": share}
                for agent, split in splits.items()
                for source, share in split.items()
            ],
            "deals": deals,
            "clairvoyance": [seer.labels | {"games": seer.match.games, "score": seer.score, "gain": sight}],
        },
        headline=(
            f"For a strong search ({names[-1]}), {spread} points. The pairing explains "
            f"{splits[names[-1]]['pairing']:.0%} of their variance, and the rest is luck."
        ),
        records={"hardest_deals": records[:_EXTREMES], "easiest_deals": records[_EXTREMES:]},
    )
