"""The text env."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from gymnasium.error import ResetNeeded

from ...games import TITLES
from .. import registry
from ..adapters.common import NO_GAME, fresh_seed
from ..adapters.learner import checked_opponent
from ..engine.deals import SPLITS, Deal, deal_seed
from ..engine.game import Game
from ..engine.view import Actor, View
from ..positions.format import starts_from
from ..records.format import Record, deal_from, first_position, make_record
from ..util.checks import integer_array, one_of, real_number, whole_number
from ..util.files import PathLike
from .charges import Adviser
from .game import PROMPT_VERSION, TextGame, forced_action
from .parts import WORDS
from .replies import BadReplyError

_MAX_PENALTY = 1e6
_KEYWORDS = ("opponent", "adviser", "penalty", "tool")


class TextEnv:
    """The env that `envs.text` returns: a game that is played by replying to prompts.

    TRL offers the model every public method except `reset` and `get_reward` as a tool. So `play` is the only
    other method, and the rest are attributes. Before the first `reset`, `play` and the attributes that
    describe the current game raise `ResetNeeded`.

    Attributes:
        game: The game that is being played, with any options that `reset` changed.
        rules: The text that gives the rules of this deal, and says how to reply.
        prompt: The text that gives the recent moves, the position and the legal moves. Once the game is over,
            it gives the result.
        moves: A list with the text of each legal move.
        seat: The seat that the prompt is for.
        done: True once the game is over.
        reward: A float: the game's reward for the last reply, minus its penalty. A rejected reply gets 0.
        error: The reason why the last reply was rejected, or None if it was played.
        bad_replies: The number of illegal or unclear replies in this game.
        returns: A list with a float for each seat: its rewards so far, minus its penalties.
        outcome: The dict that `States.outcome` gives for this game.
        record: The record of the game so far. It reveals the hidden order, so do not show it to the model.
        prompt_version: The version of the prompts' wording, as an integer.
    """

    prompt_version = PROMPT_VERSION

    def __init__(
        self,
        game: str | Game,
        /,
        *,
        opponent: Actor | PathLike | None = None,
        seat: int | Literal["all"] | None = None,
        adviser: Any = None,
        penalty: float | None = None,
        tool: bool = False,
        split: str = "train",
        **options: Any,
    ) -> None:
        self.game = self._usual_game = registry.game(game, **options)
        WORDS.of(self.game)
        self._split, self._opponent = one_of("split", split, SPLITS), checked_opponent(self.game, opponent)
        self._usual_seat = self._checked_seat(self.game, seat)
        if adviser is None and penalty is not None:
            raise ValueError("penalty weighs an adviser's charges, so it needs an adviser")
        self._adviser = None if adviser is None else Adviser(adviser, self.game)
        self._penalty = 1.0 if penalty is None else real_number("penalty", penalty, 0, _MAX_PENALTY)
        if not isinstance(tool, bool):
            raise ValueError(f"tool must be True or False, not {tool!r:.60}")
        self._tool = tool
        self._deal: Deal | None = None
        self._played: TextGame | None = None
        self.error: str | None = None  # why the last reply was refused, if it was
        self.reward = 0.0  # for the last reply
        self.bad_replies = 0

    def _checked_seat(self, game: Game, seat: object) -> int | Literal["all"] | None:
        if seat != "all":
            return None if seat is None else whole_number("seat", seat, 0, game.players - 1)
        if self._opponent is not None:
            raise ValueError('with seat="all", no seat is left for an opponent')
        return "all"

    def _next_deal(self, seed: int | None, deal: Deal | Mapping[str, Any] | None) -> Deal:
        if deal is not None:
            if seed is not None:
                raise ValueError("give a seed or a deal, not both")
            return deal_from(deal) if isinstance(deal, Mapping) else deal
        if seed is not None or self._deal is None:
            return Deal(self._split, fresh_seed() if seed is None else deal_seed(seed))
        return self._deal._replace(episode=self._deal.episode + 1)

    def _game_for(self, row: Mapping[str, Any]) -> Game:
        """A column that looks like a setting either takes effect or is refused."""
        given, name = {key: value for key, value in row.items() if value is not None}, self._usual_game.name
        fixed = {"game": name, "split": self._split} | dict.fromkeys(_KEYWORDS)
        for key in given.keys() & fixed.keys():
            if given[key] != fixed[key]:
                raise ValueError(f"{key} is set when the env is made, so reset cannot change it")
        known = {option.name for game in TITLES for option in registry.options_of(game)}
        options = {key: given[key] for key in given.keys() & (known | self._usual_game.options.keys())}
        registry.refuse_files(name, options)
        return registry.game(self._usual_game, **options)

    def reset(
        self,
        seed: int | None = None,
        *,
        deal: Deal | Mapping[str, Any] | None = None,
        position: Mapping[str, Any] | None = None,
        seat: int | Literal["all"] | None = None,
        **row: Any,
    ) -> str:
        """Start a game, and play up to the model's first choice.

        Args:
            seed: A non-negative integer, which starts that seed's first episode. None starts the
                next episode, or picks a random seed on the first reset.
            deal: The deal to play in place of a seed: an `envs.Deal`, or a dict of its fields.
            position: A position to start at, or None for the deal's opening.
            seat: The model's seat for this game, as in `envs.text`. None keeps the env's setting.
            **row: A row of a dataset. Any of the game's options among its keys apply to this game only.
                Unknown keys are ignored.

        Returns:
            The rules and the first prompt, as one string.

        Raises:
            ValueError: An argument is invalid, both `seed` and `deal` are given, or `row` tries to change
                another argument of `envs.text`.
        """
        game, deal = self._game_for(row), self._next_deal(seed, deal)
        start = None if position is None else starts_from([position], game)
        opening = first_position(game, deal, start)
        seat = self._checked_seat(game, self._usual_seat if seat is None else seat)
        if seat is None and start is not None:
            seat = int(opening.seats[0])
        elif seat is None:  # the seats take turns, by seed and by episode
            seat = (deal.seed + deal.lane + deal.episode) % game.players
        self.game, self._deal, self._start = game, deal, start
        self._played = TextGame(opening, self._tool)
        self._seats = range(game.players) if seat == "all" else range(seat, seat + 1)
        self._last_seat = self._seats[0]  # that replied
        self._unplayed: list[str] = []  # of its reply
        self._charges, self._paid = np.zeros(game.players), np.zeros(game.players)
        self.error, self.reward, self.bad_replies = None, 0.0, 0
        self._play_on()
        return f"{self.rules}\n\n{self.prompt}"

    def _live(self) -> TextGame:
        if self._played is None:
            raise ResetNeeded(NO_GAME)
        return self._played

    def _rivals_action(self, played: TextGame) -> int:
        if self._opponent is None:
            return int(played.position.random_actions()[0])
        view = View(played.position, clairvoyant=getattr(self._opponent, "clairvoyant", False) is True)
        return int(integer_array("the opponent's actions", self._opponent.act(view), 1)[0])

    def _play_on(self) -> None:
        """Up to the next choice of one of our seats. An opponent's error leaves no game."""
        played, self._played = self._live(), None
        while not played.done:
            if played.seat not in self._seats:
                played.play(self._rivals_action(played))
            elif (forced := forced_action(played.position)) is not None:
                played.play(forced)
            else:
                break
        self._played = played

    def play(self, reply: str) -> str:
        """Play your move, and see what follows. A move that is illegal or unclear changes nothing.

        Args:
            reply: A legal move as it is listed, or several moves of one turn with semicolons between them.

        Returns:
            What has happened, the new position and the legal moves, or else why the reply was refused.
        """
        played, self.reward = self._live(), 0.0
        if not isinstance(reply, str | int) or isinstance(reply, bool):  # a tool call may hold 4 for "4"
            raise TypeError(f"a reply must be text, not {reply!r:.60}")
        if played.done:
            self.error = "The game is over, so no move can be played."
            return self.error
        try:
            actions, self._unplayed = played.plan(str(reply))
        except BadReplyError as error:
            self.error, self.bad_replies = str(error), self.bad_replies + 1
            return played.objection(error)
        self.error, self._last_seat = None, played.seat
        for action in actions:
            if self._adviser:
                self._charges[self._last_seat] += self._adviser.charge(played.position, action)
            played.play(action)
        self._play_on()
        total = self.returns[self._last_seat]
        self.reward, self._paid[self._last_seat] = float(total - self._paid[self._last_seat]), total
        return self.prompt

    def get_reward(self) -> float:
        """Get the episode's reward, as TRL does after a rollout.

        Returns:
            The sum of the model's rewards minus its penalties, as a float. An unfinished game counts as
            forfeited, and an adviser charges each remaining choice as an average worst move.

        Raises:
            ValueError: `seat` is `"all"` in a multiplayer game. Read `returns` instead.
            ResetNeeded: The env has not been reset.
        """
        played, seat = self._live(), self._seats[0]
        if len(self._seats) > 1:
            raise ValueError('with seat="all", each seat has its own reward: read `returns`')
        if played.done:
            return self.returns[seat]
        given_up = played.position.copy()
        given_up.forfeit()
        rest = self._adviser.charge_for_quitting(played.position, seat) if self._adviser else 0.0
        return float(given_up.returns[0, seat] - self._penalty * (self._charges[seat] + rest))

    @property
    def returns(self) -> list[float]:
        """Each seat's rewards so far, less its penalties."""
        totals: list[float] = (self._live().position.returns[0] - self._penalty * self._charges).tolist()
        return totals

    @property
    def done(self) -> bool:
        return self._live().done

    @property
    def seat(self) -> int:
        """The seat that the prompt is for."""
        return self._last_seat if self.done else self._live().seat

    @property
    def rules(self) -> str:
        """The rules of this deal, and how to reply."""
        return self._live().rules

    @property
    def prompt(self) -> str:
        """What has happened, the position and the legal moves. Once the game is over, its result."""
        played = self._live()
        return played.prompt(self.seat, self._unplayed if self.seat == self._last_seat else ())

    @property
    def moves(self) -> list[str]:
        """The legal moves."""
        return list(self._live().position.legal_moves())

    @property
    def outcome(self) -> dict[str, Any]:
        """Scores, winners, points by source and what ended the game."""
        return self._live().position.outcome()

    @property
    def record(self) -> Record:
        """The record of the game so far. It names the deal, so it is not for the player's eyes."""
        played, position = self._live(), None if self._start is None else self._start.position()
        deal = played.position.deals[0]
        return make_record(self.game, deal, played.actions, position=position, prompt_version=PROMPT_VERSION)
