"""Reading rules.toml."""

import tomllib
from typing import Any

from doublesix import suites
from doublesix.checking.tuning import tuned
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.suites import Suite


def read_rules(course: Course) -> dict[str, dict[str, Any]]:
    """The file's tables by suite name. Every table is checked, also those of assignments not being released."""
    path = course.root / "rules.toml"
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except UnicodeError:
        raise Refusal("rules.toml is not in UTF-8, as TOML must be; save it as UTF-8 and release again.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"rules.toml is not valid TOML ({error}); correct it and release again.") from None
    known = {suite.name: suite for suite in suites.everything(course.checks)}
    for name, table in tables.items():
        if name not in known or not isinstance(table, dict):
            sections = ", ".join(f"[{key}]" for key, suite in known.items() if suite.rules(None))
            raise Refusal(f"rules.toml: `{name}` is not a section; put each rule under one of {sections}.")
        vetted(known[name], table)
    return tables


def vetted(suite: Suite, table: dict[str, Any]) -> Any:
    """The suite's rules, once its judges agree that they can tell right from wrong under them."""
    try:
        judges = suite.module("judges")
    except Exception as error:
        raise Refusal(f"The checks in {suite.path} cannot be loaded ({error!r}); correct them.") from error
    try:
        rules = suite.rules(table)
        with tuned(judges, suite.tuning(table)):
            if hasattr(judges, "vet"):
                judges.vet(rules)
    except ValueError as error:
        raise Refusal(f"rules.toml, [{suite.name}]: {str(error).rstrip('.')}.") from None
    return rules
