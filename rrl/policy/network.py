"""A model's network for one action in one state, as a Graphviz graph."""

import json
from collections.abc import Iterator

from rrl import engine
from rrl.policy.model import Model
from rrl.world import Action, State


def grounded_network(model: Model, facts: State | str, action: Action) -> str:
    """Return DOT text, with the state on the left and the next state on the right.

    A fact's parents are the tests that its tree may ask; those that hold now are filled. Facts out
    of the action's reach, which only persist, are grey.
    """
    state, action = model.situation(facts, action)
    acts, causes, reached, others = engine.ask("model/network:parents", *model.place(state), action)
    chances = model.chances(state, action)
    cause, now = _quoted(f"do {action}"), dict(causes)
    after, edges = [], [f"{_quoted(test)} -> {cause}" for test, _ in causes]
    for fact, held, tests in reached:
        parents = dict(tests) | {fact: held}  # where the action fails, the fact stays as it was
        now |= parents
        label = _quoted(f"{fact}\n{chances.get(fact, 0):.3g}")
        after.append(f"{_next(fact)} [label={label}]")
        edges += [f"{_quoted(parent)} -> {_next(fact)}" for parent in parents]
        edges.append(f"{cause} -> {_next(fact)} [color=steelblue]")
    for fact in others:
        now[fact] = True
        after.append(f"{_next(fact)} [label={_quoted(fact)}, color=grey, fontcolor=grey40]")
        edges.append(f"{_quoted(fact)} -> {_next(fact)} [color=grey]")
    before = [_quoted(test) + " [style=filled]" * holds for test, holds in sorted(now.items())]
    label = _quoted(f"{action}\nacts: {acts:.3g}")
    lines = [
        "rankdir=LR; ranksep=1; newrank=true; node [shape=box, fillcolor=lightyellow]",
        *_cluster("state", before),
        f"{cause} [label={label}, shape=ellipse, color=steelblue]",
        *_cluster("next state", after),
        *edges,
    ]
    return "digraph network {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _cluster(title: str, nodes: list[str]) -> Iterator[str]:
    yield f"subgraph {_quoted('cluster ' + title)} {{"
    yield from (f"  {line}" for line in [f"label={_quoted(title)}; rank=same", *nodes])
    yield "}"


def _next(fact: str) -> str:
    return _quoted(f"next {fact}")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
