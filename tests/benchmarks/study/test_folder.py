"""What a study does to a folder that holds one. The questions are stubbed, so no game is played."""

import json
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner
from support import DATA

from meadowgym import agents, envs, training
from meadowgym.agents.weights.files import save_weights
from meadowgym.benchmarks.study import run, run_study
from meadowgym.benchmarks.study.folder import StudyFolder
from meadowgym.benchmarks.study.report import Section
from meadowgym.cli import meadowgym, tuning

FINISHED = {"size": 0.5, "decks": 3}


@pytest.fixture(autouse=True)
def studies(monkeypatch):
    """The plan of each study that got as far as its games."""
    started = []

    def answers(sampler):
        started.append(sampler.plan)
        data = {"skill": [{"size": sampler.plan.size}]}
        data |= {"decks": [{"deck": 0}]} if sampler.plan.decks else {}
        return [f"Study {len(started)}."], [Section("Why?", [], [], [], data)]

    monkeypatch.setattr(run, "answers", answers)
    return started


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "out"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write_weights(path, scale=1):
    weights = agents.load("value")._weights_for(envs.game("sour_solo"))
    path.parent.mkdir(parents=True, exist_ok=True)
    save_weights(replace(weights, arrays={name: scale * each for name, each in weights.arrays.items()}), path)
    return path


def forget_digest(out, **changes):
    """Make the summary as 0.2.0 wrote it."""
    stored = json.loads((out / "study.json").read_text()) | changes
    del stored["weights_digest"]
    (out / "study.json").write_text(json.dumps(stored))


def command(line):
    return CliRunner().invoke(meadowgym, f"study --out out {line}".split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"size": 0.25}, "size 0.5, not 0.25"),
        ({"size": None, "quick": True}, "longer searches"),
        ({"size": 1, "decks": 0}, "3 random decks, not 0"),
        ({"seed": 1}, "seed 0, not 1"),
        ({"cards": "dear"}, "other cards"),
        ({"weights": "v0"}, "other weights"),
    ],
)
def test_a_smaller_or_different_study_needs_overwrite(change, reason, out, studies):
    run_study(out, **FINISHED)
    before = contents(out)
    with pytest.raises(FileExistsError, match=f"{reason}.*--overwrite"):
        run_study(out, **FINISHED | change)
    assert (contents(out), len(studies)) == (before, 1)
    assert "Study 2." in run_study(out, **FINISHED | change, overwrite=True).report.read_text()


def test_the_same_study_or_a_larger_one_replaces_the_report(out, studies):
    for line in ("--quick", "--quick", "--quick --decks 5", "--size 0.1", "", "--decks 101"):
        assert command(line).exit_code == 0
        assert f"Study {len(studies)}." in (out / "report.html").read_text()
    assert "--overwrite" in command("--quick").output
    assert command("--quick --overwrite").exit_code == 0
    assert len(studies) == 7


def test_cards_and_weights_are_known_by_their_contents(out, tmp_path):
    deck, weights = envs.game("sour_solo").deck[::-1], write_weights(tmp_path / "a.npz")
    run_study(out, cards=deck, weights=weights)
    run_study(out, cards=deck, weights=shutil.copy(weights, "b.npz"))
    with pytest.raises(FileExistsError, match="other cards and other weights"):
        run_study(out, cards=deck[1:] + deck[:1], weights=write_weights(tmp_path / "b.npz", 2))


def test_a_summary_of_the_first_release_is_guarded_and_can_grow(out):
    out.mkdir()
    shutil.copy(DATA / "formats" / "study-1.json", out / "study.json")
    with pytest.raises(FileExistsError, match="with seed 0, not 1:"):
        run_study(out, quick=True, seed=1)
    assert run_study(out, quick=True).report.exists()


def test_without_a_digest_weights_are_known_by_their_path(out, tmp_path):
    run_study(out, weights=(weights := write_weights(out.parent / "run" / "agent.npz")))
    forget_digest(out)
    for other in (None, write_weights(tmp_path / "other" / "agent.npz", 2)):
        with pytest.raises(FileExistsError, match="other weights"):
            run_study(out, weights=other)
    assert "Study 2." in run_study(out, weights=weights.relative_to(tmp_path)).report.read_text()


@pytest.mark.parametrize("summary", ["", '{"format": 1, "command": "", "findings": {}}'])
def test_a_report_whose_summary_is_damaged_is_kept(summary, out):
    run_study(out)
    (out / "study.json").write_text(summary)
    with pytest.raises(FileExistsError, match=r"no readable study\.json"):
        run_study(out)


def test_overwriting_removes_our_stale_files_and_no_others(out):
    run_study(out, **FINISHED)
    for name in ("figures/recipes.png", "notes.csv", "pieces/0.npz"):
        (out / name).write_text("old")
    run_study(out, decks=0, overwrite=True)
    assert contents(out).keys() == {"report.html", "study.json", "skill.csv", "notes.csv", "pieces/0.npz"}


@pytest.mark.parametrize("step", ["answers", "page"])
def test_the_old_study_stays_whole_if_the_new_one_fails(step, out, monkeypatch):
    run_study(out, **FINISHED)
    before = contents(out)

    def fail(*_):
        raise OSError("no space left")

    monkeypatch.setattr(run, step, fail)
    with pytest.raises(OSError, match="no space"):
        run_study(out, decks=0, overwrite=True)
    assert contents(out) == before


def test_one_study_at_a_time_runs_in_a_folder(out):
    with StudyFolder(out).locked(), pytest.raises(ValueError, match="another study is running"):
        run_study(out)


def test_tuning_is_refused_before_it_trains_and_never_changes_another_run(out, monkeypatch):
    monkeypatch.setitem(training.train.__kwdefaults__, "evaluations", 0)
    assert command("--quick --tune 0.0001 --threads 1").exit_code == 0
    assert command("--quick --tune 0.0001 --threads 1").exit_code == 0
    forget_digest(out, command="meadowgym study --out DIR --quick --weights before/it/moved/tuned")
    assert command("--quick --tune 0.0001 --threads 1").exit_code == 0
    before, trained = contents(out), []

    def tune(game, kind, init, folder, minutes, **_):
        trained.append(folder.name)
        return write_weights(folder / "agent.npz", 2).parent

    monkeypatch.setattr(tuning, "tune", tune)
    for flags in ("--tune 0.0002", "--tune 0.0001 --cards dear", "--tune 0.0001 --decks 0"):
        assert "--overwrite" in command(f"--quick {flags}").output
    assert (contents(out), trained) == (before, [])
    assert command("--quick --tune 0.0001 --cards dear --overwrite").exit_code == 0
    assert trained == ["tuned-2"]
