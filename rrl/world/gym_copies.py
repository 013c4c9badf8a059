"""Copies of a Gymnasium environment, whose random numbers are ours to choose."""

import copy
import itertools
import random
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from rrl.errors import RRLError

_MIX = 0x9E3779B97F4A7C15F39CC0605CEDC835
"""Odd, and with no pattern in its bits, so that lucks close together draw unlike numbers."""
_GENERATORS = random.Random, np.random.RandomState, np.random.Generator


class Luck:
    """One generator, which stands in for each `np_random` of the environments that it copies."""

    def __init__(self) -> None:
        self._generator = np.random.default_rng(0)
        self._state = dict(self._generator.bit_generator.state)

    def set(self, luck: int) -> None:
        """This is ten times as quick as seeding."""
        mixed = (luck + 1) ** 3 * _MIX % 2**128
        self._generator.bit_generator.state = self._state | {"state": {"state": mixed, "inc": _MIX}}

    @cached_property
    def in_order(self) -> list[int]:
        """One luck for each thousandth part of the range of a first random number."""
        found: dict[int, int] = {}
        for luck in itertools.takewhile(lambda _: len(found) < 1000, itertools.count()):
            self.set(luck)
            found.setdefault(int(1000 * self._generator.random()), luck)
        return [luck for _, luck in sorted(found.items())]

    def lend(self, env: Any) -> None:
        """Make the environment itself draw from it, until its next seeded reset."""
        for owner, name, part in list(_parts(env)):
            if isinstance(part, np.random.Generator):
                setattr(owner, name, self._generator)

    def copier(self, env: Any) -> Callable[[], Any]:
        """Return what makes copies of an environment as it is now."""
        shared = self._shared(env)
        own = _unchecked(copy.deepcopy(env, memo := dict(shared)))
        if any(isinstance(part, _GENERATORS) for key, part in memo.items() if key not in shared):
            raise RRLError("the environment draws from a generator besides its np_random")
        return lambda: copy.deepcopy(own, dict(shared))

    def _shared(self, env: Any) -> dict[int, Any]:
        """Copies share what no step changes: spaces, the spec, and the table `P` of toy text."""
        from gymnasium.envs.registration import EnvSpec
        from gymnasium.spaces import Space

        shared: dict[int, Any] = {id(self._generator): self._generator}
        for owner, name, part in _parts(env):
            is_table = name == "P" and type(owner).__module__.startswith("gymnasium.envs.toy_text")
            if isinstance(part, np.random.Generator):
                shared[id(part)] = self._generator
            elif is_table or isinstance(part, Space | EnvSpec):
                shared[id(part)] = part
        return shared


def _unchecked(env: Any) -> Any:
    """Take out the checks that `gymnasium.make` adds, which each copy would run again."""
    from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

    def inner(part: Any) -> Any:
        return inner(part.env) if type(part) in (OrderEnforcing, PassiveEnvChecker) else part

    for owner, name, part in list(_parts(env)):
        vars(owner)[name] = inner(part)
    return inner(env)


def _parts(env: Any) -> Iterator[tuple[Any, str, Any]]:
    """Yield each attribute of an environment and of those inside it, after its owner and name."""
    from gymnasium import Env

    owners = [env]
    for owner in owners:
        for name, part in vars(owner).items():
            yield owner, name, part
            if isinstance(part, Env) and all(part is not known for known in owners):
                owners.append(part)
