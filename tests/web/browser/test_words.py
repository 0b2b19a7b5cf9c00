"""The page's words are enough to play by. Here they are read from Chromium, as far as they can be seen."""

import json
import random

import pytest
from browser_support import LAPTOP, MIDDLE, PHONE, open_record, press, settle, start, upload, visit
from promises import PAIRINGS, hold, previews
from wooden_table import TWIN_DECK, Wood, play_by_the_words

from meadowgym import envs
from meadowgym.web.catalogue import DEFAULT_ADVISER

MOST_TAPS = 180

# A list must open at its top, and show a sign if it goes on out of sight. A reader then scrolls it.
READ = """async () => {
  while (document.body.ariaBusy === "true") await new Promise((resolve) => setTimeout(resolve, 2));
  const $ = (id) => document.getElementById(id);
  const shown = (element) => element.checkVisibility();
  if (shown($("error"))) throw new Error($("error").innerText);
  const list = $("errand-list");
  if (list.scrollTop) throw new Error("the list does not open at its top");
  if (list.scrollHeight > list.clientHeight + 2) {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    if (!getComputedStyle(list, "::after").content.includes("more")) throw new Error("no sign of more steps");
    list.scrollTop = list.scrollHeight;
  }
  const steps = [...list.querySelectorAll("li")].filter(shown);
  return {
    steps: steps.map((step) => [step.parentNode.previousSibling.innerText, step.innerText]),
    question: shown($("draw")) && $("question").innerText,
    note: $("note").innerText,
    canUndo: !$("undo").disabled,
    agentWaits: Boolean($("go-on")),
    over: shown($("result")),
  };
}"""
POSITION = """async () => {
  const game = `api/games/${location.hash.slice(1)}`;
  const { revision, total } = await (await fetch(game)).json();
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ revision }) };
  return (await (await fetch(`${game}/position?at=${total}`, request)).json()).text;
}"""


class Page:
    """Someone who follows the advice. Each tap is a click on a control that nothing covers."""

    def __init__(self, page):
        self.page, self.taps = page, 0

    def tap(self, selector):
        self.page.mouse.click(*self.page.evaluate(MIDDLE, selector))
        self.taps += 1

    def read(self):
        return self.page.evaluate(READ)

    def position(self):
        return json.loads(self.page.evaluate(POSITION))

    def answer(self, label):
        if self.page.is_visible("#answer-groups"):
            self.tap(f"#answer-groups [aria-label='{label[:4]}']")
        self.tap(f"#answers [aria-label='{label}']" if label else "#answers button")

    def move(self):
        if not self.page.is_visible("#advised"):
            self.tap("#hint"), self.tap("#keep-hints")
        self.tap("#advised")

    def go_on(self):
        self.tap("#go-on")

    def undo(self):
        self.tap("#undo")


@pytest.mark.parametrize(
    ("game", "seats", "adviser", "device"),
    [
        ("sour_solo", ["person"], "value", PHONE),
        ("dreadful_meadows", ["greedy", "person"], "greedy", LAPTOP),
        ("dreadful_meadows", ["person", "greedy", "greedy", "greedy"], "greedy", PHONE),
    ],
    ids=["sour_solo", "for 2", "for 4"],
)
def test_the_pieces_follow_the_page_through_a_game_with_twin_cards_and_undos(
    browser, url, game, seats, device
):
    sheet = "\n".join(
        ["vp,gummy,phantom,treacle,pumpkin,tree", *(",".join(map(str, row)) for row in TWIN_DECK)]
    )
    with visit(browser, url, device) as page:
        upload(page, "#deck-file", sheet.encode(), "twins.csv")
        page.wait_for_selector("#kept-decks li")
        start(page, game, seats, seed=None, cards="twins")
        play_by_the_words(Page(page), wood := Wood(TWIN_DECK, len(seats)), undos=0.05)
        assert wood.sentences_read["twin"] and wood.sentences_read["put_back"]


@pytest.mark.parametrize("adviser", [DEFAULT_ADVISER])
def test_a_game_that_follows_the_advice_takes_few_taps(browser, url):
    with visit(browser, url, PHONE) as page:
        start(page, "sour_solo", ["person"], seed=None)
        play_by_the_words(person := Page(page), Wood(envs.game("sour_solo").deck, 0))
        assert int(page.get_attribute("#slider", "max")) > MOST_TAPS >= person.taps


def shown_preview(page, device, choice):
    """Point at a move, or tap it once, and read its preview, all of which must be in sight."""
    piece = f".choice[data-spot='{next(iter(choice.spots))}']"
    if page.is_visible(tab := f"[data-group={choice.group}]"):
        press(page, tab)
    if device is PHONE:
        page.mouse.click(*page.evaluate(MIDDLE, piece))
        words = page.locator(f"#menu [data-move='{choice.move}'] small")
    else:
        page.mouse.move(*page.evaluate(MIDDLE, piece))
        words = page.locator("#detail")
    area, box = words.bounding_box(), page.locator("#menu" if device is PHONE else "#asking").bounding_box()
    assert area["y"] >= 0 and area["y"] + area["height"] <= min(
        box["y"] + box["height"], device["viewport"]["height"]
    )
    return words.inner_text().removeprefix(f"{choice.label}. ")


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_the_longest_preview_of_each_pairing_is_in_sight_and_is_kept(browser, url, device):
    with visit(browser, url, device) as page:
        for seed, options in enumerate(PAIRINGS):
            on_pieces = (
                pair
                for pair in previews("sour_solo", seed, **options)
                if not pair[1].obvious and pair[1].spots
            )
            position, choice = max(on_pieces, key=lambda pair: len(pair[1].detail))
            open_record(page, position.position())
            settle(page)
            assert len(hold(position, choice.move, shown_preview(page, device, choice), random.Random(0))) > 1
            page.go_back()
