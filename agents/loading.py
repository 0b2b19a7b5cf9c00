"""Turn an agent's spec into an agent."""

import contextlib
import hashlib
import inspect
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from ..envs.util.checks import is_function, listing, one_of, seed_number
from . import builtin
from .base import Agent
from .custom import CustomAgent
from .importing import find_class
from .llm.agent import LanguageModel
from .siblings import Siblings
from .weights.files import FILE_NAME, load_weights

AgentSpec: TypeAlias = str | os.PathLike[str] | Agent | Any  # or any object with `act` or `choose`

_OPTIONS_START = re.compile(r":(?=\s*\w+\s*=)")
_NEXT_OPTION = re.compile(r",(?=\s*\w+\s*=)")  # any other comma belongs to a value, such as a path
_WORDS = {"true": True, "false": False, "none": None}
_PATH_OPTION = "weights"  # stays text, even for a run's folder called 2
_TEXT_OPTIONS = {"llm": ("model", "url", "key_env", "reasoning_effort")}  # so do these
_SEED_FOLDER = re.compile(r"seed-(0|[1-9][0-9]*)")  # as `train --seeds` names them
_loaded: ContextVar[list[str] | None] = ContextVar("loaded", default=None)


class Spec(NamedTuple):
    kind: Literal["built-in", "weights", "class"]
    place: str  # a built-in agent's name, the path of weights, or a module or Python file
    options: dict[str, Any]
    class_name: str = ""


def _value(text: str) -> Any:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)


def _options(listed: str, as_text: Sequence[str] = ()) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for option in _NEXT_OPTION.split(listed):
        name, _, text = (part.strip() for part in option.partition("="))
        if not name.isidentifier() or not text:
            raise ValueError(f"options are written NAME=VALUE,NAME=VALUE, not {listed!r:.60}")
        if name in options:
            raise ValueError(f"the option {name} is given twice")
        options[name] = text if name in (_PATH_OPTION, *as_text) else _value(text)
    return options


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """What stands before any `:NAME=VALUE,NAME=VALUE`, and those options."""
    head, *rest = _OPTIONS_START.split(text, maxsplit=1)
    return head, _options(rest[0]) if rest else {}


def parse(text: str) -> Spec:
    """Tell what a spec names. A built-in name wins over a folder of that name, which is written `./ppo`."""
    name, colon, listed = text.partition(":")
    if name in builtin.NAMES:
        return Spec("built-in", name, _options(listed, _TEXT_OPTIONS.get(name, ())) if colon else {})
    head, options = split_options(text)
    place, _, class_name = head.rpartition(":")
    if place and class_name.isidentifier():
        return Spec("class", place, options, class_name)
    if head.endswith(".py"):
        raise ValueError(f"name the agent's class too: {head}:ClassName")
    if head and Path(head).exists():
        return Spec("weights", head, options)
    raise ValueError(
        f"there is no agent {head!r:.200}; give one of {listing(builtin.NAMES)}, "
        "a run's folder or weights file, module:Class or file.py:Class"
    )


def seed_folders(spec: Spec) -> dict[int, Path]:
    """The runs in a folder from `train --seeds`, by training seed, in order. Any other spec has none."""
    place = spec.place if spec.kind == "weights" else spec.options.get(_PATH_OPTION)
    if spec.kind == "class" or not place or not Path(place).is_dir() or Path(place, FILE_NAME).exists():
        return {}
    named = [(_SEED_FOLDER.fullmatch(path.name), path) for path in Path(place).iterdir()]
    return dict(sorted((int(found[1]), path) for found, path in named if found and path.is_dir()))


def with_weights(spec: Spec, folder: Path) -> str:
    """The text of the same spec, with the weights in this folder."""
    place, options = str(folder), spec.options
    if spec.kind == "built-in":
        place, options = spec.place, options | {_PATH_OPTION: folder}
    listed = ",".join(f"{name}={value}" for name, value in options.items())
    return f"{place}:{listed}" if listed else place


def _arguments(
    name: str, make: Callable[..., Any], options: dict[str, Any], offered: dict[str, Any]
) -> dict[str, Any]:
    """The spec's options, checked, with those of `offered` that `make` has a parameter for."""
    try:
        parameters = inspect.signature(make).parameters
    except ValueError:  # a compiled class may have no signature
        return options
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for option in options:
            if option not in parameters:
                valid = f"its options are {listing(parameters)}" if parameters else "it has none"
                raise ValueError(f"{name} has no option {option!r:.60}; {valid}")
    return {key: value for key, value in offered.items() if key in parameters} | options


def _stream_seed(seed: object, stream: int) -> int:
    """It has 31 bits, which every library's generator takes."""
    return int.from_bytes(hashlib.sha256(repr((seed, stream)).encode()).digest()[:4]) >> 1


def from_class(spec: Spec, seed: int, stream: int = 0) -> Agent:
    """A user's class. Each `stream` after 0 gives its constructor another seed, but not `turn.rng`."""
    make = find_class(spec.place, spec.class_name)
    arguments = _arguments(spec.class_name, make, spec.options, {"seed": seed})
    if stream and arguments.get("seed") is not None:
        arguments = arguments | {"seed": _stream_seed(arguments["seed"], stream)}
    siblings = Siblings(spec.place)
    try:
        with siblings.in_place():
            player = make(**arguments)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot make {spec.class_name}: {type(error).__name__}: {error}") from error
    agent = player if isinstance(player, Agent) else CustomAgent(player, seed)
    if not hasattr(agent, "seed"):  # its constructor did not call ours
        agent.seed = seed
    siblings.keep_in_place_for(agent, "answers" if isinstance(agent, CustomAgent) else "act", "values")
    return agent


def _built_in(spec: Spec, seed: int, threads: int | None) -> Agent:
    if first := next(iter(seed_folders(spec).values()), None):
        raise ValueError(
            f"{first.parent} holds a run for each training seed, which only eval and arena take as "
            f"one agent: name one seed's folder, such as {first}"
        )
    name, options = spec.place, spec.options
    if spec.kind == "weights":
        if _PATH_OPTION in options:
            raise ValueError(f"{spec.place} names the weights already, so it takes no option {_PATH_OPTION}")
        name = one_of(f"the kind of {spec.place}", load_weights(spec.place).kind, builtin.NAMES)
        options = options | {_PATH_OPTION: spec.place}
    make = builtin.factory(name)
    return make(**{"seed": seed} | _arguments(name, make, options, {"threads": threads}))


@contextlib.contextmanager
def noting_loads() -> Iterator[list[str]]:
    """Yield a list of the specs that this thread loads meanwhile, such as those that a user's class wraps."""
    loaded: list[str] = []
    token = _loaded.set(loaded)
    try:
        yield loaded
    finally:
        _loaded.reset(token)


def load(spec: AgentSpec, seed: int = 0, *, threads: int | None = None) -> Agent:
    """Make an agent from a spec.

    A spec is one of these:

    - A built-in agent's name, with any options after a colon: `"mcts:simulations=2000"`.
    - The path of a training run's folder or of a weights file, with any options: `"runs/a:simulations=100"`.
    - `"file.py:Class"` or `"module:Class"`, with any options after another colon. This runs that code.
    - An object with the method `act(view)` or `choose(turn)`.
    - A function from a list of chat messages to the text of a reply. It becomes a `LanguageModel`.

    Args:
        spec: A string, path, object or function, as above.
        seed: An integer of 0 or more, which seeds the agent's random choices. Your own class receives it if
            its constructor has a parameter `seed`. A `seed=` option in the spec takes its place.
        threads: The most threads that a built-in agent may use. `None` means every core. It changes no move.

    Returns:
        An agent, with the methods `act`, `values` and `value_unit`. If `spec` is such an agent already, it is
        returned unchanged.

    Raises:
        ValueError: The spec names no agent, an option is unknown or out of range, a weights file is damaged,
            or your class cannot be imported or constructed.
        FileNotFoundError: The option `weights` names a path that does not exist.
    """
    seed = seed_number(seed)
    if isinstance(spec, Agent):
        return spec
    if isinstance(spec, type):
        raise ValueError(f"give an object, {spec.__name__}(), rather than its class")
    if is_function(spec):
        return LanguageModel(spec, seed=seed)
    if not isinstance(spec, str | os.PathLike):
        return CustomAgent(spec, seed)
    parsed = parse(spec_text(spec))
    if (loaded := _loaded.get()) is not None:
        loaded.append(spec_text(spec))
    agent = from_class(parsed, seed) if parsed.kind == "class" else _built_in(parsed, seed, threads)
    agent.name = os.fspath(spec)
    return agent


def spec_text(spec: str | os.PathLike[str]) -> str:
    """A spec as text. A path stays a path, even if it is spelled like a built-in agent."""
    text = os.fspath(spec)
    return f"./{text}" if text in builtin.NAMES and not isinstance(spec, str) else text
