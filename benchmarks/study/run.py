"""Run the study, and write its folder."""

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ... import __version__, envs
from ...envs.dreadful_meadows.decks.loading import DeckSpec
from ...envs.records.files import write_records
from ...envs.util.checks import seed_number
from ...envs.util.extras import require
from ...envs.util.files import PathLike, check_writable, write_file
from ..statistics.plots import save_figure
from ..statistics.tables import write_csv
from ..tournament.runner import Runner, checked_size
from .plan import LADDER_ROUNDS, QUICK, Plan
from .questions import luck, pairings, seats, skill, style, variants
from .report import Section, page
from .sampler import SPLIT, Sampler, deck_name

FORMAT = 1  # of study.json and of the CSV files
SHARDS = "pieces"
_TITLE = "How hard is Sour Solo?"


@dataclass(frozen=True)
class Study:
    """A finished study. Printing it gives its findings."""

    folder: Path
    findings: dict[str, list[str]]  # by question

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def __str__(self) -> str:
        return "\n\n".join("\n- ".join([question, *found]) for question, found in self.findings.items())


def claim_folder(out: PathLike) -> Path:
    """Make the study's folder. One that holds other things is refused, as their names could clash."""
    folder = Path(out)
    check_writable(folder)
    if not (folder / SHARDS).is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise ValueError(f"{folder} holds files but no study: choose a new or empty folder")
    check_writable(folder / SHARDS)
    return folder


def plan_for(size: float | None, quick: bool) -> Plan:
    if size is None:
        return QUICK if quick else Plan()
    if quick:
        raise ValueError("choose one of quick and size")
    return Plan(checked_size(size))


def answers(sampler: Sampler) -> list[Section]:
    matches = [sampler.match(agent, sampler.plan.rounds(rounds)) for agent, rounds in LADDER_ROUNDS.items()]
    ladder = dict(zip(LADDER_ROUNDS, sampler.play("The ladder", matches), strict=True))
    return [
        pairings.answer(ladder),
        skill.answer(sampler, ladder),
        variants.answer(sampler, ladder),
        luck.answer(sampler, ladder),
        style.answer(ladder),
        seats.answer(sampler),
    ]


def _preface(sampler: Sampler) -> list[str]:
    deck = deck_name(sampler.game)
    if deck != "custom":
        cards = "The built-in decks stand in for the real recipes, which the rulebook does not list."
    elif sampler.weights:
        cards = "The custom deck is yours, and value and champion use the weights given for it."
    else:
        cards = "The custom deck is yours. The agents read its recipes, but were not tuned to it."
    budget = (
        f", with searches cut to {sampler.plan.simulations} simulations" if sampler.plan.simulations else ""
    )
    return [
        f"{sampler.games:,} games at {sampler.plan.size:g} times the full study's size{budget}: "
        f"{sampler.game.env_id}, "
        f"{deck} deck, {SPLIT} deals of seed {sampler.seed}, MeadowGym {__version__}. {cards}",
        "Brackets hold 95% intervals. Where several things are compared, they are widened by Bonferroni's "
        "rule: over the 10 pairs of Sour sides or of Confectioners, the 25 pairings or their 300 pairs, or "
        "a table's seats. A difference is resolved when its interval excludes zero. Each finding names the "
        "agent and deck that it rests on, since people, and other agents, may find other things hard.",
    ]


def write_study(folder: Path, sampler: Sampler, sections: Sequence[Section], command: str) -> Study:
    pictures = folder / "figures"
    pictures.mkdir(exist_ok=True)
    for section in sections:
        for name, rows in section.data.items():
            write_csv(folder / f"{name}.csv", ({**row, "format": FORMAT} for row in rows))
        for name, records in section.records.items():
            write_records(folder / f"{name}.jsonl", records)
        for figure in section.figures:
            save_figure(figure.drawing, pictures / f"{figure.name}.png")
    study = Study(folder, {section.question: section.findings for section in sections})
    summary: dict[str, Any] = {
        "format": FORMAT,
        "meadowgym": __version__,
        "env": sampler.game.env_id,
        "options": sampler.game.options,
        "split": SPLIT,
        "seed": sampler.seed,
        "size": sampler.plan.size,
        "command": command,
        "games": sampler.games,
        "thinking_seconds": round(sampler.seconds, 1),
        "findings": study.findings,
    }
    write_file(folder / "study.json", json.dumps(summary, indent=1) + "\n")
    write_file(study.report, page(_TITLE, _preface(sampler), command, sections, pictures))
    return study


def _command(sampler: Sampler, cards: DeckSpec) -> str:
    words = ["meadowgym", "study", "--out", "DIR", "--seed", str(sampler.seed)]
    words += ["--quick"] if sampler.plan is QUICK else ["--size", f"{sampler.plan.size:g}"]
    if deck_name(sampler.game) != "standard":
        words += ["--cards", os.fspath(cards) if isinstance(cards, str | os.PathLike) else "FILE"]
    return shlex.join(words + (["--weights", sampler.weights] if sampler.weights else []))


def run_study(
    out: PathLike,
    *,
    size: float | None = None,
    quick: bool = False,
    seed: int = 0,
    cards: DeckSpec = "standard",
    weights: PathLike | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = False,
) -> Study:
    """Write `report.html` and tidy CSV into the folder `out`. Games that it already holds are not replayed.

    `size` scales the number of games: 1, the default, is half an hour on two cores. `quick` takes
    about a minute. `weights` are those of a `td` run, for `value` and `champion` to use with these `cards`.
    """
    require("plots")
    plan, seed, game = plan_for(size, quick), seed_number(seed), envs.game("sour_solo", cards=cards)
    folder = claim_folder(out)
    if (
        isinstance(cards, str | os.PathLike)
        and Path(cards).is_file()
        and Path(cards).resolve().parent.samefile(folder)
    ):
        raise ValueError(
            f"{os.fspath(cards)} lies among the study's outputs, which could replace it: move it"
        )
    runner = Runner(threads, ray, folder / SHARDS, progress)
    sampler = Sampler(game, plan, seed, None if weights is None else os.fspath(weights), runner)
    with runner.connected():
        sections = answers(sampler)
    return write_study(folder, sampler, sections, _command(sampler, cards))
