"""Whole games entered as from a real table. A `LiveGame` with its own chance stands for the box."""

import random
import re
import time

from browser_support import LAPTOP, MIDDLE, PHONE, saved, settle, start, visit

from meadowgym import envs
from meadowgym.envs.dandelions.events import Gusted, Puffed
from meadowgym.envs.dandelions.state import GARDEN_POINTS
from meadowgym.envs.engine.events import reported
from meadowgym.envs.records.format import last_position
from meadowgym.web.guides import GUIDE

DOUBLE_TAP_SECONDS = 0.4


class Person:
    """Sits at a real table, with the page beside it."""

    def __init__(self, page, device, name, **options):
        self.page, self.device = page, device
        self.box, self.guide, self.hand = envs.LiveGame(name, **options), GUIDE.of(name), random.Random(3)
        self._last_tap = (0, 0), 0.0

    def tap(self, selector, in_a_hurry=False):
        """Tell whether there was such a control."""
        if (middle := self.page.evaluate(MIDDLE, selector)) is None:
            return False
        if self.device is LAPTOP:
            self.page.mouse.click(*middle)
            return True
        (x, y), then = self._last_tap
        if abs(middle[0] - x) + abs(middle[1] - y) < 60 and not in_a_hurry:
            time.sleep(max(then + DOUBLE_TAP_SECONDS - time.monotonic(), 0))
        self.page.touchscreen.tap(*middle)
        self._last_tap = middle, time.monotonic()
        return True

    def enter(self, outcome):
        """Find an outcome by its looks, never by its name."""
        chance = self.box.chance
        answer = self.guide.answer(self.box.game, chance, outcome)
        if answer.group:
            self.tap(f"#answer-groups [aria-label='{answer.group}']")
        assert self.tap(f"#answers [aria-label='{answer.label}']", in_a_hurry=chance.kind == "die")
        return answer.label

    def draw(self):
        chance = self.box.chance
        label = self.enter(*self.hand.choices(list(chance.outcomes), list(chance.outcomes.values())))
        # Cards of one recipe cannot be told apart, and the table takes the first.
        self.box.reveal(
            next(
                name
                for name in chance.outcomes
                if self.guide.answer(self.box.game, chance, name).label == label
            )
        )

    def slip(self):
        label = self.enter(list(self.box.chance.outcomes)[-1])
        self.tap("#undo")
        settle(self.page)
        assert self.page.inner_text("#note").startswith(f"Taken back: {label}.")

    def move(self):
        """A player in a hurry, who ends each turn as soon as may be."""
        choices = self.guide.prompt(self.box.position).choices
        if len(choices) == 1:  # the page has played it
            return self.box.play(choices[0].move)
        quick = [choice for choice in choices if choice.group not in ("feed", "buy")]
        choice = self.hand.choice(quick if quick and len(self.box.moves) > 12 else choices)
        for spot in list(choice.spots)[:1]:
            assert self.tap(f".choice[data-spot='{spot}']")
        self.tap(f":is(#menu:not([hidden]), #buttons) [data-move='{choice.move}']")
        return self.box.play(choice.move)

    def play(self, server, move):
        """The whole game, with a slip at the third and the 19th draw, and a restart in mid-question."""
        draws = 0
        while not self.box.done:
            if not self.box.chance:
                move()
                continue
            draws += 1
            if draws in (3, 19):
                self.slip()
            if draws == 20:
                settle(self.page)
                question = self.page.inner_text("#question")
                server.stop(), server.start(), self.page.goto(server.url)
                (
                    self.page.wait_for_selector("#kept a"),
                    self.tap("#kept a"),
                    self.page.wait_for_selector("#draw"),
                )
                self.page.locator("#pace").evaluate("pace => pace.value = '0'")
                assert self.page.inner_text("#question") == question
            self.draw()
        self.page.wait_for_selector("#result")
        totals = [int(total) for total in self.page.locator("#result tfoot td").all_inner_texts()]
        record = saved(self.page)
        assert (
            draws > 20
            and totals == self.box.position.scores[0].tolist() == last_position(record).scores[0].tolist()
        )
        assert record["moves"] == list(self.box.moves) and record["assistance"]["undos"] == 2
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.device["viewport"]["width"]


def test_a_whole_game_of_sour_solo(browser, server):
    with visit(browser, server.url, LAPTOP) as page:
        start(page, "sour_solo", ["person"], seed=None, sour="leaf")
        person = Person(page, LAPTOP, "sour_solo", sour="leaf")
        person.play(server, person.move)


def test_a_whole_game_of_dandelions_against_an_agent_whose_words_are_carried_out(browser, server):
    def said(move):
        events = reported(position := person.box.position, position.parse_move(move))[1]
        gusts = [str(GARDEN_POINTS[event.garden]) for event in events if isinstance(event, Gusted)]
        return [move[0], *gusts]

    def move():
        if person.box.position.seats[0] == 0:
            return person.move()
        last = person.box.positions[-2]
        if len(last.legal_moves()) == 1 and not isinstance(person.box.events[-1], Puffed):
            assert person.tap("#go-on")  # the person's forced move was part of the agent's list
        settle(page), page.wait_for_selector("#errands :text('For greedy')")
        words = re.findall(
            r"(?:Plant a|\d to garden) (\d)", page.inner_text("#errands div:has(> :text('For greedy'))")
        )
        (meant,) = (move for move in person.box.position.legal_moves() if said(move) == words)
        return person.box.play(meant)

    with visit(browser, server.url, PHONE) as page:
        start(page, "dandelions", ["person", "greedy"], seed=None)
        person = Person(page, PHONE, "dandelions")
        person.play(server, move)
