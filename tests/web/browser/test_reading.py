"""What the page shows is true of this moment, and can be read and reached."""

import itertools

import pytest
from browser_support import LAPTOP, PHONE, SIDEWAYS, open_record, press, settle, start, visit
from support import conformance_games

from meadowgym import envs
from meadowgym.envs.dreadful_meadows.public import public_state

ROOMY = {"viewport": {"width": 1280, "height": 800}}


def cut(name, wanted, **keys):
    """A conformance game, up to the first position that is wanted."""
    for record in conformance_games(name):
        for number, position in enumerate(envs.replay(record)):
            if not position.done[0] and wanted(position):
                return record | {"moves": record["moves"][:number]} | keys
    raise LookupError


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map((each) => each.getBoundingClientRect())")


def overlap(one, other):
    return all(one[a] < other[b] and other[a] < one[b] for a, b in (("left", "right"), ("top", "bottom")))


def in_a_wide_meadow(position):
    cells = public_state(position).seats[0].patches
    return len({x for x, _ in cells}) > 8 and sum("sprite" in move for move in position.legal_moves()) > 12


def test_on_a_phone_no_figure_covers_another_and_buttons_are_a_finger_high(browser, url):
    with visit(browser, url, PHONE) as page:
        open_record(page, cut("sour_solo", in_a_wide_meadow))
        press(page, "#hint")
        if not page.is_visible("[data-group=sprite][aria-pressed=true]"):
            press(page, "[data-group=sprite]")
        badges = boxes(page, ".badge")
        assert len(badges) > 12 and not any(itertools.starmap(overlap, itertools.combinations(badges, 2)))
        assert (
            min(box["height"] for box in boxes(page, "#tools > :not([hidden]), #buttons > *, #advised")) >= 44
        )


def test_a_phone_shows_the_latest_news_with_a_sign_of_more_and_always_the_end(browser, url):
    record = cut("dreadful_meadows", lambda at: at.game.players == 4 and public_state(at).final_turns == 1)
    with visit(browser, url, PHONE) as page:
        open_record(page, record)
        page.wait_for_selector("#news[data-more=above]")
        assert page.is_visible("#urgent") and "The end is triggered" in page.inner_text("#urgent")


@pytest.mark.parametrize("game", ["sour_solo", "dandelions"])
def test_a_phone_on_its_side_shows_the_pieces_beside_the_question(browser, url, game):
    with visit(browser, url, SIDEWAYS) as page:
        start(page, game, ["person"] * (1 + (game == "dandelions")))
        (stage,), (bar,) = boxes(page, ".stage .sheet"), boxes(page, "#bar")
        assert stage["top"] >= 0 and stage["bottom"] <= 390 and not overlap(stage, bar)


def test_among_four_the_movers_plate_is_the_largest_and_escape_closes_a_rivals(browser, url):
    with visit(browser, url, ROOMY) as page:
        start(page, "dreadful_meadows", ["person"] * 4)
        (own,) = boxes(page, ".own.header .sheet")
        assert own["width"] > max(350, *(box["width"] for box in boxes(page, ".rival .header .sheet")))
        page.click(".rival")
        assert page.is_visible(".enlarged")
        page.keyboard.press("Escape")
        assert not page.is_visible(".enlarged")


def test_a_whole_game_needs_no_key_but_enter(browser, url):
    with visit(browser, url, LAPTOP) as page:
        start(page, "dandelions", ["person", "random"])
        for _ in range(2 * 11 + 1):
            if page.is_hidden("#result"):
                page.keyboard.press("Enter"), settle(page)
        assert page.is_visible("#result")


def test_escape_puts_a_hint_away_and_each_legend_fits_its_figures(browser, url):
    with visit(browser, url, LAPTOP) as page:
        start(page, "sour_solo", ["person"])
        press(page, "#hint")
        page.hover("[data-group=sprite]")
        assert "dollars" not in page.inner_text("#asking") and "points" in page.inner_text("#meaning")
        page.keyboard.press("Escape")
        press(page, "[data-group=sprite]")
        page.hover("#question", force=True), page.locator(":focus").blur()
        assert "dollars" in page.inner_text("#meaning")
        assert {text[1] for text in page.locator(".badge").all_inner_texts()} == {"$"}


def test_the_sour_opponents_question_says_whose_turn_it_is(browser, url):
    record = cut(
        "sour_solo", lambda at: "end" in at.legal_moves() and not any(public_state(at).sour_stacks.values())
    )
    with visit(browser, url, LAPTOP) as page:
        open_record(page, envs.LiveGame.from_record(record).record())
        press(page, "#hint"), press(page, "[data-move=end]")
        page.mouse.move(0, 0)
        assert page.inner_text("#detail") == f"It is Sour {record['sour'].title()}'s turn."
        assert page.inner_text("#meaning") == ""


def test_an_error_goes_when_another_game_opens(browser, url):
    with visit(browser, url, PHONE, refusals=True) as page:
        start(page, "dandelions", ["person", "person"])
        page.evaluate("location.hash = 'gone'")
        page.wait_for_selector("#error")
        assert not overlap(*boxes(page, "#error, #top"))
        page.wait_for_selector("#start"), page.wait_for_timeout(400), press(page, "#kept a")
        page.wait_for_selector("#table")
        assert page.is_hidden("#error")


def test_a_move_whose_reply_was_lost_stands_and_nobody_is_blamed(browser, url):
    with visit(browser, url, LAPTOP, refusals=True) as page:
        start(page, "dandelions", ["person", "person"])
        page.route("**/move", lambda route: (route.fetch(), route.abort()), times=1)
        press(page, ".choice[data-spot^=space] >> nth=0")
        press(page, "#retry")
        assert page.is_hidden("#error") and page.input_value("#slider") == "1"


def test_agents_wait_for_a_review_and_stay_paused_through_a_reload(browser, url):
    with visit(browser, url, LAPTOP) as page:
        page.clock.install()
        start(page, "dandelions", ["person", "random"])
        page.select_option("#pace", "slow")
        press(page, ".choice[data-spot^=space] >> nth=0"), press(page, "#start-review")
        page.clock.fast_forward(5000), settle(page)
        assert page.is_visible("#review[data-done=true]") and "waits" in page.inner_text("#question")
        page.select_option("#pace", "paused")
        page.reload(), settle(page), page.clock.fast_forward(5000), settle(page)
        assert (page.inner_text("#question"), page.input_value("#slider")) == ("random is paused", "1")
        press(page, "#go-on")
        assert page.input_value("#slider") == "2"


def test_a_review_marks_the_garden_of_each_gust_and_tells_long_names_apart(browser, url):
    names = ["mcts:simulations=800", "mcts:simulations=8000"]
    with visit(browser, url, LAPTOP) as page:
        for record in (game for game in conformance_games("dandelions") if game["players"] == 2):
            open_record(page, record | {"agents": names})
            page.click("#start-review"), page.wait_for_selector("#review[data-done=true]")
            assert set(names) <= set(page.locator("#review svg text").all_text_contents())
            for loss in page.locator("#review button:has-text('Gust')").all():
                loss.click(), settle(page)
                if page.locator(".arrow").count() == 2 and page.locator(".shared[data-spot^=die]").count():
                    played, better = (
                        boxes(page, f".{side}[data-spot^=garden]") for side in ("played", "better")
                    )
                    assert not overlap(*played, *better) and page.locator(".badge").count() == 2
                    return
            page.go_back()
        pytest.fail("no game has such a mistake")


def test_closing_an_edited_deck_asks_first(browser, url):
    with visit(browser, url, LAPTOP) as page:
        page.request.post(
            url.partition("?")[0] + "api/decks", data={"name": "box", "rows": envs.game("sour_solo").deck}
        )
        page.reload(), page.click("#kept-decks :text('Edit')"), page.click("#close-deck")
        assert page.is_hidden("#deck-editor")
        page.click("#kept-decks :text('Edit')"), page.fill("[aria-label='Card 1, Tree']", "4")
        page.click("#close-deck"), page.click("#consent [value=no]")
        assert page.input_value("[aria-label='Card 1, Tree']") == "4" and page.is_visible("#deck-editor")
        page.keyboard.press("Escape"), page.click("#consent [value=yes]")
        page.wait_for_selector("#deck-editor", state="hidden")
