"""Filling the page templates. Every value is escaped, and the pages' policy forbids scripts and the network."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_templates = Environment(
    loader=PackageLoader("doublesix.pages", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["points"] = lambda value: f"{round(value, 2):g}"


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
