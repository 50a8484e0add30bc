"""Telling from the numbers in an answer that it was written for the standard rules, or an earlier term's."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from doublesix import suites
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.grading.assignment import Assignment
from doublesix.notebooks.cells import check_lines
from doublesix.notebooks.generated import values

EARLIER = "earlier-rules.toml"


@dataclass
class Term:
    title: str
    changed: dict[str, tuple[Any, Any]]
    """Each rule that differs, with its value then and now."""

    def followed(self, written: Collection[float], usual: Collection[float]) -> dict[str, Any]:
        """The rules of that term whose numbers are `written` while this term's are not, if that is telling.

        `usual` are the numbers of this term's solution. A 10 may be the old fine or a square, so it takes several.
        """
        found = {
            key: then
            for key, (then, now) in self.changed.items()
            if numbers(then) and numbers(then) <= {*written} and not numbers(now) <= {*written}
        }
        telling = any(numbers(then) - {*usual} for then in found.values())
        return found if telling or len(found) >= max(2, min(3, len(self.changed))) else {}


def numbers(value: Any) -> set[float]:
    """Without signs, since -125 may be written `cash -= 125`."""
    return {abs(one) for one in (value if isinstance(value, list) else [value]) if isinstance(one, int | float)}


def other_terms(course: Course, assignment: Assignment) -> list[Term]:
    lines = [line for template in assignment.templates.values() for line in check_lines(template.graded)]
    in_force = {suites.locate(line.name, course.checks)[0]: line.rules for line in lines}
    path, terms = course.root / EARLIER, []
    try:
        earlier = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("term", []) if path.is_file() else []
        for number, tables in enumerate([dict[str, Any](), *earlier]):
            title = f"the rules of earlier term {number}" if number else "the standard rules"
            for suite, rules in in_force.items():
                now = values(suite.rules(rules))
                then = values(suite.rules(None)) | tables.get(suite.name, {})
                terms.append(Term(title, {key: (then[key], now[key]) for key in now if then[key] != now[key]}))
    except (ValueError, TypeError, AttributeError) as error:
        raise Refusal(
            f"{EARLIER} cannot be read ({error}). Give it a [[term]] for each term, with tables as in rules.toml."
        ) from error
    return terms
