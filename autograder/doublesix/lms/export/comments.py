"""The markers' comments and reasons as they go out: as text, or as the HTML that a system's feedback column holds."""

import html
import re
import unicodedata

from doublesix.grading.results import Result


def said_to(result: Result, by_cell: dict[tuple[str, str], dict[str, str]]) -> list[str]:
    """Lines, in the notebook's order. `by_cell` is from `read_comments`, which has those on cells without points."""
    notebooks, lines = dict.fromkeys(check.notebook for check in result.checks), []
    for notebook in notebooks:
        rest = dict(by_cell.get((result.student, notebook), {}))
        found = []
        for check in (check for check in result.checks if check.notebook == notebook):
            rest.pop(check.id, None)
            why = check.why and f"Marked {check.score:g} of {check.max_score:g} by hand: {check.why}"
            found += [(check.part, text) for text in (rest.pop(check.part, ""), check.comment, why)]
        prefix = f"{notebook}/" * (len(notebooks) > 1)
        lines += [f"{prefix}{part}: {text.strip()}" for part, text in [*found, *rest.items()] if text.strip()]
    return "\n".join(lines).expandtabs(4).splitlines()


def as_html(lines: list[str]) -> str:
    """One line of ASCII, which fits a sheet in any encoding and is no formula."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", "<br>".join(map(html.escape, lines)))
    return f"<p>{text}</p>".encode("ascii", "xmlcharrefreplace").decode()


def reads_the_same(one: str, other: str) -> bool:
    """A system may give back what it took with other tags, or none."""
    return _bare(one) == _bare(other)


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", html.unescape(re.sub("<[^>]*>", "", text))).split())
