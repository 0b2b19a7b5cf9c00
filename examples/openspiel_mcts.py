"""Enter OpenSpiel's own MCTS bot in the arena.

Needs the openspiel extra. Run: python examples/openspiel_mcts.py
or: meadowgym arena dandelions random greedy examples/openspiel_mcts.py:SpielMcts --games 20
"""

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from meadowgym import benchmarks, envs


def parameter(option, separators=";:"):
    """An option as OpenSpiel takes it: a list has semicolons, and a deck's row has colons."""
    if not isinstance(option, list):
        return option
    return separators[0].join(str(parameter(item, separators[1:])) for item in option)


class SpielMcts:
    def __init__(self, simulations=30):
        envs.register_openspiel()
        self.simulations = simulations

    def choose(self, turn):
        given = {name: parameter(value) for name, value in turn.game.options.items() if value is not None}
        game = pyspiel.load_game(f"meadowgym_{turn.game.name}", given)
        random = np.random.RandomState(turn.rng.integers(2**32))
        rollouts = mcts.RandomRolloutEvaluator(random_state=random)
        bot = mcts.MCTSBot(game, 1.4, self.simulations, rollouts, random_state=random)
        return bot.step(game.state_from(turn.view))


def main(simulations=30, games=20):
    bot = f"{__file__}:SpielMcts:simulations={simulations}"
    result = benchmarks.arena("dandelions", ["random", "greedy", bot], games=games)
    print(result)
    return result


if __name__ == "__main__":
    main()
