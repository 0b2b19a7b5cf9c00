"""What the tests of the page in Chromium share."""

import contextlib
import json
import threading
from urllib.parse import urlsplit

from meadowgym.web.catalogue import Catalogue
from meadowgym.web.server import Server

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 120_000  # a cold cache compiles during the first request
SIDEWAYS = PHONE | {"viewport": {"width": 780, "height": 390}}
SETTLED = "body[aria-busy=false]"

# Waits until the page is at rest, then gives the middle of a control, which nothing may cover.
MIDDLE = """async (selector) => {
  while (document.body.ariaBusy === "true") await new Promise((resolve) => setTimeout(resolve, 2));
  const control = document.querySelector(selector);
  if (!control) return null;
  control.scrollIntoView({ block: control.matches(".choice") ? "center" : "nearest", inline: "nearest" });
  const { x, y, width, height } = control.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  if (!control.contains(document.elementFromPoint(...middle))) throw new Error(`covered: ${selector}`);
  return middle;
}"""


class Served:
    """A table on loopback. A restart keeps nothing but its folder and its port."""

    def __init__(self, folder, adviser="greedy"):
        self._folder, self._adviser = folder, adviser
        self.start(0)

    def start(self, port=None):
        port = urlsplit(self.url).port if port is None else port
        self._server = Server(Catalogue(self._folder, adviser=self._adviser), "127.0.0.1", port)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        self.url = self._server.url

    def redirect_file(self):
        return self._server.redirect_file()

    def stop(self):
        self._server.stop()
        self._thread.join()


def without_key(url):
    return url.partition("?")[0]


@contextlib.contextmanager
def visit(browser, url, device, refusals=False):
    """A page that must log no error, and ask for nothing from anywhere else, but may expect `refusals`."""
    faults, home = [], without_key(url)
    with browser.new_context(**device) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page = context.new_page()
        page.goto(url)
        yield page
    assert not [fault for fault in faults if not (refusals and "Failed to load resource" in str(fault))]


def settle(page):
    page.wait_for_selector(SETTLED, state="attached")


def press(page, selector):
    page.click(selector)
    settle(page)


def fill_in(page, game, seats, seed="1", **choices):
    """The form of the start page. Without a seed, the game is on a real table."""
    page.click(f"#games [data-game={game}]")
    if len(seats) > 2:
        page.select_option("[name=players]", str(len(seats)))
    for number, player in enumerate(seats):
        page.locator("[name=seat]").nth(number).select_option(player)
    for option, choice in choices.items():
        page.select_option(f"[name={option}]", choice)
    if seed is None:
        page.click("[data-place=real]")
    else:
        page.fill("[name=seed]", seed)
    page.locator("#pace").evaluate("pace => pace.value = '0'")


def start(page, *settings, **choices):
    fill_in(page, *settings, **choices)
    press(page, "#begin")


def saved(page, consent=False):
    with page.expect_download() as download:
        page.click("#save")
        if consent:
            page.click("#consent [value=yes]")
    return json.loads(download.value.path().read_text())


def upload(page, selector, data, name="games.jsonl"):
    page.wait_for_selector("#start")
    page.set_input_files(selector, {"name": name, "mimeType": "text/plain", "buffer": data})


def open_record(page, record):
    upload(page, "#record-file", json.dumps(record).encode())
    page.wait_for_selector("#table")
