"""No server here runs, and each listens on loopback, whatever address it asks for."""

import re
import socket
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from click.testing import CliRunner

from meadowgym.cli import meadowgym
from meadowgym.web.server import Server


@pytest.fixture
def table(monkeypatch, tmp_path):
    table = SimpleNamespace(opened=[], servers=[], hosts=[])
    create_server = socket.create_server

    def on_loopback(address, family):
        table.hosts.append(address[0])
        return create_server(("127.0.0.1", address[1]))

    def open_in_browser(url):
        path = Path(url2pathname(urlsplit(url).path))
        table.opened.append(SimpleNamespace(url=url, path=path, page=path.read_text(), status=path.stat()))

    monkeypatch.setattr(socket, "create_server", on_loopback)
    monkeypatch.setattr("meadowgym.cli.commands.play._open_in_browser", open_in_browser)
    monkeypatch.setattr(Server, "run", lambda server: table.servers.append(server))
    monkeypatch.setenv("MEADOWGYM_TABLE_DIR", str(tmp_path))
    table.play = lambda *arguments: CliRunner().invoke(meadowgym, ["play", "--port", "0", *arguments])
    yield table
    for server in table.servers:
        server._socket.close()


def give_interfaces(monkeypatch, **addresses):
    listed = {
        name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in addresses.items()
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "down") for name in listed}
    )


def test_the_command_listens_on_loopback_and_opens_a_browser_unless_told_not_to(table):
    assert "http://127.0.0.1:" in table.play("--no-browser").stdout and not table.opened
    assert table.play().exit_code == 0 and len(table.opened) == 1
    assert table.hosts == ["127.0.0.1"] * 2
    taken = str(urlsplit(table.servers[0].url).port)
    assert "try another --port" in table.play("--port", taken).stderr
    assert "there is no agent" in table.play("--agent", "nobody").stderr
    assert "sees the future" in table.play("--adviser", "clairvoyant").stderr


def test_the_key_is_printed_but_reaches_the_browser_only_in_a_private_file(table, tmp_path):
    printed = table.play().stdout.splitlines()[0].split()[-1]
    key, (opened,) = (tmp_path / "key").read_text(), table.opened
    assert printed.endswith(f"/?key={key}") and f"url={printed}" in opened.page
    assert opened.url.startswith("file:") and key not in opened.url
    assert opened.status.st_mode & 0o077 == 0 and not opened.path.exists()


@pytest.mark.parametrize("flags", [["--lan"], ["--host", "0.0.0.0"]], ids=" ".join)
def test_the_likeliest_address_on_the_network_is_printed_with_a_lasting_key_and_its_qr_code(
    table, monkeypatch, tmp_path, flags
):
    give_interfaces(monkeypatch, lo="127.0.0.1", bridge="172.17.0.1", down="192.168.9.9", wifi="192.168.1.20")
    first, second = table.play(*flags), table.play(*flags)
    found = re.findall(r"http://([\d.]+):\d+/\?key=(\w+)", first.stdout + second.stdout)
    key = (tmp_path / "key").read_text()
    assert found == [("127.0.0.1", key), ("192.168.1.20", key), ("172.17.0.1", key)] * 2
    assert table.hosts == ["0.0.0.0"] * 2
    assert first.stdout.count("\N{FULL BLOCK}") > 200 and not first.stderr


def test_no_network_and_a_damaged_file_of_decks_are_both_said(table, monkeypatch, tmp_path):
    give_interfaces(monkeypatch, lo="127.0.0.1")
    assert "No address on a network" in table.play("--lan").stderr
    (tmp_path / "decks.json").touch()
    assert "decks.json is damaged" in table.play().stderr and len(table.servers) == 2


@pytest.mark.parametrize("asked_for", [True, False])
def test_a_folder_that_takes_no_files_is_refused(table, monkeypatch, tmp_path, asked_for):
    (file := tmp_path / "file").touch()
    monkeypatch.delenv("MEADOWGYM_TABLE_DIR")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: file)
    result = table.play("--folder", str(file)) if asked_for else table.play()
    assert result.exit_code == 1 and not table.servers
    assert f"cannot keep its games in {file}" in result.stderr and "--folder" in result.stderr
