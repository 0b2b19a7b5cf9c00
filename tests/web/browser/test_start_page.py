"""The start page in real Chromium: kept games, addresses, files of records, and decks."""

import json

from browser_support import LAPTOP, PHONE, press, saved, settle, start, upload, visit, without_key
from support import DATA, conformance_games
from table_support import DECK

from meadowgym import envs


def test_games_are_listed_and_deleted_and_the_address_always_names_what_is_shown(browser, url):
    with visit(browser, url, LAPTOP, refusals=True) as page:
        start(page, "dandelions", ["person", "person"])
        first = page.url
        page.go_back()
        start(page, "sour_solo", ["person"])
        page.goto(first)  # as if pasted over the other game's
        page.wait_for_selector(".board")
        assert page.title().startswith("Dandelions")
        page.go_back()
        page.wait_for_selector("#start")
        assert page.locator("#kept strong").all_inner_texts() == ["Sour Solo", "Dandelions"]
        page.click("#kept .delete >> nth=1")
        page.click("#consent [value=yes]")
        page.wait_for_selector("#kept li >> nth=1", state="detached")
        page.click("#kept a")
        page.wait_for_selector(".market")
        page.goto(first)
        page.wait_for_selector("#start")
        assert "It was deleted" in page.inner_text("#error") and page.url == without_key(url)


def test_a_game_is_chosen_from_a_file_and_a_damaged_file_is_explained(browser, url):
    records = conformance_games("dandelions")[:25]
    with visit(browser, url, PHONE, refusals=True) as page:
        upload(page, "#record-file", b"{oops")
        page.wait_for_selector("#error")
        assert "This file cannot be opened" in page.inner_text("#error") and page.is_hidden("#error-detail")
        upload(page, "#record-file", "\n".join(map(json.dumps, records)).encode())
        press(page, "#next-records")
        press(page, "#record-list button >> nth=2")
        assert saved(page)["moves"] == records[22]["moves"]


def test_a_deck_is_typed_in_across_a_reload_or_uploaded_and_then_played(browser, url):
    with visit(browser, url, PHONE, refusals=True) as page:
        upload(page, "#deck-file", DECK.read_bytes(), "cheap ones.csv")
        page.wait_for_selector("#kept-decks li")
        page.click("#type-deck")
        page.locator("[aria-label$=', Gummy']").evaluate_all(
            "cells => cells.slice(1).forEach(cell => cell.value = 2)"
        )
        page.fill("#deck-name", "Ours")
        press(page, "#keep-deck")
        assert "Card 1 must ask for" in page.inner_text("#error")
        page.reload()
        page.click("#type-deck")
        page.fill("[aria-label='Card 1, Pumpkin']", "3")
        press(page, "#keep-deck")
        assert page.locator("#kept-decks strong").all_inner_texts() == ["cheap ones", "Ours"]
        with page.expect_download() as download:
            page.click("#kept-decks :text('Save') >> nth=1")
        upload(page, "#deck-file", download.value.path().read_bytes(), "again.csv")
        page.wait_for_selector("#kept-decks li >> nth=2")
        settle(page)
        start(page, "sour_solo", ["person"])
        assert saved(page, consent=True)["cards"][:2] == [[3, 0, 0, 0, 3, 0], [3, 2, 0, 0, 0, 0]]


def test_a_damaged_file_of_decks_is_told_of_and_its_whole_deck_can_be_edited(browser, url, tmp_path):
    rows = [[vp, 1, 0, 0, 0, 0] for vp in (3, 6, 9) for _ in range(12)]
    whole = json.dumps({"format": 1, "decks": {"one": rows, "two": rows}})
    (tmp_path / "decks.json").write_text(whole[:-20])
    with visit(browser, url, LAPTOP) as page:
        page.wait_for_selector("#deck-damage:has-text('decks.json is damaged')")
        page.click("#kept-decks :text('Edit')")
        page.fill("[aria-label='Card 1, Pumpkin']", "3")
        press(page, "#keep-deck")
        assert page.locator("#kept-decks strong").all_inner_texts() == ["one"]
        assert page.is_hidden("#deck-damage") and page.is_hidden("#error")


def test_a_typed_position_opens_and_the_one_on_the_screen_is_saved(browser, url):
    typed = DATA / "formats" / "positions-1.jsonc"
    with visit(browser, url, PHONE) as page:
        upload(page, "#record-file", typed.read_bytes())
        press(page, "#record-list button >> text=a position")
        with page.expect_download() as download:
            page.click("#save-position")
        assert download.value.suggested_filename == "sour_solo-position.json"
        expected = envs.States.from_positions(envs.read_positions(typed)[:1]).position()
        assert envs.read_positions(download.value.path()) == [expected]
