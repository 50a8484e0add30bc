"""Filling the page templates. Every value is escaped, and the pages' policy forbids scripts and the network."""

import base64
import hashlib
import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

_templates = Environment(
    loader=PackageLoader("doublesix.pages", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _message(text: str) -> Markup:
    """A check's message: a paragraph for each line, with `names` and indented lines as code."""
    lines = [re.sub("`([^`]+)`|^    (.+)", r"<code>\1\2</code>", str(escape(line))) for line in text.splitlines()]
    return Markup("".join(f"<p>{line}</p>" for line in lines))


def _students(count: int, doing: str = "") -> str:
    """`doing` is written for the plural, as in "31 students never roll a six"."""
    if count == 1:
        return f"Students who {doing}: 1" if doing else "1 student"
    return f"{count} students {doing}".strip()


_templates.filters.update(points=lambda value: f"{round(value, 2):g}", message=_message, students=_students)


def script_policy(*scripts: str) -> str:
    """The clause of a Content-Security-Policy that lets just these run."""
    digests = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    return "script-src " + " ".join(f"'sha256-{digest}'" for digest in digests)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
