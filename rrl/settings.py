"""Settings are frozen dataclasses, whose fields say what they mean and what they may be."""

import dataclasses
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from rrl.errors import RRLError, unknown

T = TypeVar("T")


def setting(
    default: T, help: str, *, low: float = 0, high: float = math.inf, among: tuple[str, ...] = ()
) -> T:
    """Declare a setting, of the same type as its default."""
    limits = {"help": help, "low": low, "high": high, "among": among}
    return dataclasses.field(default=default, metadata=limits)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Refuses a value of the wrong type, or out of range."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, rule = getattr(self, field.name), field.metadata
            kind: Any = type(field.default)
            if kind is bool:
                valid, wanted = isinstance(value, bool), "true or false"
            elif kind is str:
                valid, wanted = value in rule["among"], f"one of {', '.join(rule['among'])}"
            else:
                number = isinstance(value, Integral if kind is int else Real)
                valid = (
                    number and not isinstance(value, bool) and rule["low"] <= value <= rule["high"]
                )
                wanted = f"a{' whole' * (kind is int)} number from {rule['low']}"
                wanted += f" to {rule['high']}" if rule["high"] < math.inf else " up"
            if not valid:
                raise RRLError(f"the setting {field.name} must be {wanted}, not {value!r}")
            object.__setattr__(self, field.name, kind(value))

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        for name in values:
            if name not in cls.names():
                fields = dataclasses.fields(cls)
                lines = (f"  {f.name} ({f.default}): {f.metadata['help']}" for f in fields)
                raise RRLError("\n".join([str(unknown("setting", name, cls.names())), *lines]))
        return cls(**values)


S = TypeVar("S", bound=Settings)


def with_defaults(settings: type[S], **defaults: Any) -> type[S]:
    """Return the same settings with other defaults."""
    old = {field.name: field for field in dataclasses.fields(settings)}
    fields = [
        (name, type(value), dataclasses.field(default=value, metadata=old[name].metadata))
        for name, value in defaults.items()
    ]
    return dataclasses.make_dataclass(
        settings.__name__, fields, bases=(settings,), frozen=True, kw_only=True
    )


def must_be_seconds(seconds: float | None) -> None:
    """Check a time limit, if there is one."""
    if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < 1e9):
        raise RRLError(f"seconds must be a number above 0, not {seconds!r}")
