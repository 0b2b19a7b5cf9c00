"""The table's key in real Chromium, which decides what cookies go where."""

from browser_support import LAPTOP, PATIENCE_MS, Served, press, start, visit, without_key


def test_a_page_without_the_key_says_what_to_do_and_takes_the_key(browser, url):
    with visit(browser, without_key(url), LAPTOP, refusals=True) as page:
        assert "open the whole address that it printed" in page.inner_text("main")
        assert page.is_hidden("#wrong-key")
        page.fill("[name=key]", "mistyped")
        page.click("button")
        page.wait_for_selector("#wrong-key")
        page.fill("[name=key]", url.partition("=")[2])
        page.click("button")
        page.wait_for_selector("#start")
        assert page.url == without_key(url)


def test_a_tab_from_the_redirect_file_outlasts_a_second_table_and_a_restart(browser, server, tmp_path):
    second = Served(tmp_path / "second")
    try:
        with browser.new_context(**LAPTOP) as context, server.redirect_file() as file:
            context.set_default_timeout(PATIENCE_MS)
            page, other = context.new_page(), context.new_page()
            page.goto(file.as_uri())
            page.wait_for_selector("#start")
            other.goto(second.url)
            other.wait_for_selector("#start")
            start(page, "dandelions", ["person", "person"])
            server.stop(), server.start()
            press(page, "#hint")
            assert "greedy suggests" in page.inner_text("#detail")
            assert other.reload().ok
    finally:
        second.stop()
