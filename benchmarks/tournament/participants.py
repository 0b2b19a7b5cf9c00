"""An agent as an arena knows it: a name, a seed, and how to make it again."""

import copy
import hashlib
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ... import envs
from ...agents import Agent, load
from ...agents.custom import CustomAgent
from ...agents.llm.agent import LanguageModel
from ...agents.loading import (
    AgentSpec,
    from_class,
    noting_loads,
    parse,
    seed_folders,
    spec_text,
    with_weights,
)
from ...agents.weights.files import FILE_NAME, Weights
from ...envs.util.checks import MAX_SEED
from ...envs.util.formats import compact_json
from ...envs.words.parts import WORDS
from .inputs import code_of, data_files

_OUR_AGENTS = Agent.__module__.rpartition(".")[0] + "."
_INCIDENTAL_FLAGS = re.compile(r" --(seed|threads|device|module) ('[^']*'|\S+)| --resume$")
_LABELLED = re.compile(r"([^=:/\\]+)=(.+)", re.DOTALL)


@dataclass(frozen=True)
class Participant:
    name: str
    spec: str | None  # None for the caller's own object
    seed: int
    clairvoyant: bool
    digest: str  # of the weights that it plays with, and of the user's own code and files
    # A built-in agent is loaded once. A user's class may hold state, so each shard makes its own.
    loaded: Agent | None = field(compare=False)
    weights: str = ""  # where those that it plays with came from
    # A folder from `train --seeds` has a participant for each run, and these take the deals in turn.
    runs: tuple["Participant", ...] = ()
    training_seed: int | None = None  # of such a run
    loads: tuple[str, ...] = ()  # the specs that a user's class loads as it is made, and its own
    is_language_model: bool = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"loaded": None} if self.spec else {})  # another process loads its own

    def agent(self, game: envs.Game, first_lane: int = 0) -> Agent:
        """The agent for one shard, ready to be timed. It has the weights and code that were entered.

        A user's class is seeded by the shard's first lane too, so that no two shards share its chance.
        """
        if self.loaded is not None:
            return self.loaded
        agent = _ready(self.spec, game, self.seed, first_lane)
        if _digest(self.spec, agent, game) != self.digest:
            raise ValueError(f"the files of {self.name} are not those that the run began with")
        return agent

    def playing(self, lane: int) -> "Participant":
        """The run that plays this deal or, for an ordinary agent, itself."""
        return self.runs[lane % len(self.runs)] if self.runs else self

    def reseeded(self, seed: int) -> "Participant":
        if (agent := copy.copy(self.loaded)) is not None:
            agent.seed = seed
        return replace(self, seed=seed, loaded=agent)


def _ready(spec: AgentSpec, game: envs.Game, seed: int, stream: int = 0) -> Agent:
    """A built-in agent makes one move here, which reads its weights and refuses those for another game."""
    if stream and isinstance(spec, str) and (parsed := parse(spec)).kind == "class":
        return from_class(parsed, seed, stream)
    agent = load(spec, seed, threads=1)
    if isinstance(agent, LanguageModel):  # its move would be paid for
        WORDS.of(game)
    elif type(agent).__module__.startswith(_OUR_AGENTS) and not isinstance(agent, CustomAgent):
        opening = envs.States(game, [envs.Deal("train", 0)], threads=1)
        agent.act(envs.View(opening, clairvoyant=agent.clairvoyant))
    return agent


def unlabelled(spec: AgentSpec) -> tuple[str | None, AgentSpec]:
    """The label in `mine=runs/a`, and the rest. A file whose name has an equals sign stays a file."""
    found = _LABELLED.fullmatch(spec) if isinstance(spec, str) else None
    if found is None or Path(found.string.partition(":")[0][:255]).exists():
        return None, spec
    return found[1].strip(), found[2].strip()


def files_of(text: str) -> list[Path]:
    """All the files that an agent with this spec is known to read. It may have a label."""
    text = str(unlabelled(text)[1])
    return [*(path for code in code_of(text) for path in code.texts), *data_files(text)]


def _digest(spec: str | None, agent: Agent, game: envs.Game) -> str:
    parts = [code.digest.encode() for code in code_of(spec)] if spec else []
    if spec and parse(spec).kind == "class":
        parts += [path.read_bytes() for path in data_files(spec)]
    if isinstance(agent, LanguageModel):
        parts += [agent.digest.encode()]
    if (weights := agent._weights_for(game)) is not None:
        parts += [compact_json(weights.network).encode()]
        parts += [weights.arrays[name].tobytes() for name in sorted(weights.arrays)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16] if parts else ""


def enter(spec: AgentSpec, game: envs.Game, seed: int, name: str | None = None) -> Participant:
    """Load an agent and check that it can play this game, so that a wrong spec fails before any work."""
    with noting_loads() as loads:
        agent = _ready(spec, game, seed)
    text = spec_text(spec) if isinstance(spec, str | os.PathLike) else None
    is_class = text is not None and parse(text).kind == "class"
    return Participant(
        name=name or agent.name,
        spec=text,
        seed=seed if text else getattr(agent, "seed", seed),
        clairvoyant=bool(agent.clairvoyant),
        digest=_digest(text, agent, game),
        loaded=None if is_class else agent,
        loads=tuple(loads) if is_class else (),
        weights=getattr(agent._weights_for(game), "source", ""),
        is_language_model=isinstance(agent, LanguageModel),
    )


def _experiment(weights: Weights) -> list[Any]:
    """What the seeds of one experiment share. The last command that trained them gives their length."""
    resumed = weights.training.get("resumed")
    last = resumed[-1] if isinstance(resumed, list) and resumed else weights.training
    command = last.get("command", "") if isinstance(last, dict) else ""
    return [weights.kind, weights.options, weights.network, _INCIDENTAL_FLAGS.sub("", str(command))]


def enter_with_seeds(spec: AgentSpec, game: envs.Game, seed: int, name: str) -> Participant:
    """As `enter`, but a folder from `train --seeds` is one participant, where `enter` refuses it."""
    text = spec_text(spec) if isinstance(spec, str | os.PathLike) else None
    if text is None or not (folders := seed_folders(parsed := parse(text))):
        return enter(spec, game, seed, name)
    for folder in folders.values():
        if not (folder / FILE_NAME).exists():  # to pass over it would hide a seed that failed
            raise ValueError(
                f"{folder} has no {FILE_NAME} yet: finish its training (--resume), or move that folder away"
            )
    runs = tuple(
        replace(enter(with_weights(parsed, folder), game, seed, name), training_seed=number)
        for number, folder in folders.items()
    )
    first, *others = filter(None, (run.agent(game)._weights_for(game) for run in runs))
    for other in others:
        if _experiment(other) != _experiment(first):
            raise ValueError(
                f"{first.source} and {other.source} are not seeds of one experiment: they differ in the "
                "game's options, or in the trainer, its settings, the network or the length"
            )
    return Participant(
        name=name,
        spec=text,
        seed=seed,
        clairvoyant=runs[0].clairvoyant,
        digest=hashlib.sha256("".join(run.digest for run in runs).encode()).hexdigest()[:16],
        loaded=None,
        weights=str(folders[min(folders)].with_name("seed-*") / FILE_NAME),
        runs=runs,
    )


def enter_all(
    specs: Sequence[AgentSpec],
    game: envs.Game,
    seed: int,
    enter_one: Callable[[AgentSpec, envs.Game, int, str], Participant] = enter,
) -> list[Participant]:
    """Participants with distinct names. An agent that is entered again gets the next seed."""
    participants: dict[str, Participant] = {}
    entered: list[str] = []
    for label, spec in map(unlabelled, specs):
        own = os.fspath(spec) if isinstance(spec, str | os.PathLike) else _object_name(spec)
        repeats = entered.count(own)
        entered.append(own)
        name = label or (f"{own} #{repeats + 1}" if repeats else own)
        if name in participants:
            raise ValueError(f"two agents are called {name!r:.60}: give each its own label")
        participants[name] = enter_one(spec, game, (seed + repeats) % (MAX_SEED + 1), name)
    return list(participants.values())


def _object_name(agent: object) -> str:
    name = getattr(agent, "name", "") or getattr(agent, "__name__", "")
    return name if name and isinstance(name, str) else type(agent).__name__
