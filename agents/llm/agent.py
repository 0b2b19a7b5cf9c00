"""An agent that is shown a prompt, and replies in text."""

import contextlib
import hashlib
import itertools
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.states import States
from ...envs.engine.view import View
from ...envs.util.checks import real_number, whole_number
from ...envs.util.files import PathLike
from ...envs.util.formats import compact_json
from ...envs.words.game import PROMPT_VERSION, Plan, TextGame, draws, forced_action
from ...envs.words.replies import BadReplyError
from ..base import Agent
from ..workers import on_threads
from .answers import SavedAnswers, usual_folder
from .calls import Caller, Limits
from .chat import Answer, Chat, Message
from .server import ServerChat
from .transcripts import Decision, Exchange

MAX_CONCURRENCY = 256
_MOST_TRIES = 20
_MOST_CALLS = _MOST_TOKENS = 10**9
_QUOTED_REPLY = 2000  # characters of a bad reply that the model is shown again, so that its context holds


class _UsualCap(int):
    """A cap on calls that the user did not choose."""


_USUAL_CAP = _UsualCap(2000)


def _plan(game: TextGame, answer: Answer) -> Plan:
    if answer.cut_off:  # "card 1" may be the start of "card 12"
        raise BadReplyError("The reply was cut off at the limit on its length. Reply more briefly.")
    return game.plan(answer.text)


def _position_key(position: States) -> tuple[int, bytes]:
    return int(position.moves[0]), position.observations.tobytes()


class LanguageModel(Agent):
    """An agent that plays by prompting a language model through your function.

    Args:
        chat: A function that takes a list of messages and returns the model's reply as a string. A message is
            a dict with the keys `"role"` and `"content"`.
        name: A string, the agent's name in results. `None` means the function's name.
        seed: An integer of 0 or more, which seeds the random move that is played when no reply is legal.
        attempts: How many replies the model may give for one position, from 1 to 20. If none is legal, a
            random legal move is played.
        retries: How many times to repeat a call in which `chat` raises `ConnectionError` or `TimeoutError`,
            from 0 to 20.
        concurrency: How many calls may run at once, from 1 to 256. Above 1, `chat` is called from several
            threads.
        max_calls: The most calls in one evaluation, counting those that fail. Reaching it stops the
            evaluation with a `ValueError`. `None` means no limit.
        answers: The path of a folder in which to save every reply. A later evaluation with the same `name`
            reuses them. `None` saves nothing.

    Raises:
        TypeError: `chat` is not callable.
        ValueError: An argument is out of range, or `answers` is given without `name`.
    """

    def __init__(
        self,
        chat: Chat,
        name: str | None = None,
        *,
        seed: int = 0,
        attempts: int = 3,
        retries: int = 6,
        concurrency: int = 1,
        max_calls: int | None = None,
        answers: PathLike | None = None,
    ) -> None:
        super().__init__(seed)
        if not callable(chat):
            raise TypeError(f"chat must be a function from messages to text, not {chat!r:.60}")
        if name is not None and not (isinstance(name, str) and name):
            raise ValueError(f"name must be text, not {name!r:.60}")
        if answers is not None and name is None:
            raise ValueError("answers are saved under the model's name, so give it a name")
        self.name = name or str(getattr(chat, "__name__", type(chat).__name__))
        self._chat, self._answers = chat, answers
        self._attempts = whole_number("attempts", attempts, 1, _MOST_TRIES)
        self._limits = Limits(
            whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY),
            whole_number("retries", retries, 0, _MOST_TRIES),
            None if max_calls is None else whole_number("max_calls", max_calls, 0, _MOST_CALLS),
        )
        self.has_usual_cap = isinstance(max_calls, _UsualCap)
        # All that decides its answers. How it is called plays no part, so a run can resume with a higher cap.
        facts = [chat.model, chat.url, chat.sampling] if isinstance(chat, ServerChat) else [self.name]
        self.digest = hashlib.sha256(compact_json([PROMPT_VERSION, *facts]).encode()).hexdigest()[:16]
        self._planned: dict[tuple[int, int, bytes], int] = {}  # for `act`: the later moves of a reply

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_own_caller"}

    def check_budget(self, calls: float, job: str) -> None:
        """Before any is paid for, refuse a job that the usual cap would stop half-way."""
        if self.has_usual_cap and calls > (cap := self._limits.max_calls or 0):
            raise ValueError(
                f"{job} would make about {calls:,.0f} calls to {self.name}, and the usual cap is {cap:,}: "
                "ask for less, or add max_calls=N or max_calls=none to its options"
            )

    @contextlib.contextmanager
    def run(self, pieces: Path | None = None) -> Iterator[Caller]:
        """For a run of games or puzzles. A server's answers are always saved as they come.

        Unless the user has chosen their folder, they go once the run has finished. Otherwise they would
        stand in for whatever model is next served under that name.
        """
        folder = self._answers or (pieces and pieces / "answers")
        is_temporary = folder is None and isinstance(self._chat, ServerChat)
        folder = usual_folder() if is_temporary else folder
        saved = None if folder is None else SavedAnswers(folder)
        yield Caller(self._chat, self._limits, saved)
        if saved and is_temporary:
            saved.release()

    @cached_property
    def _own_caller(self) -> Caller:
        """For moves outside any run."""
        return Caller(
            self._chat, self._limits, None if self._answers is None else SavedAnswers(self._answers)
        )

    def decide(
        self, game: TextGame, caller: Caller, seed: int, matchup: object = None, unplayed: Sequence[str] = ()
    ) -> Decision:
        """`matchup` tells this game from others on the same deal, and `unplayed` is from its last plan."""
        view, prompt = View(game.position), game.prompt(unplayed=unplayed)
        cache_key = self.digest, game.game.options, int(view.keys(seed)[0]), matchup
        messages: list[Message] = [{"role": "system", "content": game.rules}]
        exchanges: list[Exchange] = []
        plan = Plan([int(view.random_actions(seed)[0])], [])
        for _ in range(self._attempts):
            messages.append({"role": "user", "content": prompt})
            answer = caller.ask(messages, cache_key)
            try:
                plan = _plan(game, answer)
            except BadReplyError as error:
                exchanges.append(Exchange(prompt, answer, str(error)))
                # Some servers refuse a message that is empty, or that holds half a surrogate pair.
                quoted = answer.text[-_QUOTED_REPLY:].encode(errors="replace").decode().strip() or "..."
                messages.append({"role": "assistant", "content": quoted})
                prompt = game.objection(error)
            else:
                exchanges.append(Exchange(prompt, answer, None))
                break
        return Decision(int(game.position.moves[0]) + 1, game.seat, exchanges, plan)

    def move_in(self, view: View, at_random: bool = True) -> int:
        """In one game. A view holds no past, so the prompt tells none."""
        position, tag = view.sample(self.seed), int(view.tags[0])
        if position.done[0]:
            return 0
        if (known := self._planned.pop((tag, *_position_key(position)), forced_action(position))) is not None:
            return known
        decision = self.decide(TextGame(position), self._own_caller, self.seed)
        if decision.is_random:
            cause = decision.exchanges[-1].error
            if not at_random:
                raise ValueError(f"none of its replies was a legal move: {cause}")
            warnings.warn(f"{self.name} gave no legal move, so a random one is played: {cause}", stacklevel=1)
        actions, drawn = decision.plan.actions, draws(position)
        for action, following in itertools.pairwise(actions):
            position.step([action])
            if draws(position) != drawn:
                break
            self._planned[tag, *_position_key(position)] = following
        return actions[0]

    def act(self, view: View) -> Array:
        if not isinstance(view, View):
            raise TypeError(f"an agent takes a View, such as batch.view(), not {type(view).__name__}")
        games = [View(view._states, row) for row in range(len(view))]
        threads, actions = self._own_caller.limits.concurrency, np.zeros(len(view), np.int64)
        for row, action in on_threads(self.move_in, games, max(min(threads, len(games)), 1), None):
            actions[row] = action
        return actions


def served(
    model: str | None = None,
    url: str | None = None,
    *,
    seed: int = 0,
    key_env: str | None = None,
    temperature: float | None = None,
    top_p: float | None = None,
    max_tokens: int | None = None,
    max_completion_tokens: int | None = None,
    reasoning_effort: str | None = None,
    timeout: float = 600,
    attempts: int = 3,
    retries: int = 6,
    concurrency: int = 8,
    max_calls: int | None = _USUAL_CAP,
    answers: PathLike | None = None,
) -> LanguageModel:
    """The agent `llm`. A setting for sampling is sent only if it is given."""
    if not model or not url:
        raise ValueError(
            "llm needs a model and its server, as in llm:model=NAME,url=http://127.0.0.1:8000/v1"
        )
    sampling: dict[str, Any] = {"reasoning_effort": reasoning_effort} if reasoning_effort else {}
    for name, value, most in (("temperature", temperature, 2), ("top_p", top_p, 1)):
        sampling |= {} if value is None else {name: real_number(name, value, 0, most)}
    for name, count in (("max_tokens", max_tokens), ("max_completion_tokens", max_completion_tokens)):
        sampling |= {} if count is None else {name: whole_number(name, count, 1, _MOST_TOKENS)}
    chat = ServerChat(model, url, key_env, real_number("timeout", timeout, 0.01, 86_400), sampling)
    return LanguageModel(
        chat,
        model,
        seed=seed,
        attempts=attempts,
        retries=retries,
        concurrency=concurrency,
        max_calls=max_calls,
        answers=None if answers is None else str(answers),  # a folder may be called 2
    )
