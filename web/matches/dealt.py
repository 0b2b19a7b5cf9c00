"""A game whose draws the table makes. Only the server holds their hidden order."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Self

from ... import envs
from ...envs.records.format import Record, begins_at_position, extend_record
from ..catalogue import PERSON, Catalogue
from ..refusals import ConsentNeeded
from .match import Match, check_length

SPLIT = "test"  # deals that no shipped agent has trained on
_RANDOM_SEEDS = 10**12


def secret_deal() -> envs.Deal:
    return envs.Deal(SPLIT, secrets.randbelow(_RANDOM_SEEDS))


class DealtMatch(Match):
    """A record, played on."""

    real = False

    def __init__(self, record: Mapping[str, Any], catalogue: Catalogue) -> None:
        check_length(record["moves"])
        self._positions = list(envs.replay(record))
        game = self._positions[0].game
        super().__init__(game, record.get("agents") or [PERSON] * game.players, catalogue)
        pairs = zip(self._positions, record["moves"], strict=False)
        self._moves = [position.move_text(position.parse_move(move)) for position, move in pairs]
        self.opened = dict(record)  # less any moves that have been taken back
        self.followed: set[int] = set()  # a person's moves that needed no tap of their own

    @classmethod
    def new(cls, game: envs.Game, seed: int | None, players: list[str], catalogue: Catalogue) -> Self:
        deal = secret_deal() if seed is None else envs.Deal(SPLIT, seed)
        match = cls(envs.make_record(game, deal, [], agents=players), catalogue)
        match.try_agents(match.position)
        return match

    @property
    def positions(self) -> Sequence[envs.States]:
        return self._positions

    @property
    def moves(self) -> Sequence[str]:
        return self._moves

    @property
    def history(self) -> Sequence[str]:
        """The moves that were made at this table."""
        return self._moves[len(self.opened["moves"]) :]

    @property
    def seed(self) -> int | None:
        deal = self.position.deals[0]
        deals_again = deal == envs.Deal(SPLIT, deal.seed) and not begins_at_position(self.opened)
        return deal.seed if self.over and deals_again else None

    def enter(self, entry: str, tapped: bool) -> None:
        action, after = self.position.parse_move(entry), self.position.copy()
        after.step([action])
        if not tapped and self.mover == PERSON:
            self.followed.add(len(self._moves))
        self._moves.append(self.position.move_text(action))
        self._positions.append(after)

    def _taps(self) -> list[int]:
        numbers = set(range(len(self._moves))) - self.followed
        return sorted(number for number in numbers if self.players[self.seat_of(number)] == PERSON)

    @property
    def can_undo(self) -> bool:
        return bool(self._taps())

    def _demand_consent(self, agreed: bool, question: str) -> None:
        if not (agreed or self.assistance.peeked):
            raise ConsentNeeded(f"{question} The record will say that you peeked.")
        self.assistance.peeked = True

    def _take_back(self, peek: bool) -> None:
        kept, revealed = self._taps()[-1], self.guide.revealed
        if self.over or revealed(self._positions[kept]) != revealed(self.position):
            self._demand_consent(
                peek, "You have seen chance since that move, and it will fall the same way again."
            )
        del self._moves[kept:], self._positions[kept + 1 :]
        self.followed &= set(range(kept))
        self.opened["moves"] = self.opened["moves"][:kept]
        self.opened.pop("result", None)

    def record(self, peek: bool) -> Record:
        if not self.over:
            self._demand_consent(peek, "The record of an unfinished game holds the draws and rolls to come.")
        record = self.opened
        if self.history or not self.over:
            played = range(len(record["moves"]), len(self._moves))
            actions = [self._positions[number].parse_move(self._moves[number]) for number in played]
            record = extend_record(record, actions) | {"agents": self._agents()}
        return record | {"assistance": self.assistance.added_to(record.get("assistance"))}
