"""Calls into Prolog: inputs in, one text out, errors as exceptions.

A predicate is named `"file:name"`, for `name` in `prolog/bridge/file.pl`, whose module is
`rrl_file`; the file may be in a folder. Its last argument is its result. Inputs cross as data,
never as part of a goal: a `str` is an atom, and lists and compounds are terms.

Users' code runs under an inference limit, so every call returns soon, and Ctrl-C arrives then.
"""

import ctypes
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rrl.engine.library import CATCH, UTF8_STRING, UTF8_TEXT, start_prolog
from rrl.engine.locate import PROLOG_FOLDER
from rrl.errors import PrologError, RRLError
from rrl.logic import terms

_turn = threading.RLock()
_bridge: "_Bridge | None" = None


def call(predicate: str, *inputs: terms.Value) -> str:
    """Call a predicate whose result is atomic, and return that as text."""
    return _served("text", predicate, inputs)


def lines(predicate: str, *inputs: terms.Value) -> list[str]:
    """Call a predicate whose result is a list, and return each item as Prolog text."""
    return _served("lines", predicate, inputs).split("\n")[:-1]


def ask(predicate: str, *inputs: terms.Value) -> Any:
    """Call a predicate whose result is any term, and return that term."""
    return terms.parse(_served("term", predicate, inputs))


def query_each(goals: Iterable[str]) -> list[bool]:
    """Say whether each goal has a solution, by pyswip's own slow route. It is only a baseline."""
    with exclusively():
        from pyswip import Prolog

        return [bool(list(Prolog.query(goal, maxresult=1))) for goal in goals]


@contextmanager
def exclusively() -> Iterator[None]:
    """Keep other threads waiting, for work that leaves something in Prolog between its calls."""
    bridge = _running()
    with _turn:
        if bridge.own.is_attached:
            yield
            return
        try:
            bridge.attach()
            yield
        finally:
            bridge.detach()


def set_inference_limit(limit: int) -> None:
    """Bound each call of a world's own code. The default is 50 million inferences."""
    call("serve:change_flag", "rrl_inference_limit", limit)


@contextmanager
def inference_limit(limit: int) -> Iterator[None]:
    """Lower the limit for a while."""
    with exclusively():
        before = int(call("serve:flag", "rrl_inference_limit"))
        set_inference_limit(min(limit, before))
        try:
            yield
        finally:
            set_inference_limit(before)


def version() -> str:
    """Return SWI-Prolog's version, as in `9.0.4`."""
    number = int(call("serve:flag", "version"))
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


def _served(format_: str, predicate: str, inputs: tuple[terms.Value, ...]) -> str:
    bridge = _running()
    with _turn if bridge.own.is_attached else exclusively():
        return bridge.call(format_, predicate, inputs)


def _running() -> "_Bridge":
    global _bridge
    if _bridge is None:
        with _turn:
            _bridge = _bridge or _Bridge()
    if _bridge.process != os.getpid():
        raise RRLError("Prolog cannot be used after a fork: start processes with `spawn` or joblib")
    return _bridge


class _Own(threading.local):
    engine: ctypes.c_void_p | None = None
    is_attached = False


class _Bridge:
    """The one Prolog. It keeps the current state, so threads take turns.

    Each has an engine of its own, since an engine knows the C stack of the first that ran it.
    """

    def __init__(self) -> None:
        self.process = os.getpid()
        self.own = _Own()
        self._spent: list[int | None] = []
        """The engines of threads that have ended."""
        self._c = c = start_prolog()
        self._names: dict[str, tuple[int, int]] = {}
        self._formats = {name: c.PL_new_atom(name.encode()) for name in ("text", "lines", "term")}
        self._tuples = [c.PL_new_functor(c.PL_new_atom(b"inputs"), n) for n in range(16)]
        self._mark, self._length = ctypes.c_size_t(), ctypes.c_size_t()
        self._text = ctypes.c_void_p()
        self._load_server()
        self._serve = c.PL_predicate(b"serve", 6, b"rrl_serve")
        self.call("text", "serve:embed", (str(PROLOG_FOLDER / "runtime"),))
        self.own.engine = ctypes.c_void_p()
        c.PL_set_engine(None, ctypes.byref(self.own.engine))

    def attach(self) -> None:
        c, own = self._c, self.own
        if own.engine is None:
            while self._spent:
                c.PL_destroy_engine(self._spent.pop())
            own.engine = ctypes.c_void_p(c.PL_create_engine(None))
            weakref.finalize(own.engine, self._spent.append, own.engine.value)
        if not own.engine or c.PL_set_engine(own.engine, None):
            raise RRLError("SWI-Prolog could not start an engine for this thread")
        own.is_attached = True

    def detach(self) -> None:
        """Prolog would clean up after a thread that ended with its engine, out of turn."""
        if threading.current_thread() is not threading.main_thread():
            self.own.is_attached = False
            self._c.PL_set_engine(None, None)

    def _load_server(self) -> None:
        c, path = self._c, os.fsencode(PROLOG_FOLDER / "bridge" / "serve.pl")
        argument = c.PL_new_term_refs(1)
        c.PL_put_chars(argument, UTF8_STRING, len(path), path)
        loader = c.PL_predicate(b"ensure_loaded", 1, b"rrl_boot")
        if not c.PL_call_predicate(None, CATCH, loader, argument):
            raise RRLError(f"SWI-Prolog could not load {os.fsdecode(path)}")

    def _name(self, predicate: str) -> tuple[int, int]:
        file, name = predicate.split(":")
        if file != "serve":
            self.call("text", "serve:load", (str(PROLOG_FOLDER / "bridge" / f"{file}.pl"),))
        atom = self._c.PL_new_atom
        self._names[predicate] = (
            atom(f"rrl_{file.rpartition('/')[2]}".encode()),
            atom(name.encode()),
        )
        return self._names[predicate]

    def call(self, format_: str, predicate: str, inputs: tuple[terms.Value, ...]) -> str:
        c = self._c
        module, name = self._names.get(predicate) or self._name(predicate)
        frame = 0
        try:
            # Without the mark, each reply would leak a buffer, and the millionth abort.
            c.PL_mark_string_buffers(ctypes.byref(self._mark))
            frame = c.PL_open_foreign_frame()
            slot = c.PL_new_term_refs(6 + len(inputs))
            c.PL_put_atom(slot, self._formats[format_])
            c.PL_put_atom(slot + 1, module)
            c.PL_put_atom(slot + 2, name)
            c.PL_put_int64(slot + 3, self._put(slot + 6, inputs))
            c.PL_cons_functor_v(slot + 4, self._tuples[len(inputs)], slot + 6)
            if not c.PL_call_predicate(None, CATCH, self._serve, slot):
                raise PrologError(f"the call to {predicate} was aborted")
            c.PL_get_nchars(
                slot + 5, ctypes.byref(self._length), ctypes.byref(self._text), UTF8_TEXT
            )
            reply = ctypes.string_at(self._text, self._length.value).decode(errors="surrogatepass")
        finally:
            if frame:
                c.PL_discard_foreign_frame(frame)
                c.PL_release_string_buffers_from_mark(self._mark)
        if reply[0] == "!":
            raise PrologError(reply[1:])
        return reply[1:]

    def _put(self, first: int, inputs: tuple[terms.Value, ...]) -> int:
        """Fill the slots; return a mask of those that hold the text of a term."""
        written = 0
        for index, value in enumerate(inputs):
            if type(value) is not str:
                if type(value) is int and -(2**63) <= value < 2**63:
                    self._c.PL_put_int64(first + index, value)
                    continue
                value = terms.show(value)
                written |= 1 << index
            # It crosses as a string: an atom made from here would never be collected.
            data = value.encode(errors="replace")
            self._c.PL_put_chars(first + index, UTF8_STRING, len(data), data)
        return written
