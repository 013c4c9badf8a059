"""Finding SWI-Prolog and our own Prolog files."""

import locale
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from rrl.errors import RRLError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries prolog/ inside the package; a checkout has it alongside.
PROLOG_FOLDER = (
    _PACKAGE / "prolog" if (_PACKAGE / "prolog").is_dir() else _PACKAGE.parent / "prolog"
)

_HOW_TO_INSTALL = """Install version 9.0.4 or later, so that `swipl` is on your PATH:
  Debian, Ubuntu:  sudo apt-get install swi-prolog-nox
  macOS:           brew install swi-prolog
  conda:           conda install -c conda-forge swi-prolog"""


def find_swipl() -> str:
    """Return the path of `swipl`, looking first in this Python's own environment."""
    places = os.pathsep.join([str(Path(sys.prefix) / "bin"), os.environ.get("PATH", "")])
    swipl = shutil.which("swipl", path=places)
    if swipl is None:
        raise RRLError(f"SWI-Prolog was not found. {_HOW_TO_INSTALL}")
    return swipl


@cache  # starting Prolog changes the locale
def text_environment() -> dict[str, str]:
    """Return the variables that let SWI-Prolog name any file. Under `LC_ALL=C` it cannot."""
    return {"LC_ALL": "C.UTF-8"} if locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX") else {}


def pyswip_environment() -> dict[str, str]:
    """Return the variables that make pyswip load that `swipl`; a mismatched pair would abort."""
    swipl, text = find_swipl(), text_environment()
    clean = {name: value for name, value in os.environ.items() if name != "SWI_HOME_DIR"}
    command = swipl, "--dump-runtime-variables"
    dump = subprocess.run(command, capture_output=True, text=True, env=clean | text, check=False)
    facts = dict(re.findall(r'^(\w+)="(.*)";$', dump.stdout, re.MULTILINE))
    if "PLVERSION" not in facts:
        raise RRLError(f"{swipl} does not start: {dump.stderr.strip() or dump.returncode}")
    if int(facts["PLVERSION"]) < 90004 or not facts.get("PLLIBSWIPL"):
        raise RRLError(f"{swipl} is too old, or has no shared library. {_HOW_TO_INSTALL}")
    return text | {"LIBSWIPL_PATH": facts["PLLIBSWIPL"], "SWI_HOME_DIR": facts["PLBASE"]}
