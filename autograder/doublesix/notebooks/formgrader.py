"""The copy of a graded notebook that goes to autograded/, whose HTML the formgrader puts in its page as it stands.

A cell that had to be rewritten keeps the student's own text in its metadata, and `restore` puts that back. So marks
are tied to what the student wrote, whatever is done to it here.
"""

import html
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import mistune
from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode, from_dict

from doublesix.notebooks import pictures, safe
from doublesix.notebooks.cells import cell_id

_WRITTEN = "doublesix_as_written"
_KINDS = re.compile(r"text/(plain|html|markdown|latex)|image/.+|application/(pdf|(?!.*widget).*json)")
_TEX = re.compile(r"\\(?=(?:href|style|class|cssId|bbox|require|unicode|mmlToken)(?![A-Za-z]))")
"""The commands with which MathJax makes a link, sets a style or loads code."""
_TEX_IN_HTML = re.compile(rf"(?s)(?P<skipped><code>.*?</code>|{safe.TAG.pattern})|{_TEX.pattern}")
_BESIDE = re.compile(r"(\./)?([\w(][^/\\:?#]*/)*[\w(][^/\\:?#]*\.(\w+)")
_PICTURES = ("png", "jpg", "jpeg", "gif", "webp", "bmp")
_DOCUMENTS = ("pdf", "txt", "md", "csv", "tsv", "py")
"""The formgrader serves a student's files as its own, so a link to a web page or an SVG would run its scripts."""


def harmless(notebook: NotebookNode, master: NotebookNode) -> NotebookNode:
    """Text that is the master's, or that does no harm, stays byte for byte."""
    notebook, ids = from_dict(notebook), _ids(notebook)
    notebook.metadata.pop("widgets", None)
    given = [(cell.cell_type, cell.source, cell.get("attachments") or {}) for cell in master.cells]
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "data" in output:
                output.update(data=_data(output.data, ids), metadata=_metadata(output.metadata))
        own = (cell.cell_type, cell.source, cell.get("attachments") or {}) not in given
        if own and (source := _source(cell, cell.source, ids)) != cell.source:
            cell.metadata[_WRITTEN], cell.source = cell.source, source
    return notebook


def restore(notebook: NotebookNode) -> NotebookNode:
    """Stock nbgrader passes on a student's metadata, so it counts only if it is what the formgrader shows."""
    for cell in notebook.cells:
        written = cell.metadata.pop(_WRITTEN, None)
        if isinstance(written, str) and _source(cell, written, _ids(notebook)) == cell.source:
            cell.source = written
    return notebook


def _ids(notebook: NotebookNode) -> set[str]:
    """Of the formgrader's boxes. A heading gets its text as its id, and would be taken for one of them."""
    return {cell_id(cell) + end for cell in notebook.cells for end in ("", "-comment", "_extra_credit")}


def _source(cell: NotebookNode, text: str, ids: Collection[str]) -> str:
    if cell.cell_type == "markdown":
        return _markdown(text, cell.get("attachments", {}), ids)
    if cell.cell_type == "raw" and (re.search("<[^ =]", text) or _TEX.search(html.unescape(text))):
        return _as_text(text)
    return text


def _data(data: Mapping[str, Any], ids: Collection[str]) -> dict[str, Any]:
    kept = {kind: value for kind, value in data.items() if _KINDS.fullmatch(kind)}
    if "text/markdown" in kept:
        kept["text/markdown"] = _markdown(kept["text/markdown"], {}, ids)
    if "text/latex" in kept:
        kept["text/latex"] = _TEX.sub(r"\\backslash ", kept["text/latex"])
    with suppress(safe.TooIntricate):
        if safe.shows_something(cleaned := _clean(kept.pop("text/html", ""), {})):
            kept["text/html"] = cleaned
    return kept or {"text/plain": "[An output that needs a script is left out.]"}


def _metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Our rulings, and the sizes of pictures. The rest can name a file to load or a frame to open."""
    kept = {"doublesix": metadata["doublesix"]} if "doublesix" in metadata else {}
    for kind in pictures.KINDS:
        if isinstance(facts := metadata.get(kind), dict):
            kept[kind] = {side: facts[side] for side in ("width", "height") if isinstance(facts.get(side), int)}
    return kept


class _Renderer(IPythonRenderer):
    """The formgrader's, less the classes and anchors that it adds of its own."""

    def __init__(self, attachments: Any, ids: Collection[str]) -> None:
        super().__init__(escape=False, attachments=attachments, exclude_anchor_links=True)
        self.ids = ids

    def block_code(self, code: str, info: str | None = None) -> str:
        return super().block_code(code)

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        name = html.unescape(safe.TAG.sub("", text)).replace(" ", "-")
        return f"<h{level}{' id' * (name in self.ids)}>{text}</h{level}>\n"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        try:
            return super().image(text, url, title)
        except (InvalidNotebook, StopIteration):  # the formgrader's error 500
            return f'<img src="{html.escape(url)}">'


def _markdown(text: str, attachments: Mapping[str, Any], ids: Collection[str]) -> str:
    """The text itself if cleaning its HTML changes no tag. If not, the cleaned HTML, which Markdown passes on."""
    try:
        safe.require_modest(brief := pictures.PASTED.sub(lambda found: found[0][:60], text))
        shown = _rendered(brief, attachments, ids)
        cleaned, words = _clean(safe.spell_out(shown), attachments), safe.TAG.sub("", shown)
        same_tags = safe.TAG.findall(shown) == safe.TAG.findall(cleaned) and "<" not in words
        if same_tags and _TEX.findall(html.unescape(words)) == _TEX.findall(safe.TAG.sub("", cleaned)):
            return text
        return _in_one_block("div", _clean(safe.spell_out(_rendered(text, attachments, ids)), attachments))
    except Exception:  # whatever stops us would stop the formgrader
        return _as_text(text)


def _rendered(text: str, attachments: Mapping[str, Any], ids: Collection[str]) -> str:
    plugins = [mistune.import_plugin(name) for name in MarkdownWithMath.DEFAULT_PLUGINS if name != "task_lists"]
    shown = MarkdownWithMath(_Renderer(attachments, ids), plugins=plugins).render(text)
    return re.sub(r"(<(?:br|hr|img)\b[^<>]*?) ?/>", r"\1>", safe.with_align(shown))


def _clean(unsafe: str, attachments: Mapping[str, Any]) -> str:
    def tag(found: re.Match[str]) -> str:
        values = safe.attributes(found[3])
        if found[2] == "a" and "href" in values and not _may_open(values["href"]):
            return "<a>"
        if found[2] == "img" and not _is_beside(source := values.get("src", ""), (*_PICTURES, "svg")):
            try:
                address = pictures.find(source, attachments, None)
            except pictures.NoPicture as why:
                return f"<em>[{html.escape(str(why))}]</em>"
            return found[0] if address == source else f'<img src="{address}">'
        return found[0]

    cleaned = safe.TAG.sub(tag, safe.clean(unsafe))
    return _TEX_IN_HTML.sub(lambda found: found["skipped"] or r"\backslash ", cleaned)


def _may_open(address: str) -> bool:
    return bool(re.match(r"(?i)https?://|mailto:|#", address)) or _is_beside(address, _PICTURES + _DOCUMENTS)


def _is_beside(address: str, suffixes: Collection[str]) -> bool:
    """Whether it names such a file of the submission. Any other address could act in the marker's login."""
    found = _BESIDE.fullmatch(unquote(address)) if len(address) < 500 else None
    return bool(found and found[3].lower() in suffixes)


def _as_text(text: str) -> str:
    return _in_one_block("pre", html.escape(pictures.PASTED.sub("(a picture)", text)))


def _in_one_block(tag: str, content: str) -> str:
    return f"<{tag}>{content}</{tag}>".replace("\n", "&#10;").replace("\r", "&#13;")
