"""Call a slow, fallible model: so many calls at once, each tried again, up to a cap, with answers saved."""

import itertools
import logging
import random
import threading
import time
from typing import NamedTuple

from ...envs.compiler.interrupts import raise_if_stopped
from ...envs.words.replies import MAX_REPLY
from .answers import SavedAnswers
from .chat import Answer, Chat, Message, NoAnswerError

FIRST_WAIT, LONGEST_WAIT = 1.0, 120.0  # seconds between two tries. Each wait is twice the last
_POLL_SECONDS = 0.1  # between two looks at whether the run has stopped

_log = logging.getLogger("meadowgym")


class Limits(NamedTuple):
    concurrency: int
    retries: int
    max_calls: int | None


def _pause(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        raise_if_stopped()
        time.sleep(min(left, _POLL_SECONDS))


class Caller:
    """The calls of one run to one model. Any number of threads may use it."""

    def __init__(self, chat: Chat, limits: Limits, saved: SavedAnswers | None) -> None:
        self._chat, self.limits, self._saved = chat, limits, saved
        self._slots = threading.Semaphore(limits.concurrency)
        self._calls, self._counting = 0, threading.Lock()
        self._jitter = random.Random()  # so that games that failed together do not return together

    def _stopped(self, cause: object) -> NoAnswerError:
        if self._saved is None:
            return NoAnswerError(str(cause))
        return NoAnswerError(
            f"{str(cause).rstrip('.')}. No game counts as lost. The answers so far are saved in "
            f"{self._saved.folder}, and the same run goes on from them. If you change the server or its "
            "model, delete that folder first"
        )

    def _count_call(self) -> None:
        with self._counting:
            if self._calls == self.limits.max_calls:
                raise NoAnswerError(
                    f"the cap of max_calls={self._calls} is reached: raise it, or give max_calls=none"
                )
            self._calls += 1

    def _call(self, messages: list[Message]) -> Answer:
        raise_if_stopped()
        self._count_call()
        start = time.perf_counter()
        given = self._chat([dict(message) for message in messages])
        if not isinstance(given, str | Answer):
            raise TypeError(f"a function from messages must return text, not {given!r:.60}")
        answer = Answer(given) if isinstance(given, str) else given
        # One character past the limit shows that it was too long.
        return answer._replace(text=answer.text[: MAX_REPLY + 1], seconds=time.perf_counter() - start)

    def _call_until_answered(self, messages: list[Message]) -> Answer:
        for failures in itertools.count():
            try:
                return self._call(messages)._replace(failed_calls=failures)
            except (ConnectionError, TimeoutError) as error:
                cause = str(error) or type(error).__name__
                if failures == self.limits.retries:
                    raise NoAnswerError(f"{cause} (tried {failures + 1} times)") from error
                back_off = FIRST_WAIT * 2**failures * self._jitter.uniform(1, 1.25)
                wait = min(max(back_off, getattr(error, "wait", 0.0)), LONGEST_WAIT)
                _log.warning("%s. Trying again in %.0f s.", cause, wait)
                _pause(wait)
        raise AssertionError("the loop has no end")

    def ask(self, messages: list[Message], cache_key: object) -> Answer:
        """`cache_key` is plain values that tell the model, the game and the move from all others."""
        question = cache_key, messages
        if self._saved and (answer := self._saved.get(question)):
            return answer
        with self._slots:  # held through a back-off, which so relieves the server
            try:
                answer = self._call_until_answered(messages)
            except NoAnswerError as error:
                raise self._stopped(error) from error.__cause__
            if self._saved:
                self._saved.put(question, answer)
        return answer
