"""The wheel, outside the checkout, beside its declared dependencies and nothing else.

Nothing is downloaded here. tests/fresh_install.sh does the same with pip and new environments.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"]  # by package
CLUTTER = shutil.ignore_patterns("__pycache__", ".*")

CORE_USE = """
import importlib.util, json, sys
import gymnasium, pettingzoo
from click.testing import CliRunner
import meadowgym
from meadowgym import agents, benchmarks, envs, training
from meadowgym.cli import meadowgym as cli

report = {"file": envs.__file__, "torch": importlib.util.find_spec("torch") is not None, "ended": []}
for name in envs.GAMES:
    batch = envs.batch(name, 2)
    while not len(batch.step(agents.load("random").act(batch.view())).ended):
        pass
    report["ended"].append(name)
    pettingzoo.make("aec", f"meadowgym/{name}-v0").reset(seed=0)
    gymnasium.make(f"meadowgym/{name}-v0").reset(seed=0)
for line in sys.argv[1:]:
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    errors = [text for text in result.stderr.splitlines() if "compiling" not in text]
    report[line] = [result.exit_code, errors]
print(json.dumps(report))
"""
WORKING = [
    "--help",
    "deck template cards.xlsx --cards dear",
    "eval sour_solo --agent random --cards cards.xlsx --games 2 --record games.jsonl",
    "eval dandelions --agent ppo --games 2",
    "replay games.jsonl",
    "train dandelions --steps 1 --set envs=8 --set batch=8 --evaluations 1 --eval-games 8 --out mine",
]
NEEDING = {
    "train dandelions --algo ppo --minutes 1 --out run": "train",
    "play --no-browser": "web",
    "replay games.jsonl --gif game.gif": "plots",
    "arena dandelions random random --games 2 --ray local": "ray",
}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, so that no leftover of an earlier build can get into the wheel."""
    copy = tmp_path_factory.mktemp("source")
    for folder in FOLDERS.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=CLUTTER)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def site(source, tmp_path_factory):
    """The wheel, unpacked as an installer would."""
    dist, site = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", dist, source]
    subprocess.run(build, cwd=dist, check=True, capture_output=True)
    (wheel,) = dist.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


def needed(requirements, found):
    """Add these requirements' distributions to `found`, with all that they require in turn."""
    for requirement in map(Requirement, requirements or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            if found.setdefault(distribution.name, distribution) is distribution:
                needed(distribution.requires, found)
    return found


@pytest.fixture(scope="module")
def python(site, tmp_path_factory):
    """Runs Python where only the wheel and links to its core dependencies can be imported."""
    links = tmp_path_factory.mktemp("dependencies")
    for distribution in needed(PROJECT["project"]["dependencies"], {}).values():
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            (links / name).symlink_to(Path(distribution.locate_file(name)))

    def run(folder, *arguments, **variables):
        paths = {"PYTHONPATH": f"{site}{os.pathsep}{links}", "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-S", *arguments]  # -S leaves out the editable install
        done = subprocess.run(command, cwd=folder, env=os.environ | paths | variables, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run


def test_the_wheel_holds_every_module_and_data_file_and_nothing_else(source, site):
    sources = {
        f"{package.replace('.', '/')}/{file}"
        for package, folder in FOLDERS.items()
        for file in files_in(source / folder)
    }
    assert {file for file in files_in(site) if ".dist-info/" not in file} == sources


@pytest.fixture(scope="module")
def report(python, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    for name in ("envs", "agents", "training"):
        (project / name).mkdir()
        (project / name / "__init__.py").write_text("raise SystemExit('the wrong package was imported')")
    return json.loads(python(project, "-c", CORE_USE, *WORKING, *NEEDING))


def test_it_plays_every_game_without_torch_in_a_folder_with_its_own_envs_and_agents(report, site):
    assert Path(report["file"]).is_relative_to(site)
    assert not report["torch"]
    assert report["ended"] == ["dandelions", "dreadful_meadows", "sour_solo"]


@pytest.mark.parametrize("line", WORKING)
def test_the_core_commands_need_no_extra(line, report):
    status, errors = report[line]
    assert status == 0, errors


@pytest.mark.parametrize("line", NEEDING)
def test_a_missing_extra_gets_one_line(line, report):
    status, (message,) = report[line]
    assert status == 1
    assert f'pip install ".[{NEEDING[line]}]"' in message


def test_it_plays_with_nowhere_to_write(python, site, tmp_path):
    # Nothing can be made below a file, even by root, whom permissions do not stop.
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "MEADOWGYM_CACHE_DIR"), str(tmp_path / "file" / "below")
    )
    before = files_in(site)
    play = "s = envs.States.lanes(envs.game('dandelions'), 1, 0); s.playout(); print(s.moves)"
    assert python(tmp_path, "-c", f"from meadowgym import envs; {play}", **nowhere).strip() == "[22]"
    assert files_in(site) == before
    assert files_in(tmp_path) == {"file"}


def test_python_can_start_in_a_clone_after_a_plain_install(python, source):
    """The clone's own `meadowgym` folder then hides the installed package."""
    found = python(source, "-c", "from meadowgym import envs; print(envs.__file__)")
    assert Path(found.strip()).samefile(source / "envs" / "__init__.py")


@pytest.mark.parametrize("folder", sorted(set(FOLDERS.values()) - {"meadowgym"}))
def test_a_bare_import_in_the_checkout_is_refused_with_the_right_one(folder):
    done = subprocess.run(
        [sys.executable, "-c", f"import {folder}"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert f"write `from meadowgym import {folder}`" in done.stderr
