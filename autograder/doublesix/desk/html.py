"""The desk's pages, from the files in page/. Their policy lets only our own scripts run, and loads nothing."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from doublesix.pages import markup
from doublesix.pages.html import script_policy

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def desk_page(data: Mapping[str, Any], store: str, home: str = "") -> str:
    """`store` is the script that keeps the marks: "served" or "packed"."""
    scripts = [_read(f"{name}.js") for name in ("dom", store, "marks", "queue", "view", "dialogs", "marking", "keys")]
    policy = f"{_POLICY}; {script_policy(*scripts)}" + "; connect-src 'self'" * (store == "served")
    return _render("desk.html", policy=policy, data=data, scripts=scripts, home=home)


def assignments_page(sizes: Mapping[str, int], home: str, refusal: str = "") -> str:
    return _render("assignments.html", policy=_POLICY, sizes=sizes, home=home, refusal=refusal)


def _render(name: str, **values: Any) -> str:
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_read(name))
    return template.render(values, style=markup.STYLE + _read("desk.css"))


def _read(name: str) -> Markup:
    return Markup((files("doublesix.desk") / "page" / name).read_text(encoding="utf-8"))
