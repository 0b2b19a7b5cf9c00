"""What every agent is."""

from abc import ABC, abstractmethod

from ..envs.engine.core import Array
from ..envs.engine.game import Game
from ..envs.engine.view import View
from ..envs.util.checks import seed_number
from .weights.files import Weights


class Agent(ABC):
    """A player of any number of games at once.

    A built-in agent's move depends on its seed and on the view alone, never on what it played before.
    """

    name = ""  # `agents.load` sets this to the text that it was given
    clairvoyant = False  # True asks for views that keep the true future

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed_number(seed)

    @abstractmethod
    def act(self, view: View) -> Array:
        """One legal action for each game in the view."""

    def values(self, view: View) -> Array | None:
        """(games, actions): how good each action looks to the mover, higher being better.

        NaN marks an action that is illegal or was not weighed. None means that the agent has no opinion.
        """
        return None

    def value_unit(self, view: View) -> str:
        """What `values` measures, such as "points", "win share" or "probability"."""
        return "points"

    def _weights_for(self, game: Game) -> Weights | None:
        """The weights that a learned agent plays this game with. It reads them once."""
        return None


class RandomAgent(Agent):
    """Chooses uniformly among the legal actions."""

    def act(self, view: View) -> Array:
        return view.random_actions(self.seed)
