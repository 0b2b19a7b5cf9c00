"""A rollout's games and moves on a GPU."""

import dataclasses
import functools
from typing import Any

import torch

from ...envs.engine.game import Game
from ...envs.engine.states import States
from ...envs.gpu.batch import GpuBatch
from ...envs.gpu.device import Gpu
from ..neural.league import SnapshotLeague
from ..selfplay.collector import Moves, Tables
from ..selfplay.shard import Backend
from .estimates import estimate_beside_the_cpu, paid_advantages, sample_actions, upload_moves
from .opponents import opponent_in


class GpuTables(Tables):
    """`Tables` that play the same games, with tensors in place of arrays."""

    _batch: Any
    _scores: Any
    _own_seats: Any

    def __init__(self, gpu: Gpu, game: Game, games: int, /, *, opponent: Any = None, **choices: Any) -> None:
        self._gpu = gpu
        super().__init__(game, games, opponent=opponent, **choices)
        gpu.verify(estimate_beside_the_cpu, game)
        self._scores, self._own_seats = gpu.upload(self._scores), gpu.upload(self._own_seats)
        self._all_rows = torch.arange(games, device=gpu.device)
        self._blank = upload_moves(gpu, super().blank_moves(0))  # of no steps: it gives the dtypes and shapes
        if contested := len(self._own_seats):
            agent = opponent.simplest() if isinstance(opponent, SnapshotLeague) else opponent
            self._reply = opponent_in(self._batch, contested, agent)

    def _new_batch(self, states: States) -> GpuBatch:
        return GpuBatch(self._gpu, states, autoreset=True, copy=False)

    def _opponents_turn(self) -> Any:
        turn, contested = self._gpu.zeros(len(self), dtype=torch.bool), len(self._own_seats)
        turn[:contested] = self._batch.seats[:contested] != self._own_seats
        return turn

    def policy_rows(self) -> Any:
        """With an opponent this waits for the GPU, to learn how many they are."""
        return (~self._opponents_turn()).nonzero()[:, 0] if len(self._own_seats) else self._all_rows

    def observe(self, rows: Any = None) -> tuple[Game, Any, Any]:
        batch, rows = self._batch, self._all_rows if rows is None else rows
        return self.game, batch.observations.index_select(0, rows), batch.masks.index_select(0, rows)

    def blank_moves(self, steps: int) -> Moves:
        def zeros(name: str) -> Any:
            like = getattr(self._blank, name)
            return like.new_zeros(like.shape if name.startswith("last_") else (steps, *like.shape[1:]))

        moves = Moves(**{field.name: zeros(field.name) for field in dataclasses.fields(Moves)})
        moves.learned[:] = True
        return moves

    def step(self, moves: Any, step: int) -> None:
        batch, actions = self._batch, moves.actions[step]
        if contested := len(self._own_seats):
            turn = self._opponents_turn()[:contested]
            actions[:contested] = torch.where(turn, self._reply(turn), actions[:contested])
            moves.learned[step, :contested] = ~turn
        moves.seats[step] = batch.seats
        result = batch.step(actions)
        moves.rewards[step], moves.scores[step] = result.rewards, result.scores
        moves.points[step] = result.scores - self._scores
        moves.done[step] = result.terminated | result.truncated
        moves.last_seats[:] = batch.seats
        self._scores = batch._scores()  # a new game need not start at 0
        if contested:
            self._own_seats = (self._own_seats + moves.done[step, :contested]) % self.game.players
        if step == len(moves.actions) - 1:
            batch.wait()  # which reports an illegal action of the opponent


def gpu_backend(gpu: Gpu) -> Backend:
    return Backend(*(functools.partial(part, gpu) for part in (GpuTables, sample_actions, paid_advantages)))
