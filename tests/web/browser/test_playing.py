"""The page in real Chromium. Every move is a click of the mouse, or a tap, on what the page has lit."""

import pytest
from browser_support import LAPTOP, PHONE, open_record, press, saved, settle, start, visit
from support import conformance_games

from meadowgym import envs
from meadowgym.envs.records.format import last_position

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


def play(page, device, clicks=2000):
    for turn in range(clicks):
        if (middle := page.evaluate(NEXT_CLICK, turn)) is None:
            return
        (page.touchscreen.tap if device is PHONE else page.mouse.click)(*middle)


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
        assert "greedy suggests" in page.inner_text("#detail") and "points" in page.inner_text("#meaning")
        assert page.inner_text(".tab[aria-pressed=true] .figure").endswith(" pts")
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
        assert any(text.startswith("luck") for text in page.locator("#review svg text").all_text_contents())
        assert page.locator("#review thead th").all_inner_texts() == ["", "<img src=x>", "</text><a>"]
        assert "Unexplained" in page.inner_text("#review table") and "Figures are" in page.inner_text(
            "#review"
        )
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


def before(name, wanted):
    """A conformance game, cut just before the first move that is wanted."""
    for record in conformance_games(name):
        for number, (position, move) in enumerate(zip(envs.replay(record), record["moves"], strict=False)):
            if wanted(position, move):
                return record | {"moves": record["moves"][:number]}, move
    raise LookupError


def moves_played(page):
    settle(page)
    return int(page.get_attribute("#slider", "max"))


def test_a_double_click_plays_one_move(browser, url):
    with visit(browser, url, LAPTOP) as page:
        start(page, "dandelions", ["person", "person"])
        box = page.locator(".choice[data-spot^=space]").first.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for count in (1, 2):  # with time for the first to be answered, as a hand leaves
            page.mouse.down(click_count=count), page.mouse.up(click_count=count), settle(page)
        assert moves_played(page) == 1
        press(page, "#leave")
        # Where a turn begins, a click in the Market opens a menu.
        record, _ = before("dreadful_meadows", lambda at, _: {"buy 4", "sprite 0,0"} <= set(at.legal_moves()))
        open_record(page, record)
        played = moves_played(page)
        page.dblclick(".choice[data-spot='market 4']")
        assert moves_played(page) == played and page.is_visible("#menu")


@pytest.mark.parametrize("verb", ["sprite", "harvester"])
def test_a_finger_sees_the_preview_first_and_nothing_covers_it_or_its_piece(browser, url, verb):
    record, move = before(
        "sour_solo", lambda position, move: move.startswith(verb) and "buy 4" in position.legal_moves()
    )
    with visit(browser, url, PHONE) as page:
        open_record(page, record)
        page.tap(f"[data-group={verb}]")
        page.tap(piece := f".choice[data-spot='patch 0 {move.split()[1]}']")
        assert moves_played(page) == len(record["moves"])
        piece, menu = (page.locator(selector).bounding_box() for selector in (piece, "#menu"))
        assert 0 <= piece["y"] <= menu["y"] - piece["height"] and page.is_hidden("#ask")
        page.wait_for_timeout(400)
        page.tap(f"#menu [data-move='{move}']")
        assert moves_played(page) == len(record["moves"]) + 1


def test_a_gust_shows_which_dice_go_where(browser, url):
    record, move = before("dandelions", lambda position, move: "cw" in move)
    with visit(browser, url, LAPTOP) as page:
        open_record(page, record)
        page.click(f".choice[data-spot^=die][data-spot$=' {move[0]}']")
        assert page.locator(".arrow").count() == 2
        page.hover(f"#menu [data-move='{move}']")
        dice = int(page.inner_text(f"#menu [data-move='{move}']").partition("Gust ")[2].split()[0])
        assert (page.locator(".arrow").count(), page.locator(".moved[data-spot^=planted]").count()) == (
            1,
            dice,
        )


def test_undo_is_heard_while_an_agent_thinks_and_a_failed_turn_can_be_tried_again(browser, url):
    held = []
    with visit(browser, url, LAPTOP, refusals=True) as page:
        start(page, "dandelions", ["person", "random"])
        page.route("**/advance", lambda route: held.append(route))
        with page.expect_request("**/advance"):
            page.click(".choice[data-spot^=space] >> nth=0")
        page.wait_for_timeout(50)
        with page.expect_request("**/advance"):
            held[0].fulfill(status=500)
            page.click("#buttons :text('Try again')")
        page.click("#undo")
        held[1].continue_()
        page.wait_for_selector("#undo:disabled, #consent[open]")
        if page.is_visible("#consent"):
            page.click("#consent [value=yes]")
        assert moves_played(page) == 0 and page.is_hidden("#error")
