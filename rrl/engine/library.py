"""Starting SWI-Prolog through pyswip, and the few C functions that the bridge calls."""

import atexit
import ctypes as c
import locale
import os
import sys
from typing import Any

from rrl.engine.locate import pyswip_environment
from rrl.errors import RRLError

# From SWI-Prolog.h. Some of pyswip's own constants and signatures are wrong.
UTF8_STRING = 6 | 0x100000
UTF8_TEXT = 0x1 | 0x2 | 0x100000
CATCH = 0x8  # not PL_Q_NODEBUG, which silences the hook that finds an error's line

_WORD = c.c_size_t
_SIGNATURES: dict[str, list[Any]] = {
    "PL_open_foreign_frame": [_WORD],
    "PL_discard_foreign_frame": [None, _WORD],
    "PL_mark_string_buffers": [None, c.c_void_p],
    "PL_release_string_buffers_from_mark": [None, _WORD],
    "PL_new_term_refs": [_WORD, c.c_int],
    "PL_new_atom": [_WORD, c.c_char_p],
    "PL_new_functor": [_WORD, _WORD, _WORD],
    "PL_put_atom": [c.c_int, _WORD, _WORD],
    "PL_put_chars": [c.c_int, _WORD, c.c_int, _WORD, c.c_char_p],
    "PL_put_int64": [c.c_int, _WORD, c.c_int64],
    "PL_cons_functor_v": [c.c_int, _WORD, _WORD, _WORD],
    "PL_get_nchars": [c.c_int, _WORD, c.c_void_p, c.c_void_p, c.c_uint],
    "PL_create_engine": [c.c_void_p, c.c_void_p],
    "PL_destroy_engine": [c.c_int, c.c_void_p],
    "PL_set_engine": [c.c_int, c.c_void_p, c.c_void_p],
    "PL_predicate": [c.c_void_p, c.c_char_p, c.c_int, c.c_char_p],
    "PL_call_predicate": [c.c_int, c.c_void_p, c.c_int, c.c_void_p, _WORD],
}


def start_prolog() -> Any:
    """Start Prolog, and return its C library with our own signatures."""
    # Hiding the home folder keeps the user's init.pl, and its flags, out of our process.
    changes = pyswip_environment() | {"HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull}
    environment, argv, exit_ = dict(os.environ), sys.argv, sys.exit
    numeric = locale.setlocale(locale.LC_NUMERIC)
    os.environ.update(changes)
    sys.argv = ["rrl"]
    try:
        from pyswip import core
    except Exception as error:
        raise RRLError(f"SWI-Prolog could not be started: {error}") from error
    finally:
        sys.argv, sys.exit = argv, exit_
        locale.setlocale(locale.LC_NUMERIC, numeric)
        for name in changes:
            del os.environ[name]
        os.environ.update(environment)
    # pyswip's clean-up can crash at exit.
    atexit.unregister(core.cleanupProlog)
    library = c.CDLL(core._path)
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library
