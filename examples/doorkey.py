"""Learn MiniGrid's DoorKey on small grids, and play large ones: `python examples/doorkey.py`.

It needs `pip install minigrid`. What the facts mean is in doorkey.pl.
"""

from pathlib import Path
from typing import Any

import gymnasium
from minigrid.core.constants import IDX_TO_OBJECT, STATE_TO_IDX
from minigrid.wrappers import FullyObsWrapper

import rrl
from rrl.world.gym_adapter import GymWorld

ACTIONS = {"go(left)": 0, "go(right)": 1, "go(ahead)": 2, "pickup": 3, "toggle": 5}


def environment(size: int) -> Any:
    return FullyObsWrapper(gymnasium.make("MiniGrid-DoorKey-5x5-v0", size=size))


def facts(observation: dict[str, Any]) -> list[str]:
    """The view hides what the agent stands on, and what it carries."""
    found = [f"facing({observation['direction']})"]
    for x, column in enumerate(observation["image"].tolist()):
        for y, (kind, _, state) in enumerate(column):
            name, cell = IDX_TO_OBJECT[kind], f"c({x},{y})"
            is_floor = name in ("empty", "agent") or (
                name == "door" and state == STATE_TO_IDX["open"]
            )
            found += [f"at({cell})"] * (name == "agent")
            found += [f"{'floor' if is_floor else name}({cell})"] * (name != "wall")
    return found + ["has_key"] * all(not fact.startswith("key(") for fact in found)


def doorkey() -> GymWorld:
    vocabulary = Path(__file__).with_suffix(".pl")
    return rrl.from_gymnasium(environment, vocabulary, facts=facts, actions=ACTIONS, size=[5, 6])


if __name__ == "__main__":
    run = rrl.train(doorkey(), seed=0, grow=False)
    print(run.policy, f"Learned from {run.steps:,} steps.", sep="\n\n")
    print(rrl.evaluate(run.policy, parameters={"size": 16}, episodes=20))
