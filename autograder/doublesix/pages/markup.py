"""A student's Markdown, code and outputs as HTML that runs nothing and loads nothing."""

import functools
import html
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import mistune
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from doublesix.grading.cell_scores import error_text
from doublesix.notebooks import pictures, safe
from doublesix.notebooks.cells import public_text
from doublesix.pages import formulas

STYLE = Markup((files("doublesix.pages") / "templates" / "markup.css").read_text(encoding="utf-8"))

_renderer = mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True)  # all is cleaned afterwards
_markdown = mistune.create_markdown(renderer=_renderer, plugins=["table", "strikethrough", "url"])
_as_typed = mistune.create_markdown(renderer=mistune.HTMLRenderer(allow_harmful_protocols=True), plugins=["url"])
_as_typed.block.rules = ["fenced_code", "blank_line"]
_as_typed.inline.rules = [rule for rule in _as_typed.inline.rules if rule not in ("emphasis", "escape", "inline_html")]
_lexer, _formatter = PythonLexer(stripnl=False), HtmlFormatter(linenos="inline", cssclass="code")
_FORMULA = re.compile(
    rf"""(?=[`~$\\])(?:
    ^(?P<fence>```++|~~~++).*?(?:^(?P=fence)|\Z) | (?<!`)(?P<ticks>`++)(?:(?!\n\n).){{1,2000}}?(?P=ticks)
    | (?P<formula>{formulas.PATTERN}) | (?P<dollar>\\\\?\$) | \\.)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SLOT = re.compile(r"zqslot(\d+)z")


def remark(text: str) -> Markup:
    """A marker's words. They have no preview, so "2*3*4" and "> 0.5" stay as typed; formulas, code and links work."""
    return prose(text, parser=_as_typed)


def prose(
    markdown: str, attachments: Mapping[str, Any] = {}, folder: Path | None = None, parser: mistune.Markdown = _markdown
) -> Markup:
    """`folder` holds the pictures that are linked by their path."""
    try:
        return _Prose(attachments, folder).of_markdown(markdown, parser)
    except (safe.TooIntricate, RecursionError):
        note = Markup('<span class="left-out">This is too long or too deeply nested to format.</span>')
        return Markup('<div class="prose">{}<pre>{}</pre></div>').format(
            note, pictures.PASTED.sub("(a picture)", markdown)
        )


def cell(cell: NotebookNode, folder: Path | None = None, outputs: bool = True) -> Markup:
    if cell.cell_type == "markdown":
        return prose(public_text(cell), cell.get("attachments", {}), folder)
    if cell.cell_type == "raw":
        return Markup('<div class="prose"><pre>{}</pre></div>').format(public_text(cell))
    shown = [output(one, folder) for one in cell.get("outputs", [])] if outputs else []
    return Markup().join([_code(cell.source), *shown])


def output(output: NotebookNode, folder: Path | None = None) -> Markup:
    if output.output_type == "error":
        return Markup('<pre class="output raised">{}</pre>').format(error_text(output))
    data = {kind: value for kind, value in output.get("data", {}).items() if isinstance(value, str)}
    if picture := pictures.of_bundle(data):
        shown = Markup('<img alt="A figure" src="{}">').format(picture)
    elif text := data.get("text/markdown") or data.get("text/latex"):
        shown = prose(text, folder=folder)
    elif not (shown := _html_output(data.get("text/html", ""), folder)):
        text = strip_ansi(output.get("text") or data.get("text/plain", ""))
        return Markup('<pre class="output">{}</pre>').format(text) if text else Markup()
    return Markup('<div class="output">{}</div>').format(shown)


def _html_output(text: str, folder: Path | None) -> Markup:
    """Nothing, if it was all script or is too intricate: the output's plain form then says more."""
    try:
        shown = _Prose({}, folder).of_html(text) if text else Markup()
    except safe.TooIntricate:
        return Markup()
    return shown if safe.shows_something(shown) else Markup()


@functools.lru_cache(maxsize=1024)
def _code(source: str) -> Markup:
    if len(source) > safe.LONGEST:
        return Markup('<div class="code"><pre>{}</pre></div>').format(source)
    return Markup(highlight(source, _lexer, _formatter))


class _Prose:
    """As in Jupyter, formulas wait in slots while the Markdown is read, so that their `_`, `*` and `|` stay theirs."""

    def __init__(self, attachments: Mapping[str, Any], folder: Path | None) -> None:
        self.attachments, self.folder = attachments, folder
        self.slots: list[re.Match[str]] = []
        self.room = pictures.LARGEST_MB * 1e6 * 4 / 3
        self.in_code = 0

    def of_markdown(self, text: str, parser: mistune.Markdown) -> Markup:
        text = pictures.PASTED.sub(self._set_aside, _SLOT.sub(self._set_aside, text.replace("\r\n", "\n")))
        safe.require_modest(text)
        for name in self.attachments:
            text = text.replace(f"(attachment:{name})", f"(attachment:{quote(name, errors='replace')})")
        text = _FORMULA.sub(
            lambda found: self._set_aside(found) if found["formula"] or found["dollar"] else found[0], text
        )
        return self._finish(safe.spell_out(str(parser(text.encode(errors="replace").decode()))))

    def of_html(self, text: str) -> Markup:
        return self._finish(_SLOT.sub(self._set_aside, text))

    def _set_aside(self, found: re.Match[str]) -> str:
        self.slots.append(found)
        return f"zqslot{len(self.slots) - 1}z"

    def _slot(self, slot: re.Match[str]) -> re.Match[str]:
        """An entity can spell a slot that we did not make."""
        return self.slots[int(slot[1])] if len(slot[1]) < 9 and int(slot[1]) < len(self.slots) else slot

    def _finish(self, unsafe: str) -> Markup:
        text, *rest = safe.TAG.split(safe.clean(safe.with_align(unsafe)))
        parts = [self._text(text)]
        for closing, name, attributes, text in zip(*[iter(rest)] * 4, strict=True):
            parts += [self._tag(closing, name, attributes), self._text(text)]
        return Markup(f'<div class="prose">{"".join(parts)}</div>')

    def _text(self, text: str) -> str:
        def fill(slot: re.Match[str]) -> str:
            found = self._slot(slot)
            if found.re is pictures.PASTED:
                return "(a picture)"
            if self.in_code or found.re is not _FORMULA:
                return html.escape(found[0])
            return "$" if found["dollar"] else formulas.show(found)

        return _SLOT.sub(fill, text)

    def _tag(self, closing: str, name: str, attributes: str) -> str:
        if name in ("code", "pre"):
            self.in_code += -1 if closing else 1
        if name in ("img", "a") and not closing:
            values = safe.attributes(attributes)
            return self._picture(values) if name == "img" else self._link(self._restored(values.get("href", "")))
        if name == "details" and not closing:
            return "<details open>"
        return f"<{closing}{re.sub('^h[1-6]$', 'h4', name)}{attributes}>"

    def _restored(self, value: str) -> str:
        def fill(slot: re.Match[str]) -> str:
            found = self._slot(slot)[0]
            self.room -= len(found)
            return found if self.room >= 0 else ""

        return _SLOT.sub(fill, value)

    def _link(self, address: str) -> str:
        """A link within the site would act in the reader's login."""
        if re.match(r"(?i)https?://|mailto:", address):
            return Markup('<a href="{}" target="_blank" rel="noopener noreferrer">').format(address)
        return Markup('<a title="{}">').format(unquote(address[:200]))

    def _picture(self, values: dict[str, str]) -> str:
        source = values.get("src", "")
        pasted = self._slot(slot) if (slot := _SLOT.fullmatch(source)) else None
        source = pasted[0] if pasted else self._restored(source)
        try:
            address = pictures.find(source, self.attachments, self.folder) if self.room >= 0 else ""
            self.room -= len(address)
            if self.room < 0:
                raise pictures.NoPicture(source, f"is left out: a cell shows at most {pictures.LARGEST_MB} MB")
        except pictures.NoPicture as why:
            return Markup('<span class="left-out">{}</span>').format(why)
        width = values["width"] if re.fullmatch(r"\d{2,4}(px|%)?", values.get("width", "")) else ""
        size = Markup(' width="{}"').format(width) if width else ""
        return Markup('<img alt="{}" src="{}"{}>').format(self._restored(values.get("alt", "")), address, size)
