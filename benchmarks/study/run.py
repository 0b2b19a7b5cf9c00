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
from ...envs.util.files import PathLike, write_file
from ..statistics.plots import save_figure
from ..statistics.tables import write_csv
from ..tournament.runner import Runner, checked_size
from .family import Family
from .folder import FIGURES, FORMAT, REPORT, SUMMARY, Request, StudyFolder
from .plan import LADDER_ROUNDS, MAX_DECKS, QUICK, Plan
from .questions import abilities, decks, designer, luck, pairings, seats, skill, style, variants, winnable
from .report import Section, page
from .sampler import SPLIT, Sampler, deck_name
from .summary import summarise

_TITLE = "How hard is Sour Solo?"


@dataclass(frozen=True)
class Study:
    """A finished study. Printing it gives its findings."""

    folder: Path
    findings: dict[str, list[str]]  # by question
    summary: list[str] = field(default_factory=list)  # the plain lines that open the report

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    def __str__(self) -> str:
        return "\n\n".join("\n- ".join([question, *found]) for question, found in self.findings.items())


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
            winnable.answer(sampler, ladder),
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
    cap = sampler.plan.simulations
    budget = f", with each search's default budget cut to {cap} simulations" if cap else ""
    return [
        f"{sampler.games:,} games at {sampler.plan.size:g} times the full study's size{budget}: "
        f"{sampler.game.env_id}, "
        f"{deck} deck, {SPLIT} deals of seed {sampler.seed}, MeadowGym {__version__}. {cards}",
        "Brackets hold 95% intervals. Where several things are compared, they are widened by Bonferroni's "
        "rule: over the 10 pairs of Sour sides or of Confectioners, the 25 pairings or their 300 pairs, a "
        "table's seats or its Confectioners, or a deck's cards. A difference is resolved when its interval "
        "excludes zero, and a ranking is too close to call unless the leader's four gaps are all resolved. A "
        "study makes many comparisons, so expect a few to be resolved by chance. Each finding names the "
        "agent and deck that it rests on, since people, and other agents, may find other things hard.",
    ]


def _write_data(folder: Path, sections: Sequence[Section]) -> None:
    for section in sections:
        for name, rows in section.data.items():
            write_csv(folder / f"{name}.csv", ({**row, "format": FORMAT} for row in rows))
        for name, records in section.records.items():
            write_records(folder / f"{name}.jsonl", records)
        for figure in section.figures:
            save_figure(figure.drawing, folder / FIGURES / f"{figure.name}.png")


def _stored_summary(sampler: Sampler, study: Study, command: str, digest: str | None) -> dict[str, Any]:
    return {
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
        "summary": study.summary,
        "weights_digest": digest,
    }


def _command(sampler: Sampler, cards: DeckSpec) -> str:
    words = ["meadowgym", "study", "--out", "DIR", "--seed", str(sampler.seed)]
    words += ["--quick"] if sampler.plan.simulations else ["--size", f"{sampler.plan.size:.15g}"]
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
    overwrite: bool = False,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = False,
) -> Study:
    """Run the study of Sour Solo's difficulty, and write `report.html`, `study.json` and the CSV files.

    Games are saved in the folder as they finish, so the same call resumes a study that was stopped.

    Args:
        out: The path of the study's folder. It must be new or empty, or hold an earlier study.
        size: A factor on the number of games, above 0 and at most 20. `None` means 1, the full study.
        quick: If True, run a small study with short searches. It cannot be combined with `size`.
        decks: On how many random decks the main experiments are repeated. `None` means 100, or 4 with
            `quick`.
        seed: An integer of 0 or more, which seeds the deals and the agents.
        cards: The deck, as for the game's option `cards`. Give a built-in deck's name, a file's path or 36
            rows.
        weights: The path of a `td` run or its weights file, for `value` and `champion` to use with this deck.
            `None` means the shipped weights.
        overwrite: If True, replace a finished study in `out` even if it is larger or different.
        threads: The most threads to use. `None` means every core.
        ray: `"local"` or the address of a Ray cluster, as for `evaluate`.
        progress: If True, show progress bars.

    Returns:
        The finished study. Printing it shows its findings.

    Raises:
        FileExistsError: `out` holds a finished study that is larger or different, and `overwrite` is False.
        ValueError: An argument is invalid, `out` holds other files, or another study is running there.
        ImportError: The `plots` extra is not installed.
    """
    require("plots")
    plan, seed, game = plan_for(size, quick, decks), seed_number(seed), envs.game("sour_solo", cards=cards)
    request = Request(game, plan, seed, None if weights is None else os.fspath(weights))
    digest, folder = request.weights_digest, StudyFolder(out)
    if isinstance(cards, str | os.PathLike):
        folder.refuse_holding(cards)
    with folder.locked():
        if not overwrite:
            folder.refuse_replacing(request)
        runner = Runner(threads, ray, folder.shards, progress)
        sampler = Sampler(game, plan, seed, request.weights, runner)
        with runner.connected():
            lines, sections = answers(sampler)
        study = Study(folder.path, {section.question: section.findings for section in sections}, lines)
        command = _command(sampler, cards)
        with folder.draft() as draft:
            _write_data(draft, sections)
            summary = _stored_summary(sampler, study, command, digest)
            write_file(draft / SUMMARY, json.dumps(summary, indent=1) + "\n")
            report = page(_TITLE, lines, _preface(sampler), command, sections, draft / FIGURES)
            write_file(draft / REPORT, report)
    return study
