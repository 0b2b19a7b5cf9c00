"""The agents and decks that a request may name. A request's words are looked up here, never opened."""

import contextlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import agents, envs
from ..envs.registry import options_of
from ..envs.util.checks import one_of
from .decks import Decks
from .folder import TableFolder
from .refusals import Refusal

PERSON = "person"
SHIPPED = ("easy", "medium", "hard", "champion", "value", "mcts", "ppo", "greedy", "random")
DEFAULT_ADVISER = "champion"
_PATIENCE_SECONDS = 180  # for an agent that is busy with another request. It may be compiling


class Catalogue:
    """What is shipped, what the command line named, and what is kept in `folder`.

    What the command line named is loaded at once, to fail early.
    """

    def __init__(
        self,
        folder: Path,
        specs: Iterable[str] = (),
        decks: Iterable[str] = (),
        adviser: str = DEFAULT_ADVISER,
    ) -> None:
        specs = list(specs)
        if PERSON in specs:
            raise ValueError(f"an agent cannot be called {PERSON}: write ./{PERSON}")
        self.folder = TableFolder(folder)
        self.decks = Decks(decks, self.folder)
        self.agent_names = list(dict.fromkeys([*specs, *SHIPPED]))
        self.adviser = adviser
        self._agents = {spec: agents.load(spec) for spec in (*specs, adviser) if spec not in SHIPPED}
        if adviser in self._agents and self._agents[adviser].clairvoyant:
            raise ValueError(f"{adviser} sees the future, so its hints would give the hidden order away")
        # An agent keeps scratch space, so it thinks about one position at a time.
        self._thinking = {name: threading.Lock() for name in (*self.agent_names, adviser)}

    def game(self, name: str, options: Mapping[str, Any]) -> envs.Game:
        decks = {
            option.name: self.decks.find(option.name, options[option.name])
            for option in options_of(name)
            if option.kind == "deck" and options.get(option.name) is not None
        }
        return envs.game(name, **{**options, **decks})

    def seating(self, game: envs.Game, names: list[str]) -> list[str]:
        if len(names) != game.players:
            raise ValueError(f"seats must name {game.players} players, not {len(names)}")
        return [one_of("a player", name, [PERSON, *self.agent_names]) for name in names]

    @contextlib.contextmanager
    def consulting(self, name: str) -> Iterator[agents.Agent]:
        """An agent, to ourselves. Some find out only now that they have no weights for a game."""
        thinking = self._thinking[one_of("an agent", name, self._thinking)]
        if not thinking.acquire(timeout=_PATIENCE_SECONDS):
            raise Refusal(
                503, f"The agent {name} is still busy with an earlier move. If it hangs, restart the table."
            )
        try:
            if name not in self._agents:
                self._agents[name] = agents.load(name)
            yield self._agents[name]
        except (ValueError, OSError) as error:
            raise ValueError(f"the agent {name} cannot play this game: {error}") from error
        finally:
            thinking.release()
