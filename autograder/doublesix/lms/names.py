"""Comparing people's names, and making names that are safe on every file system."""

import re
import unicodedata
from functools import cache
from pathlib import PurePosixPath

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": ""})


def words(name: str) -> list[str]:
    """Without case, accents or punctuation. The marks of other scripts tell names apart, and stay."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold().translate(_PLAIN)
    text = unicodedata.normalize("NFC", text)
    return "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split()


@cache
def squash(name: str) -> str:
    return "".join(words(name))


def spellings(name: str) -> set[str]:
    """Two names are the same if they share one of these, as do "Doe, Jane", "Jane Doe" and "doejane"."""
    parts = words(name)[:12]
    return {"".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))}


def differ(one: str, other: str) -> bool:
    """Whether two full names plainly belong to different people."""
    first, second = words(one), words(other)
    return len(first) > 1 and len(second) > 1 and not set(first) & set(second)


def telling_words(name: str) -> set[str]:
    """Without initials, which turn up in any name."""
    return {word for word in words(name) if len(word) > 1 or unicodedata.east_asian_width(word) == "W"}


def appears_in(name: str, other: str) -> bool:
    """Whether any word of a name is in the other, which may be run together."""
    return any(word in squash(other) for word in telling_words(name))


def student_id(name: str) -> str:
    """The name itself if it will do as a folder's name and in nbgrader's patterns, else its words."""
    if not re.fullmatch(r"\w([\w.@-]{0,48}\w)?", name):
        name = "-".join(words(name))[:50].strip("-") or "student"
    return f"student-{name}" if _RESERVED.fullmatch(name) else name


def file_name(path: str) -> str:
    """The relative path, changed only where some file system would not take it."""
    parts = []
    for part in path.split("/"):
        part = re.sub(r'[\x00-\x1f<>:"|?*\\]', "_", part).rstrip(". ") or "_"
        if len(part.encode()) > 200:
            part = part[:40] + PurePosixPath(part).suffix[:10]
        parts.append(f"_{part}" if _RESERVED.fullmatch(part) else part)
    return "/".join(parts)
