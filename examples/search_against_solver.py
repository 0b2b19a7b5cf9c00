"""How often does `tree_search`, knowing nothing, move as well as the exact solver of Dandelions?"""

import numpy as np

from meadowgym import agents, envs

OPENING_MOVES = 16  # of two players' 22, which leaves 6 dice
TOLERANCE = 1e-6


def know_nothing(view):
    return np.zeros(view.masks.shape), np.zeros((len(view), view.game.players))


def main(games=2000, simulations=2000, seed=7):
    batch = envs.batch("dandelions", games, seed=seed, split="test")
    for _ in range(OPENING_MOVES):
        batch.step(batch.random_actions())
    shares = agents.load("solver:simulations=1").values(batch.view())
    losses = np.nanmax(shares, axis=1, keepdims=True) - shares
    rows = np.flatnonzero(np.nanmax(losses, axis=1) > TOLERANCE)  # where the moves differ
    agreement = {}
    for method in ("gumbel", "puct"):
        actions = agents.tree_search(batch.view(rows), know_nothing, simulations, method=method).actions
        agreement[method] = np.mean(losses[rows, actions] < TOLERANCE)
        print(f"{method}: as good as the solver in {agreement[method]:.1%} of {len(rows)} positions")
    return agreement


if __name__ == "__main__":
    main()
