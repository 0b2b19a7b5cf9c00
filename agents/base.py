"""What every agent is."""

from abc import ABC, abstractmethod

from ..envs.engine.core import Array
from ..envs.engine.game import Game
from ..envs.engine.view import View
from ..envs.util.checks import seed_number
from .weights.files import Weights


class Agent(ABC):
    """What `agents.load` returns: a player that chooses moves for any number of games in one call.

    A built-in agent other than `llm` keeps no memory between calls. Its move depends only on its seed and on
    the view.

    Attributes:
        name: A string, the agent's name in results. `agents.load` sets it to the spec, and you may change it.
        clairvoyant: A bool. If True, the arena and the envs give the agent views that show the true future.
    """

    name = ""  # `agents.load` sets this to the text that it was given
    clairvoyant = False  # True asks for views that keep the true future

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed_number(seed)

    @abstractmethod
    def act(self, view: View) -> Array:
        """Choose a move in each game of a view.

        Args:
            view: An `envs.View` of the games, such as `batch.view()`.

        Returns:
            An int64 array of shape `(games,)`, with a legal action for the seat to move in each running game.

        Raises:
            ValueError: The agent's weights are for another game, player count or env version, or the agent
                cannot play this game. The agent `clairvoyant` also rejects a view that hides the future.

        Warns:
            UntrainedWarning: The game's deck or rules lie outside the agent's training.
        """

    def values(self, view: View) -> Array | None:
        """Rate each action for the seat to move. Higher is better.

        Args:
            view: An `envs.View` of the games.

        Returns:
            A float array of shape `(games, actions)`, in the unit that `value_unit` names. An entry is NaN if
            the action is illegal, or if the agent did not rate it. An agent that rates no moves, such as
            `random`, returns `None`.
        """
        return None

    def value_unit(self, view: View) -> str:
        """Name the unit of `values`.

        Args:
            view: An `envs.View` of the games. An agent's unit can depend on the game.

        Returns:
            A string. The built-in agents return `"points"`, `"win share"` or `"probability"`.
        """
        return "points"

    def _weights_for(self, game: Game) -> Weights | None:
        """The weights that a learned agent plays this game with. It reads them once."""
        return None


class RandomAgent(Agent):
    """Chooses uniformly among the legal actions."""

    def act(self, view: View) -> Array:
        return view.random_actions(self.seed)
