"""Files of positions from all through a game. They must read as the same games, and play on as they did."""

from releases.comparing import Digests, demand_kept
from releases.games import OWN_DECK, table
from releases.playing import choose

from meadowgym import envs

_TABLES = {
    "dandelions.jsonl": ("dandelions", {"players": 3, "track": [4, 4, 3, 2, 2], "reward": "score"}),
    "dreadful_meadows.jsonl.gz": ("dreadful_meadows", {"players": 4, "cards": OWN_DECK}),
    "truncated.jsonl.gz": ("dreadful_meadows", {"confectioners": ["nina", "luna"], "max_rounds": 6}),
    "sour_solo.jsonl.gz": ("sour_solo", {"confectioner": "leaf", "sour": "igor", "target": 10}),
    "house-rules.jsonl.gz": ("sour_solo", {"cards": "random", "sour": "plain", "sour_set": 3}),
}
CASES = {
    name.split(".")[0]: table(*setup, steps=20, files=[f"files/positions/{name}"])
    for name, setup in _TABLES.items()
}


def _keys(value):
    """Each key in it at any depth, apart from cells and numbers, and each phase of a turn."""
    if isinstance(value, dict):
        yield from (key if key != "phase" else value[key] for key in value if key[0].isalpha())
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _keys(item)


def _telling(case):
    """Of a few games' positions, those that are the first to use some key. Then a forfeited one."""
    game, seen = envs.game(case["game"], **case["options"]), set()
    for lane in range(8):
        states = envs.States(game, [envs.Deal("test", case["seed"], lane)])
        while not states.done[0]:
            states.step(choose(states.masks, f"{lane},{states.moves[0]}"))
            position = states.position()
            if (keys := set(_keys(position))) - seen or (states.done[0] and lane == 0):
                seen |= keys
                yield position
    states.restart([0])
    states.forfeit()
    yield states.position()


def _read(case):
    """The digests of the games in the file, and its positions as today's code writes them."""
    states = envs.States.from_positions(envs.read_positions(case["files"][0]), seed=case["seed"])
    written, digests = [states.position(row) for row in range(len(states))], Digests()
    for step in range(case["steps"]):
        digests.note(observations=states.observations, masks=states.masks, seats=states.seats)
        digests.note(scores=states.scores, terminated=states.terminated, truncated=states.truncated)
        states.step(choose(states.masks, step))
    return digests.result(), written


def freeze(case):
    envs.write_positions(case["files"][0], _telling(case))
    return _read(case)[0]


def check(case, stored):
    digests, written = _read(case)
    demand_kept(stored, digests)
    for old, new in zip(envs.read_positions(case["files"][0]), written, strict=True):
        demand_kept({key: value for key, value in old.items() if key != "format"}, new)
