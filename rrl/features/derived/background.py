"""Derived features as background predicates of a world, so that tree learners can use them."""

import numpy as np

from rrl.errors import RRLError
from rrl.features.bias import NUMBER
from rrl.features.candidates import Language
from rrl.features.derived.feature import STATE, Feature, Writer
from rrl.features.derived.grammar import Grammar
from rrl.logic.definitions import definition_clauses, readable_names, renamed
from rrl.logic.terms import Compound, show
from rrl.world import State, World, play
from rrl.world.domain import copied_domain

MAX_FEATURES, MAX_COST = 16, 3
"""A tree learner tries each in every chain and comparison, so it can afford only a few."""
_EPISODES, _STEPS, _STATES = 30, 12, 90
_MARK = "\n\n% Derived features, which rrl added in training.\n"


def derived_background(world: World) -> str:
    """Declare and define the cheapest features that a chain of literals could not state."""
    world = with_background(world, "") if _MARK in _main_text(world) else world
    language = Language.of(world)
    if not language.bias.derived:
        raise RRLError(f"{world.domain.name} lists its tests with rmode/1, so none can be derived")
    grammar, writer = Grammar(language, _random_states(world), MAX_COST), Writer()
    grammar.sheet.close()
    heads = []
    for f in list(filter(_is_new, grammar.features))[:MAX_FEATURES]:
        inputs = [Compound("+", (type_,)) for type_ in f.types if type_ != STATE]
        name = writer.define(f.name, f.arguments, f.write)
        heads.append(Compound(name, (*inputs, *[NUMBER] * f.is_number)))
    definitions = tuple(writer.definitions)
    names = readable_names(definitions, (), world.domain.predicates)
    declarations = (f"background({show(head)}).\n" for head in renamed(tuple(heads), names))
    return "".join(declarations) + definition_clauses(renamed(definitions, names))


def with_background(world: World, text: str) -> World:
    """Return the same world with `text` at the end of its file, in place of any earlier one."""
    sources, main = world.domain.sources, next(iter(world.domain.sources))
    whole = own_text(sources[main]) + (_MARK + text if text else "")
    domain = copied_domain(tuple((sources | {main: whole}).items()))
    return world.maker(domain, world.domain.changed(world.parameters))


def own_text(text: str) -> str:
    """Return a world's file as its author wrote it."""
    return text.partition(_MARK)[0]


def _main_text(world: World) -> str:
    return next(iter(world.domain.sources.values()))


def _random_states(world: World) -> list[State]:
    rng = np.random.default_rng(0)
    episodes = [
        play(world, lambda state: state.actions[rng.integers(len(state.actions))], _STEPS, seed)
        for seed in range(_EPISODES)
    ]
    states = list(dict.fromkeys(step.state for each in episodes for step in each.transitions))
    return states[:: 1 + len(states) // _STATES]


def _is_new(f: Feature) -> bool:
    is_chain = f.recipe and f.recipe[0] in ("first", "within", "not", "less", "equal", "positive")
    return f.cost > 1 and len(f.types) == 1 and not is_chain
