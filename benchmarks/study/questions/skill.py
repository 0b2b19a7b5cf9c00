"""Question 2: how much skill does each award need?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ....envs.dreadful_meadows.state import AWARDS
from ...statistics.intervals import Estimate
from ...statistics.plots import MUTED, new_figure, tidy
from ...statistics.tables import duration
from ..plan import BUDGET_ROUNDS
from ..report import Figure, Section, Table
from ..sampler import PAIRINGS, Sample, Sampler, mean_by_pairing
from ..wording import HOW_OFTEN, award_rate, points_and_verdict
from .pairings import AWARD_TITLES

COLOURS = {"bronze": "#b0683a", "silver": "#7d8790", "gold": "#d4a500"}


def _bars(estimates: Sequence[Estimate], scale: float = 1) -> dict[str, Any]:
    means, lows, highs = scale * np.transpose(estimates)
    return {"y": means, "yerr": [means - lows, highs - means]}


def _rates(axes: Any, positions: Sequence[float], samples: Sequence[Sample]) -> None:
    for award, points in AWARDS.items():
        bars = _bars([sample.rate(points) for sample in samples], 100)
        axes.errorbar(
            positions, **bars, fmt="o-", color=COLOURS[award], label=f"{AWARD_TITLES[award]} ({points}+)"
        )
    axes.set_ylim(-3, 103)
    tidy(axes)


def _by_strength(ladder: Sequence[Sample], everyone: Sequence[Sample]) -> Any:
    figure = new_figure(9.5, 4.4)
    axes = figure.subplots()
    _rates(axes, [sample.score.mean for sample in everyone], everyone)
    top = axes.secondary_xaxis("top")
    top.set_xticks(
        [sample.score.mean for sample in ladder], [sample.agent.partition(":")[0] for sample in ladder]
    )
    top.tick_params(labelrotation=60, labelsize=8, colors=MUTED)
    axes.set(xlabel="Strength: the agent's mean score", ylabel="Games that earn the award (%)")
    axes.legend(frameon=False)
    return figure


def _by_budget(searches: Mapping[str, Sequence[Sample]]) -> Any:
    figure = new_figure(9.5, 5.5)
    grid = figure.subplots(2, len(searches), sharex="col", sharey="row")
    for (above, below), (agent, samples) in zip(grid.T, searches.items(), strict=True):
        times = [1e3 * sample.standing.seconds_per_move for sample in samples]
        above.errorbar(times, **_bars([sample.score for sample in samples]), fmt="o-")
        for time, sample in zip(times, samples, strict=True):
            budget = sample.agent.partition("=")[2] or "default"
            above.annotate(
                budget, (time, sample.score.mean), (5, -12), textcoords="offset points", fontsize=8
            )
        above.set(title=f"{agent}, labelled with its simulations", xscale="log", ylabel="Mean score")
        above.margins(0.15)
        tidy(above)
        _rates(below, times, samples)
        below.set_xticks(times, [f"{time:.2g}" for time in times])
        below.minorticks_off()
        below.set(xlabel="CPU time a move (ms)", ylabel="Award earned (%)")
    grid[1, -1].legend(frameon=False)
    return figure


def _needs(award: str, everyone: Sequence[Sample]) -> str:
    points = AWARDS[award]
    parts = []
    for level, words in HOW_OFTEN.items():
        able = next((sample for sample in everyone if sample.earns(points, level)), None)
        if able is None:
            parts.append(f"no agent is shown to earn it {words}")
        else:
            parts.append(
                f"the weakest agent shown to earn it {words} is {able.agent}, "
                f"in {award_rate(able.rate(points))} of {able.match.games:,} games"
            )
    return f"{AWARD_TITLES[award]}, {points} points: {'; '.join(parts)} ({everyone[0].deck} deck)."


def gain(sample: Sample, over: Sample) -> Estimate:
    """The difference in score on the deals that both played."""
    rounds = min(len(sample.scores), len(over.scores))
    return mean_by_pairing(sample.scores[:rounds] - over.scores[:rounds])


def change_on_shared_deals(sample: Sample, over: Sample) -> str:
    """The two means are those of the shared deals, which may be only a part of either sample."""
    rounds = min(len(sample.scores), len(over.scores))
    before, after = (each.scores[:rounds].mean() for each in (over, sample))
    return (
        f"changes the mean score by {points_and_verdict(gain(sample, over))} (from {before:z.1f} to "
        f"{after:z.1f} on the {rounds * PAIRINGS:,} deals that both played, {sample.deck} deck)"
    )


def answer(sampler: Sampler, ladder: Mapping[str, Sample]) -> Section:
    plan = sampler.plan
    wanted = [(agent, budget) for agent, budgets in plan.budgets.items() for budget in budgets]
    matches = [sampler.match(agent, plan.rounds(BUDGET_ROUNDS[agent]), budget) for agent, budget in wanted]
    budgeted = dict(zip(wanted, sampler.play("Search budgets", matches), strict=True))
    searches = {
        agent: sorted(
            [ladder[agent], *(budgeted[agent, budget] for budget in budgets)],
            key=lambda sample: sample.standing.seconds_per_move,
        )
        for agent, budgets in plan.budgets.items()
    }
    everyone = sorted([*ladder.values(), *budgeted.values()], key=lambda sample: sample.score.mean)
    deck = f"{everyone[0].deck} deck"
    fewest, most = (budgeted["mcts", pick(plan.budgets["mcts"])] for pick in (min, max))
    searching = [
        f"Going from {low.agent} to {high.agent} {change_on_shared_deals(high, low)}."
        for low, high in ((fewest, most), (ladder["value"], ladder["champion"]))
    ]
    table = [
        {"agent": each.agent, "games": f"{each.match.games:,}", "mean score": f"{each.score:z.1f}"}
        | {AWARD_TITLES[award]: award_rate(each.rate(points)) for award, points in AWARDS.items()}
        | {"a move": duration(each.standing.seconds_per_move)}
        for each in everyone
    ]
    rows = [
        each.labels
        | {"games": each.match.games, "score": each.score}
        | {award: each.rate(points) for award, points in AWARDS.items()}
        | {"seconds_per_move": each.standing.seconds_per_move}
        for each in everyone
    ]
    return Section(
        question="How much skill does each award need?",
        findings=[*(_needs(award, everyone) for award in AWARDS), *searching],
        figures=[
            Figure(
                "awards", f"Awards against strength, {deck}.", _by_strength(list(ladder.values()), everyone)
            ),
            Figure(
                "budgets", f"Strength and awards against the search budget, {deck}.", _by_budget(searches)
            ),
        ],
        tables=[
            Table(
                f"Every agent and budget, from the lowest mean score, {deck}. An agent is shown to earn an "
                "award more often than not if its whole interval lies above 50%, and nine times in ten if "
                "above 90%.",
                table,
            )
        ],
        data={"skill": rows},
    )
