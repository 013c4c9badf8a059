"""From an environment, and whatever the user has to say of it, to a world."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rrl.errors import RRLError
from rrl.logic.terms import String, show
from rrl.world.compiling import file_stem, source_of
from rrl.world.domain import Domain
from rrl.world.gym_adapter import Adapter, GymWorld, last_values, made
from rrl.world.gym_spaces import ObservationFacts, action_declarations, action_terms
from rrl.world.protocol import World
from rrl.world.state import Action


def from_gymnasium(
    env: Any,
    declarations: str | os.PathLike[str] | None = None,
    /,
    *,
    facts: Callable[[Any], Iterable[str] | str] | None = None,
    actions: Sequence[str] | Mapping[str, Any] | Callable[[Action], Any] | None = None,
    **parameters: Any,
) -> GymWorld:
    """Make a world of any Gymnasium environment.

    Args:
        env: an id, or a function that makes the environment; either is given the world's
            parameters as keywords. Or an environment, which is copied.
        declarations: a Prolog file with the fluents, the actions, `legal/1` and any background.
            By default they are made from the environment's spaces.
        facts: gives the ground facts of an observation, as in `["taxi(0,3)", "aboard"]`. By
            default there is one for each number in it.
        actions: the term for each action of a `Discrete` space, in order; or a mapping, or a
            function, from such a term to the environment's action. By default `action_0` and so on.
    """
    if declarations is None and (facts or callable(actions)):
        raise RRLError("a function for facts or for actions needs a Prolog file that declares them")
    domain = None if declarations is None else Domain(Path(declarations))
    if domain is None or facts is None or actions is None:
        sample = _sample(env, domain.checked(parameters) if domain else parameters)
        actions = action_terms(sample.action_space) if actions is None else actions
        if facts is None:
            facts = plain = ObservationFacts(sample.observation_space)
            if domain is None and not callable(actions):
                domain = _vocabulary(env, sample, plain, actions, parameters)
    assert domain
    return _world(env, domain, facts, actions, parameters)


def _world(
    env: Any, domain: Domain, facts: Any, actions: Any, parameters: Mapping[str, Any]
) -> GymWorld:
    if "solved" in domain.defines and "terminal" not in domain.defines:
        name = next(iter(domain.sources))
        raise RRLError(f"{name}: solved/0 is read only where terminal/0 holds; define both")
    if isinstance(actions, Mapping):
        actions = {domain.read_action(term): action for term, action in actions.items()}
    elif not callable(actions):
        actions = list(map(domain.read_action, actions))
    return GymWorld(Adapter(env, facts, actions), domain, parameters)


def _vocabulary(
    env: Any, sample: Any, facts: ObservationFacts, actions: Any, parameters: Mapping[str, Any]
) -> Domain:
    """For an id, it says how to make the environment again, so that a saved run can be played."""
    name = env if isinstance(env, str) else type(sample.unwrapped).__name__
    is_repeatable = isinstance(env, str) and not isinstance(actions, Mapping)
    values = last_values(parameters)
    lines = [
        "% Made from the spaces of a Gymnasium environment.",
        *([f"gymnasium({show(String(env))}, {show(list(actions))})."] if is_repeatable else []),
        *(f"parameter({show(n)}, {show(v)}, 'For the environment')." for n, v in values.items()),
        *facts.declarations(),
        *action_declarations(list(actions)),
    ]
    return Domain(Path(f"{file_stem(name)}.pl"), "\n".join(lines) + "\n")


def _sample(env: Any, parameters: Mapping[str, Any]) -> Any:
    """Return an environment, closed already, to read its spaces from."""
    sample = made(env, last_values(parameters))
    sample.close()
    return sample


def with_environment(world: World) -> World:
    """Give a saved world its environment again, if its vocabulary was made for an id."""
    if world.capabilities.restartable or not (source := source_of(world, "gymnasium")):
        return world
    env, actions = source[0].text, list(source[1])
    facts = ObservationFacts(_sample(env, world.parameters).observation_space)
    return _world(env, world.domain, facts, actions, world.domain.changed(world.parameters))
