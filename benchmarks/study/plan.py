"""How many games the study plays, and with which agents. A round is one deal of each of the 25 pairings."""

from dataclasses import dataclass, field

FAST, SLOW = 500, 25  # deals in a piece
SEARCHERS = ("mcts", "champion", "clairvoyant")

# Rounds at size 1, where the whole study takes about two hours on two cores.
LADDER_ROUNDS = {"random": 8000, "greedy": 8000, "ppo": 4000, "mcts": 600, "value": 10_000, "champion": 200}
BUDGET_ROUNDS = {"mcts": 60, "champion": 40}  # for each budget
DECK_ROUNDS = 5000  # for each other deck
FLOOR_ROUNDS = 80
LUCK_ROUNDS = 200
CLAIRVOYANT_ROUNDS = 200
TABLE_GAMES = 25_000  # for each multiplayer table
FRESH_SEEDS = 400

_FEWEST_ROUNDS = 2


@dataclass(frozen=True)
class Plan:
    size: float = 1.0
    # The search budgets that are compared, beside each agent's default.
    budgets: dict[str, tuple[int, ...]] = field(
        default_factory=lambda: {"mcts": (6, 25, 100, 1600), "champion": (6, 24)}
    )
    simulations: int | None = None  # if set, every search's budget, in place of its default

    def rounds(self, at_full_size: int, fewest: int = _FEWEST_ROUNDS) -> int:
        return max(round(at_full_size * self.size), fewest)


QUICK = Plan(size=0.004, budgets={"mcts": (6, 100), "champion": (4,)}, simulations=16)
