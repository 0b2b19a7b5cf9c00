"""The commands, with their arguments and flags."""

import click
from click.testing import CliRunner
from releases.comparing import demand_none, plain

from meadowgym.cli import meadowgym

CASES = {"commands": {}}


def run(*words):
    """What a command prints."""
    result = CliRunner().invoke(meadowgym, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def _parameter(parameter):
    info = parameter.to_info_dict()
    facts = {name: info.get(name, False) for name in ("required", "is_flag", "multiple", "nargs")}
    default = bool(info["default"]) if facts["is_flag"] else info["default"]
    return facts | {"default": default, "choices": list(info["type"].get("choices", []))}


def _commands(command, name, parent=None):
    context = click.Context(command, parent, name, **command.context_settings)
    flags, arguments = {}, []
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Argument):
            arguments.append(_parameter(parameter))
        else:
            flags |= dict.fromkeys(parameter.opts + parameter.secondary_opts, _parameter(parameter))
    yield name, {"arguments": arguments, "flags": flags}
    for word in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _commands(command.get_command(context, word), f"{name} {word}", context)


def _parameter_breaks(old, new):
    if new is None:
        yield "is gone"
    elif old is None:
        yield from ["is new and required"] * new["required"]
    else:
        same = ["is_flag", "nargs", *["multiple"] * old["multiple"]]
        same += [] if old["required"] else ["required", "default"]
        yield from (f"had {key}={old[key]!r}, and has {new[key]!r}" for key in same if old[key] != new[key])
        if new["choices"]:
            yield from (f"refuses {choice}" for choice in old["choices"] if choice not in new["choices"])


def _by_name(command):
    return {f"argument {n}": facts for n, facts in enumerate(command["arguments"], 1)} | command["flags"]


def breaks(stored, today):
    """Why a command line that once worked might not do the same now."""
    for command in stored:
        if command not in today:
            yield f"{command} is gone"
            continue
        old, new = _by_name(stored[command]), _by_name(today[command])
        for name in old | new:
            yield from (f"{command}: {name} {why}" for why in _parameter_breaks(old.get(name), new.get(name)))


def freeze(case):
    return plain(dict(_commands(meadowgym, "meadowgym")))


def check(case, stored):
    demand_none(breaks(stored, freeze(case)))
