import os
import random
import signal
import sys
import tempfile

import pytest

# Set before numba is imported. Subprocesses inherit it, and so share the compiled cache.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# The suite runs a worker on each core, so libraries must not start threads of their own.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
# A shell's background job ignores Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The table keeps its games in the user's data folder, which the tests must leave alone.
_table = tempfile.TemporaryDirectory()
os.environ["MEADOWGYM_TABLE_DIR"] = _table.name
_answers = tempfile.TemporaryDirectory()  # and so are a language model's answers
os.environ["MEADOWGYM_ANSWERS_DIR"] = _answers.name


@pytest.fixture(autouse=True)
def seeded_global_generators():
    """Each test draws the same numbers, such as a torch module's first weights, whatever ran before it."""
    import numpy as np  # not before the variables above are set

    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
