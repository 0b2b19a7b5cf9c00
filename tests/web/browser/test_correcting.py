"""The dialog that corrects a real table, or joins one."""

import pytest
from browser_support import LAPTOP, MIDDLE, PHONE, SIDEWAYS, fill_in, saved, settle, start, visit

on_all = pytest.mark.parametrize("device", [PHONE, SIDEWAYS, LAPTOP], ids=["phone", "sideways", "laptop"])


def tap(page, selector):
    page.mouse.click(*page.evaluate(MIDDLE, selector))
    settle(page)


def enter(page, tile, **fields):
    tap(page, f"[data-tile='{tile}']")
    for label, value in fields.items():
        if page.is_visible(menu := f"select[data-field='{tile}: {label}']"):
            page.select_option(menu, value), settle(page)
        else:
            tap(page, f"[data-field='{tile}: {label}: {value}']")


@on_all
def test_a_game_is_joined_corrected_and_the_correction_undone(browser, url, device):
    with visit(browser, url, device) as page:
        fill_in(page, "sour_solo", ["person"], seed=None, sour="igor")
        tap(page, "#join")
        assert page.inner_text("#editor-status") == "Choose your Confectioner." and page.is_disabled(
            "#editor-submit"
        )
        enter(page, "role 0", Confectioner="Nina")
        for space, kind in (
            ("leftmost", "Tree"),
            ("second", "Gummy"),
            ("third", "Gummy"),
            ("rightmost", "Treacle"),
        ):
            enter(page, f"market {space}", Patch=kind)
        page.reload(), fill_in(page, "sour_solo", ["person"], seed=None, sour="igor"), tap(page, "#join")
        enter(page, "patch 0 1,1", Patch="Pumpkin", Candy="1")
        enter(page, "patch 0 1,2", Patch="Phantom", Sprites="1")
        enter(page, "stack treacle", Patches="1")
        for card, place in (
            (1, "You: complete"),
            (13, "You: open"),
            (25, "You: open"),
            (2, "Turned up by Sour"),
        ):
            enter(page, f"card {card}", Where=place)
        tap(page, "#editor-submit")
        joined = saved(page)["position"]
        assert joined["seats"][0]["meadow"]["1,2"] == {"kind": "phantom", "sprites": 1}
        assert (joined["totals"]["scores"], joined["sour"]["cards"]) == ([3], [2])

        tap(page, "#correct")
        enter(page, "patch 0 0,0", Candy="1")
        page.keyboard.press("Escape")
        tap(page, "#consent [value=no]")
        tap(page, "#editor-submit")
        assert page.inner_text("#note") == "Corrected: your Patch at 0,0."
        assert saved(page)["position"]["totals"]["scores"] == [4]
        tap(page, "#undo")
        assert saved(page)["position"] == joined


def test_a_mistyped_card_is_corrected_during_the_deal(browser, url):
    with visit(browser, url, PHONE) as page:
        start(page, "sour_solo", ["person"], seed=None, sour="igor", confectioner="jack")
        tap(page, "#correct")
        enter(page, "card 1", Tree="2")
        tap(page, "#editor-submit")
        assert page.locator("#answers [aria-label$='2 Tree']").count() == 1


def test_no_agent_moves_behind_the_dialog_and_a_move_in_another_tab_is_caught_up_with(browser, url):
    with visit(browser, url, LAPTOP, refusals=True) as page:
        page.clock.install()
        start(page, "dandelions", ["person", "greedy"], seed=None)
        for pips in ([3] * 10 + [5]) * 2:
            tap(page, f"#answers [aria-label='a {pips}']")
        page.select_option("#pace", "slow")
        tap(page, "#correct"), enter(page, "hand 0", **{"3s": "9", "2s": "1"})
        other = page.context.new_page()
        other.goto(page.url), settle(other), other.select_option("#pace", "paused")
        tap(other, ".choice[data-spot='die 0 3']"), other.close()

        tap(page, "#editor-submit")
        assert "moved on" in page.inner_text("#error") and "not 12" in page.inner_text("#editor-status")
        page.clock.fast_forward(5000), settle(page)
        assert page.input_value("#slider") == "1"
        enter(page, "hand 0", **{"3s": "8"}), tap(page, "#editor-submit")
        assert "Plant a 3" in page.inner_text("#errands") and page.is_visible("#go-on")
