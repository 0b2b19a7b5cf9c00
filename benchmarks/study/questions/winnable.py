"""Question 10: can every deal be won, and how much is there in a deal?

A deal is winnable if some sequence of moves wins it, as in the studies of Klondike. One game proves that.
Nothing here proves that a deal is not, so a deal without such a game stays open.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .... import envs
from ....envs.dreadful_meadows.state import AWARDS, CONFECTIONERS, RANDOM_DECK
from ....envs.engine.core import Array
from ....envs.records.format import Record
from ...solving.results import Solutions
from ...statistics.intervals import Estimate, share_of
from ..plan import BEST_KNOWN_ROUNDS, PROOF_ROUNDS, RANDOM_PROOF_ROUNDS
from ..rankings import NAMES, SOUR_NAMES
from ..report import Section, Table
from ..sampler import PAIRINGS, SPLIT, Sample, Sampler, mean_by_pairing
from ..wording import in_words, signed

_GOALS = {"winnable": AWARDS["bronze"], "gold": AWARDS["gold"]}
_MOST_LISTED = 30  # open deals in the report. The CSV has them all
_ALL = "all"


@dataclass
class _Proofs:
    """`value`'s games on some deals, and the better games that searches have found where it missed Gold."""

    sample: Sample
    found: dict[int, tuple[Solutions, int]] = field(default_factory=dict)  # by deal: a search, and its game

    @property
    def scores(self) -> Array:
        """The best known score of each deal."""
        scores: Array = self.sample.played.scores.ravel().astype(int)
        for deal, (solutions, game) in self.found.items():
            scores[deal] = solutions.scores[game]
        return scores

    def open_deals(self, goal: str = "gold") -> list[int]:
        return list(np.flatnonzero(self.scores < _GOALS[goal]).tolist())

    def search(self, sampler: Sampler, width: int) -> None:
        if not (deals := self.open_deals()):
            return
        match, before = self.sample.match, self.scores
        for_gold = envs.game(match.game, target=_GOALS["gold"])
        open_match = replace(match, game=for_gold, lanes=[match.lanes[deal] for deal in deals])
        solutions = sampler.solve(f"Open deals, width {width:,}", open_match, width, stops_at_a_win=True)
        for game, (deal, score) in enumerate(zip(deals, solutions.scores, strict=True)):
            if score >= before[deal]:
                self.found[deal] = solutions, game

    def share_rows(self) -> Iterator[dict[str, Any]]:
        by_side = self.scores.reshape(-1, CONFECTIONERS)
        by_value = self.sample.scores.reshape(-1, CONFECTIONERS)
        sides = {_ALL: slice(None)} | {name.lower(): slice(side, side + 1) for side, name in enumerate(NAMES)}
        for name, columns in sides.items():
            scores = by_side[:, columns].ravel()
            row: dict[str, Any] = {"deck": self.sample.deck, "sour": name, "deals": len(scores)}
            for goal, points in _GOALS.items():
                row[goal] = share_of(scores >= points)
                row[f"{goal}_open"] = int((scores < points).sum())
                row[f"{goal}_missed_by_value"] = int((by_value[:, columns] < points).sum())
            yield row

    def deal_rows(self) -> Iterator[dict[str, Any]]:
        """Each deal in which `value` missed Gold."""
        match, scores = self.sample.match, self.scores
        for deal in np.flatnonzero(self.sample.scores.ravel() < _GOALS["gold"]).tolist():
            own, sour = divmod(deal % PAIRINGS, CONFECTIONERS)
            yield (
                {"deck": self.sample.deck, "split": SPLIT, "seed": match.seed, "lane": match.lanes[deal]}
                | {"confectioner": NAMES[own].lower(), "sour": NAMES[sour].lower()}
                | {"value_score": int(self.sample.scores.flat[deal]), "best_score": int(scores[deal])}
            )

    def records(self) -> list[Record]:
        return [solutions.record(game) for _, (solutions, game) in sorted(self.found.items())]


def _search_open_deals(sampler: Sampler, proofs: list[_Proofs]) -> int:
    """Widen the search for as long as the plan can pay for all the open deals. Return the last width."""
    budget, widest = sampler.plan.proof_budget, 0
    for width in sampler.plan.proof_widths:
        cost = width * sum(len(each.open_deals()) for each in proofs)
        if not cost or (cost > budget and widest):
            break
        for each in proofs:
            each.search(sampler, width)
        budget, widest = budget - cost, width
    return widest


def _count(proofs: _Proofs, goal: str) -> str:
    total, left = proofs.sample.match.games, len(proofs.open_deals(goal))
    return f"{total - left:,}" if left else "all"


def _deals_text(proofs: _Proofs) -> str:
    deck = proofs.sample.deck
    decks = "a random deck each" if deck == RANDOM_DECK else f"the {deck} deck"
    return f"{proofs.sample.match.games:,} deals with {decks}"


def _verdict(proofs: _Proofs) -> str:
    return (
        f"Of {_deals_text(proofs)}, {_count(proofs, 'winnable')} are proven winnable "
        f"and {_count(proofs, 'gold')} to allow Gold."
    )


def _finding(proofs: _Proofs) -> str:
    row = next(proofs.share_rows())
    return (
        f"{_verdict(proofs)} That is {row['winnable']:.2%} and {row['gold']:.2%}. Without seeing the future, "
        f"value lost {row['winnable_missed_by_value']:,} and missed Gold in {row['gold_missed_by_value']:,}. "
        f"After the search, {row['winnable_open']:,} stay open for a win and {row['gold_open']:,} for Gold."
    )


def _share_cells(row: Mapping[str, Any]) -> dict[str, str]:
    side = "every side" if row["sour"] == _ALL else SOUR_NAMES[NAMES.index(row["sour"].title())]
    return {
        "deck and side": f"{row['deck']}, {side}",
        "deals": f"{row['deals']:,}",
        "proven winnable": f"{row['winnable']:.2%}",
        "open for a win": f"{row['winnable_open']:,}",
        "proven to allow Gold": f"{row['gold']:.2%}",
        "open for Gold": f"{row['gold_open']:,}",
    }


def _open_table(deals: list[dict[str, Any]]) -> list[Table]:
    left = sorted(
        (row for row in deals if row["best_score"] < _GOALS["gold"]), key=lambda row: row["best_score"]
    )
    cells = [
        {
            "deal": f"{row['deck']} deck, lane {row['lane']}",
            "pairing": f"{row['confectioner'].title()} against Sour {row['sour'].title()}",
            "value": str(row["value_score"]),
            "best known": str(row["best_score"]),
        }
        for row in left[:_MOST_LISTED]
    ]
    which = f"The lowest {_MOST_LISTED} of the {len(left):,}" if len(left) > _MOST_LISTED else "The"
    return [Table(f"{which} deals that stay open for Gold.", cells)] if left else []


def _foresight(sampler: Sampler, ladder: Mapping[str, Sample]) -> tuple[str, list[dict[str, Any]]]:
    """The best known scores beside those of fair players, on the ladder's first deals."""
    rounds, width = sampler.plan.rounds(BEST_KNOWN_ROUNDS), sampler.plan.width
    solutions = sampler.solve("Best known play", sampler.match("value", rounds), width, stops_at_a_win=False)
    best, deck = solutions.scores.reshape(rounds, CONFECTIONERS, CONFECTIONERS), ladder["value"].deck
    fair = {ladder[name].agent: ladder[name].scores[:rounds] for name in ("value", "champion")}
    means: dict[str, Estimate] = {name: mean_by_pairing(scores) for name, scores in fair.items()}
    gains = {name: mean_by_pairing(best - scores) for name, scores in fair.items()}
    rows = [
        {"deck": deck, "agent": name, "games": best.size, "score": means[name]}
        | {"best_known": mean_by_pairing(best), "gain": gains[name], "width": width}
        for name in fair
    ]
    beside = in_words(f"{signed(gains[name])} over the {means[name]:z.1f} of {name}" for name in fair)
    finding = (
        f"With the Bag and the pile in sight, the best known scores average {mean_by_pairing(best):z.1f}, "
        f"and the lowest is {best.min()} ({deck} deck, {best.size:,} deals, a search of width {width:,}). "
        f"That is {beside}. Each score is a lower bound, so foresight may be worth more."
    )
    return finding, rows


def answer(sampler: Sampler, ladder: Mapping[str, Sample]) -> Section:
    matches = [sampler.match("value", sampler.plan.rounds(PROOF_ROUNDS))]
    if ladder["value"].deck != RANDOM_DECK:
        matches.append(sampler.match("value", sampler.plan.rounds(RANDOM_PROOF_ROUNDS), cards=RANDOM_DECK))
    proofs = list(map(_Proofs, sampler.play("Winnable deals", matches)))
    widest = _search_open_deals(sampler, proofs)
    shares = [row for each in proofs for row in each.share_rows()]
    deals = [row for each in proofs for row in each.deal_rows()]
    foresight, best_known = _foresight(sampler, ladder)
    searched = (
        f"a search that sees the Bag and the pile, up to a width of {widest:,}" if deals else "no search"
    )
    caption = (
        f"A game of value, or of {searched}, is the proof. An open deal may be winnable too: "
        "nothing here proves that one is not."
    )
    return Section(
        question="Can every deal be won?",
        findings=[*map(_finding, proofs), foresight],
        figures=[],
        tables=[Table(caption, list(map(_share_cells, shares))), *_open_table(deals)],
        data={"winnable": shares, "best_known": best_known} | ({"searched_deals": deals} if deals else {}),
        records={"searched_deals": [record for each in proofs for record in each.records()]} if deals else {},
        headline=" ".join(map(_verdict, proofs)),
    )
