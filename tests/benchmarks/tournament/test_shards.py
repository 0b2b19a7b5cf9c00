"""Where and when pieces are played changes no result."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import types
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from support import DATA

from meadowgym import agents, envs, training
from meadowgym.agents import importing
from meadowgym.agents.weights.files import save_weights
from meadowgym.benchmarks import arena, evaluate
from meadowgym.benchmarks.tournament import runner, shards
from meadowgym.benchmarks.tournament.shards import read_shard
from meadowgym.cli import meadowgym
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


FOLLOWER = """
class Follower:
    def choose(self, turn):
        from tactics.choice import pick
        return pick(turn)
"""


@pytest.fixture
def follower(tmp_path, monkeypatch):
    """Writes the function that the agent imports, and gives the agent's spec."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "follower.py").write_text(FOLLOWER)
    (tmp_path / "tactics").mkdir()
    yield lambda body: (tmp_path / "tactics" / "choice.py").write_text(f"import os\ndef pick(turn):\n {body}")
    for name in ("follower", "tactics", "tactics.choice"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("spec", ["follower.py:Follower", "follower:Follower"])
def test_pieces_are_not_reused_after_an_edit_to_an_imported_module(spec, follower):
    scores = []
    for pick in ("min", "max"):  # an edit that keeps the file's size
        follower(f"return {pick}(turn.moves.values())")
        scores.append(evaluate("dandelions", spec, "random", games=16, pieces="pieces").score)

    class Highest:
        def choose(self, turn):
            return max(turn.moves.values())

    assert scores[0] != scores[1] == evaluate("dandelions", Highest(), "random", games=16).score


NETWORK = """
import torch
class Net(torch.nn.Linear):
    def __init__(self, game):
        super().__init__(game.layout.size, game.num_actions + 2)
    def forward(self, observations, masks):
        return ({sign}super().forward(observations / 10)).split([masks.shape[1], 2], dim=1)
"""


def test_pieces_are_not_reused_after_an_edit_to_a_runs_module(tmp_path):
    (file := tmp_path / "net.py").write_text(NETWORK.format(sign=""))
    small = {"steps": 64, "settings": {"envs": 16, "rollout": 4, "batch": 64}, "evaluations": 0}
    run = training.train("dandelions", module=f"{file}:Net", out=tmp_path / "run", **small)

    def score(pieces):
        spec = f"{run.folder}:module={file}:Net"
        return evaluate("dandelions", spec, "random", games=16, pieces=tmp_path / pieces).score

    before = score("kept")
    file.write_text(NETWORK.format(sign="-"))
    assert before != score("kept") == score("fresh")


WRAPPER = """
from meadowgym import agents
class Wrapper:
    def __init__(self, folder):
        self.act = agents.load("follower:Follower").act
"""


def test_pieces_follow_a_wrapped_agent_and_a_folder_among_the_options(follower, played):
    Path("wrapper.py").write_text(WRAPPER)
    Path("model").mkdir()
    counts = []
    for pick, model in (("min", "a"), (None, None), ("max", None), (None, "bc")):
        if pick:
            follower(f"return {pick}(turn.moves.values())")
        if model:
            Path("model/part").write_text(model)
        evaluate("sour_solo", "wrapper.py:Wrapper:folder=model", games=1, pieces="pieces")
        counts.append(len(played))
    assert counts == [1, 1, 2, 3]


def test_no_pieces_are_saved_for_a_module_that_was_edited_after_the_caller_imported_it(follower, tmp_path):
    follower("return min(turn.moves.values())")
    sys.path.append(str(tmp_path))
    __import__("tactics.choice")
    follower("return max(turn.moves.values())")
    with pytest.raises(ValueError, match=r"choice\.py may have changed since it was imported"):
        evaluate("sour_solo", "follower.py:Follower", games=1, pieces="pieces")


def test_pieces_are_not_reused_after_an_edit_to_meadowgym(tmp_path, played, monkeypatch):
    evaluate("sour_solo", "random", games=2, pieces=tmp_path)
    monkeypatch.setattr(shards, "_our_code", lambda: "other code")
    evaluate("sour_solo", "random", games=2, pieces=tmp_path)
    assert len(played) == 2


def test_an_outage_stops_the_run_and_is_never_saved(follower, played):
    follower("assert not os.path.exists('down'), 'no connection'; return min(turn.moves.values())")
    words = "eval dandelions --agent follower.py:Follower --opponent random --threads 1 --games 48 --json"
    counting = runner.play

    def failing_later(piece):
        if len(played) == 2:
            Path("down").touch()
        return counting(piece)

    def run(pieces):
        return CliRunner().invoke(meadowgym, [*words.split(), "--pieces", pieces])

    with patch.object(runner, "play", failing_later):
        failed = run("kept")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "no connection" in failed.stderr and "choice.py, line 3" in failed.stderr
    assert len(list(Path("kept").iterdir())) == 2
    Path("down").unlink()
    again, fresh = (json.loads(run(pieces).stdout)["agents"][0] for pieces in ("kept", "fresh"))
    assert (again["score"], again["forfeits"]) == (fresh["score"], 0)


def test_a_class_that_is_in_no_file_is_not_saved(tmp_path, monkeypatch):
    notebook = types.ModuleType("__main__")
    exec(FOLLOWER, vars(notebook))
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    monkeypatch.setattr(importing, "_imported", {})
    with pytest.raises(ValueError, match="in a file"):
        evaluate("sour_solo", "__main__:Follower", pieces=tmp_path)


@pytest.mark.parametrize("options", ["", ":seed=5"])
def test_an_agents_own_chance_is_fresh_in_every_shard(options, drifter, played, monkeypatch):
    seeds, default_rng = [], np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed: seeds.append(seed) or default_rng(seed))
    evaluate("dandelions", drifter + options, "random", games=128, threads=1)
    assert len(set(seeds)) == len(played) == 8


def test_a_turns_chance_does_not_depend_on_the_shards(follower):
    follower("return turn.rng.choice(list(turn.moves))")
    few, many = (evaluate("dandelions", "follower.py:Follower", "random", games=games) for games in (32, 160))
    assert few.record(31) == many.record(31)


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
