"""A process that holds a copy of an object, and runs its methods on request.

multiprocessing would run the user's script again in each process, unless it has a `__main__` guard.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from io import BytesIO
from typing import IO, Any

import torch

# It reads the search path first, and the first request next, so that neither write waits for an import.
_PROGRAM = (
    "import pickle, sys; sys.path[:], first = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import serve; serve(first)"
)
_HOLD = ""  # in place of a method's name: hold the argument from now on


class _Pickler(pickle.Pickler):
    def reducer_override(self, item: Any) -> Any:
        """torch's own way takes far longer than the copy does."""
        plain = type(item) is torch.Tensor and not item.requires_grad
        return (torch.from_numpy, (item.numpy(),)) if plain else NotImplemented


def _pickled(item: Any) -> bytes:
    _Pickler(room := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(item)
    return room.getvalue()


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()


def serve(first: bytes) -> None:
    """The helper's side. It ends when its pipe does, so it never outlives the run."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not spoil an answer
    held, method, arguments = pickle.loads(first)
    while True:
        started, result, failure = time.process_time(), None, None
        try:
            if method == _HOLD:
                (held,) = arguments
            else:
                result = getattr(held, method)(*arguments)
        except Exception as error:
            failure = error
        _write(answers, _pickled((result, failure, time.process_time() - started)))
        method, arguments = pickle.load(sys.stdin.buffer)


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with contextlib.suppress(OSError), process:  # which closes its pipes, and waits for it
        pass


class Helper:
    """It starts in the background, and warms up by calling `rehearsal` on a first copy of `held`."""

    def __init__(self, held: Any, rehearsal: str) -> None:
        first = pickle.dumps((sys.path, _pickled((held, rehearsal, ()))))
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the run, which then finishes its update
        )
        assert process.stdin
        assert process.stdout
        self._requests, self._answers = process.stdin, process.stdout
        self.close = weakref.finalize(self, _end, process)
        self.is_ready, self.cpu_seconds = False, 0.0
        self._starting = threading.Thread(target=self._start, args=(first,), daemon=True)
        self._starting.start()

    def _start(self, first: bytes) -> None:
        # One that fails, as for a game that a notebook declares, is never ready, and is given no work.
        with contextlib.suppress(Exception):
            _write(self._requests, first)
            self.answer()
            self.is_ready = True

    def wait(self) -> None:
        """Until it is ready, or has failed."""
        self._starting.join()

    def hold(self, held: Any) -> None:
        self.ask(_HOLD, held)
        self.answer()

    def ask(self, method: str, *arguments: Any) -> None:
        with contextlib.suppress(OSError):  # `answer` reports a helper that has gone
            _write(self._requests, _pickled((method, arguments)))

    def answer(self) -> Any:
        try:
            result, failure, seconds = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            raise OSError(
                "a helper process of the trainer has ended, perhaps for lack of memory. "
                "Resume the run with fewer threads"
            ) from None
        self.cpu_seconds += seconds
        if failure is not None:
            raise failure
        return result
