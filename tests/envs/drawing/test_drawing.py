import copy
import itertools
import re
from collections import Counter
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image
from support import conformance_games, every_table

from meadowgym import envs
from meadowgym.envs import drawing
from meadowgym.envs.dandelions import public as dandelions
from meadowgym.envs.drawing.parts import NARRATION, PICTURE
from meadowgym.envs.drawing.scene import Label, Panel
from meadowgym.envs.drawing.vector import to_svg
from meadowgym.envs.drawing.window import Window
from meadowgym.envs.dreadful_meadows import public as meadows
from meadowgym.envs.dreadful_meadows.text import TITLES
from meadowgym.envs.engine.events import reported


def after(name, moves, **options):
    batch = envs.batch(name, 1, seed=5, autoreset=False, threads=1, **options)
    for _ in range(moves):
        batch.step(batch.random_actions())
    return batch.states()


def svg_words(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@every_table
def test_a_game_keeps_one_frame_size_and_each_form_shows_the_scores(name, options):
    opening, end = after(name, 0, **options), after(name, 0, **options)
    end.playout()
    first, last = drawing.rgb(opening), drawing.rgb(end)
    assert first.dtype == np.uint8 and first.shape == last.shape and first.shape[2] == 3
    assert first.shape[0] % 16 == first.shape[1] % 16 == 0  # as video codecs want
    assert (first != last).any()
    assert drawing.text(end).isascii()
    for score in end.scores[0]:
        assert str(score) in svg_words(drawing.svg(end))
        assert re.search(rf"(?<!\d){score} (VP|\()", drawing.text(end))


@every_table
def test_nothing_hidden_is_shown(name, options):
    position = after(name, 15, **options)
    other = position.copy()
    other.redraw(1)
    assert drawing.svg(position) == drawing.svg(other)
    assert drawing.text(position) == drawing.text(other)


def test_a_row_is_chosen_and_checked():
    states = envs.batch("dandelions", 3).states()
    assert drawing.text(states, 2) == drawing.text(states[[2]]) != drawing.text(states)
    with pytest.raises(ValueError, match="row must be"):
        drawing.svg(states, 3)
    with pytest.raises(TypeError, match="expected States"):
        drawing.text(envs.batch("dandelions", 1))


def test_the_longest_meadow_is_drawn_whole_inside_the_frame():
    def length(record):
        return max(
            abs(int(n)) for move in record["moves"] for n in re.findall(r"-?\d+(?=,)|(?<=,)-?\d+", move)
        )

    *_, position = envs.replay(max(conformance_games("dreadful_meadows"), key=length))
    table, names = meadows.public_state(position), ["A", "B", "C", "D"][: position.game.players]
    assert max(len(seat.patches) for seat in table.seats) > 64
    frame = PICTURE.of(position.game).frame(position, names, "")
    points = [p for s in frame.shapes for p in ([s.point] if isinstance(s, Label) else s.points)]
    assert all(0 <= x <= frame.width and 0 <= y <= frame.height for x, y in points)
    panels = PICTURE.of(position.game).panels(position, names, 0)
    drawn = [len(panel.spots) for panel in panels if panel.role == "meadow"]
    assert drawn == [len(seat.patches) for seat in table.seats]
    assert drawing.rgb(position).shape == (800, 1280, 3)


def test_the_seed_scores_in_the_gardens_add_up_to_the_engines():
    for record in conformance_games("dandelions")[::10]:
        for position in envs.replay(record):
            table = dandelions.public_state(position)
            for number, seat in enumerate(table.seats):
                assert sum(garden.seeds.get(number, 0) for garden in table.gardens) == seat.seed


def test_the_sour_turns_that_are_told_add_up_to_her_stacks():
    seen = Counter()
    for record in conformance_games("sour_solo")[::12]:
        stacks, positions = Counter(), list(envs.replay(record))
        words = NARRATION.of(positions[0].game)
        for move, (before, later) in zip(record["moves"], itertools.pairwise(positions), strict=True):
            events = reported(before, before.parse_move(move))[1]
            told = " ".join(sentence.text for sentence in words.tell(before, events, later, ["You"]))
            deeds = re.findall(
                r"returned 4 (\w+) Patches|card and took a (\w+) Patch from the ([\w' ]+) \(", told
            )
            for returned, taken, source in deeds:
                stacks[returned or taken] += -4 if returned else 1
                seen[source or "set"] += 1
            seen["extra turn"] += len(deeds) > 1
            assert +stacks == {TITLES[k]: n for k, n in meadows.public_state(later).sour_stacks.items() if n}
    assert set(+seen) == {"Bag", "Market's left", "Market's right", "set", "extra turn"}


def test_a_dandelions_move_is_told_with_its_float_gust_and_puff():
    rolls = [[1] * 11, [1] * 10 + [2], [3] * 10]
    record = {"format": 1, "game": "dandelions", "players": 2, "track": [1] * 5, "rolls": rolls}
    story = "\n".join(drawing.tell(record | {"moves": ["1", "1"]}))
    assert "Seat 0 moved 1, floated on, and planted the die in garden 3." in story
    assert "The record stops before the game ends." in story
    rolls[:2] = [[3] * 11, [2] * 11]  # 0 to 3, then 1 to 3 and on to the start
    story = "\n".join(drawing.tell(record | {"moves": ["3", "2"]}))
    assert "A Puff rerolled the hand: 3 3 3 3 3 3 3 3 3 3." in story
    gusty = next(
        game for game in conformance_games("dandelions") if any(" " in move for move in game["moves"])
    )
    assert sum("A Gust blew" in line for line in drawing.tell(gusty)) == sum(" " in m for m in gusty["moves"])


def test_words_in_a_picture_stay_text():
    panel = Panel(10, 10)
    panel.pen.text((0, 0), '<b a="&">\x00', 9, "#000000")
    assert svg_words(to_svg(panel)) == ['<b a="&">']


def test_an_animation_has_a_frame_for_each_move(tmp_path):
    record = conformance_games("sour_solo")[0]
    drawing.save_gif(record | {"moves": record["moves"][:4]}, tmp_path / "game.gif", width=400, frame_ms=200)
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.size, gif.n_frames) == ((400, 250), 1 + 4 + 1)
        gif.seek(1)
        assert gif.info["duration"] == 200


def test_a_window_prints_the_text_where_there_is_no_display(capsys):
    matplotlib.use("agg")
    position, window = after("dandelions", 3), Window()
    copy.deepcopy(window).show(position)
    window.close()
    assert capsys.readouterr().out.strip() == drawing.text(position)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_a_window_redraws_one_figure(monkeypatch):
    matplotlib.use("agg")
    from matplotlib import pyplot

    monkeypatch.setattr(drawing.window, "_has_display", lambda: True)
    window, others = Window(fps=1000), set(pyplot.get_fignums())
    for moves in (0, 3):
        window.show(position := after("dandelions", moves))
    (number,) = set(pyplot.get_fignums()) - others
    assert np.array_equal(pyplot.figure(number).axes[0].images[0].get_array(), drawing.rgb(position))
    window.close()
    assert set(pyplot.get_fignums()) == others
