"""Question 6: in the games for several, what is each seat worth, and each Confectioner?"""

from collections.abc import Iterator, Mapping
from typing import Any

from .... import envs
from ....envs.engine.core import Array
from ...statistics.intervals import ALPHA, Estimate, share_of
from ...statistics.plots import MUTED, dots, new_figure
from ...tournament.matches import Match
from ..plan import FAST, TABLE_GAMES
from ..rankings import NAMES
from ..report import Figure, Section, Table
from ..sampler import SPLIT, Sample, Sampler, deck_name
from ..wording import in_words, is_resolved, percent

_AGENT = "value"  # in every seat
_FEWEST_GAMES = 50
_TABLES = {"dandelions": (2, 3), "dreadful_meadows": (2, 3, 4)}


def _deck(game: envs.Game) -> str:
    return deck_name(game) if "cards" in game.options else ""


def _title(game: envs.Game) -> str:
    return f"{game.name.replace('_', ' ').title()} for {game.players}"


def _by_seat(sample: Sample) -> dict[str, Estimate]:
    seats = sample.played.shares[:, 0].T
    return {f"seat {seat}": share_of(shares, ALPHA / len(seats)) for seat, shares in enumerate(seats)}


def _seated(sample: Sample) -> Array:
    """(games, players): the Confectioners."""
    dealt = envs.States(sample.match.game, sample.match.deals, threads=1)._records
    return dealt["meadows"]["confectioner"][:, : sample.match.game.players]


def _by_confectioner(sample: Sample) -> dict[str, Estimate]:
    """Over the games that each took part in."""
    if not _deck(sample.match.game):
        return {}
    seated, shares = _seated(sample), sample.played.shares[:, 0]
    return {name: share_of(shares[seated == which], ALPHA / len(NAMES)) for which, name in enumerate(NAMES)}


def _confectioner_games(sample: Sample) -> dict[str, int]:
    """How many games each Confectioner took part in."""
    if not _deck(sample.match.game):
        return {}
    seated = _seated(sample)
    return {name: int((seated == which).sum()) for which, name in enumerate(NAMES)}


def _share_texts(sample: Sample, shares: Mapping[str, Estimate]) -> dict[str, str]:
    """A seat is in every game, but a Confectioner's share is of fewer, so it says of how many."""
    counts, fair = _confectioner_games(sample), 1 / sample.match.game.players
    return {
        name: percent(share, fair) + (f" of {counts[name]:,} games" if name in counts else "")
        for name, share in shares.items()
    }


def _unfair(kind: str, shares: Mapping[str, Estimate], sample: Sample) -> str:
    texts, fair = _share_texts(sample, shares), 1 / sample.match.game.players
    ranked = sorted(shares, key=lambda name: -shares[name].mean)
    clear = [f"{name} wins {texts[name]}" for name in ranked if is_resolved(shares[name], fair)]
    return in_words(clear) if clear else f"no {kind} is shown to win more or less than that"


def _finding(sample: Sample, groups: Mapping[str, Mapping[str, Estimate]]) -> str:
    game = sample.match.game
    verdicts = "; ".join(_unfair(kind, shares, sample) for kind, shares in groups.items() if shares)
    deck = f", {_deck(game)} deck" if _deck(game) else ""
    truncated = int(sample.played.truncated.sum())
    shared = f", of which {truncated:,} were truncated and count as shared" if truncated else ""
    return (
        f"{_title(game)}, where a fair share is {1 / game.players:.1%}: {verdicts} "
        f"({sample.agent} in every seat{deck}, {sample.match.games:,} games{shared})."
    )


def _rows(sample: Sample, groups: Mapping[str, Mapping[str, Estimate]]) -> Iterator[dict[str, Any]]:
    game = sample.match.game
    table = {"game": game.name, "players": game.players, "deck": _deck(game), "agent": sample.agent}
    games = dict.fromkeys(groups["seat"], sample.match.games) | _confectioner_games(sample)
    for kind, shares in groups.items():
        for name, share in shares.items():
            named = {"games": games[name], "kind": kind.lower(), "name": name.lower()}
            yield table | named | {"win_share": share}


def answer(sampler: Sampler) -> Section:
    games = [
        envs.game(
            name, players=players, cards=None if name == "dandelions" else sampler.game.options["cards"]
        )
        for name, counts in _TABLES.items()
        for players in counts
    ]
    lanes = range(sampler.plan.rounds(TABLE_GAMES, _FEWEST_GAMES))
    matches = [
        Match(game, sampler.participant(_AGENT, game), None, SPLIT, sampler.seed, lanes, FAST)
        for game in games
    ]
    tables = [
        (sample, {"seat": _by_seat(sample), "Confectioner": _by_confectioner(sample)})
        for sample in sampler.play("Tables", matches)
    ]
    figure = new_figure(11, 3.6)
    for axes, (sample, groups) in zip(figure.subplots(1, len(tables)), tables, strict=True):
        shares = groups["seat"] | groups["Confectioner"]
        dots(axes, list(shares), list(shares.values()), 100)
        axes.axvline(100 / sample.match.game.players, color=MUTED, linestyle=":")
        axes.set_title(_title(sample.match.game).replace(" for", "\nfor"), fontsize=10)
    figure.supxlabel("Win share (%)", fontsize=10)
    seats = [f"seat {seat}" for seat in range(max(game.players for game in games))]
    by_seat = [
        {"table": _title(sample.match.game)} | dict.fromkeys(seats, "") | _share_texts(sample, groups["seat"])
        for sample, groups in tables
    ]
    columns = {
        _title(sample.match.game): _share_texts(sample, groups["Confectioner"])
        for sample, groups in tables
        if groups["Confectioner"]
    }
    by_confectioner = [
        {"Confectioner": name} | {title: texts[name] for title, texts in columns.items()} for name in NAMES
    ]
    return Section(
        question="Are the games for several fair?",
        findings=[_finding(*table) for table in tables],
        figures=[Figure("seats", f"{_AGENT} in every seat. The dotted line is a fair share.", figure)],
        tables=[
            Table(f"Win share by seat, over {len(lanes):,} games a table. Seat 0 moves first.", by_seat),
            Table("Win share by Confectioner, over the games that each took part in.", by_confectioner),
        ],
        data={"seats": [row for table in tables for row in _rows(*table)]},
    )
