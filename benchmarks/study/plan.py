"""How many games the study plays, and with which agents. A round is one deal of each of the 25 pairings."""

from dataclasses import dataclass, field

from ...agents.value.planner import DEFAULT_WIDTH

FAST, SLOW = 500, 25  # deals in a shard
SEARCHERS = ("mcts", "champion", "clairvoyant")

# Rounds at size 1, where the whole study takes about two hours on two cores.
LADDER_ROUNDS = {"random": 2000, "greedy": 2000, "ppo": 800, "mcts": 80, "value": 2000, "champion": 32}
BUDGET_ROUNDS = {"mcts": 16, "champion": 16}  # for each budget
DECK_ROUNDS = 800  # for each other built-in deck
RANDOM_DECK_ROUNDS = {"greedy": 80, "value": 160}  # for each random deck
ABILITY_ROUNDS = 400  # for each Confectioner, each Sour side, and plain
FLOOR_ROUNDS = 20
LUCK_ROUNDS = 30
CLAIRVOYANT_ROUNDS = 32
TABLE_GAMES = 8000  # for each multiplayer table
FRESH_SEEDS = 50
PROOF_ROUNDS, RANDOM_PROOF_ROUNDS = (
    400,
    80,
)  # deals to prove winnable: of the study's deck, and of random ones
BEST_KNOWN_ROUNDS = 8
_PROOF_BUDGET = 5_000_000  # the sum of the widths of the searches for proofs: under a CPU hour

MAX_DECKS = 10_000

FEWEST_RANDOM_DECK_ROUNDS = 16
_FEWEST_ROUNDS = 2


@dataclass(frozen=True)
class Plan:
    size: float = 1.0
    # The search budgets that are compared, beside each agent's default.
    budgets: dict[str, tuple[int, ...]] = field(
        default_factory=lambda: {"mcts": (6, 25, 100, 1600), "champion": (6, 24)}
    )
    simulations: int | None = None  # if set, every search's budget, in place of its default
    decks: int = 100  # drawn from the family of random decks
    width: int = DEFAULT_WIDTH  # of the search for the best known play
    proof_widths: tuple[int, ...] = (64, 512, 4096, 32_768)  # tried in turn on the deals left open

    @property
    def proof_budget(self) -> float:
        return _PROOF_BUDGET * self.size

    def rounds(self, at_full_size: int, fewest: int = _FEWEST_ROUNDS) -> int:
        return max(round(at_full_size * self.size), fewest)

    def capped(self, budget: int) -> int:
        return min(budget, self.simulations or budget)


QUICK = Plan(
    size=0.012,
    budgets={"mcts": (6, 100), "champion": (4,)},
    simulations=16,
    decks=4,
    width=64,
    proof_widths=(64, 512),
)
