"""Reading run folders of earlier formats, as plain data of the present one.

Format 1 held a literal as Prolog text with a `{}` for each variable, and had a learner of its own
for each of `replay`, `rollout` and `pddl`.
"""

import json
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from rrl import engine
from rrl.formats.records import plain
from rrl.logic.literals import read_literal


def upgraded_policy(data: dict[str, Any]) -> dict[str, Any]:
    if data["format"] > 1:
        return data
    policy: dict[str, Any] = data if data["kind"] == "table" else _logic(data)
    if policy["kind"] == "linear":
        policy["features"] = [
            [{"test": test, "variable": v} for test, v in each] for each in policy["gauges"]
        ]
    return policy


def upgraded_checkpoint(
    data: dict[str, Any], policy: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """`policy` gives the saved policy of the same folder, upgraded."""
    if data["format"] > 1:
        return data
    config = data["plan"]
    learner, settings, agent = config["learner"], config["settings"], data["agent"]
    if learner == "pddl":
        settings["play_price"] = settings.pop("price")
    if learner == "replay":
        agent = _replay(_logic(agent), data["agent_episodes"], policy())
    elif learner == "rollout":
        agent = _rollout(_logic(agent))
    elif learner == "pddl":
        agent = _pddl(_logic(agent), data["agent_episodes"], settings["discount"])
    elif learner != "table":
        agent = _logic(agent)
    return data | {"config": config, "agent": agent, "background": ""}


def _logic(data: Any) -> Any:
    """Convert each literal, tree, rule and TG snapshot, wherever it is."""
    match data:
        case [str(text), list(numbers)] if all(type(n) is int for n in numbers) and text.count(
            "{}"
        ) >= len(numbers):
            return _literal(text, tuple(numbers))
        case list():
            return list(map(_logic, data))
        case {"value": value}:
            return {"type": "Leaf", "value": value}
        case {"test": test, "yes": yes, "no": no}:
            return {"type": "Split", "test": _logic(test), "yes": _logic(yes), "no": _logic(no)}
        case {"scope": scope, "conditions": conditions}:
            parts = [{"test": _logic(test), "holds": holds} for test, holds in conditions]
            return {"scope": _logic(scope), "conditions": parts}
        case {"splits": splits, "offers": offers, "leaves": leaves}:
            sets = [[_logic(scope), _candidates(packed)] for scope, packed in offers]
            return {"splits": _logic(splits), "candidates": sets, "leaves": leaves}
        case dict():
            return {name: _logic(value) for name, value in data.items()}
    return data


@lru_cache(2**14)
def _literal(template: str, numbers: tuple[int, ...]) -> Any:
    """Prolog reads the text. Format 1 took `equal/2` for equality, so its policies still do."""
    names = [f"V{number}" for number in numbers]
    variables, goal = engine.ask(
        "serve:text_term", f"[[{','.join(names)}],({template.format(*names)})]"
    )
    return plain(read_literal(goal, dict(zip(variables, numbers, strict=True)), ["equal"]))


def _candidates(packed: Any) -> Any:
    lines = zlib.decompress(packed.tobytes()).splitlines()
    text = json.dumps([_logic(json.loads(line)) for line in lines])
    return np.frombuffer(zlib.compress(text.encode(), 1), np.uint8)


def _replay(agent: dict[str, Any], episodes: int, policy: dict[str, Any]) -> dict[str, Any]:
    """Its memory is kept whole, and its saved rules are the incumbent."""
    course = agent["course"]
    state = {name: course[name] for name in ("has_chance", "is_merged", "has_goal")}
    state |= {"episodes": episodes, "fitted_at": episodes}
    state |= {"success": course["boldness"], "end_tree": agent["trees"][1]}
    return _loop(
        "fitted_q",
        [state, agent["memory"]],
        {"q_tree": policy["q_tree"]},
        policy["rules"],
        course["has_goal"],
    )


def _rollout(agent: dict[str, Any]) -> dict[str, Any]:
    probes = agent["probes"]
    columns = (probes["table"][name].tolist() for name in ("values", "counts", "rounds"))
    rows = [
        [state, values[: len(state[1])], int(counts[0]), int(round_)]
        for state, values, counts, round_ in zip(probes["states"], *columns, strict=True)
    ]
    labeller = [{"rows": rows, "fine": probes["penalty"]}, probes["critic"]]
    return _loop("rollouts", labeller, {"next_search": agent["next_search"]}, agent["best"])


def _pddl(agent: dict[str, Any], rounds: int, discount: float) -> dict[str, Any]:
    labels = []
    for state, steps in agent["labels"]:
        left = np.where(np.array(steps) < 0, np.inf, steps)
        values = discount ** (left - 1)
        labels.append(
            [state, values.tolist(), np.minimum(np.sqrt(left - left.min()), 3).tolist(), True]
        )
    hard = [[[facts, [], False, "[]"], 0, limit] for facts, limit, _ in agent["hard"]]
    state = {"labels": labels, "hard": hard, "planned": agent["planned"]}
    state |= {"rounds": rounds, "share": float(bool(labels))}
    state["searched"] = {"objective": [True, 1, 0, False, 2, True] if labels else None}
    return _loop(
        "search", state, {"q_tree": agent["q_tree"], "library": agent["library"]}, agent["rules"]
    )


def _loop(
    labeller: str, state: Any, policy_class: Any, leader: Any, has_goal: bool = False
) -> dict[str, Any]:
    parts = {"labeller": [labeller, state], "policy_class": policy_class, "rounds_without": [0, 0]}
    return parts | {"candidates": [[leader, 0, []]], "evaluation": [[has_goal], 0, [], {}]}
