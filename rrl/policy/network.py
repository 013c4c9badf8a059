"""A model's network for one action in one state, as a Graphviz graph."""

import graphviz

from rrl import engine
from rrl.formats.diagrams import dot_label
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
    graph = graphviz.Digraph("network", node_attr={"shape": "box", "fillcolor": "lightyellow"})
    graph.attr(rankdir="LR", ranksep="1", newrank="true")
    before, after = (
        graphviz.Digraph(f"cluster {title}", graph_attr={"label": title, "rank": "same"})
        for title in ("state", "next state")
    )
    names: dict[str, str] = {}

    def parent(test: str, holds: bool) -> str:
        if test not in names:
            names[test] = f"now{len(names)}"
            before.node(names[test], dot_label(test), style="filled" if holds else None)
        return names[test]

    graph.node("do", dot_label(f"{action}\nacts: {acts:.3g}"), shape="ellipse", color="steelblue")
    graph.edges((parent(*cause), "do") for cause in causes)
    for number, (fact, held, tests) in enumerate(reached):
        after.node(name := f"next{number}", dot_label(f"{fact}\n{chances.get(fact, 0):.3g}"))
        # Where the action fails, the fact stays as it was.
        graph.edges((parent(*test), name) for test in (dict(tests) | {fact: held}).items())
        graph.edge("do", name, color="steelblue")
    for number, fact in enumerate(others, len(reached)):
        after.node(name := f"next{number}", dot_label(fact), color="grey", fontcolor="grey40")
        graph.edge(parent(fact, True), name, color="grey")
    graph.subgraph(before)
    graph.subgraph(after)
    return str(graph.source)
