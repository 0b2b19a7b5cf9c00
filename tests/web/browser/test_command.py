"""`meadowgym play` as a process of its own: with a second device, and with an agent that hangs."""

import contextlib
import re
import signal
import subprocess
import sys

import pytest
from browser_support import LAPTOP, PHONE, fill_in, press, settle, start, visit, without_key

HANGS = """
import pathlib, threading

class Hangs:
    def act(self, view):
        if view.sample(0).moves[0]:
            pathlib.Path(__file__).with_name("hung").touch()
            threading.Event().wait()
        return view.random_actions()
"""


@contextlib.contextmanager
def playing(folder, *options):
    """The process, once it has printed its address."""
    command = [
        sys.executable,
        "-m",
        "meadowgym",
        "play",
        "--no-browser",
        "--port",
        "0",
        "--adviser",
        "greedy",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, "--folder", str(folder), *options], **pipes) as process:
        try:
            yield process, re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def test_a_phone_on_the_network_needs_the_key_and_then_shares_the_game(browser, tmp_path):
    with playing(tmp_path, "--lan") as (process, url):
        if not (invitation := re.search(r"http\S+", process.stdout.readline() + process.stdout.readline())):
            pytest.skip("this machine is on no network")
        address = without_key(invitation[0])
        with visit(browser, url, LAPTOP) as laptop, visit(browser, address, PHONE, refusals=True) as phone:
            assert laptop.inner_text("#phone-address") == invitation[0] and "127.0.0.1" not in address
            start(laptop, "sour_solo", ["person"], seed=None)
            game = laptop.url.partition("#")[2]
            assert (
                phone.is_visible("[name=key]")
                and phone.request.get(f"{address}api/games/{game}").status == 403
            )
            phone.goto(invitation[0])
            (
                phone.tap("#kept a"),
                phone.wait_for_timeout(400),
                phone.tap("#answers [aria-label=Luna]"),
                settle(phone),
            )
            laptop.reload(), settle(laptop)
            assert (
                laptop.inner_text("#question") == phone.inner_text("#question") == "Who is the Sour opponent?"
            )


def test_an_agent_that_hangs_blocks_neither_the_page_nor_ctrl_c(browser, tmp_path):
    (tmp_path / "agent.py").write_text(HANGS)
    spec = f"{tmp_path / 'agent.py'}:Hangs"
    with (
        playing(tmp_path / "table", "--agent", spec) as (process, url),
        visit(browser, url, LAPTOP, refusals=True) as page,
    ):
        start(page, "dandelions", ["person", spec])
        page.click(".choice[data-spot^=space] >> nth=0")
        while not (tmp_path / "hung").exists():
            page.wait_for_timeout(20)
        press(page, "#stop-waiting"), press(page, "#undo")
        assert page.input_value("#slider") == "0"

        page.go_back(), fill_in(page, "dandelions", ["person", spec]), page.click("#begin")
        page.click("#kept a"), page.wait_for_selector("#table"), page.go_back()
        start(page, "dandelions", ["random", "random"])
        page.wait_for_selector("#result")

        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0] and process.returncode == 0
