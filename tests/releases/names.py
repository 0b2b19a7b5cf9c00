"""The public names with their parameters, and the members that the manual names."""

import functools
import importlib
import inspect
import re
import types
from inspect import Parameter

import gymnasium
import numpy as np
import pettingzoo
from releases.commands import run
from releases.comparing import demand_none

from meadowgym import agents, benchmarks, envs, training

_MODULES = ("envs", "envs.drawing", "agents", "training", "benchmarks", "benchmarks.study")
# Users are handed these and never make one, so their constructors are not public.
_HANDED_OUT = (
    "Batch StepResult Game Turn Run Results Evaluation Standing Difference Forfeit Study Comparison Rollout"
)
_MEMBERS = {
    "game": "layout options env_id players num_actions",
    "meadows": "actions deck_of",
    "layout": "size low high slices split scale fields",
    "field": "categorical",
    "deal": "split seed lane episode",
    "batch": "observations masks seats done step restart random_actions states view",
    "step_result": "rewards scores terminated truncated ended deals final_states final_observations",
    "states": "copy repeat observations observe masks seats scores returns moves deals done terminated "
    "truncated winners outcome step random_actions playout forfeit restart redraw legal_moves move_text "
    "parse_move",
    "view": "observations masks seats legal_moves sample",
    "aec": "__class__ game reset step last observe state agent_iter agents possible_agents agent_selection "
    "observation_space action_space view states record render render_mode close",
    "single": "__class__ game reset step action_masks view states record render render_mode close",
    "vector": "__class__ game reset step action_masks view states render render_mode num_envs",
    "sb3": "game reset step seed action_masks render_mode num_envs",
    "agent": "act values value_unit clairvoyant",
    "turn": "moves observation mask seat game rng view",
    "results": "ratings standings differences record lead to_dict save_csv save_plot save_records "
    "save_scores save_table",
    "evaluation": "score standing",
    "standing": "win_share awards",
    "estimate": "mean low high",
    "run": "folder steps history",
    "live": "done chance reveal play undo view record from_record",
    "chance": "kind seat text outcomes",
    "search": "actions policy visits values action_values",
    "collector": "collect",
    "rollout": "observations masks seats actions log_probs values learned rewards points scores done",
    "comparison": "variations to_dict save_csv save_plot",
}
_AGENT_SPECS = [
    *("random", "greedy", "mcts:simulations=9", "solver:dice=8,positions=1000,simulations=9"),
    *("ppo:weights=files/weights/rows-dandelions.npz,sample=true", "value", "champion", "easy", "hard"),
    *("value:weights=v0", "ppo:weights=v0", "champion:weights=v0", "ppo:simulations=9,method=puct"),
    *(f"{name}:weights=files/weights/value-dandelions.npz" for name in ("value", "easy", "medium")),
    *(
        f"{name}:weights=files/weights/value-dandelions.npz,simulations=9"
        for name in ("champion", "hard", "clairvoyant")
    ),
]
CASES = {
    **{name: {"module": f"meadowgym.{name}"} for name in _MODULES},
    "members": {"members": {sample: members.split() for sample, members in _MEMBERS.items()}},
    "settings": {
        "trainers": [[game, algo] for game in envs.GAMES for algo in ("ppo", "td", "selfplay", "az")]
    },
    "specs": {"specs": _AGENT_SPECS},
}

_POSITIONAL = (Parameter.POSITIONAL_ONLY.name, Parameter.POSITIONAL_OR_KEYWORD.name)
_KEYWORD = (Parameter.POSITIONAL_OR_KEYWORD.name, Parameter.KEYWORD_ONLY.name)
_VARIADIC = (Parameter.VAR_POSITIONAL.name, Parameter.VAR_KEYWORD.name)
_REQUIRED = "required"


def parameters(function):
    """[name, kind, default] for each. An enum counts as its value."""
    return [
        [
            name,
            p.kind.name,
            _REQUIRED if p.default is p.empty else repr(getattr(p.default, "value", p.default)),
        ]
        for name, p in inspect.signature(function).parameters.items()
    ]


def call_breaks(old, new):
    """Why a call that suited the old parameters might not do the same with the new."""
    positional = [parameter for parameter in new if parameter[1] in _POSITIONAL]
    keywords = {parameter[0]: parameter for parameter in new if parameter[1] in _KEYWORD}
    matched = set()
    for place, (name, kind, default) in enumerate(old):
        if kind in _VARIADIC:
            if all(parameter[1] != kind for parameter in new):
                yield f"*{name} is gone"
            continue
        at_place = positional[place] if place < len(positional) else None
        now = keywords.get(name) if kind in _KEYWORD else at_place
        if now is None or (kind in _POSITIONAL and now is not at_place):
            yield f"{name} is gone or has moved"
            continue
        matched.add(now[0])
        if default not in (_REQUIRED, now[2]):
            yield f"{name} had the default {default}, and is now {now[2]}"
    for name, kind, default in new:
        if name not in matched and kind not in _VARIADIC and default == _REQUIRED:
            yield f"{name} is newly required"


def _indifferent(observations, masks):
    return np.zeros(masks.shape), np.zeros((len(masks), 2))


@functools.cache
def _samples():
    """An object of each kind, since many attributes are set on the instance."""
    batch, env_id, turns = envs.batch("dandelions", 2), "meadowgym/dandelions-v0", []
    chooser = types.SimpleNamespace(choose=lambda turn: turns.append(turn) or next(iter(turn.moves)))
    agents.load(chooser).act(batch.view())
    evaluation = benchmarks.evaluate("dandelions", "random", "random", games=4, threads=1)
    made = {
        "aec": pettingzoo.make("aec", env_id),
        "single": gymnasium.make(env_id),
        "vector": gymnasium.make_vec(env_id, 2),
    }
    for env in made.values():
        env.reset(seed=0)
    tiny = {"width": 2, "row_width": 2, "envs": 2, "rollout": 1, "batch": 2, "baseline": "random"}
    quietly = {"evaluations": 0, "progress_bar": False, "threads": 1}
    live, collector = envs.LiveGame("dandelions"), training.Collector("dandelions", 2)
    return made | {
        "live": live,
        "chance": live.chance,
        "search": agents.tree_search(
            batch.view(), lambda view: _indifferent(None, view.masks), simulations=2
        ),
        "collector": collector,
        "rollout": collector.collect(_indifferent, steps=1),
        "comparison": benchmarks.compare("dandelions", "random", {"players": [2, 3]}, games=4, threads=1),
        "game": batch.game,
        "meadows": envs.game("dreadful_meadows"),
        "layout": batch.game.layout,
        "field": batch.game.layout.fields[0],
        "deal": envs.Deal("train", 0),
        "batch": batch,
        "step_result": batch.step(batch.random_actions()),
        "states": batch.states(),
        "view": batch.view(),
        "sb3": training.MeadowVecEnv("dandelions", 2),
        "agent": agents.load("random"),
        "turn": turns[0],
        "results": benchmarks.arena("dandelions", ["random", "random"], games=4, threads=1),
        "evaluation": evaluation,
        "standing": evaluation.standing,
        "estimate": evaluation.score,
        "run": training.train("dandelions", out="sample-run", steps=1, settings=tiny, **quietly),
    }


def _described(value):
    if isinstance(value, type) and issubclass(value, Exception):
        return {"holds": [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]}
    if inspect.isroutine(value) or (isinstance(value, type) and value.__name__ not in _HANDED_OUT.split()):
        return {"parameters": parameters(value)}
    return {}


def _surface(case):
    """Each name's `parameters` if it can be called, and what it `holds` if it is a collection."""
    surface = {}
    if "module" in case:
        module = importlib.import_module(case["module"])
        for name in module.__all__:
            value = getattr(module, name)
            surface[name] = {"holds": list(value)} if isinstance(value, tuple) else _described(value)
    for kind, members in case.get("members", {}).items():
        sample = _samples()[kind]
        surface |= {f"{kind}.{m}": _described(getattr(sample, m)) for m in members if hasattr(sample, m)}
    for game, algo in case.get("trainers", ()):
        listed = run("train", game, "--algo", algo, "--list-settings")
        surface[f"{game} {algo}"] = {"holds": re.findall(r"^(\w+)=", listed, re.MULTILINE)}
    return surface | {spec: _described(agents.load(spec)) for spec in case.get("specs", ())}


def breaks(stored, today):
    for name, old in stored.items():
        new = today.get(name)
        if new is None or old.keys() - new.keys():
            yield f"{name} is gone, or is another kind of thing"
            continue
        yield from (f"{name} lacks {item}" for item in old.get("holds", ()) if item not in new["holds"])
        if "parameters" in old:
            yield from (f"{name}: {why}" for why in call_breaks(old["parameters"], new["parameters"]))


def freeze(case):
    surface = _surface(case)
    named = {f"{kind}.{member}" for kind, members in case.get("members", {}).items() for member in members}
    demand_none(f"there is no {name}" for name in named - surface.keys())
    return surface


def check(case, stored):
    demand_none(breaks(stored, _surface(case)))
