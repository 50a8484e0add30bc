"""Cutting code and prose into short overlapping phrases that renaming, layout and comments do not change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Name, Number, String

from doublesix.repair.cells import without_pictures
from doublesix.similar.shapes import shapes

CODE_LENGTH, PROSE_LENGTH = 6, 4
"""Tokens and words in a phrase."""
_LAYOUT = {"", "(", ")", ",", ":", ";", "\\"}
_VARIABLE = "$"
_STEM = 5
"""Letters, so that "estimate" is "estimated"."""

Span = tuple[int, int]


class Token(NamedTuple):
    form: str
    start: int
    end: int


@dataclass
class Passage:
    """An answer, with any cells that the student added below it."""

    title: str
    text: str
    phrases: dict[str, list[Span]] = field(default_factory=dict)
    """Each with the places where it stands."""
    numbers: dict[float, list[Span]] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)
    """Smaller than phrases, so that more of them outlast a rewriting: shapes of code, or words alone and in twos."""


def prose(title: str, text: str) -> Passage:
    passage = Passage(title, without_pictures(text))
    words = [Token(word[0].casefold(), *word.span()) for word in re.finditer(r"\d[\d.,]*\d|[^\W_]+", passage.text)]
    for run in _runs(words, PROSE_LENGTH):
        passage.phrases.setdefault(" ".join(word.form for word in run), []).append((run[0].start, run[-1].end))
    stems = [word.form[:_STEM] for word in words]
    passage.traits = {*stems, *map(" ".join, pairwise(stems))}
    return passage


def code(title: str, text: str, lexer: Lexer) -> Passage:
    """A phrase numbers its variables as they appear, so `a = b + a` matches `x = y + x` and not `x = y + z`."""
    passage, tokens = Passage(title, text, traits=shapes(text)), list[Token]()
    for token in _tokens(text, lexer):
        if token.form == "0" and re.fullmatch(r"\d+(\.\d*)?", digits := text[token.start : token.end]):
            passage.numbers.setdefault(float(digits), []).append((token.start, token.end))
        match [one.form for one in (*tokens[-3:], token)]:
            case [*_, "0" | '"' as last, this] if last == this:  # a list of constants may be of any length
                tokens[-1] = tokens[-1]._replace(end=token.end)
            case [target, "=", operand, "+" | "-" | "*"] if target == operand:  # x = x + 1 is x += 1
                tokens[-2:] = [token, token._replace(form="=")]
            case _:
                tokens.append(token)
    for run in _runs(tokens, CODE_LENGTH):
        seen: dict[str, str] = {}
        forms = [seen.setdefault(form, f"${len(seen)}") if form[0] == _VARIABLE else form for form, _, _ in run]
        passage.phrases.setdefault(" ".join(forms), []).append((run[0].start, run[-1].end))
    return passage


def _runs(tokens: list[Token], length: int) -> Iterator[list[Token]]:
    return (tokens[at : at + length] for at in range(len(tokens) - length + 1))


def _tokens(text: str, lexer: Lexer) -> Iterator[Token]:
    """Without comments, imports, prints and layout. Every number is 0, so that another term's rules change nothing."""
    skip_to, printing, depth, last = 0, False, 0, ""
    for start, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        word, end = value.strip(), start + len(value)
        if kind in Keyword.Namespace:
            skip_to = (text + "\n").index("\n", start)
        if start < skip_to or kind in Comment or kind in String.Doc:
            continue
        if printing or (word == "print" and kind not in String):
            depth += 0 if kind in String else word.count("(") - word.count(")")
            printing = depth > 0 or word == "print"
        elif kind in String or kind in Number:
            yield Token('"' if kind in String else "0", start, end)
        elif kind in Name and kind not in Name.Builtin and last != ".":
            yield Token(_VARIABLE + word, start, end)
        elif word not in _LAYOUT and word != ".":
            yield Token(word, start, end)
        last = word or last
