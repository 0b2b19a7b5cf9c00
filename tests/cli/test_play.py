"""No server here runs, and each listens on loopback, whatever address it asks for."""

import re
import socket
from types import SimpleNamespace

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

    monkeypatch.setattr(socket, "create_server", on_loopback)
    monkeypatch.setattr("meadowgym.cli.commands.play._open_in_browser", table.opened.append)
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
    assert table.play().exit_code == 0 and table.opened == [table.servers[1].url]
    assert table.hosts == ["127.0.0.1"] * 2
    taken = table.servers[0].url.rstrip("/").rpartition(":")[2]
    assert "try another --port" in table.play("--port", taken).stderr
    assert "there is no agent" in table.play("--agent", "nobody").stderr
    assert "sees the future" in table.play("--adviser", "clairvoyant").stderr


def test_lan_prints_the_likeliest_address_with_a_lasting_key_and_its_qr_code(table, monkeypatch, tmp_path):
    give_interfaces(monkeypatch, lo="127.0.0.1", bridge="172.17.0.1", down="192.168.9.9", wifi="192.168.1.20")
    first, second = table.play("--lan"), table.play("--lan")
    found = re.findall(r"http://([\d.]+):\d+/\?key=(\w+)", first.stdout + second.stdout)
    key = (tmp_path / "key").read_text()
    assert found == [("192.168.1.20", key), ("172.17.0.1", key)] * 2 and table.hosts == ["0.0.0.0"] * 2
    assert first.stdout.count("\N{FULL BLOCK}") > 200 and not first.stderr
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


def test_no_network_and_an_open_door_are_both_said(table, monkeypatch):
    give_interfaces(monkeypatch, lo="127.0.0.1")
    assert "No address on a network" in table.play("--lan").stderr
    assert "There is no login" in table.play("--host", "0.0.0.0").stderr


def test_a_folder_that_takes_no_files_is_refused_if_it_was_asked_for(table, monkeypatch, tmp_path):
    (file := tmp_path / "file").touch()
    assert str(file) in table.play("--folder", str(file / "table")).stderr and not table.servers
    monkeypatch.delenv("MEADOWGYM_TABLE_DIR")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: file)
    assert "Games will be lost" in table.play().stderr and table.servers
