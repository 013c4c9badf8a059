"""Learn Gymnasium's Taxi: `python examples/taxi.py`. What the facts mean is in taxi.pl."""

from pathlib import Path

import gymnasium

import rrl
from rrl.world.gym_adapter import GymWorld

TAXI = max(name for name in gymnasium.registry if name.startswith("Taxi-"))  # the newest version
STOPS = "red", "green", "yellow", "blue"
ACTIONS = "move(south)", "move(north)", "move(east)", "move(west)", "pickup", "dropoff"


def facts(observation: int) -> list[str]:
    rest, destination = divmod(observation, 4)
    cell, passenger = divmod(rest, 5)
    row, column = divmod(cell, 5)
    return [
        f"taxi({row},{column})",
        "aboard" if passenger == 4 else f"waiting({STOPS[passenger]})",
        f"destination({STOPS[destination]})",
    ]


def taxi() -> GymWorld:
    return rrl.from_gymnasium(TAXI, Path(__file__).with_suffix(".pl"), facts=facts, actions=ACTIONS)


if __name__ == "__main__":
    policy = rrl.train(taxi(), seed=0).policy
    print(policy, rrl.evaluate(policy, episodes=1000), sep="\n\n")
