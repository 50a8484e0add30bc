"""Cutting code and prose into short overlapping phrases that renaming, layout and comments do not change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Literal, Name, Number, String, Text

from doublesix.repair.cells import without_pictures
from doublesix.similar.shapes import shapes

CODE_LENGTH, PROSE_LENGTH = 6, 4
"""Tokens and words in a phrase."""
_LAYOUT = {"", "(", ")", ",", ":", ";", "\\"}
_VARIABLE = "$"
_STEM = 5
"""Letters, so that "estimate" is "estimated"."""

Span = tuple[int, int]
Lexed = list[tuple[int, Any, str]]
"""Each of Pygments' tokens: where it starts, its kind and its text."""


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
    choices: dict[str, list[Span]] = field(default_factory=dict)
    """Its numbers, and in code the attributes and keyword arguments, as in `0.25`, `.hist`, `bins=` and `bins=40`."""
    strings: str = ""
    """The messages, labels and test data in code, a line for each."""


def prose(title: str, text: str) -> Passage:
    passage = Passage(title, without_pictures(text))
    words = [Token(word[0].casefold(), *word.span()) for word in re.finditer(r"\d[\d.,]*\d|[^\W_]+", passage.text)]
    for run in _runs(words, PROSE_LENGTH):
        passage.phrases.setdefault(" ".join(word.form for word in run), []).append((run[0].start, run[-1].end))
    stems = [word.form[:_STEM] for word in words]
    passage.traits = {*stems, *map(" ".join, pairwise(stems))}
    for number in re.finditer(r"(\d[\d.,]*\d|\d)( ?\\?%| percent)?", passage.text):
        passage.choices.setdefault(_value(number[1], 100 if number[2] else 1), []).append(number.span())
    return passage


def code(title: str, text: str, lexer: Lexer) -> Passage:
    """A phrase numbers its variables as they appear, so `a = b + a` matches `x = y + x` and not `x = y + z`."""
    passage, tokens = Passage(title, text, traits=shapes(text)), list[Token]()
    lexed = list(lexer.get_tokens_unprocessed(text + "\n"))
    runs = groupby(lexed, lambda token: token[1] in String and token[1] not in (String.Doc, String.Affix))
    strings = ("".join(word for _, _, word in run) for quoted, run in runs if quoted)
    passage.strings = "\n".join(string for string in strings if any(map(str.isalnum, string)))
    for choice in _choices(lexed):
        passage.choices.setdefault(choice.form, []).append((choice.start, choice.end))
    for token in _tokens(text, lexed):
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


def _value(digits: str, per: int = 1) -> str:
    """The same for `10,000`, `10_000` and `1e4`."""
    try:
        return f"{float(digits.replace(',', '')) / per:.10g}"
    except ValueError:
        return digits


def _choices(lexed: Lexed) -> Iterator[Token]:
    """Prints count here, since what they show is a choice too."""
    words = [(at, kind, word) for at, kind, word in lexed if word.strip(" \n\t'\"") and kind not in Comment]
    depth, edge = 0, [(0, Text, "")]
    for (_, _, last), (at, kind, word), (_, _, sign), (value_at, value_kind, value) in zip(
        edge + words, words, words[1:] + edge, words[2:] + edge * 2, strict=False
    ):
        depth += 0 if kind in String else word.count("(") - word.count(")")
        if kind in Number:
            yield Token(_value(word), at, at + len(word))
        elif kind in Name and last == ".":
            yield Token("." + word.removeprefix("set_"), at, at + len(word))  # `ax.set_title` is `plt.title`
        elif kind in Name and sign == "=" and depth > 0:
            yield Token(f"{word}=", at, at + len(word))
            if value_kind in Literal or value_kind in Keyword.Constant:
                yield Token(f"{word}={value}", at, value_at + len(value))


def _tokens(text: str, lexed: Lexed) -> Iterator[Token]:
    """Without comments, imports, prints and layout. Every number is 0, so that another term's rules change nothing."""
    skip_to, printing, depth, last = 0, False, 0, ""
    for start, kind, value in lexed:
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
