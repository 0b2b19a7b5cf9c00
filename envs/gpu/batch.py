"""The batch engine with its states on a GPU, and torch tensors in place of numpy arrays."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..engine.batch import Batch, Recorder, StepResult, check_in_place
from ..engine.core import RUNNING
from ..engine.deals import Deal
from ..engine.game import Game, IllegalMoveError
from ..engine.states import States, row_numbers, staggered
from ..engine.view import View
from ..util.attributes import fixed
from ..util.checks import integer_array, seed_number
from . import kernels
from .device import Gpu, Records, demand_same

TRIAL_GAMES, _TRIAL_STEPS = 100, 24  # the games are at every stage, so these steps cover whole games
_SHOWN = ("observations", "masks", "seats")
_RESULTS = ("rewards", "scores", "terminated", "truncated")
_INTEGERS = (torch.int8, torch.int16, torch.int32, torch.int64, torch.uint8)


def _on_cpu(values: Any) -> Any:
    return values.numpy(force=True) if isinstance(values, Tensor) else values


class _Link:
    """The way back to the CPU, which a batch shares with its results. Every method waits for the GPU."""

    def __init__(self, gpu: Gpu, states: States) -> None:
        self.gpu, self._none, self.refusals = gpu, states[:0], gpu.zeros(len(states), 2)

    def wait(self) -> None:
        self.gpu.wait()
        if len(rows := self.refusals[:, kernels.REFUSED].nonzero()[:, 0].tolist()):
            action = self.refusals[rows[0], kernels.REFUSED_ACTION].item()
            self.refusals.zero_()
            others = f", as was one in {len(rows) - 1:,} more" if len(rows) > 1 else ""
            raise IllegalMoveError(
                f"action {action} was illegal in game {rows[0]}{others}. A step leaves such a game as it "
                "was, and moves the rest"
            )

    def fetch(self, records: Records, rows: Any = None) -> States:
        if rows is not None:
            chosen = self.gpu.upload(row_numbers(_on_cpu(rows), len(records.tensor)))
            records = records._replace(tensor=records.tensor[chosen])
        return self._none._like(records.numpy())


class GpuStepResult:
    """A `StepResult` whose arrays are tensors on the GPU. All but those four attributes wait for it."""

    rewards: Tensor
    scores: Tensor
    terminated: Tensor
    truncated: Tensor

    def __init__(self, link: _Link, finals: Records) -> None:
        self._link, self._finals = link, finals
        # Only these rows of `finals` hold a state. The caller can change `terminated`, so it cannot tell.
        self._has_final = link.gpu.zeros(len(finals.tensor), dtype=torch.bool)

    @property
    def ended(self) -> Tensor:
        """The rows whose games ended on this step."""
        self._link.wait()
        return self._has_final.nonzero()[:, 0]

    @property
    def final_states(self) -> States:
        """The last position of each game in `ended`, on the CPU."""
        return self._link.fetch(self._finals, self.ended)

    @property
    def deals(self) -> list[Deal]:
        """The deal of each game in `ended`."""
        return self.final_states.deals

    def final_observations(self, seats: Any = 0) -> Tensor:
        """The last observation of each game in `ended`, for one seat, or for a seat each."""
        return self._link.gpu.upload(self.final_states.observe(_on_cpu(seats)))


class GpuBatch:
    """A batch whose games are on a GPU, as `envs.batch(..., device="cuda")` returns it.

    It has the attributes and methods of a batch on the CPU, and is built to play exactly the same games. It
    has never been run on a real GPU. Torch tensors on the GPU replace the arrays, with the same shapes and
    dtypes. `states`, `view` and a result's `final_states` wait for the GPU, and copy the games to the CPU.
    """

    game: Game = fixed()
    observations: Tensor
    masks: Tensor
    seats: Tensor

    def __init__(
        self,
        gpu: Gpu,
        states: States,
        autoreset: bool,
        copy: bool,
        recorder: Recorder | None = None,
        in_place: bool = False,
        starts: States | None = None,
    ) -> None:
        """The arguments after `gpu` are those of `Batch`."""
        check_in_place(in_place, copy)
        game, games = states.game, len(states)
        self.game, self._gpu, self._recorder = game, gpu, recorder
        self._autoreset, self._copy, self._in_place = autoreset, copy, in_place
        self._forms = {
            "observations": ((games, game.layout.size), torch.int8),
            "masks": ((games, game.num_actions), torch.bool),
            "seats": ((games,), torch.int64),
            "rewards": ((games, game.players), torch.float32),
            "scores": ((games, game.players), torch.int16),
            "terminated": ((games,), torch.bool),
            "truncated": ((games,), torch.bool),
        }
        # A step's outputs, with the last positions. With `copy`, the caller still holds those of the last.
        outputs = game.template.itemsize + game.layout.size + game.num_actions + 64
        gpu.check_room(games, (1 + (starts is not None)) * game.template.itemsize + (1 + copy) * outputs)
        gpu.verify(_play_beside_the_cpu, game)
        self._link, self._states = _Link(gpu, states), gpu.upload_records(states._records)
        self._template = gpu.upload_records(game.template)
        self._starts = gpu.upload_records(game.template[:0] if starts is None else starts._records)
        self._result = self._new_result()
        self._last_written: tuple[Tensor, int] | None = None  # the observations, and torch's count of writes
        self._renew(self, _SHOWN)
        self._restart(gpu.zeros(games))

    def __len__(self) -> int:
        return len(self._states.tensor)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_last_written": None}
        self._gpu.verify(_play_beside_the_cpu, self.game)  # this may be another machine

    def _renew(self, owner: object, names: tuple[str, ...]) -> None:
        with torch.inference_mode(False):  # torch does not count the writes to an inference tensor
            for name in names:
                shape, dtype = self._forms[name]
                setattr(owner, name, torch.empty(shape, dtype=dtype, device=self._gpu.device))

    def _new_result(self) -> GpuStepResult:
        result = GpuStepResult(self._link, self._gpu.empty_records(self._states.dtype, len(self)))
        self._renew(result, _RESULTS)
        return result

    def _outputs(self, owner: object, names: tuple[str, ...]) -> list[Tensor]:
        """A caller can rebind, reshape or resize a tensor that a kernel is about to overwrite."""
        tensors = [getattr(owner, name) for name in names]
        for name, tensor in zip(names, tensors, strict=True):
            shape, dtype = self._forms[name]
            if not (
                isinstance(tensor, Tensor)
                and (tensor.shape, tensor.dtype, tensor.device) == (shape, dtype, self._gpu.device)
                and tensor.layout == torch.strided
                and tensor.is_contiguous()
            ):
                raise ValueError(
                    f"with copy=False, {name} must stay a contiguous {dtype} tensor of shape {shape} "
                    f"on {self._gpu.device}"
                )
        return tensors

    def wait(self) -> None:
        """Wait until the GPU has finished the queued steps. Call this after each rollout.

        Raises:
            IllegalMoveError: A step since the last wait had an illegal action.
        """
        self._link.wait()

    def _field(self, name: str) -> Tensor:
        """A view of the bytes of one field of each state."""
        fields: Any = self._states.dtype.fields
        dtype, offset = fields[name]
        return self._states.tensor[:, offset : offset + dtype.itemsize]

    @property
    def done(self) -> Tensor:
        """The games that are over and wait for `restart`. There are none with autoreset."""
        return self._field("status")[:, 0] != RUNNING

    def _scores(self) -> Tensor:
        return self._field("scores").view(torch.int16)[:, : self.game.players].clone()

    def states(self, rows: Any = None) -> States:
        """Copies of the true states on the CPU, hidden order and all. Agents get `view` instead."""
        self.wait()
        return self._link.fetch(self._states, rows)

    def view(self, rows: Any = None) -> View:
        return View(self.states(rows))

    def random_actions(self, seed: int = 0) -> Tensor:
        actions = torch.empty(len(self), dtype=torch.int64, device=self._gpu.device)
        self._gpu.launch(kernels.random_action, len(self), self._states, seed_number(seed), actions)
        return actions

    def _actions(self, actions: Any) -> Tensor:
        if not isinstance(actions, Tensor):
            return self._gpu.upload(integer_array("actions", actions, len(self)))
        if actions.dtype not in _INTEGERS:
            raise TypeError(f"actions must have an integer dtype, not {actions.dtype}")
        if actions.shape != (len(self),):
            raise ValueError(
                f"actions must have shape ({len(self)},), one for each game, not {tuple(actions.shape)}"
            )
        return actions.to_dense().to(self._gpu.device, torch.int64).contiguous()

    def _is_as_written(self) -> bool:
        """For `in_place`: whether the caller has left the observations alone, as none can be read-only."""
        tensor, version = self._last_written or (None, None)
        return self.observations is tensor and tensor._version == version

    def _note_written(self) -> None:
        tracked = self._in_place and not self.observations.is_inference()
        self._last_written = (self.observations, self.observations._version) if tracked else None

    def step(self, actions: Any) -> GpuStepResult:
        """Queue one action in each game, without waiting for the GPU unless the batch has a `record`.

        An illegal action leaves its game unchanged, and the other games move. The next `wait` reports it.

        Args:
            actions: Integers `(games,)`. Pass a tensor on the same GPU to avoid a copy.

        Returns:
            The step's result, with tensors in place of arrays.

        Raises:
            TypeError: `actions` does not have an integer dtype.
            ValueError: `actions` has the wrong shape.
        """
        actions = self._actions(actions)
        if self._recorder:
            self._recorder.note(self.states(), np.arange(len(self)), _on_cpu(actions))
        if self._copy:
            self._result = self._new_result()
            self._renew(self, _SHOWN)
        result, games = self._result, (self._states, self._template, self._starts)
        outputs: list[Any] = [*self._outputs(self, _SHOWN), *self._outputs(result, _RESULTS)]
        outputs += [result._has_final, result._finals]
        modes = self._autoreset, self._is_as_written()
        self._gpu.launch(kernels.step, len(self), *games, actions, *modes, self._link.refusals, *outputs)
        self._note_written()
        if self._recorder:  # the games that ended are written even if another had an illegal action
            ended = np.flatnonzero(_on_cpu(result._has_final))
            self._recorder.write(self._link.fetch(result._finals, ended), ended)
            self.wait()
        return result

    def _restart(self, times: Tensor) -> None:
        if self._copy:
            self._renew(self, _SHOWN)
        games = self._states, self._template, self._starts
        self._gpu.launch(kernels.restart, len(self), *games, times, *self._outputs(self, _SHOWN))
        self._note_written()

    def restart(self, rows: Any = None) -> None:
        """Deal the next episode in these rows, or in all. With a mask on the GPU, it does not wait."""
        if isinstance(rows, Tensor) and (rows.dtype, rows.shape) == (torch.bool, (len(self),)):
            self._restart(self._actions(rows.long()))
            return
        times = np.bincount(row_numbers(_on_cpu(rows), len(self)), minlength=len(self))
        # As on the CPU, a row that is named twice moves on two episodes, unless it returns to a position.
        self._restart(self._gpu.upload(times.clip(max=1) if len(self._starts.tensor) else times))


def step_both(on_gpu: GpuBatch, on_cpu: Batch) -> StepResult:
    """Play a random move in two batches that are alike, and demand that they stay so."""
    actions, expected_actions = on_gpu.random_actions(), on_cpu.random_actions()
    demand_same("random actions", actions, expected_actions)
    result, expected = on_gpu.step(actions), on_cpu.step(expected_actions)
    on_gpu._gpu.wait()
    for name in _RESULTS:
        demand_same(name, getattr(result, name), getattr(expected, name))
    finals = result._finals._replace(tensor=result._finals.tensor[result._has_final])
    demand_same("last positions", finals, expected.final_states._records)
    _demand_same_games(on_gpu, on_cpu)
    return expected


def _demand_same_games(on_gpu: GpuBatch, on_cpu: Batch) -> None:
    demand_same("states", on_gpu._states, on_cpu._states._records)
    for name in _SHOWN:
        demand_same(name, getattr(on_gpu, name), getattr(on_cpu, name))


def trial_states(game: Game) -> States:
    """A few games at every stage, for `Gpu.verify`'s checks."""
    return staggered(States.lanes(game, TRIAL_GAMES, seed=0, threads=1))


def _play_beside_the_cpu(gpu: Gpu, game: Game) -> None:
    """This also loads every kernel of a batch, so that none is loaded while a CUDA graph is captured."""
    states = trial_states(game)
    for in_place, starts in ((False, None), (True, states.copy())):
        on_gpu = GpuBatch(gpu, states, autoreset=True, copy=False, in_place=in_place, starts=starts)
        on_cpu = Batch(states.copy(), autoreset=True, copy=False, recorder=None, starts=starts)
        for _ in range(_TRIAL_STEPS):
            step_both(on_gpu, on_cpu)
        on_gpu.restart()
        on_cpu.restart()
        _demand_same_games(on_gpu, on_cpu)
