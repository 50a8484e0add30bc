"""A student's HTML, with nothing in it that runs, loads, or changes the page around it."""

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
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan", "align"},
    "th": {"colspan", "rowspan", "align"},
}
_SCHEMES = {"http", "https", "mailto", "data", "attachment"}
_FORMATTING = re.compile(r"(?i)<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]")
_MOST_TAGS = 5000
_MOST_COPIES = 300_000
_DEEPEST = 40

TAG = re.compile(r'<(/?)(\w+)((?:"[^"]*"|[^">])*)>')
"""Right only for what `clean` returns."""


class TooIntricate(ValueError):
    """Markup that would take long to read or to show."""


def clean(html: str) -> str:
    tags = html.count("<") - html.count("</")
    # An HTML parser may open each formatting tag again in every later element.
    if tags > _MOST_TAGS or tags * len(_FORMATTING.findall(html)) > _MOST_COPIES:
        raise TooIntricate
    cleaned, depth = nh3.clean(html, tags=_TAGS, attributes=_ATTRIBUTES, url_schemes=_SCHEMES), 0
    for closing, name, _ in TAG.findall(cleaned):
        depth += -1 if closing else name not in ("br", "hr", "img")
        if depth > _DEEPEST:
            raise TooIntricate
    return cleaned
