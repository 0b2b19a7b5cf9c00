"""Run the study, and write its folder."""

import json
import os
import shlex
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ... import __version__, envs
from ...agents import UntrainedWarning
from ...envs.dreadful_meadows.decks.loading import DeckSpec
from ...envs.records.files import write_records
from ...envs.util.checks import seed_number, whole_number
from ...envs.util.extras import require
from ...envs.util.files import PathLike, check_writable, write_file
from ..statistics.plots import save_figure
from ..statistics.tables import write_csv
from ..tournament.runner import Runner, checked_size
from .family import Family
from .plan import FEWEST_TO_TELL, LADDER_ROUNDS, MAX_DECKS, QUICK, Plan
from .questions import abilities, decks, designer, luck, pairings, seats, skill, style, variants
from .report import Section, page
from .sampler import SPLIT, Sampler, deck_name
from .summary import summarise

FORMAT = 1  # of study.json and of the CSV files
SHARDS = "pieces"
_TITLE = "How hard is Sour Solo?"


@dataclass(frozen=True)
class Study:
    """A finished study. Printing it gives its findings."""

    folder: Path
    findings: dict[str, list[str]]  # by question
    summary: list[str] = field(default_factory=list)  # ten plain lines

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


def plan_for(size: float | None, quick: bool, decks: int | None = None) -> Plan:
    if quick and size is not None:
        raise ValueError("choose one of quick and size")
    plan = QUICK if quick else Plan(1.0 if size is None else checked_size(size))
    return plan if decks is None else replace(plan, decks=whole_number("decks", decks, 0, MAX_DECKS))


def answers(sampler: Sampler) -> tuple[list[str], list[Section]]:
    """The summary's lines, and the answer to each question."""
    matches = [sampler.match(agent, sampler.plan.rounds(rounds)) for agent, rounds in LADDER_ROUNDS.items()]
    ladder = dict(zip(LADDER_ROUNDS, sampler.play("The ladder", matches), strict=True))
    # The ladder has warned of the user's deck, and the report says where else an agent is untrained.
    with warnings.catch_warnings(action="ignore", category=UntrainedWarning):
        family = Family(sampler)
        sections = [
            pairings.answer(ladder, family),
            skill.answer(sampler, ladder),
            variants.answer(sampler, ladder, family),
            luck.answer(sampler, ladder),
            style.answer(ladder),
            seats.answer(sampler),
            decks.answer(family, ladder["value"]),
            abilities.answer(sampler),
            designer.answer(ladder),
        ]
    return summarise(sampler, ladder, family, sections), sections


def _preface(sampler: Sampler) -> list[str]:
    deck = deck_name(sampler.game)
    if deck != "custom":
        cards = "The built-in decks stand in for the real recipes, which the rulebook does not list."
    elif sampler.weights:
        cards = "The custom deck is yours, and value and champion use the weights given for it."
    else:
        cards = "The custom deck is yours. The agents read its recipes, and have not been tuned to it."
    budget = (
        f", with searches cut to {sampler.plan.simulations} simulations" if sampler.plan.simulations else ""
    )
    return [
        f"{sampler.games:,} games at {sampler.plan.size:g} times the full study's size{budget}: "
        f"{sampler.game.env_id}, "
        f"{deck} deck, {SPLIT} deals of seed {sampler.seed}, MeadowGym {__version__}. {cards}",
        "Brackets hold 95% intervals. Where several things are compared, they are widened by Bonferroni's "
        "rule: over the 10 pairs of Sour sides or of Confectioners, the 25 pairings or their 300 pairs, or "
        "a table's seats. A difference is resolved when its interval excludes zero, "
        f"over at least {FEWEST_TO_TELL} games. Each finding names the agent and deck that it rests on, "
        "since people, and other agents, may find other things hard.",
    ]


def write_study(
    folder: Path, sampler: Sampler, lines: list[str], sections: Sequence[Section], command: str
) -> Study:
    pictures = folder / "figures"
    pictures.mkdir(exist_ok=True)
    for section in sections:
        for name, rows in section.data.items():
            write_csv(folder / f"{name}.csv", ({**row, "format": FORMAT} for row in rows))
        for name, records in section.records.items():
            write_records(folder / f"{name}.jsonl", records)
        for figure in section.figures:
            save_figure(figure.drawing, pictures / f"{figure.name}.png")
    study = Study(folder, {section.question: section.findings for section in sections}, lines)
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
        "decks": sampler.plan.decks,
        "summary": lines,
    }
    write_file(folder / "study.json", json.dumps(summary, indent=1) + "\n")
    write_file(study.report, page(_TITLE, lines, _preface(sampler), command, sections, pictures))
    return study


def _command(sampler: Sampler, cards: DeckSpec) -> str:
    words = ["meadowgym", "study", "--out", "DIR", "--seed", str(sampler.seed)]
    words += ["--quick"] if sampler.plan.simulations else ["--size", f"{sampler.plan.size:g}"]
    words += ["--decks", str(sampler.plan.decks)]
    if deck_name(sampler.game) != "standard":
        words += ["--cards", os.fspath(cards) if isinstance(cards, str | os.PathLike) else "FILE"]
    return shlex.join(words + (["--weights", sampler.weights] if sampler.weights else []))


def run_study(
    out: PathLike,
    *,
    size: float | None = None,
    quick: bool = False,
    decks: int | None = None,
    seed: int = 0,
    cards: DeckSpec = "standard",
    weights: PathLike | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = False,
) -> Study:
    """Write `report.html` and tidy CSV into the folder `out`. Games that it already holds are not replayed.

    `size` scales the number of games: 1, the default, is under an hour on two cores. `quick` takes
    a few minutes. The main experiments are repeated on `decks` random decks (100, or 4 if `quick`).
    `weights` are those of a `td` run, for `value` and `champion` to use with these `cards`.
    """
    require("plots")
    plan, seed, game = plan_for(size, quick, decks), seed_number(seed), envs.game("sour_solo", cards=cards)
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
        lines, sections = answers(sampler)
    return write_study(folder, sampler, lines, sections, _command(sampler, cards))
