"""The page in real Chromium. Every move is a click of the mouse, or a tap, on what the page has lit."""

import contextlib
import json
import os
import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright
from support import conformance_games

from meadowgym.envs.records.format import last_position
from meadowgym.web.catalogue import Catalogue
from meadowgym.web.server import Server

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 120_000  # a cold cache compiles during the first request
SETTLED = "body[aria-busy=false]"

# Waits until a person is asked, then gives the middle of what they might click, or null at the end.
# They fill cards at first, and then like best whatever takes few clicks or hastens the end.
NEXT_CLICK = """async (turn) => {
  const one = (selector) => document.querySelector(selector);
  const tabs = [turn < 12 ? "feed" : "harvester", "buy", "sprite", "retrieve"];
  const options = () => [
    ["#menu:not([hidden]) button"],
    [".tab[aria-pressed=true]", ".choice.lit"],
    ...tabs.map((tab) => [`[data-group=${tab}][aria-disabled=false]`]),
    ["#buttons [data-move]"],
    [".choice.lit"],
  ].find(([sign]) => one(sign));
  while (document.body.ariaBusy === "true" || !(options() || one("#result:not([hidden])"))) {
    if (one("#error:not([hidden])")) throw new Error(one("#error").textContent);
    await new Promise((resolve) => {
      const watcher = new MutationObserver(() => resolve(watcher.disconnect()));
      watcher.observe(document.body, { attributeFilter: ["aria-busy"] });
    });
  }
  if (!options()) return null;
  const pieces = document.querySelectorAll(options().at(-1));
  const piece = pieces[turn % pieces.length];
  if (piece.matches(".choice")) piece.scrollIntoView({ block: "center", inline: "nearest" });
  const { x, y, width, height } = piece.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  if (!piece.contains(document.elementFromPoint(...middle))) throw new Error(`covered: ${piece.outerHTML}`);
  return middle;
}"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def url():
    server = Server(Catalogue(adviser="greedy"), "127.0.0.1", 0)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield server.url
    server.stop()
    thread.join()


@contextlib.contextmanager
def visit(browser, url, device):
    """A page that must log no error, and ask for nothing from anywhere else."""
    faults = []
    with browser.new_context(**device) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page = context.new_page()
        page.goto(url)
        yield page
    assert not faults


def settle(page):
    page.wait_for_selector(SETTLED, state="attached")


def press(page, selector):
    page.click(selector)
    settle(page)


def start(page, game, seats, seed="1"):
    page.click(f"#games [data-game={game}]")
    if len(seats) > 2:
        page.select_option("[name=players]", str(len(seats)))
    for number, player in enumerate(seats):
        page.locator("[name=seat]").nth(number).select_option(player)
    page.fill("[name=seed]", seed)
    press(page, "#begin")
    page.select_option("#pace", "0")


def play(page, device, clicks=2000):
    for turn in range(clicks):
        if (middle := page.evaluate(NEXT_CLICK, turn)) is None:
            return
        (page.touchscreen.tap if device is PHONE else page.mouse.click)(*middle)


def saved(page, consent=False):
    with page.expect_download() as download:
        page.click("#save")
        if consent:
            page.click("#consent [value=yes]")
    return json.loads(download.value.path().read_text())


def open_record(page, record):
    file = {"name": "game.jsonl", "mimeType": "text/plain", "buffer": json.dumps(record).encode()}
    page.set_input_files("#record-file", file)
    page.wait_for_selector("#table")


@pytest.mark.parametrize(
    ("game", "seats", "device"),
    [
        ("dandelions", ["person", "random", "person"], PHONE),
        ("dreadful_meadows", ["person", "greedy"], LAPTOP),
        ("sour_solo", ["person"], LAPTOP),
    ],
    ids=["dandelions", "dreadful_meadows", "sour_solo"],
)
def test_a_game_is_played_to_its_end_by_clicks(browser, url, game, seats, device):
    with visit(browser, url, device) as page:
        start(page, game, seats)
        play(page, device)
        totals = [int(total) for total in page.locator("#result tfoot td").all_inner_texts()]
        record = saved(page)
        end = last_position(record)
        assert (record["game"], record["agents"]) == (game, seats)
        assert end.terminated[0] and end.scores[0].tolist() == totals
        assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]


def test_hint_undo_reload_a_second_tab_and_an_early_save(browser, url):
    with visit(browser, url, LAPTOP) as page:
        start(page, "sour_solo", ["person"])
        opening = page.inner_html("#shared")
        press(page, "#hint")
        assert "greedy suggests" in page.inner_text("#detail")
        press(page, ".choice:has(.best)")
        assert page.input_value("#slider") == "1"

        other = page.context.new_page()
        other.goto(url)
        start(other, "dandelions", ["person", "person"])
        page.reload()
        settle(page)
        assert page.title().startswith("Sour Solo") and page.input_value("#slider") == "1"
        assert other.title().startswith("Dandelions") and other.input_value("#slider") == "0"

        page.click("#save")
        press(page, "#consent [value=no]")
        assert saved(page, consent=True)["assistance"] == {"hints": 1, "undos": 0, "peeked": True}
        press(page, "#undo")
        assert page.inner_html("#shared") == opening


def test_a_record_is_opened_stepped_through_and_reviewed_with_its_names_as_text(browser, url):
    record = next(game for game in conformance_games("dandelions") if game["players"] == 2)
    with visit(browser, url, LAPTOP) as page:
        open_record(page, record | {"agents": ["<img src=x>", "</text><a>"]})
        assert page.locator("#result thead th").all_inner_texts() == ["", "<img src=x>", "</text><a>"]
        assert "</text><a>" in page.locator(".hand text").all_text_contents()
        assert page.locator("#table :is(img, svg a)").count() == 0
        press(page, "#back")
        assert page.inner_text("#question") == "After move 21 of 22"
        page.click("#start-review")
        press(page, "#review[data-done=true] button >> nth=0")
        assert "lost about" in page.inner_text("#question")
        assert page.locator(".mark.better").count() > 0 and page.locator(".mark.played").count() > 0


def test_a_long_wait_is_explained(browser, url):
    held = []
    with visit(browser, url, LAPTOP) as page:
        settle(page)
        page.clock.install()
        page.route("**/api/games", lambda route: held.append(route))
        page.locator("[name=seat]").nth(1).select_option("random")
        with page.expect_request("**/api/games"):
            page.click("#begin")
        page.clock.fast_forward(3000)
        assert page.is_visible("#waiting") and "compiles" in page.inner_text("#waiting")
        held[0].continue_()
        page.wait_for_selector("#table")
        assert page.is_hidden("#waiting")


def test_agents_alone_play_on_by_themselves(browser, url):
    with visit(browser, url, LAPTOP) as page:
        start(page, "dandelions", ["random", "random"])
        page.wait_for_selector("#result")
        assert page.input_value("#slider") == "22" and page.is_disabled("#undo")
