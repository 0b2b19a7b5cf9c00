"""What language models' parts in a run took, as a table and as columns of a CSV file."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from ...agents.llm.transcripts import Usage
from ..statistics.tables import aligned, duration, printable


def _count(number: int | None) -> str:
    return "not given" if number is None else f"{number:,}"


def usage_text(usages: Mapping[str, Usage | None], unanswered: str = "random moves") -> list[str]:
    """A table with its notes, by the agents' names, or nothing if none is a language model."""
    if not (used := {name: usage for name, usage in usages.items() if usage}):
        return []
    rows = [
        {
            "language model": name,
            "prompts": _count(usage.prompts),
            unanswered: f"{usage.unanswered:,} ({usage.unanswered_rate:.1%})",
            "bad replies": _count(usage.bad_replies),
            "calls": _count(usage.calls),
            "failed": _count(usage.failed_calls),
            "tokens in": _count(usage.prompt_tokens),
            "tokens out": _count(usage.completion_tokens),
        }
        for name, usage in used.items()
    ]
    first = next(iter(used.values()))
    notes = [f"Prompt version {first.prompt_version}. It took {duration(first.wall_seconds)} by the clock."]
    notes += [
        f"{printable(name)} took {usage.reused_answers:,} answers from those that an earlier run saved, "
        f"of which {usage.reused_bad_replies:,} were bad replies."
        for name, usage in used.items()
        if usage.reused_answers
    ]
    return ["\n".join([aligned(rows), *notes])]


def usage_columns(usage: Usage | None, others: Iterable[Usage | None] = ()) -> dict[str, Any]:
    """A file's rows share their columns, so another agent's are blank if any of `others` has them."""
    if usage:
        return vars(usage) | {"served_as": " ".join(usage.served_as)}
    return dict.fromkeys(field.name for field in fields(Usage)) if any(others) else {}
