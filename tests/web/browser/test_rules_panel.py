"""The panel of the rules can be reached, read and closed, and leaves the game as it was."""

import pytest
from browser_support import LAPTOP, MIDDLE, PHONE, fill_in, press, settle, visit
from playwright.sync_api import expect

SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
OVERFLOWS = "boxes => boxes.some((box) => box.scrollWidth > box.clientWidth)"


@pytest.mark.parametrize("device", [SMALL_PHONE, LAPTOP], ids=["phone", "laptop"])
def test_the_rules_open_from_the_start_page_and_from_a_full_toolbar(browser, url, device):
    with visit(browser, url, device) as page:
        fill_in(page, "sour_solo", ["person"], seed=None, sour="nina")
        press(page, "#read-rules")
        rules = page.inner_text("#rules")
        assert "Sour Nina" in rules and "Sour Jack" not in rules
        page.locator("#rules nav button").last.click()
        expect(page.locator("#rules h3").last).to_be_in_viewport()
        page.click("#close-rules")

        page.press("#begin", "Enter")
        settle(page)
        assert page.is_visible("#correct") and page.evaluate(MIDDLE, "#open-rules")
        table = page.inner_html("#table")
        page.press("#open-rules", "Enter")
        expect(page.locator("#rules-text")).to_be_focused()
        expect(page.locator("#rules h3").first).to_be_in_viewport()
        assert page.inner_text("#rules") == rules
        assert not page.locator("html, #top, #tools, #tools > *, #rules-text").evaluate_all(OVERFLOWS)
        page.keyboard.press("End")
        expect(page.locator("#rules li").last).to_be_in_viewport()
        expect(page.locator("#close-rules")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")
        expect(page.locator("#open-rules")).to_be_focused()
        assert not page.is_visible("#rules") and page.inner_html("#table") == table
