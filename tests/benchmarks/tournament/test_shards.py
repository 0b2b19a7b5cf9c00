"""Where and when pieces are played changes no result."""

import os
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from unittest.mock import Mock

import psutil
import pytest
from support import DATA

from meadowgym import agents, envs
from meadowgym.agents.weights.files import save_weights
from meadowgym.benchmarks import arena, evaluate
from meadowgym.benchmarks.tournament import runner
from meadowgym.benchmarks.tournament.shards import read_shard
from meadowgym.envs.records.files import read_records

# Its chance runs on from game to game, so its moves would show any change in how games are grouped.
DRIFTER = """
import os, signal
from pathlib import Path
import numpy as np

class Drifter:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def act(self, view):
        try:
            Path(__file__).with_name("poison").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        except FileNotFoundError:
            return (self.rng.random(view.masks.shape) * view.masks).argmax(axis=1)
"""


@pytest.fixture
def drifter(tmp_path):
    (tmp_path / "drifter.py").write_text(DRIFTER)
    return f"{tmp_path / 'drifter.py'}:Drifter"


@pytest.fixture
def played(monkeypatch):
    """The pieces that were played in this process."""
    pieces, play = [], runner.play
    monkeypatch.setattr(runner, "play", lambda piece: pieces.append(piece) or play(piece))
    return pieces


def contest(drifter, **where):
    results = arena("dandelions", ["random", drifter], games=64, **where)
    return [results.record(game) for game in range(results.games)], results.ratings, results.differences


def test_threads_change_nothing(drifter):
    assert contest(drifter, threads=1) == contest(drifter, threads=3)


def test_an_interrupted_run_keeps_its_pieces_and_plays_only_the_rest(drifter, tmp_path, played, monkeypatch):
    whole, folder = contest(drifter), tmp_path / "pieces"
    counting = runner.play

    def interrupted(piece):
        if len(list(folder.iterdir())) == 3:
            raise KeyboardInterrupt
        return counting(piece)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runner, "play", interrupted)
        contest(drifter, threads=1, pieces=folder)
    damaged = next(folder.iterdir())
    damaged.write_bytes(damaged.read_bytes()[:100])
    played.clear()
    assert contest(drifter, pieces=folder) == whole
    assert len(played) == 2  # of 4: the one that was never played, and the damaged one
    assert contest(drifter, pieces=folder) == whole
    assert len(played) == 2


def test_saved_pieces_never_stand_in_for_other_games(drifter, tmp_path, played):
    for change in ({}, {"seed": 1}, {"split": "train"}, {"track": [1] * 5}, {"opponent": "random:seed=9"}):
        evaluate(
            "dandelions", drifter, **{"opponent": "random"} | change, games=2, pieces=tmp_path / "pieces"
        )
    (tmp_path / "drifter.py").write_text(DRIFTER + "# edited")
    evaluate("dandelions", drifter, "random", games=2, pieces=tmp_path / "pieces")
    assert len(played) == 6


def test_objects_cannot_be_saved_by_name(tmp_path):
    with pytest.raises(ValueError, match="as a spec"):
        evaluate("sour_solo", agents.load("random"), pieces=tmp_path)


def test_a_piece_of_format_1_is_still_read():
    piece = read_shard(DATA / "formats" / "arena-piece-1.npz")
    assert piece.scores.shape == (2, 2, 2)
    assert piece.lengths.sum() == len(piece.actions)


def _peers(process):
    """The addresses that a process and its descendants listen on or talk to."""
    family = [process, *process.children(recursive=True)]
    ours = {member.pid for member in family}
    sockets = [each for each in psutil.net_connections() if each.pid in ours]
    return {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}


def test_ray_gives_the_same_results_though_a_worker_dies(drifter, tmp_path, played, monkeypatch):
    pytest.importorskip("ray")
    from meadowgym.benchmarks.tournament import cluster

    expected, poison, seen = contest(drifter), tmp_path / "poison", {}
    played.clear()
    poison.touch()
    put = runner.Store.put

    def watching(*arguments):
        seen.setdefault("peers", _peers(psutil.Process()))
        put(*arguments)

    monkeypatch.setattr(runner.Store, "put", watching)
    assert contest(drifter, ray="local", threads=1, pieces=tmp_path / "pieces") == expected
    assert not poison.exists()
    assert not played
    assert seen["peers"]
    assert seen["peers"] <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not cluster.ray.is_initialized()


def test_a_cluster_is_reached_by_its_address(drifter, tmp_path, monkeypatch):
    pytest.importorskip("ray")
    from meadowgym.benchmarks.tournament.cluster import local_ray

    monkeypatch.setenv("RAY_AUTH_TOKEN", "a-token-for-this-test")
    # These keep the driver on loopback, as `local_ray` keeps the cluster.
    quiet = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    command = [sys.executable, "-m", "meadowgym", "arena", "dandelions", "random", drifter, "--games", "64"]
    with local_ray(1) as address:
        command += ["--ray", address, "--record", tmp_path / "games.jsonl"]
        subprocess.run(command, env=os.environ | quiet, check=True, timeout=300)
    assert list(read_records(tmp_path / "games.jsonl")) == contest(drifter)[0]


def test_a_wrong_ray_address_fails_at_once():
    pytest.importorskip("ray")
    with pytest.raises(ValueError, match="local, auto, HOST:PORT"):
        evaluate("sour_solo", "random", ray="locale")
    with socket.socket() as closed, pytest.raises(ConnectionError, match="no Ray answers"):
        closed.bind(("127.0.0.1", 0))
        evaluate("sour_solo", "random", ray=f"127.0.0.1:{closed.getsockname()[1]}")


def test_weights_that_change_during_a_run_do_not_play(tmp_path, monkeypatch):
    weights, mine = agents.load("value")._weights_for(envs.game("dandelions")), tmp_path / "mine.npz"
    upset = replace(weights, arrays={name: -array for name, array in weights.arrays.items()})
    save_weights(weights, mine)
    right = evaluate("dandelions", mine, "random", games=64).score
    play, where = runner.play, {"games": 64, "threads": 1, "pieces": tmp_path / "pieces"}
    monkeypatch.setattr(runner, "play", lambda shard: save_weights(upset, mine) or play(shard))
    assert evaluate("dandelions", mine, "random", **where).score == right
    assert evaluate("dandelions", mine, "random", **where).score.mean < right.mean


def test_code_that_changes_during_a_run_is_refused_by_name(drifter, tmp_path, monkeypatch):
    play, edit = runner.play, lambda: (tmp_path / "drifter.py").write_text(DRIFTER + "# edited")
    monkeypatch.setattr(runner, "play", lambda shard: edit() and play(shard))
    with pytest.raises(ValueError, match=r"drifter\.py:Drifter are not those that the run began with"):
        contest(drifter, threads=1)


def test_ctrl_c_does_not_wait_for_an_agent_that_hangs(monkeypatch):
    released, hung = threading.Event(), []

    def hang(shard):
        hung.append(threading.current_thread())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(60)

    monkeypatch.setattr(runner, "play", hang)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        evaluate("dandelions", "random", "random", games=2, threads=2)
    signal.signal(signal.SIGINT, handler)
    assert [thread.is_alive() and thread.daemon for thread in hung] == [True]
    released.set()


@pytest.mark.parametrize(
    "refusal",
    [RuntimeError("Version mismatch:\n  Python: 3.9"), ValueError("It requires ray[client]")],
)
def test_a_cluster_that_refuses_us_gives_its_reason_in_a_line(refusal, monkeypatch):
    ray = pytest.importorskip("ray")
    monkeypatch.setattr(ray, "init", Mock(side_effect=refusal))
    with pytest.raises(ConnectionError, match=r"cannot join the Ray at auto: .*(Python: 3.9|ray\[client\])"):
        evaluate("sour_solo", "random", ray="auto")


def test_a_shard_that_is_always_killed_for_memory_is_given_up_and_another_version_is_refused(monkeypatch):
    ray = pytest.importorskip("ray")
    from meadowgym.benchmarks.tournament import cluster

    fake = Mock(exceptions=ray.exceptions, wait=lambda tasks: (tasks[:1], tasks[1:]))
    fake.get.side_effect = ray.exceptions.OutOfMemoryError("the node is low on memory")
    monkeypatch.setattr(cluster, "ray", fake)
    with pytest.raises(OSError, match="4 tries: the node is low on memory"):
        evaluate("sour_solo", "random", games=2, ray="auto")
    assert (fake.remote.call_args.kwargs["max_retries"], fake.get.call_count) == (0, 4)
    with pytest.raises(ValueError, match=r"this machine has 0\.0\.1"):
        cluster._play_on_worker("0.0.1", b"", ".", {})
