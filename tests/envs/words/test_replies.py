"""Replies as models really write them."""

import pytest

from meadowgym.envs.words.parts import WORDS
from meadowgym.envs.words.replies import MAX_MOVES, MAX_REPLY, BadReplyError, moves_in

DICE, MEADOWS = (WORDS.of(name).MOVE for name in ("dandelions", "sour_solo"))


def read(reply, pattern):
    return [move.replace(" ", "") for move in moves_in(reply, pattern)]


@pytest.mark.parametrize(
    "reply",
    [
        "4 cw",
        " 4CW.\n\n",
        "Move: 4 cw",
        "The 3 gains 5, but the 4 Gusts.\r\n\r\n**Move:** `4 cw`",
        "**Move: 4 cw**",
        "Move:\n```\n4 cw\n```",
        "```text\nMove: 4 cw\n```",
        "## Final answer\n\n4 cw",
        "My move is: \u201c4 cw\u201d!",
        "Move: 3\nOn second thoughts, the 4 is better.\nMove: 4 cw",
        "<think>Move: 3? Move: 5?</think>4 cw",
        "<move>4 cw</move>",
        r"So the answer is $\boxed{\text{4 cw}}$",
        '{"reason": "it gains 7", "move": "4 cw"}',
        "Move\uff1a\uff14\u00a0cw",
        "- '4 cw'",
        '```json\n{"move": "4 cw", "reason": "it gains 7, not 5"}\n```',
        "Move: 4 cw (to Gust their dice)\n\nGood luck!",
        "Garden 8 is theirs. So I will go with 4 cw.",
    ],
)
def test_a_clear_reply_is_read(reply):
    assert read(reply, DICE) == ["4cw"]


@pytest.mark.parametrize(
    "reply", ["5", "5.", "I'll play the 5.", "Garden 3 is lost. I choose 5", "My move is 5"]
)
def test_a_lone_number_is_a_move_where_it_is_chosen(reply):
    assert read(reply, DICE) == ["5"]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Move:",
        "Plant the 3 in garden 5",
        "Then my score is 5.",
        "Move: 3 or 5",
        "Move: 3 (or 5)",
        "Move: 3 is bad",
        "Move: 4.5",
        "Move: 4\n\nNext turn I will play 6.",
        "Move: 4\n\nAlternative move: 1",
        "Best move: 4\nWorst move: 3",
        "Move: 4\nOpponent's move: 2",
        "Move: 3\nI play 4 cw.",
        "Move: 4. Sorry, I mean 6",
        "Move: 1. Plant the 4 in garden 3",
        "I choose 4 over 5 cw",
        "I play 4. My rival will play 3.",
        "It would be a mistake to play 4.",
        "My move is 4\n\nScore:\n3",
        "Move: 3. Actually, 5 is better",
        "Move: -4",
        "Move: 4 clockwise",
        "Move: 3\nNo, that loses garden 8.",
        "Should I play 5?",
        "I would not play 5.",
        "I play 3 instead of 4 cw",
        "Legal moves:\n- 3\n- 5",
        "- `3`: Plant the 3 in garden 1.\n- `5`: Plant the 5 in garden 2.",
        "Rival's last move: 5",
        "<think>I play 5",
    ],
)
def test_an_unclear_reply_is_not_guessed_at(reply):
    with pytest.raises(BadReplyError):
        moves_in(reply, DICE)


@pytest.mark.parametrize(
    "reply",
    [
        "Move: buy 4; pay 0,0; place -1,0; end",
        "Moves: Buy 4, pay 0, 0, place -1, 0, and then end.",
        "Move: buy 4;pay (0,0);place (\u22121, 0);end;",
        "Move: `buy 4` -> `pay 0,0` -> `place -1,0` -> `end`",
        "My moves are:\n1. buy 4\n2. pay 0,0\n3. place -1,0\n4. end",
        "buy 4\npay 0,0\nplace -1,0\nend",
        "Move: buy 4\nMove: pay 0,0\nMove: place -1,0\nMove: end",
        "The Tree pays.\n\nbuy 4 then pay 0,0 then place -1,0 and end",
        '{"moves": ["buy 4", "pay 0,0", "place -1,0", "end"]}',
    ],
)
def test_several_moves_are_read_in_order(reply):
    assert read(reply, MEADOWS) == ["buy4", "pay0,0", "place-1,0", "end"]


@pytest.mark.parametrize(
    "reply",
    [
        "It pays off in the end.",
        "Move: sprite 1,0\nNext turn I will buy 4",
        "I'll go with sprite 1,0 because it beats buy 4.",
        "It is too early to buy 4",
        "Options: buy 3, buy 4",
        "Move: buy 3 (and buy 4)",
        "Move: buy 4; dance; pay 0,0",
        "Moves:\nfeed 1,0\nput it on the best card\nend",
        "Move: buy 4. pay with the Tree; end",
        "sprite 1,0,2",
    ],
)
def test_no_move_that_is_merely_mentioned_and_no_part_of_a_plan_is_played(reply):
    with pytest.raises(BadReplyError):
        moves_in(reply, MEADOWS)


def test_the_limits():
    assert read("x" * (MAX_REPLY - 2) + "\n5", DICE) == ["5"]
    with pytest.raises(BadReplyError, match="the limit is 262,144"):
        moves_in("x" * (MAX_REPLY - 1) + "\n5", DICE)
    with pytest.raises(BadReplyError, match=f"the limit is {MAX_MOVES}"):
        moves_in("pay 0,0; " * (MAX_MOVES + 1), MEADOWS)
