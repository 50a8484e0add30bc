"""Rewriting the parts of a notebook that are marked as generated, and nothing else."""

import base64
import copy
import dataclasses
import hashlib
import io
import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from nbformat import NotebookNode

from doublesix.errors import Refusal
from doublesix.notebooks.cells import check_line, points
from doublesix.suites import Suite

_MARKDOWN = re.compile(
    r"(?P<open><!-- generated: *(?P<name>[\w.-]+) *-->)(?P<body>.*?)(?P<close><!-- /generated -->)", re.S
)
_CODE = re.compile(
    r"^(?P<open>(?P<indent>[ \t]*)# BEGIN GENERATED: *(?P<name>[\w.-]+)[ \t]*\n)"
    r"(?P<body>.*?)(?P<close>^[ \t]*# END GENERATED[ \t]*\n?)",
    re.S | re.M,
)
_OPENING = re.compile(r"<!-- generated:|# BEGIN GENERATED")
_ARGUMENTS = re.compile(r"\.check\(.*\)(?=\s*# generated arguments\s*$)", re.M)
_PICTURE = "generated-"
"""How the pictures that a format 1 master has as attachments are named."""


def values(rules: Any) -> dict[str, Any]:
    """Rules as they are written into a check's line."""
    return json.loads(json.dumps(dataclasses.asdict(rules))) if rules else {}


def refresh(notebook: NotebookNode, rules: Mapping[Suite, Any], tuning: Mapping[Suite, Any] = {}) -> NotebookNode:
    """A copy in which the generated regions, and the arguments of the checks, follow each suite's rules.

    A region that has a rule's name shows that rule, unless the suite has a text for it.
    """
    notebook = copy.deepcopy(notebook)
    fields = {
        k: v for suite in rules if suite.has("text") for k, v in suite.module("text").fields(rules[suite]).items()
    }
    by_name = {suite.name: values(rules[suite]) for suite in rules}
    own = {key: value for table in by_name.values() for key, value in table.items()}
    version = hashlib.sha256(repr(by_name).encode()).hexdigest()[:8]
    by_name |= {suite.name: by_name[suite.name] | tables for suite, tables in tuning.items()}
    for cell in notebook.cells:
        if line := check_line(cell):
            arguments = f'.check("{line.name}", points={points(cell):g}, rules={by_name[line.suite]!r})'
            cell.source = _ARGUMENTS.sub(arguments.replace("\\", r"\\"), cell.source)
        pattern = _CODE if cell.cell_type == "code" else _MARKDOWN
        plain = {key: f"{key} = {value!r}" if pattern is _CODE else _in_words(value) for key, value in own.items()}
        cell.source, filled = pattern.subn(partial(_fill, cell, plain | fields, version), cell.source)
        if filled != len(_OPENING.findall(cell.source)):
            raise Refusal(
                f"A generated region in the cell that starts {cell.source[:40]!r} has no end mark; put it back."
            )
        for name in list(cell.get("attachments", {})):
            if name.startswith(_PICTURE) and name not in cell.source:
                del cell.attachments[name]
        if cell.get("attachments") == {}:
            del cell["attachments"]
    return notebook


def _in_words(value: Any) -> str:
    return ", ".join(map(_in_words, value)) if isinstance(value, list) else str(value)


def _fill(cell: NotebookNode, fields: Mapping[str, Any], version: str, region: re.Match[str]) -> str:
    name = region["name"]
    if name not in fields:
        raise Refusal(f"Nothing generates the region {name!r}; use one of: {', '.join(fields) or '(none)'}.")
    text = fields[name]
    if not isinstance(text, str):
        drawn = re.search(rf'\((data:\S+) "{version}"\)', region["body"])
        text = f'![{text.alt}]({drawn[1] if drawn else _address(text.draw())} "{version}")'
    if cell.cell_type == "code":
        text = "".join(f"{region['indent']}{line}".rstrip() + "\n" for line in text.splitlines())
    else:
        # Line breaks inside the marks are layout, and keep a table or a picture apart from the comment.
        body = region["body"]
        before, after = body[: len(body) - len(body.lstrip("\n"))], body[len(body.rstrip("\n")) :]
        text = before + text.strip("\n") + after if body.strip() else text
    return region["open"] + text + region["close"]


def _address(figure: Any) -> str:
    """A picture goes into the text, since Colab shows no attachments. Few colours keep it short."""
    from PIL import Image  # which matplotlib brings

    drawn, png = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", bbox_inches="tight")
    Image.open(drawn).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(png, "png", optimize=True)
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def without_marks(notebook: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        text, found = (_CODE if cell.cell_type == "code" else _MARKDOWN).subn(r"\g<body>", cell.source)
        cell.source = text.rstrip("\n") if found else text
    return notebook
