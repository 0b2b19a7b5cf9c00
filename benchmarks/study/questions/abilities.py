"""Question 8: what is each Confectioner's ability worth, and each Sour side's, against having none?"""

from .... import envs
from ....envs.dreadful_meadows.state import CONFECTIONER_NAMES, PLAIN, ROLE_NAMES
from ...comparison.results import Variation
from ...statistics.plots import MUTED, dots, new_figure
from ..plan import ABILITY_ROUNDS
from ..rankings import NAMES, SOUR_NAMES
from ..report import Figure, Section
from ..sampler import Sampler, deck_name
from ..wording import UNRESOLVED, in_words, is_resolved, signed

_QUESTION = "What is each ability worth?"
_AGENT = "value"
_OPTIONS = {"confectioner": ("Confectioner", NAMES), "sour": ("Sour side", SOUR_NAMES)}


def _changes(worths: dict[str, Variation]) -> list[str]:
    """Each ability's effect on the score, from the lowest to the highest."""
    ranked = sorted(worths, key=lambda name: worths[name].score_difference.mean)
    return [f"{signed(worths[name].score_difference)} with {name}" for name in ranked]


def _unresolved(worths: dict[str, Variation]) -> str:
    names = [name for name, each in worths.items() if not is_resolved(each.score_difference)]
    return f" The worth of {in_words(names)} is {UNRESOLVED}." if names else ""


def answer(sampler: Sampler) -> Section:
    rounds, deck = sampler.plan.rounds(ABILITY_ROUNDS), deck_name(sampler.game)
    try:
        sampler.participant(_AGENT, envs.game(sampler.game, sour=ROLE_NAMES[PLAIN]))
    except ValueError:
        line = f"The weights given for the {deck} deck cannot play without abilities, so none is valued."
        return Section(_QUESTION, [line], [], [], {}, headline=line)
    figure, findings, spans, rows = new_figure(9.5, 3), [], [], []
    for axes, (option, (kind, names)) in zip(figure.subplots(1, 2), _OPTIONS.items(), strict=True):
        found = sampler.compare(_AGENT, rounds, option, [ROLE_NAMES[PLAIN], *CONFECTIONER_NAMES])
        plain, *others = found.variations
        worths = dict(zip(names, others, strict=True))
        source = f"{_AGENT}, {deck} deck, {plain.standing.games:,} shared deals"
        caveat = " The weights were not trained for all of this, which can bias it." * bool(found.untrained)
        changes = _changes(worths)
        findings.append(
            f"With a plain {kind} the mean score is {plain.standing.score:z.1f}. It changes by "
            f"{in_words(changes)} ({source}).{_unresolved(worths)}{caveat}"
        )
        spans.append(f"a {kind}'s ability is worth from {changes[0]} to {changes[-1]}")
        dots(axes, names, [each.score_difference for each in others])
        axes.axvline(0, color=MUTED, linestyle=":")
        axes.set_xlabel(f"Points, against a plain {kind}")
        rows += [
            {"deck": deck, "agent": _AGENT, "kind": option, "name": each.label, "games": each.standing.games}
            | {"score": each.standing.score, "worth": each.score_difference}
            for each in found.variations
        ]
    figures = [Figure("abilities", f"Each ability's worth: {source}.", figure)]
    headline = f"In points for the strong player, against having none, {', and '.join(spans)}."
    return Section(_QUESTION, findings, figures, [], {"abilities": rows}, headline=headline)
