import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

every_notebook = pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
SMALL = "GAMES, STEPS, WIDTH = 8, 1, 2"


def pictures(notebook):
    return sum(
        "image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    )


@every_notebook
def test_it_runs_at_small_size_and_was_saved_with_its_pictures(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    saved = pictures(notebook)
    (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    parameters.source = SMALL
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert pictures(notebook) == saved > 0
