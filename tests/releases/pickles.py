"""Live objects, pickled in mid-game, which must go on as the originals did."""

import gzip
import io
import operator
import pickle
import types
from pathlib import Path

from releases.comparing import demand_kept
from releases.games import OWN_DECK, table
from releases.playing import INTERFACES

from meadowgym import agents

_TABLES = {
    "dandelions": ("dandelions", {"players": 3, "track": [4, 4, 3, 2, 2]}, 40),
    "meadows-2": ("dreadful_meadows", {"cards": OWN_DECK, "max_rounds": 12}, 100),
    "meadows-4": ("dreadful_meadows", {"players": 4, "max_rounds": 8}, 130),
    "sour_solo": ("sour_solo", {}, 160),
}
_ENVS = ("aec", "single", "vector", "sb3")
_OWN_AGENT = "an object of the user's"
_SEARCHES = ("mcts", "solver", "champion", "clairvoyant", "hard")


def _cases():
    def entry(name, interface, game, options, after, **more):
        case = {"interface": interface, "before": 6, "after": after, "exact": True} | more
        return name, table(game, options, **case, files=[f"files/pickles/{name}.pickle.gz"])

    for name, setup in _TABLES.items():
        for interface in ("states", "batch", *_ENVS):
            yield entry(f"{name}-{interface}", interface, *setup)
        for interface in ("game", "view"):
            yield entry(f"{name}-{interface}", interface, *setup[:2], 3)
        if name == "meadows-4":
            continue
        recording = {"record": "recorded.jsonl"}
        yield entry(f"{name}-batch-recording", "batch", *setup, arguments=recording | {"copy": False})
        for interface, mode in zip(_ENVS, ("ansi", "rgb_array", "ansi", "ansi"), strict=True):
            arguments = recording | {"render_mode": mode}
            yield entry(f"{name}-{interface}-recording", interface, *setup, arguments=arguments)

    for interface in _ENVS[1:]:
        yield entry(f"against-random-{interface}", interface, *_TABLES["dandelions"], opponent="random")
    yield entry("against-own-agent", "single", *_TABLES["meadows-2"], opponent=_OWN_AGENT)

    # These may choose other moves one day, or on another processor. They only have to play on.
    for game in ("dandelions", "dreadful_meadows"):
        specs = {kind: f"files/weights/{kind}-{game}.npz" for kind in ("rows", "mlp", "value")}
        for name, spec in (specs | {"greedy": "greedy"}).items():
            yield entry(f"against-{name}-{game}", "vector", game, {}, 12, opponent=spec, exact=False)
    # Until it has moved, an agent holds no copy of the shipped weights.
    unmoved = {"before": 0, "arguments": {"seat": 0}, "exact": False}
    for name in ("ppo", "value", "easy", "medium", *_SEARCHES):
        spec = f"{name}:simulations=8" if name in _SEARCHES else name
        yield entry(f"against-{name}", "single", "dandelions", {}, 3, opponent=spec, **unmoved)


CASES = dict(_cases())


class _Pickler(pickle.Pickler):
    """A batch keeps the absolute path of its records, which would mean nothing on another machine."""

    def reducer_override(self, value):
        if isinstance(value, Path) and value.is_absolute():
            return Path, (value.relative_to(Path.cwd()).as_posix(),)
        return NotImplemented


def _opponent(spec):
    if spec == _OWN_AGENT:  # made of the standard library, so that the pickle names no test module
        spec = types.SimpleNamespace(act=operator.methodcaller("random_actions", 5))
    return agents.load(spec, seed=3)


def _go_on(subject, case):
    steps = range(case["before"], case["before"] + case["after"])
    digests = INTERFACES[case["interface"]](subject, case).play(steps)
    if case.get("arguments", {}).get("render_mode"):
        assert len(subject.get_images() if case["interface"] == "sb3" else subject.render())
    return digests if case["exact"] else {}


def freeze(case):
    kind, arguments = INTERFACES[case["interface"]], case["options"] | case.get("arguments", {})
    if "opponent" in case:
        arguments["opponent"] = _opponent(case["opponent"])
    interface = kind(kind.make(case, **arguments), case)
    interface.start()
    interface.play(range(case["before"]))
    pickled = io.BytesIO()
    _Pickler(pickled).dump(interface.subject)
    Path(case["files"][0]).write_bytes(gzip.compress(pickled.getvalue(), mtime=0))
    return _go_on(interface.subject, case)


def check(case, stored):
    subject = pickle.loads(gzip.decompress(Path(case["files"][0]).read_bytes()))
    demand_kept(stored, _go_on(subject, case))
