"""TeX as MathML, which a browser sets with no script."""

import functools
import html
import re
from xml.etree.ElementTree import Element, tostring

import nh3
from latex2mathml.converter import convert_to_element

PATTERN = r"""
    \$\$(?P<display>.{1,4000}?)\$\$
  | (?!\\\[(?!\w_)[\w\ ,.-]*+\\\])                  # Markdown's own escape: \[1\]
    \\\\?\[(?P<bracketed>.{1,4000}?)\\\\?\]
  | \\\\?\((?P<bracketed_inline>.{1,4000}?)\\\\?\)
  | (?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\}.{0,4000}?\\end\{(?P=name)\})
  | (?!\$\d[^$\\]*(?:\$\d|[\s(]\$[\w\\]))           # money: $100 and $50; $100, so $x$
    (?!(?<=\d)\$[\s.,;)][^$\\]*\d\$)                # money: 100$ and 50$
    \$(?P<inline>(?:\\.|(?!\n[ \t]*\n)[^$\\`]){1,4000}+)\$
"""
"""For `re.VERBOSE` and `re.DOTALL`. A longer formula is left as it was written."""

_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"),
}
_WORDS = {
    *("displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "largeop", "movablelimits"),
    *("columnalign", "notation", "linebreak"),
}
_LENGTHS = {"width", "linethickness", "minsize", "maxsize"}
_ENVIRONMENTS = {"align": "align*", "aligned": "align*", "alignat": "align*", "eqnarray": "align*", "split": "align*"}
_ENVIRONMENTS |= dict.fromkeys(("equation", "displaymath", "gather", "gathered", "multline"), "matrix")
_ARGUMENTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2) | {"msubsup": 3, "munderover": 3}
_MACRO = re.compile(r"\\(?:def|(?:re)?newcommand|newenvironment)(?![a-z])")
_BREAKS = {*"=≈+<>≤≥⇒⟹"}
_DEEPEST = 40


def show(found: re.Match[str]) -> str:
    """A match of `PATTERN`. What cannot be set is shown as it was written."""
    inline = found["inline"] or found["bracketed_inline"]
    tex = inline or found["display"] or found["bracketed"] or found["environment"]
    tex = re.sub(r"&(?:lt|gt|amp|#10);", lambda entity: html.unescape(entity[0]), tex)  # as it stands within HTML
    mathml = _mathml(tex, not inline) or f"<code>{html.escape(found[0])}</code>"
    return f'<span class="formula{"" if inline else " displayed"}">{mathml}</span>'


@functools.lru_cache(maxsize=4096)
def _mathml(tex: str, displayed: bool) -> str:
    if _MACRO.search(tex):  # a few lines of macros can expand without end
        return ""
    tex = re.sub(r"\\(begin|end)\{(\w+)\*?\}", lambda m: rf"\{m[1]}{{{_ENVIRONMENTS.get(m[2], m[2])}}}", tex)
    tex = re.sub(r"\\label\{[^{}]*\}", "", tex)
    tex = re.sub(r"(?<=\d)( ?)%", r"\1\\%", tex)  # or TeX would hide the rest of the line as a comment
    try:
        row = convert_to_element(tex, display="block" if displayed else "inline")[0]
        _tidy(row)
    except Exception:  # the library's errors share no base, and bad TeX raises built-in ones too
        return ""
    # Browsers do not break a formula across lines, so a long one is set in pieces.
    pieces = [Element("math", displaystyle=str(displayed).lower())]
    for child in row:
        if child.text in _BREAKS and len("".join(pieces[-1].itertext())) > 8:
            child.set("form", "infix")
            pieces.append(Element("math", pieces[0].attrib))
        pieces[-1].append(child)
    written = (tostring(piece, encoding="unicode") for piece in pieces)
    return "<wbr>".join(nh3.clean(piece, tags=_TAGS, attributes={"*": _WORDS | _LENGTHS}) for piece in written)


def _tidy(element: Element, depth: int = 0) -> None:
    """Leave plain text and modest lengths. The library writes entities, and passes on unknown commands."""
    if depth > _DEEPEST or (element.tag == "mi" and re.match(r"\\.|&$", element.text or "")):
        raise ValueError(element.text)
    if len(element) != _ARGUMENTS.get(element.tag, len(element)):
        raise ValueError(element.tag)
    element.text = html.unescape(element.text or "")
    if element.tag == "mtext":
        element.text = re.sub(r"\\([$%&_#{}])", r"\1", element.text)
    elif element.tag == "mi" and element.text.isascii() and len(element.text) > 1:  # log and sin stand apart
        element.text = f"\u2009{element.text}\u2009"
    for name in _LENGTHS & element.attrib.keys():
        if not re.fullmatch(r"0|[0-3]?(\.\d+)?(em|ex|pt|px)", element.attrib[name]):
            del element.attrib[name]
    for child in element:
        _tidy(child, depth + 1)
