"""Each layer imports only those before it, and only the engine imports pyswip."""

import ast

import pytest
from support import PROJECT

LAYERS = [
    "errors",
    "seeds",
    "intervals",
    "settings",
    "engine",
    "formats",
    "world",
    "language",
    "induction",
]
LAYERS += ["policy", "agents", "runs", "experiments", "cli"]
MODULES = [
    path
    for path in (PROJECT / "rrl").rglob("*.py")
    if path.parent.name != "rrl" or path.stem in LAYERS
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    paths = [p for p in MODULES if p.relative_to(PROJECT / "rrl").with_suffix("").parts[0] == layer]
    assert paths
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path in paths:
        for name in imports(path):
            assert name[0] != "pyswip" or layer == "engine", path
            if name[0] == "rrl" and layer != "cli":
                assert name[1:2] and name[1] in allowed, f"{path} imports {'.'.join(name)}"
