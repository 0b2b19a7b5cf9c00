"""The shape of the source: imports run one way, folders stay small, and shared code knows no game."""

import ast
import graphlib
import re
from collections import Counter
from importlib.util import resolve_name

import pytest
from support import ROOT

# A folder may import those on earlier rows, but not the others on its own.
LAYERS = [["envs"], ["agents"], ["benchmarks", "web"], ["training"], ["cli"]]
MEASURES_TRAINING = "meadowgym.benchmarks.throughput"  # so it alone stands above it
ENVS_LAYERS = [
    ["util"],
    ["compiler"],
    ["engine"],
    ["registry", "layout", "gpu"],
    ["positions"],
    ["records"],
    ["factories", "drawing", "live"],
    ["adapters", "testing"],
    ["words"],
    ["dandelions", "dreadful_meadows"],
]
MOST_MODULES = 14  # in a folder, with its __init__

FILES = {
    ".".join(("meadowgym", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__"): path
    for layer in LAYERS
    for folder in layer
    for path in (ROOT / folder).rglob("*.py")
}


def imports(module):
    """The package's modules that a module imports, also inside functions."""
    package = module if FILES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}" for alias in node.names)
            yield from {name if name in FILES else base for name in names} & FILES.keys()


GRAPH = {module: set(imports(module)) for module in FILES}


def test_the_graph_holds_each_kind_of_import():
    """Without its edges, every test below would pass."""
    assert "meadowgym.envs.engine.states" in GRAPH["meadowgym.envs.engine.batch"]  # a name from a module
    assert "meadowgym.envs.engine.kernels" in GRAPH["meadowgym.envs.engine.batch"]  # a module from a package
    assert "meadowgym.envs.drawing" in GRAPH["meadowgym.envs.adapters.display"]  # inside a function


def test_there_is_no_circle():
    graphlib.TopologicalSorter(GRAPH).prepare()  # raises CycleError, which names the modules


@pytest.mark.parametrize(("parent", "layers"), [("meadowgym.", LAYERS), ("meadowgym.envs.", ENVS_LAYERS)])
def test_imports_run_one_way(parent, layers):
    rank = {folder: row for row, layer in enumerate(layers) for folder in layer}
    folder = {
        module: module.removeprefix(parent).split(".")[0] for module in FILES if module.startswith(parent)
    }
    wrong = [
        (module, other)
        for module in folder
        for other in GRAPH[module] & folder.keys()
        if not (module.startswith(MEASURES_TRAINING) and folder[other] == "training")
        if folder[module] != folder[other] and rank[folder[module]] <= rank[folder[other]]
    ]
    assert wrong == []


def test_folders_stay_small():
    sizes = Counter(path.parent.relative_to(ROOT).as_posix() for path in FILES.values())
    del sizes["cli/commands"]  # a module for each command, and the commands are one flat list
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_no_shared_module_imports_a_game():
    own = re.compile("|".join(ENVS_LAYERS[-1]))
    # These declare the games, or are about one of them.
    excused = re.compile(r"meadowgym\.(agents|benchmarks\.study.*|cli\.commands\.(deck|study))")
    shared = [module for module in FILES if not own.search(module) and not excused.fullmatch(module)]
    assert [(module, other) for module in shared for other in GRAPH[module] if own.search(other)] == []
