"""Question 8: what is each Confectioner's ability worth, and each Sour side's, against having none?"""

from .... import envs
from ....envs.dreadful_meadows.state import CONFECTIONER_NAMES, PLAIN, ROLE_NAMES
from ...comparison.results import Variation
from ...statistics.plots import MUTED, dots, new_figure
from ..plan import ABILITY_ROUNDS
from ..rankings import NAMES, SOUR_NAMES
from ..report import UNRESOLVED, Figure, Section, in_words
from ..sampler import Sampler, deck_name, is_resolved

_QUESTION = "What is each ability worth?"
_AGENT = "value"
_OPTIONS = {"confectioner": ("Confectioner", NAMES), "sour": ("Sour side", SOUR_NAMES)}


def _is_clear(each: Variation) -> bool:
    return is_resolved(each.score_difference, each.standing.games)


def _told(worths: dict[str, Variation]) -> str:
    ranked = sorted(worths, key=lambda name: -abs(worths[name].score_difference.mean))
    clear = [f"{name} {worths[name].score_difference:+.1f}" for name in ranked if _is_clear(worths[name])]
    unclear = [name for name in worths if not _is_clear(worths[name])]
    told = [f"the score changes with {in_words(clear)}"] if clear else []
    return "; ".join(told + ([f"the worth of {in_words(unclear)} is {UNRESOLVED}"] if unclear else []))


def _span(kind: str, worths: dict[str, Variation]) -> str:
    if not any(map(_is_clear, worths.values())):
        return f"a {kind}'s ability is {UNRESOLVED}"
    means = [each.score_difference.mean for each in worths.values()]
    return f"a {kind}'s ability changes the score by {min(means):+z.0f} to {max(means):+z.0f} points"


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
        doubt = " The weights were not trained for all of this, which can bias it." if found.untrained else ""
        findings.append(
            f"With a plain {kind} the mean score is {plain.standing.score:.1f}. Against that, "
            f"{_told(worths)} ({source}).{doubt}"
        )
        spans.append(_span(kind, worths))
        dots(axes, names, [each.score_difference for each in others])
        axes.axvline(0, color=MUTED, linestyle=":")
        axes.set_xlabel(f"Points, against a plain {kind}")
        rows += [
            {"deck": deck, "agent": _AGENT, "kind": option, "name": each.label, "games": each.standing.games}
            | {"score": each.standing.score, "worth": each.score_difference}
            for each in found.variations
        ]
    figures = [Figure("abilities", f"Each ability's worth: {source}.", figure)]
    headline = f"Against having none, {', and '.join(spans)}."
    return Section(_QUESTION, findings, figures, [], {"abilities": rows}, headline=headline)
