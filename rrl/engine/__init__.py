"""The bridge to SWI-Prolog: the only code that imports pyswip. Prolog starts on the first call."""

from rrl.engine.bridge import (
    ask,
    call,
    exclusively,
    inference_limit,
    lines,
    query_each,
    set_inference_limit,
    version,
)
from rrl.engine.locate import PROLOG_FOLDER, find_swipl, text_environment
from rrl.engine.names import NamePool

__all__ = [
    "PROLOG_FOLDER",
    "NamePool",
    "ask",
    "call",
    "exclusively",
    "find_swipl",
    "inference_limit",
    "lines",
    "query_each",
    "set_inference_limit",
    "text_environment",
    "version",
]
