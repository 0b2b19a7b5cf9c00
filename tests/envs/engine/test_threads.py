"""Sharing rows between threads changes no bit of any result."""

import itertools
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import every_table

from meadowgym import envs
from meadowgym.envs.compiler.interrupts import raise_if_stopped
from meadowgym.envs.engine.threads import Balancer, run_rows


def span(start, stop):
    return start, stop


@pytest.mark.parametrize(
    ("rows", "threads", "grain", "spans"),
    [
        (10, 3, 1, [(0, 3), (3, 6), (6, 10)]),
        (10, 8, 5, [(0, 5), (5, 10)]),
        (9, 8, 5, [(0, 9)]),
        (0, 2, 1, [(0, 0)]),
    ],
)
def test_each_row_goes_to_one_thread(rows, threads, grain, spans):
    assert run_rows(span, rows, threads, grain) == spans


def test_a_balancer_gives_a_slow_thread_fewer_rows(monkeypatch):
    spent = threading.local()
    monkeypatch.setattr("meadowgym.envs.engine.threads.perf_counter", lambda: vars(spent).pop("seconds", 0))

    def work(start, stop):
        spent.seconds = (stop - start) * (3 if start else 1)
        return start, stop

    balancer = Balancer()
    spans = [balancer.run_rows(work, 100, 2, 1) for _ in range(40)]
    assert spans[0] == [(0, 50), (50, 100)]
    assert spans[-1] in ([(0, cut), (cut, 100)] for cut in (74, 75))


def test_the_parts_run_at_once_and_the_threads_are_kept():
    together = threading.Barrier(3, timeout=60)

    def meet(start, stop):
        together.wait()
        return threading.get_ident()

    assert run_rows(meet, 3, 3, 1) == run_rows(meet, 3, 3, 1)


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_comes_back_after_every_part_has_finished(failing):
    finished = []

    def work(start, stop):
        if start == failing:
            raise KeyError(start)
        finished.append(start)

    with pytest.raises(KeyError):
        run_rows(work, 3, 3, 1)
    assert sorted(finished) == sorted({0, 1, 2} - {failing})
    assert run_rows(span, 2, 2, 1) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("copy", [True, False])
def test_ctrl_c_at_any_call_of_a_step_leaves_all_its_games_moved_or_none(copy, light_loops_on_threads):
    game = envs.game("dandelions")
    game.grain = 1
    batch, moved = envs.batch(game, 30, threads=3, copy=copy), set()
    batch.step(batch.random_actions())
    threads, usual = threading.active_count(), sys.getprofile()

    def press(frame, event, _):
        compiled = frame.f_code.co_filename.endswith("kernels.py")  # only a profiler is told of these calls
        if event in ("call", "c_return") and not compiled and next(countdown) == 0:
            raise KeyboardInterrupt

    for calls in itertools.count():
        countdown, before, actions = (
            itertools.count(calls, -1),
            batch.states().moves[0],
            batch.random_actions(),
        )
        try:
            sys.setprofile(press)
            batch.step(actions)
            break
        except KeyboardInterrupt:
            states = batch.states()
        finally:
            sys.setprofile(usual)
        assert len(set(states.moves)) == 1 and (batch.observations == states.observations).all()
        moved.add(states.moves[0] != before)
    assert moved == {False, True} and threading.active_count() <= threads


def test_an_error_in_one_part_stops_the_long_work_of_the_others():
    def work(start, stop):
        while start:
            raise_if_stopped()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_rows(work, 3, 3, 1)


def test_several_callers_and_nested_calls_get_their_own_answers():
    def nested(rows):
        return run_rows(lambda start, stop: run_rows(span, stop - start, 2, 1)[-1][1], rows, 2, 1)

    with ThreadPoolExecutor(4) as callers:
        assert list(map(sum, callers.map(nested, range(200)))) == list(range(200))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own():
    run_rows(span, 2, 2, 1)
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(run_rows, (span, 2, 2, 1)).get(60) == [(0, 1), (1, 2)]


@pytest.fixture
def light_loops_on_threads(monkeypatch):
    for module in ("batch", "states"):
        monkeypatch.setattr(f"meadowgym.envs.engine.{module}.LIGHT_GRAIN", 1)


def everything(batch, result):
    sights = batch.observations, batch.masks, batch.seats, batch.states()._records
    outcomes = (
        result.rewards,
        result.scores,
        result.terminated,
        result.truncated,
        result.final_states._records,
    )
    return [array.tobytes() for array in sights + outcomes]


@every_table
@pytest.mark.parametrize("copy", [True, False])
def test_any_number_of_threads_gives_the_same_bits(name, options, copy, light_loops_on_threads):
    game = envs.game(name, **options, max_rounds=None if name == "dandelions" else 3)
    game.grain = 1
    one, three = (envs.batch(game, 50, threads=threads, copy=copy) for threads in (1, 3))
    ended = 0
    for _ in range(70):
        result = one.step(one.random_actions())
        assert everything(three, three.step(three.random_actions())) == everything(one, result)
        assert [deal.lane for deal in result.deals] == result.ended.tolist()
        ended += len(result.ended)
    assert ended >= len(one)

    playouts = [batch.states().repeat(4) for batch in (one, three)]
    for states in playouts:
        states.playout()
    assert playouts[0]._records.tobytes() == playouts[1]._records.tobytes()


@pytest.mark.parametrize("row", [0, 49])
def test_an_illegal_action_in_any_threads_rows_changes_no_game(row, light_loops_on_threads):
    game = envs.game("dandelions")
    game.grain = 1
    batch = envs.batch(game, 50, threads=3)
    actions = batch.random_actions()
    actions[row] = np.flatnonzero(~batch.masks[row])[0]
    with pytest.raises(envs.IllegalMoveError, match=f"in game {row};"):
        batch.step(actions)
    assert not batch.states().moves.any()
