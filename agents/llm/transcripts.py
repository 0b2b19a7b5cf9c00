"""What a language model was asked and what it said, and the sums of that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...envs.words.game import PROMPT_VERSION, Plan
from .chat import Answer


class Exchange(NamedTuple):
    prompt: str  # the position, or else the objection to the reply before
    answer: Answer
    error: str | None  # why the reply was refused

    def plain(self) -> dict[str, Any]:
        facts = self.answer._asdict()
        return {"prompt": self.prompt, "reply": facts.pop("text"), "error": self.error, **facts}


class Decision(NamedTuple):
    """All that was said for one prompt."""

    move: int  # the number of its first move in the game, from 1
    seat: int
    exchanges: list[Exchange]
    plan: Plan

    @property
    def is_random(self) -> bool:
        """No reply would do, so the plan is one random move."""
        return self.exchanges[-1].error is not None

    def plain(self) -> dict[str, Any]:
        exchanges = [exchange.plain() for exchange in self.exchanges]
        return {"move": self.move, "seat": self.seat, "random": self.is_random, "exchanges": exchanges}


@dataclass(frozen=True)
class Usage:
    """What a language model used in an evaluation. A saved reply that is reused counts as its original call.

    Attributes:
        prompt_version: The version of the prompts, an integer. Compare scores only within one version.
        prompts: How many positions the model was asked about.
        unanswered: How many of those positions got no legal reply.
        unanswered_rate: `unanswered` divided by `prompts`, from 0 to 1.
        bad_replies: How many replies were rejected as illegal, unclear, empty or cut off.
        calls: How many calls were made, counting those that failed.
        failed_calls: How many calls failed and were repeated.
        reused_answers: How many replies were taken from the saved ones.
        reused_bad_replies: How many of the reused replies were rejected.
        prompt_tokens: The input tokens, as the server counted them. `None` if any reply had no count.
        completion_tokens: The output tokens, or `None` likewise.
        model_seconds: The time spent waiting for replies, summed over the calls, in seconds.
        wall_seconds: The wall-clock time of the evaluation, in seconds.
        served_as: A list of the names that the server reported for the model.
    """

    prompt_version: int
    prompts: int  # positions that it was asked about
    unanswered: int  # those of them in which no reply would do
    unanswered_rate: float
    bad_replies: int
    calls: int  # with those that failed
    failed_calls: int
    reused_answers: int
    reused_bad_replies: int
    prompt_tokens: int | None  # None unless each answer gave its count
    completion_tokens: int | None
    model_seconds: float  # the sum over its answers
    wall_seconds: float  # that this run took, in which many calls may have waited at once
    served_as: list[str]


def _total(counts: Iterable[int | None]) -> int | None:
    listed = list(counts)
    return None if None in listed else sum(filter(None, listed))


def usage_of(decisions: Sequence[Decision], wall_seconds: float) -> Usage:
    exchanges = [exchange for decision in decisions for exchange in decision.exchanges]
    answers = [exchange.answer for exchange in exchanges]
    unanswered, failed = sum(each.is_random for each in decisions), sum(each.failed_calls for each in answers)
    return Usage(
        prompt_version=PROMPT_VERSION,
        prompts=len(decisions),
        unanswered=unanswered,
        unanswered_rate=unanswered / max(len(decisions), 1),
        bad_replies=sum(exchange.error is not None for exchange in exchanges),
        calls=len(answers) + failed,
        failed_calls=failed,
        reused_answers=sum(answer.reused for answer in answers),
        reused_bad_replies=sum(each.answer.reused and each.error is not None for each in exchanges),
        prompt_tokens=_total(answer.prompt_tokens for answer in answers),
        completion_tokens=_total(answer.completion_tokens for answer in answers),
        model_seconds=sum(answer.seconds for answer in answers),
        wall_seconds=wall_seconds,
        served_as=sorted({answer.served_as for answer in answers} - {""}),
    )
