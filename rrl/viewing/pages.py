"""The macros of `page.html`, as functions that return HTML."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader

_environment = Environment(
    loader=PackageLoader("rrl", "viewing"), autoescape=True, trim_blocks=True
)
_environment.globals["base64"] = lambda data: b64encode(data).decode()
pages: Any = _environment.get_template("page.html").module
