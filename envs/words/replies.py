"""Find the moves that a free-text reply ends in. Only a few plain forms count, so that none is misread."""

import functools
import itertools
import re
import unicodedata
from typing import NamedTuple

from ..engine.game import IllegalMoveError

MAX_REPLY = 262_144  # characters, with room for a model that reasons aloud
MAX_MOVES = 200  # in one reply
_ENDING = 4096  # characters in which the moves are sought

_LABELS = "(?:moves?|answer|action|choice)"
_JSON_LABEL = re.compile(rf'"{_LABELS}"\s*:\s*("[^"]*"|\[[^\]]*\]|\d+)(?=[^{{}}]*\}}[\s`]*$)')
_TAG_LABEL = re.compile(rf"<{_LABELS}>|\\boxed")
_MARKUP = re.compile(r"```\w*|</?\w+>|\\(?:text\w*|math\w+)?|[*_`\"\u201c\u201d{}\[\]$#]|'(?!\w)|(?<!\w)'")
_DASHES = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2014": " - ", "\u2019": "'", "\u2018": "'"})
_CELL = re.compile(r"\( ?(-?\d+ ?, ?-?\d+) ?\)")
_BULLET = re.compile(r"^(?:[-+>\u2022]|\d+[.)]) (?=.)", re.MULTILINE)

# "Move:" or "My final answer is:", at the start of a line or of a sentence.
_LEAD = rf"(?:(?:so|therefore|thus),? )?(?:(?:my|the|final|best|chosen) )*{_LABELS}"
_LABEL = re.compile(rf"(?:^|(?<=[.!] )){_LEAD}(?: is| are)? ?[:=]\s*", re.MULTILINE)
# "So I will play the", "I'll" or "My move is", as all that a sentence has before its moves.
_CHOOSING = (
    r"(?:(?:so|therefore|thus),? )?(?:i|i will|i'll|let's)(?: (?:play|choose|pick|select|plant|go with))?"
    rf"(?: the| a)?:? |{_LEAD} is "
)
_SENTENCE_END = re.compile(r"[.!] (?=.)")
_BETWEEN = r"(?:\s?[;,.\n]\s?(?:and |then |and then )?| (?:and then|and|then|->) )"
_REMARK_START = re.compile(r"$|\n| ?[.!;,:(]| - ")
_DOUBT = re.compile(r"\?|n't|\b(?:not|no|never|or|but|instead|if|unless|wait|actually|sorry|oops)\b")


class BadReplyError(IllegalMoveError):
    """A reply that is illegal or unclear. Its message is the reason, worded for whoever replied."""


class _Patterns(NamedTuple):
    move: re.Pattern[str]
    moves: re.Pattern[str]  # one or more, with what may stand between them
    bare: re.Pattern[str]  # those, and at most a full stop
    chosen: re.Pattern[str]  # a sentence that chooses them


@functools.cache
def _patterns(move: str) -> _Patterns:
    one = rf"(?<![\w-])(?:{move})(?!\w|[.,]\d)"
    several = rf"(?P<moves>{one}(?:{_BETWEEN}{one})*+)"
    bare = rf"{several} ?[.!;,]?"
    return _Patterns(*map(re.compile, (one, several, bare, f"(?:{_CHOOSING}){bare}")))


def _plain(text: str) -> str:
    """Lower case, without markup, list marks, blank lines or runs of spaces. JSON and tags become labels."""
    text = unicodedata.normalize("NFKC", text).lower().translate(_DASHES)
    if found := _JSON_LABEL.search(text):
        text = f"move: {found[1]}"
    text = _MARKUP.sub("", _TAG_LABEL.sub("\nmove: ", text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return _CELL.sub(r"\1", _BULLET.sub("", "\n".join(filter(None, lines))))


def _labelled(answers: list[str], patterns: _Patterns) -> str | None:
    """From the text after each label. A remark may follow the last, if it has no doubt and no other move."""
    if not (found := patterns.moves.match(answers[-1])):
        return None
    remark = answers[-1][found.end() :]
    others = set(patterns.move.findall(remark)) - set(patterns.move.findall(found["moves"]))
    if others or _DOUBT.search(remark) or not _REMARK_START.match(remark):
        return None
    just_before = itertools.takewhile(patterns.bare.fullmatch, map(str.strip, reversed(answers[:-1])))
    return ";".join([*reversed(list(just_before)), found["moves"]])  # each move may have its own label


def _unlabelled(text: str, patterns: _Patterns) -> str | None:
    """Nothing but moves, a last line of them, or a last sentence that chooses them."""
    *_, before, line = ["", *text.split("\n")]
    ends_a_list = before.endswith(":") or patterns.bare.fullmatch(before)
    found = (
        patterns.bare.fullmatch(text)
        or (not ends_a_list and patterns.bare.fullmatch(line))
        or patterns.chosen.fullmatch(_SENTENCE_END.split(line)[-1])
    )
    return found["moves"] if found else None


def moves_in(reply: str, move: str) -> list[str]:
    """The moves that a reply ends in, legal or not. `move` is a game's pattern for one."""
    if len(reply) > MAX_REPLY:
        raise BadReplyError(f"The reply is too long: the limit is {MAX_REPLY:,} characters.")
    said = reply.rpartition("</think>")[2]
    if "<think>" in said:
        raise BadReplyError("The reply stops before its thinking does, so it names no move.")
    text, patterns = _plain(said[-_ENDING:]), _patterns(move)
    if not text:
        raise BadReplyError("The reply is empty.")
    _, *answers = _LABEL.split(text)
    has_label = any(map(patterns.move.match, answers))  # which no prose may then overrule
    found = _labelled(answers, patterns) if has_label else _unlabelled(text, patterns)
    if found is None:
        raise BadReplyError("The reply does not clearly end in a move.")
    if len(moves := patterns.move.findall(found)) > MAX_MOVES:
        raise BadReplyError(f"The reply names {len(moves):,} moves, and the limit is {MAX_MOVES}.")
    return moves
