"""Find the moves that a free-text reply ends in. A reply that could mean two things means none."""

import functools
import itertools
import re
import unicodedata
from typing import NamedTuple

from ..engine.game import IllegalMoveError

MAX_REPLY = 262_144  # characters. A model that reasons aloud writes up to half as many
MAX_MOVES = 200  # in one reply
_ENDING = 4096  # characters in which the moves are sought

# Emphasis, code, quotes, brackets, tags and LaTeX. A tag that is also a label, such as <move>, becomes one.
_LABEL_TAG = re.compile(r"<(?:moves?|answer|action)>|\\boxed")
_MARKUP = re.compile(r"```\w*|</?\w+>|\\(?:text\w*|math\w+)?|[*_`\"\u201c\u201d{}\[\]$#]|'(?!\w)|(?<!\w)'")
_DASHES = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2014": " - ", "\u2019": "'", "\u2018": "'"})
_CELL = re.compile(r"\( ?(-?\d+ ?, ?-?\d+) ?\)")
_BULLET = re.compile(r"^(?:[-+>\u2022]|\d+[.)]) (?=.)", re.MULTILINE)
_LABEL = re.compile(
    r"(?<!legal )(?<!possible )(?<!available )(?<!rival's )(?<!last )(?<!previous )"
    r"\b(?:moves?|answer|action|choice)(?: is| are)? ?[:=]\s*"
)
_BETWEEN = r"(?:\s?[;,.\n]\s?(?:and |then |and then )?| (?:and then|and|then|->) )"
_STOP = r" ?[.!;,]?"
_REMARK = r"(?: ?[(:]| -|\.) ?(?P<remark>[^\n]*)"
_DOUBT = re.compile(r"\?|n't|\b(?:not|no|never|cannot|avoid|or|than|instead|if|unless)\b")
_SECOND_THOUGHT = re.compile(r";|\b(?:wait|actually|but)\b")
_CHOOSING = re.compile(
    r"\b(?:play|choose|pick|select|plant|use|i|i'll|will|(?:go|going) with"
    r"|(?:move|answer|choice) (?:is|will be|would be))(?:ing)?:?(?: the| a| my)?(?: die| move)? $"
)
_SENTENCE_END = re.compile(r"[.!] (?=.)")


class BadReplyError(IllegalMoveError):
    """A reply that is illegal or unclear. Its message is the reason, worded for whoever replied."""


class _Patterns(NamedTuple):
    move: re.Pattern[str]
    labelled: re.Pattern[str]  # moves, and perhaps a remark on the same line
    bare: re.Pattern[str]  # moves and nothing else
    ending: re.Pattern[str]  # a move at the end of a sentence


@functools.cache
def _patterns(move: str) -> _Patterns:
    one = rf"(?<![\w-])(?:{move})(?!\w|[.,]\d)"
    several = rf"(?P<moves>{one}(?:{_BETWEEN}{one})*+)"
    forms = one, f"{several}(?:{_STOP}|{_REMARK})", several + _STOP, f"{several}{_STOP}$"
    return _Patterns(*map(re.compile, forms))


def _plain(text: str) -> str:
    """Lower case, without markup, list marks, blank lines or runs of spaces."""
    text = unicodedata.normalize("NFKC", text).lower().translate(_DASHES)
    text = _MARKUP.sub("", _LABEL_TAG.sub("move: ", text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return _CELL.sub(r"\1", _BULLET.sub("", "\n".join(filter(None, lines))))


def _last_sentence(line: str, patterns: _Patterns, must_choose: bool = False) -> str | None:
    """Such as "So I play 4." One word, such as "5" or "end", counts only if the sentence chooses it."""
    sentence = _SENTENCE_END.split(line)[-1]
    if _DOUBT.search(sentence) or not (found := patterns.ending.search(sentence)):
        return None
    lead = sentence[: found.start()]
    speaks_for_itself = not must_choose and (not lead or " " in found["moves"])
    return found["moves"] if speaks_for_itself or _CHOOSING.search(lead) else None


def _labelled(answers: list[str], patterns: _Patterns) -> str | None:
    """From the text after each label. The last may go on with a remark, as in "4 cw (to Gust the 4s)"."""
    if not (found := patterns.labelled.fullmatch(answers[-1])):
        return None
    if (remark := found["remark"]) and (
        _DOUBT.search(remark)
        or _SECOND_THOUGHT.search(remark)
        or _last_sentence(remark, patterns) not in (None, found["moves"])
    ):
        return None
    just_before = itertools.takewhile(patterns.bare.fullmatch, map(str.strip, reversed(answers[:-1])))
    return ";".join([*reversed(list(just_before)), found["moves"]])  # each move may have its own label


def _ending(text: str, patterns: _Patterns) -> str | None:
    (_, *answers), (*earlier, line) = _LABEL.split(text), text.split("\n")
    if answers and patterns.move.match(answers[-1]):
        # If an answer goes wrong half-way, its last move must not pass for the whole.
        return _labelled(answers, patterns) or _last_sentence(line, patterns, must_choose=True)
    if found := patterns.bare.fullmatch(text):
        return found["moves"]
    if found := patterns.bare.fullmatch(line):
        is_listed = patterns.bare.fullmatch(earlier[-1])  # they may be the choices, and not a plan
        return None if is_listed else found["moves"]
    return _last_sentence(line, patterns)


def moves_in(reply: str, move: str) -> list[str]:
    """The moves that a reply ends in, legal or not. `move` is a game's pattern for one."""
    if len(reply) > MAX_REPLY:
        raise BadReplyError(f"The reply has {len(reply):,} characters, and the limit is {MAX_REPLY:,}.")
    said = reply.rpartition("</think>")[2]
    if "<think>" in said:
        raise BadReplyError("The reply stops before its thinking does, so it names no move.")
    text, patterns = _plain(said[-_ENDING:]), _patterns(move)
    if not text:
        raise BadReplyError("The reply is empty.")
    if (found := _ending(text, patterns)) is None:
        raise BadReplyError("The reply does not clearly end in a move.")
    if len(moves := patterns.move.findall(found)) > MAX_MOVES:
        raise BadReplyError(f"The reply names {len(moves):,} moves, and the limit is {MAX_MOVES}.")
    return moves
