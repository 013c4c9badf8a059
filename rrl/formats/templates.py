"""The Prolog programs in `prolog/templates`, which are filled in with what was learned."""

from functools import cache
from string import Template

from rrl.engine import PROLOG_FOLDER
from rrl.formats.files import read_text


def filled(name: str, **values: object) -> str:
    return _template(name).substitute(values).rstrip() + "\n"


@cache
def _template(name: str) -> Template:
    return Template(read_text(PROLOG_FOLDER / "templates" / f"{name}.pl"))
