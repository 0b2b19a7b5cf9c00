"""An agent as an arena knows it: a name, a seed, and how to make it again."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ... import envs
from ...agents import Agent, load
from ...agents.custom import CustomAgent, find_module
from ...agents.loading import AgentSpec, parse, spec_text
from ...agents.weights.choice import SHIPPED
from ...agents.weights.files import FILE_NAME
from ...envs.util.checks import MAX_SEED

_OUR_AGENTS = Agent.__module__.rpartition(".")[0] + "."


@dataclass(frozen=True)
class Participant:
    name: str
    source: str | Agent  # a spec, which is loaded anew for each piece, or the caller's own object
    seed: int
    clairvoyant: bool
    digest: str  # of the weights or the Python file that a spec rests on

    def agent(self, game: envs.Game) -> Agent:
        """The agent for one piece, ready to be timed."""
        agent = load(self.source, self.seed, threads=1)
        _rehearse(agent, game)
        return agent

    def check_files(self, game: envs.Game) -> None:
        """Refuse to play with other weights or code than were entered, as another machine might have."""
        if isinstance(self.source, str) and _digest(self.source, game) != self.digest:
            raise ValueError(f"the files of {self.name} here are not those that the run began with")


def _rehearse(agent: Agent, game: envs.Game) -> None:
    """Have a built-in agent make one move, which reads its weights and refuses those for another game."""
    if type(agent).__module__.startswith(_OUR_AGENTS) and not isinstance(agent, CustomAgent):
        opening = envs.States(game, [envs.Deal("train", 0)], threads=1)
        agent.act(envs.View(opening, clairvoyant=agent.clairvoyant))


def _files(text: str, game: envs.Game) -> Iterable[Path]:
    spec = parse(text)
    if spec.kind == "class":
        source = getattr(find_module(spec.place), "__file__", None)
        named = [source, *spec.options.values()]  # an option may name a model's file
        return [Path(path) for path in named if isinstance(path, str) and os.path.isfile(path)]  # noqa: PTH113
    weights = spec.place if spec.kind == "weights" else spec.options.get("weights")
    if weights:
        return [Path(weights) / FILE_NAME if Path(weights).is_dir() else Path(weights)]
    if spec.place in ("random", "greedy", "mcts", "solver"):
        return []
    stem = f"{'ppo' if spec.place == 'ppo' else 'value'}-{game.name}"
    usable = stem, f"{stem}-{game.players}", f"{stem}-{game.options.get('cards')}"
    return [path for path in sorted(SHIPPED.glob("*.npz")) if path.stem in usable]


def _digest(text: str, game: envs.Game) -> str:
    contents = b"".join(path.read_bytes() for path in _files(text, game))
    return hashlib.sha256(contents).hexdigest()[:16] if contents else ""


def enter(spec: AgentSpec, game: envs.Game, seed: int, name: str | None = None) -> Participant:
    """Load an agent and check that it can play this game, so that a wrong spec fails before any work."""
    agent = load(spec, seed, threads=1)
    source = spec_text(spec) if isinstance(spec, str | os.PathLike) else agent
    participant = Participant(
        name=name or agent.name,
        source=source,
        seed=seed if isinstance(source, str) else getattr(agent, "seed", seed),
        clairvoyant=bool(agent.clairvoyant),
        digest=_digest(source, game) if isinstance(source, str) else "",
    )
    _rehearse(agent, game)
    return participant


def enter_all(specs: Sequence[AgentSpec], game: envs.Game, seed: int) -> list[Participant]:
    """Participants with distinct names. An agent that is entered again gets the next seed."""
    participants: list[Participant] = []
    names: list[str] = []
    for spec in specs:
        name = os.fspath(spec) if isinstance(spec, str | os.PathLike) else _object_name(spec)
        repeats = names.count(name)
        names.append(name)
        label = f"{name} #{repeats + 1}" if repeats else name
        participants.append(enter(spec, game, (seed + repeats) % (MAX_SEED + 1), label))
    return participants


def _object_name(agent: object) -> str:
    name = getattr(agent, "name", "")
    return name if name and isinstance(name, str) else type(agent).__name__
