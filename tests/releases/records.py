"""Files of records: finished games, a forfeit and an unfinished game. They must replay as they did."""

import json

from releases.commands import run
from releases.comparing import Digests, demand_kept
from releases.games import OWN_DECK, POSITIONS, table
from releases.playing import Batch, Single, choose, start_options

from meadowgym import envs
from meadowgym.envs import drawing

_TABLES = {
    "dandelions.jsonl": ("dandelions", {"players": 3, "track": [4, 4, 3, 2, 2]}),
    "dreadful_meadows.jsonl": ("dreadful_meadows", {"players": 3, "cards": OWN_DECK}),
    "truncated.jsonl": ("dreadful_meadows", {"max_rounds": 3, "reward": "score"}),
    "sour_solo.jsonl.gz": ("sour_solo", {"sour": "leaf", "sour_leaf_penalty": 3, "target": 10}),
    "house-rules.jsonl": ("sour_solo", {"cards": "random", "confectioner": "plain", "sour_set": 3}),
}
CASES = {
    name.split(".")[0]: table(*setup, files=[f"files/records/{name}"]) for name, setup in _TABLES.items()
}
CASES |= {
    f"{game}-position": table(game, {}, position=position, files=[f"files/records/{game}-position.jsonl.gz"])
    for game, position in POSITIONS.items()
}


def _write(case, path):
    batch = Batch.make(case, autoreset=False, record=path, **case["options"])
    while not batch.done.all():
        batch.step(choose(batch.masks, batch.states().moves.sum()))
    env = Single.make(case, **case["options"])
    env.reset(seed=case["seed"], options=start_options(case))
    for step in range(5):
        env.step(choose([env.action_masks()], step)[0])
    unfinished = env.record() | {"a key of the user's": "is ignored"}
    env.step(env.action_masks().argmin())
    envs.write_records(path, [*envs.read_records(path), unfinished, env.record()])


def _replayed(path):
    traces = map(json.loads, run("replay", path, "--trace").splitlines())
    for record, trace in zip(envs.read_records(path), traces, strict=True):
        digests = Digests()
        for states in envs.replay(record):
            digests.note(observations=states.observations, masks=states.masks, returns=states.returns)
        digests.note(record=record, trace=trace)
        assert list(drawing.tell(record))
        yield {"outcome": states.outcome(), "digests": digests.result()}


def freeze(case):
    _write(case, case["files"][0])
    return list(_replayed(case["files"][0]))


def check(case, stored):
    demand_kept(stored, list(_replayed(case["files"][0])))
