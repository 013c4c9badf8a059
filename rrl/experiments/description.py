"""A comparison, as a TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from rrl.errors import RRLError, unknown
from rrl.formats.assignments import read_assignments
from rrl.formats.files import read_text

_KEYS: dict[str, Any] = {
    "world": str,
    "learners": list[str] | str,
    "seeds": int | list[int],
    "seconds": float,
    "at": list[float] | float,
    "guide": list[str] | str,
    "variants": dict[str, dict[str, Any]],
    **dict.fromkeys(("episodes", "test_episodes", "test_max_steps"), int),
    **dict.fromkeys(("parameters", "settings", "curriculum", "vary", "test_on"), dict),
}


def read_comparison(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the keywords for `compare` that a file gives. Its paths start from its own folder."""
    path = Path(path)
    text = read_text(path)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise RRLError(f"{path}:{line[1] if line else len(text.splitlines())}: {error}") from error

    def refused(key: str, cause: object) -> RRLError:
        found = re.search(rf"^([^#\n]*[ \t\[{{.,])?{re.escape(key)}\s*[=\].]", text, re.MULTILINE)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        return RRLError(f"{path}:{line}: {cause}")

    def converted(key: str, value: Any, guide: bool = False) -> Any:
        if isinstance(value, dict):
            return {name: converted(name, each, name == "guide") for name, each in value.items()}
        if isinstance(value, list):
            return [converted(key, each, guide) for each in value]
        if guide:
            return path.parent / str(value)
        if isinstance(value, str) and re.fullmatch(r"-?\d+\.\.-?\d+", value):
            return read_assignments([f"range={value}"])["range"]
        if not isinstance(value, str | int | float):
            raise refused(key, f"{key} cannot be a date or a time")
        return value

    for key, value in data.items():
        if key not in _KEYS:
            raise refused(key, unknown("key", key, _KEYS))
        try:
            msgspec.convert(value, _KEYS[key])
        except msgspec.ValidationError as error:
            raise refused(key, f"{key}: {error}") from error
    if "world" not in data:
        raise refused("world", 'name the world, as in world = "blocks"')
    options: dict[str, Any] = converted("", data)
    if Path(data["world"]).suffix:
        options["world"] = path.parent / data["world"]
    return keywords(options)


def keywords(options: dict[str, Any]) -> dict[str, Any]:
    """Merge the tables `parameters` and `settings` into the other keywords."""
    merged = {n: v for n, v in options.items() if n not in ("parameters", "settings")}
    reserved = {*_KEYS, "measure", "out", "overwrite", "jobs", "scheduler", "on_progress"}
    for name, value in [
        *options.get("parameters", {}).items(),
        *options.get("settings", {}).items(),
    ]:
        if name in reserved:
            raise RRLError(f"{name} is not a parameter of the world or a setting of the learner")
        merged[name] = value
    return merged
