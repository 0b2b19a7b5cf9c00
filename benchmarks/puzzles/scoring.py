"""Ask an agent for its move in each puzzle of a set."""

import contextlib
import shlex
import time
import warnings
from typing import Any

from ... import envs
from ...agents import Agent
from ...agents.compiled import CompiledAgent
from ...agents.custom import CustomAgent
from ...agents.llm.agent import LanguageModel
from ...agents.llm.transcripts import Decision, Usage, usage_of
from ...agents.loading import AgentSpec
from ...agents.workers import on_threads
from ...envs.engine.threads import thread_count
from ...envs.registry import flag_text, flags_for
from ...envs.util.checks import integer_array, seed_number
from ...envs.util.files import PathLike
from ...envs.words.game import TextGame
from ..tournament.dialogues import naming_failures
from ..tournament.matches import failure, one_line
from ..tournament.participants import Participant, enter_all, enter_with_seeds
from ..tournament.progress import counting
from .files import load, shipped_names
from .making import judge_of
from .results import Attempt, PuzzleResults
from .sets import PuzzleSet

_PUZZLES_A_CALL = 16  # for each thread, so that a slow agent shows progress


class IllegalAnswerWarning(UserWarning):
    """An agent answered a puzzle with an illegal move."""


def _how_to_make(game: envs.Game) -> str:
    judge_of(game)  # it may be impossible
    file, flags = "mine.jsonl.gz", shlex.join(flags_for(game))
    command = " ".join(filter(None, ["meadowgym puzzles", game.name, flags, "--make", file]))
    return f"make a set for these options with `{command}`, and then give --set {file}"


def _chosen_set(
    game: str | envs.Game, source: PuzzleSet | PathLike | None, options: dict[str, Any]
) -> PuzzleSet:
    """The set, if it is for this game. An option that is not given is the set's."""
    wanted = envs.game(game, **options)
    if source is None:
        if not (names := shipped_names(wanted.name)):
            raise ValueError(f"{wanted.name} has no shipped puzzles: {_how_to_make(wanted)}")
        source = names[-1]
    chosen = source if isinstance(source, PuzzleSet) else load(source)
    if chosen.game.name != wanted.name:
        raise ValueError(f"{chosen.name} holds puzzles of {chosen.game.name}, not of {wanted.name}")
    given = (
        wanted.options
        if isinstance(game, envs.Game)
        else [name for name in options if options[name] is not None]
    )
    for name in given:
        if (own := chosen.game.options[name]) != wanted.options[name]:
            if not isinstance(game, envs.Game):
                wanted = envs.game(chosen.game, **{name: wanted.options[name] for name in given})
            has = f"no {name} chosen" if own is None else f"{name}={flag_text(own)}"
            raise ValueError(
                f"the answers of {chosen.name} hold for {has}, "
                f"not for {name}={flag_text(wanted.options[name])}: {_how_to_make(wanted)}"
            )
    return chosen


def _attempts(name: str, agent: Agent, states: envs.States, places: list[int]) -> list[Attempt]:
    view = envs.View(states, places, clairvoyant=agent.clairvoyant)
    try:
        answer, refused = agent.answers(view) if isinstance(agent, CustomAgent) else (agent.act(view), {})
        actions = integer_array("actions", answer, len(places)).tolist()
    except (Exception, SystemExit) as error:
        raise failure(name, error) from error
    attempts = []
    for row, (place, action) in enumerate(zip(places, actions, strict=True)):
        state = states._state(place)
        if action in states.game.legal_actions(state):
            attempts.append(Attempt(place, states.move_text(action, place)))
        else:
            reason = str(refused.get(row) or states.game.illegal_action(state, action))
            attempts.append(Attempt(place, None, one_line(reason)))
    return attempts


def _ask(
    participant: Participant, states: envs.States, places: list[int], threads: int, progress: bool
) -> list[Attempt]:
    """The runs of a folder of training seeds take the puzzles in turn."""
    runs, by_place = participant.runs or (participant,), dict[int, Attempt]()
    with counting(None, len(places), 0, progress, "puzzles") as advance:
        for number, run in enumerate(runs):
            agent, own, size = run.agent(states.game), places[number :: len(runs)], _PUZZLES_A_CALL
            if run.spec is not None and run.loaded is not None and isinstance(agent, CompiledAgent):
                agent.threads, size = threads, size * threads
            for start in range(0, len(own), size):
                attempts = _attempts(participant.name, agent, states, own[start : start + size])
                by_place |= {attempt.place: attempt for attempt in attempts}
                advance(len(attempts))
    return [by_place[place] for place in places]


def _ask_language_model(
    participant: Participant, states: envs.States, places: list[int], progress: bool
) -> tuple[list[Attempt], Usage]:
    """A reply's first move is its answer. No random move stands in for a model that gives none."""
    agent, start, decisions = participant.agent(states.game), time.perf_counter(), dict[int, Decision]()
    assert isinstance(agent, LanguageModel)
    agent.check_budget(len(places), "these puzzles")

    def decide(place: int) -> Decision:
        with naming_failures(participant.name):
            return agent.decide(TextGame(states[place]), caller, participant.seed)

    with (
        agent.run() as caller,
        counting(None, len(places), 0, progress, "puzzles") as advance,
        contextlib.closing(on_threads(decide, places, caller.limits.concurrency, None)) as results,
    ):
        for number, decision in results:
            decisions[places[number]] = decision
            advance(1)
    attempts = []
    for place in places:
        _, _, exchanges, plan = decisions[place]
        move = None if (error := exchanges[-1].error) else states.move_text(plan.actions[0], place)
        attempts.append(Attempt(place, move, one_line(error or ""), exchanges))
    return attempts, usage_of(list(decisions.values()), time.perf_counter() - start)


def score(
    game: str | envs.Game,
    agent: AgentSpec,
    *,
    set: PuzzleSet | PathLike | None = None,
    first: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
    **options: Any,
) -> PuzzleResults:
    """Ask an agent for its move in each puzzle of a set, and score its answers.

    Args:
        game: A game's name, or a game from `envs.game`.
        agent: An agent, in a form that `evaluate` takes.
        set: A shipped set's name, the path of a file of puzzles, or a set from `puzzles.load` or
            `puzzles.make`. `None` means the game's newest shipped set.
        first: How many puzzles to ask, with the themes evenly mixed. `None` means all.
        seed: An integer of 0 or more, which seeds the agent.
        threads: The most threads that a built-in agent may use. `None` means every core.
        progress: If True, show a progress bar.
        **options: The game's options. They must agree with the set's, and those that you leave out are the
            set's.

    Returns:
        The puzzle results, with the share `solved` and the value `lost`.

    Raises:
        ValueError: The set is for another game or other options, `first` is larger than the set, or an
            argument or spec is invalid. Or the agent raises an exception, or returns the wrong type or shape.

    Warns:
        UserWarning: An answer was illegal. It counts as unsolved, and loses as much as the worst move.
    """
    seed, threads, chosen = seed_number(seed), thread_count(threads), _chosen_set(game, set, options)
    places = chosen.first(len(chosen) if first is None else first)
    (participant,) = enter_all([agent], chosen.game, seed, enter_with_seeds)
    if len(participant.runs) > len(places):
        raise ValueError(
            f"{participant.name} has {len(participant.runs)} training seeds, and each needs a puzzle: "
            f"{len(places)} are too few"
        )
    if participant.is_language_model:
        attempts, usage = _ask_language_model(participant, chosen.states(seed), places, progress)
    else:
        attempts, usage = _ask(participant, chosen.states(seed), places, threads, progress), None
    results = PuzzleResults(chosen, participant, seed, attempts, usage)
    if line := results._illegal_line():
        warnings.warn(line, IllegalAnswerWarning, stacklevel=2)
    return results
