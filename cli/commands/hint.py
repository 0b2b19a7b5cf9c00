"""meadowgym hint"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click


def _text(number: int, advice: dict[str, Any], top: int) -> str:
    from ...benchmarks.statistics.tables import aligned

    sight = ", which sees the future" if advice["clairvoyant"] else ""
    lines = [f"Record {number}, seat {advice['seat']}: {advice['move']}  (says {advice['agent']}{sight})"]
    values = list(advice.get("values", {}).items())
    rows = [{"move": move, advice["unit"]: f"{value:.3f}"} for move, value in values[:top]]
    if rows:
        lines += [f"  {line}" for line in aligned(rows).splitlines()]
        lines += [f"  and {len(values) - top} more"] if len(values) > top else []
    return "\n".join(lines)


@click.command("hint")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--agent", "spec", default="champion", metavar="SPEC", help="The agent to ask.")
@click.option("--seed", default=0, metavar="S", help="Fixes the agent's random choices.")
@click.option("--top", default=8, type=click.IntRange(0), metavar="N", help="Alternatives to list.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print a line of JSON a record, with every alternative."
)
def command(file: Path, spec: str, seed: int, top: int, as_json: bool) -> None:
    """Ask an agent for its move in each unfinished record, or each position, of FILE."""
    from ... import agents
    from ...benchmarks.hints import hint
    from ...envs.records.files import read_games

    with redirect_stdout(sys.stderr):  # whatever an agent prints must not spoil the JSON
        agent = agents.load(spec, seed)
    answered = False
    for number, record in enumerate(read_games(file), 1):
        with redirect_stdout(sys.stderr):
            advice = hint(record, agent)
        if advice:
            answered = True
            click.echo(json.dumps(advice | {"record": number}) if as_json else _text(number, advice, top))
    if not answered:
        raise ValueError(f"{file}: every game in it is over, so there is no move to suggest")
