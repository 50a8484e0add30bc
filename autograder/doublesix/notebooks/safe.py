"""A student's HTML, with nothing in it that runs, loads, or changes the page around it."""

import html
import re

import nh3

_TAGS = {
    *("p", "div", "span", "br", "hr", "blockquote", "center", "pre", "details", "summary", "figure", "figcaption"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "a", "img"),
    *("b", "strong", "i", "em", "u", "s", "del", "ins", "mark", "sub", "sup", "code", "kbd", "samp", "tt", "var"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
_ATTRIBUTES = {
    "*": set[str](),
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "align"},
    "th": {"colspan", "rowspan", "align"},
}
_KNOWN = "|".join(sorted({*_TAGS, "font", "small", "big", "style", "section", "colgroup", "col"}))
_STRAY = re.compile(
    rf"""(?i)<(?!!--|/?(?:{_KNOWN})(?:\s++(?:(?!on)[\w-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++)|open))*+\s*+/?>)"""
)
_SCHEMES = {"http", "https", "mailto", "data", "attachment"}
_cleaner = nh3.Cleaner(tags=_TAGS, attributes=_ATTRIBUTES, url_schemes=_SCHEMES, link_rel=None)
_FORMATTING = re.compile(r"(?i)<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]")
LONGEST = 50_000
"""Characters of Markdown or code, pasted pictures aside. Anything longer is shown as plain text."""
_MOST_OPENINGS = 1000
_MOST_TAGS = 5000
_MOST_COPIES = 300_000
_DEEPEST = 40

TAG = re.compile(r'<(/?)(\w+)((?:"[^"]*+"|[^"<>]++)*+)>')
"""A tag as `clean` writes it."""


class TooIntricate(ValueError):
    """Markup that would take long to read or to show."""


def require_modest(markdown: str) -> None:
    """From each open bracket, open formula or space, a parser may search all the rest for its end."""
    if (
        len(markdown) > LONGEST
        or " " * _MOST_OPENINGS in markdown
        or len(re.findall(r"\[|\\\(|\\begin", markdown)) > _MOST_OPENINGS
    ):
        raise TooIntricate


def with_align(unsafe: str) -> str:
    """Markdown aligns a table's columns by a style, and no style is kept."""
    return re.sub(r'(<t[dh]) style="text-align:(\w+)"', r'\1 align="\2"', unsafe)


def spell_out(unsafe: str) -> str:
    """Show as text what `clean` would take out of prose, so that no word is lost from "a<b and c>d"."""
    return _STRAY.sub("&lt;", unsafe)


def clean(unsafe: str) -> str:
    tags = unsafe.count("<") - unsafe.count("</")
    # An HTML parser may open each formatting tag again in every later element.
    if tags > _MOST_TAGS or tags * len(_FORMATTING.findall(unsafe)) > _MOST_COPIES:
        raise TooIntricate
    cleaned, depth = _cleaner.clean(unsafe.encode(errors="replace").decode()), 0
    for closing, name, _ in TAG.findall(cleaned):
        depth += -1 if closing else name not in ("br", "hr", "img")
        if depth > _DEEPEST:
            raise TooIntricate
    return cleaned


def attributes(written: str) -> dict[str, str]:
    """From the last group of a `TAG`."""
    return {name: html.unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', written)}


def shows_something(cleaned: str) -> bool:
    return "<img" in cleaned or bool(TAG.sub("", cleaned).strip())
