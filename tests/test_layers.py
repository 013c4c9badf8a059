"""Each layer imports only those before it, no imports form a circle, and pyswip stays put."""

import ast
import graphlib

import pytest
from support import PROJECT

LAYERS = ["errors", "arrays", "seeds", "intervals", "settings", "progress", "logic", "engine"]
LAYERS += ["formats", "world", "features", "induction", "search", "policy", "agents", "runs"]
LAYERS += ["viewing", "experiments", "cli", "__main__"]
MODULES = {
    ".".join(path.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (PROJECT / "rrl").rglob("*.py")
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_every_module_has_a_layer():
    assert {name.split(".")[1] for name in MODULES.keys() - {"rrl"}} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    allowed = {f"rrl.{each}" for each in LAYERS[: LAYERS.index(layer) + 1]}
    allowed |= {"rrl"} if layer == "cli" else set()
    for module, path in MODULES.items():
        for name in imports(path) if module.split(".")[1:2] == [layer] else ():
            package, *inner = name.split(".")
            assert package != "pyswip" or layer == "engine", path
            assert package != "rrl" or ".".join([package, *inner[:1]]) in allowed, (path, name)


def test_no_imports_form_a_circle():
    graph = {module: set(imports(path)) & MODULES.keys() for module, path in MODULES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)
