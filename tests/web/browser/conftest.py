import os
import shutil

import pytest
from browser_support import Served
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def adviser():
    return "greedy"


@pytest.fixture
def server(tmp_path, adviser):
    server = Served(tmp_path, adviser)
    yield server
    server.stop()


@pytest.fixture
def url(server):
    return server.url
