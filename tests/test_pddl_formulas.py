"""Any formula, wherever it stands, is true just where a plain reading of it is."""

import itertools
import random

from hypothesis import given, settings
from hypothesis import strategies as st

import rrl

OBJECTS = {"red": ["r1", "r2"], "blue": ["b1"], "none": [], "object": ["r1", "r2", "b1"]}
ARITY = {"p": 1, "q": 2, "fixed": 2, "=": 2}


def formula(rng, terms, depth):
    kind = rng.choice(["not", "and", "or", "imply", "exists", "forall", "atom"] if depth else [0])
    if kind in ("exists", "forall"):
        name, type_ = rng.choice(["?x", "?u", "?v"]), rng.choice(list(OBJECTS))
        return kind, (name, "-", type_), formula(rng, [*terms, name, name], depth - 1)
    if count := {"not": 1, "and": 2, "or": 2, "imply": 2}.get(kind):
        return kind, *(formula(rng, terms, depth - 1) for _ in range(count))
    name = rng.choice(list(ARITY))
    return name, *rng.choices(terms, k=ARITY[name])


def holds(formula, facts, values):
    kind, *parts = formula
    if kind in ARITY:
        args = [values.get(part, part) for part in parts]
        return args[0] == args[1] if kind == "=" else (kind, *args) in facts
    if kind in ("exists", "forall"):
        (name, _, type_), body = parts
        cases = (holds(body, facts, values | {name: x}) for x in OBJECTS[type_])
        return any(cases) if kind == "exists" else all(cases)
    first, last = holds(parts[0], facts, values), holds(parts[-1], facts, values)
    return {"not": not last, "and": first and last, "or": first or last}.get(kind, last >= first)


def text(node):
    return node if isinstance(node, str) else f"({' '.join(map(text, node))})"


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_in_a_precondition_a_rule_an_effect_and_a_goal(tmp_path_factory, seed):
    rng, folder, things = random.Random(seed), tmp_path_factory.mktemp("adl"), OBJECTS["object"]
    condition, goal = formula(rng, ["?x", "?y", "r1"], 4), formula(rng, things, 3)
    facts = {
        (name, *args)
        for name in ("p", "q", "fixed")
        for args in itertools.product(things, repeat=ARITY[name])
        if rng.random() < 0.5
    }
    (folder / "d.pddl").write_text(
        f"""(define (domain d) (:types red blue none) (:constants r1 - red)
          (:predicates (p ?a) (q ?a ?b) (fixed ?a ?b) (ruled ?a ?b) (marked ?a ?b) (begun))
          (:derived (ruled ?x - red ?y) {text(condition)})
          (:action direct :parameters (?x - red ?y) :precondition {text(condition)}
           :effect (and (p ?x) (q ?x ?y)))
          (:action indirect :parameters (?x ?y) :precondition (ruled ?x ?y))
          (:action mark :effect
           (and (begun) (forall (?x - red ?y) (when {text(condition)} (marked ?x ?y))))))"""
    )
    (folder / "p.pddl").write_text(
        f"""(define (problem p) (:domain d) (:objects r2 - red b1 - blue)
          (:init {" ".join(map(text, sorted(facts)))}) (:goal (and (begun) {text(goal)})))"""
    )
    world = rrl.load_pddl(folder / "d.pddl", folder / "p.pddl")
    start = world.start()
    end = world.step(start, "mark")[1]
    pairs = {
        f"({x},{y})": holds(condition, facts, {"?x": x, "?y": y})
        for x, y in itertools.product(OBJECTS["red"], things)
    }
    true = [pair for pair in pairs if pairs[pair]]
    legal = ["mark", *(name + pair for name in ("direct", "indirect") for pair in true)]
    assert sorted(start.actions) == sorted(legal)
    assert end.facts.count("marked") == len(true)
    assert all(f"marked{pair}" in end.facts for pair in true)
    assert end.solved == holds(goal, facts, {})
