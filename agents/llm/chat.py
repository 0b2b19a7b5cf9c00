"""What a language model is to us: a function from messages to an answer."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

Message: TypeAlias = dict[str, str]  # its "role" and its "content"


class Answer(NamedTuple):
    text: str
    prompt_tokens: int | None = None  # None where the model does not say
    completion_tokens: int | None = None
    cut_off: bool = False  # by a limit on tokens
    served_as: str = ""  # the server's own name for the model that answered
    seconds: float = 0.0
    failed_calls: int = 0  # before it
    reused: bool = False  # an earlier run saved it


Chat: TypeAlias = Callable[[list[Message]], str | Answer]


class BusyError(ConnectionError):
    """A call failed, but may work later: after `wait` seconds, if the server said so."""

    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


class NoAnswerError(ValueError):
    """The model cannot be reached, or may not be called again. That is no move, so it ends the run."""
