"""Filling the page templates. Every value is escaped, and the pages' policy forbids scripts and the network."""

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
    """As in "31 students never roll a six" and "1 student never rolls a six"."""
    if count != 1:
        return f"{count} students {doing}".strip()

    def singular(verb: re.Match[str]) -> str:
        regular = re.sub("(?<=[^aeiou])y$", "ie", verb[2]) + ("es" if re.search("([osxz]|[cs]h)$", verb[2]) else "s")
        return verb[1] + {"have": "has", "are": "is", "cannot": "cannot", "can": "can"}.get(verb[2], regular)

    return "1 student " + re.sub(r"^((?:never |always |only |also )?)(\w+)", singular, doing) if doing else "1 student"


_templates.filters.update(points=lambda value: f"{round(value, 2):g}", message=_message, students=_students)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
