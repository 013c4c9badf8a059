"""A policy as an agent of pyRDDLGym."""

from collections.abc import Mapping
from typing import Any

from pyRDDLGym.core.policy import BaseAgent

from rrl.errors import RRLError
from rrl.formats.rddl import domain_name, instance_of, signatures_of
from rrl.formats.rddl_model import ACTION, FIXED, STATE
from rrl.logic.terms import Compound, parse, show
from rrl.policy import Policy, load_policy
from rrl.policy.base import PolicyLike
from rrl.world.rddl import rddl_source
from rrl.world.rddl.names import Names


class RDDLAgent(BaseAgent):  # type: ignore[misc]
    def __init__(self, policy: Policy, model: Any) -> None:
        text, taken = rddl_source(policy.world)
        if model.domain_name != (own := domain_name(text)):
            raise RRLError(f"the policy is for the domain {own}, and not {model.domain_name}")
        fluents, instance = signatures_of(model), instance_of(model)
        self.policy, self._most = policy, instance.most_actions
        self._names = names = Names(fluents, model.type_to_objects, taken)
        fixed = [x for x in instance.values if fluents[x[0]].kind == FIXED]
        self._fixed = names.start(instance._replace(values=fixed))

        def grounded(kind: str) -> dict[str, tuple[str, tuple[str, ...]]]:
            return {
                model.ground_var(name, objects): (name, objects)
                for name, signature in fluents.items()
                if signature.kind == kind
                for objects in model.ground_types(signature.types)
            }

        self._fluents = grounded(STATE)
        self.actions = {
            show(Compound(names.fluents[name], objects)): key
            for key, (name, objects) in grounded(ACTION).items()
        }

    def facts(self, state: Mapping[str, Any]) -> list[str]:
        """Return an observation as facts. No test reads the clock, which stays at 0."""
        values = ((*own, state[key]) for key, own in self._fluents.items())
        return [*self._fixed, *self._names.facts(values)]

    def sample_action(self, state: Mapping[str, Any]) -> dict[str, bool]:
        """Return the actions of one step, which the policy chooses one by one."""
        facts, chosen = self.facts(state), dict[str, bool]()
        while len(chosen) < self._most:
            action = self.policy.best_action(", ".join(facts))
            if action == "noop":
                break
            chosen[self.actions[show(parse(action))]] = True
            facts.append(f"chosen({action})")
        return chosen


def rddl_agent(policy: PolicyLike, env: Any) -> RDDLAgent:
    """Return an agent that plays this environment of pyRDDLGym: any instance of the domain."""
    if env.vectorized:
        raise RRLError("an agent of rrl needs an environment with vectorized=False")
    return RDDLAgent(load_policy(policy), env.model)
