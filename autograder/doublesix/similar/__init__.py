"""Submissions that are more alike than the class explains, with the evidence. Only the instructor ever sees it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import connected_components

from doublesix.checking.student import UNANSWERED
from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.course.released import released_assignment
from doublesix.errors import Problem
from doublesix.grading.results import Result
from doublesix.similar import overlap, terms
from doublesix.similar.choices import Choices
from doublesix.similar.evidence import Exhibit, Match, marked, side_by_side
from doublesix.similar.overlap import ENOUGH, SUPPORTS
from doublesix.similar.work import OwnWork, Reader

CAVEAT = (
    "A likeness is a reason to look, and no finding: students may share a textbook, a tutor or a lecture's example."
)
_TRAITS = {"code": "how the code is built", "written": "the choice of words", "strings": "the code's strings"}
_MORE = {ENOUGH: "far more", SUPPORTS: "somewhat more"}
_NAMED = 8
"""Choices in a reason."""


@dataclass
class Lookalikes:
    assignment: str
    students: list[str]
    matches: list[Match]
    """The closest pairs that link them all, the closest first."""

    @property
    def reasons(self) -> dict[str, str]:
        """Each kind, as the closest pair that has it shows it."""
        kinds = dict.fromkeys(kind for match in self.matches for kind in match.reasons)
        return {kind: next(match.reasons[kind] for match in self.matches if kind in match.reasons) for kind in kinds}

    def to_json(self) -> dict[str, Any]:
        reasons = {"reasons": [*self.reasons.values()], "kinds": [*self.reasons]}
        matches = [{"between": match.names, "reasons": [*match.reasons.values()]} for match in self.matches]
        return {"assignment": self.assignment, "students": self.students, **reasons, "matches": matches}


@dataclass
class Survey:
    groups: list[Lookalikes] = field(default_factory=list)
    compared: int = 0
    unread: dict[str, str] = field(default_factory=dict)
    """Why, by student."""


def compare(course: Course, name: str, results: Iterable[Result] = (), teams: Iterable[Collection[str]] = ()) -> Survey:
    """`results` are those that there are so far. Each team is the ids of submissions that may be alike."""
    assignment, found = released_assignment(course, name), Survey()
    reader, graded = Reader(course, assignment), {result.student: result for result in results if not result.problem}
    others, usual = terms.other_terms(course, assignment), reader.usual_numbers()
    works, alone = [], defaultdict[str, list[Match]](list)
    for student in submissions.students(course, name):
        try:
            works.append(reader.submission(student))
        except (Problem, OSError) as error:
            found.unread[student] = submissions.problem(course, error)
        except Exception as fault:  # ours, and no reason to stop the rest of the class
            found.unread[student] = f"Reading it failed ({fault!r})."
    for work in works:
        result = graded.get(work.name)
        work.mistakes = _mistakes(result) if result else {}
        if not result or any(check.status not in ("passed", "manual") for check in result.checks):
            alone[work.name] += _other_rules(work, others, usual)

    signs = _Signs([*works, reader.solutions()], teams)
    found.compared, found.groups = len(works), [Lookalikes(name, *group) for group in signs.groups()]
    for student, match in signs.with_solutions():
        alone[student].insert(0, match)
    found.groups += [Lookalikes(name, [student], matches) for student, matches in sorted(alone.items()) if matches]
    return found


def _mistakes(result: Result) -> dict[str, str]:
    """A mistake with no name is known by its counterexample."""
    wrong = [c for c in result.checks if c.status in ("failed", "partial") and UNANSWERED not in c.mistakes]
    return {f"{check.part}: {name}": check.message for check in wrong for name in check.mistakes or [check.message]}


def _other_rules(work: OwnWork, others: list[terms.Term], usual: set[float]) -> list[Match]:
    """The term that fits best, if one does."""
    fits = [(term.title, term.followed(work.numbers, usual)) for term in others]
    title, rules = max(fits, key=lambda fit: len(fit[1]), default=("", {}))
    if not rules:
        return []
    listed = ", ".join(f"{key} = {json.dumps(value)}" for key, value in rules.items())
    match = Match([work.name], {"rules": f"The code has the numbers of {title}, and not this term's: {listed}."})
    for passage in work.code:
        if spans := [s for value in rules.values() for n in terms.numbers(value) for s in passage.numbers.get(n, [])]:
            match.exhibits.append(Exhibit(passage.title, [marked(passage.text, spans)]))
    return [match]


class _Signs:
    """What each two of `works` have in common. The last of them is the solutions."""

    def __init__(self, works: list[OwnWork], teams: Iterable[Collection[str]]) -> None:
        self.works, size = works, len(works) - 1
        self.together = np.eye(len(works), dtype=bool)
        for team in teams:
            members = [number for number, work in enumerate(works[:-1]) if work.name in team]
            self.together[np.ix_(members, members)] = True
        labels = connected_components(self.together, directed=False)[1]
        self.together = labels[:, None] == labels
        self.code = overlap.measure([work.code for work in works], self.together, overlap.CODE)
        self.prose = overlap.measure([work.prose for work in works], self.together, overlap.PROSE)
        self.mistakes = _rare([work.mistakes for work in works], max(2, min(5, size // 2), size // 50))
        self.outputs = _rare([work.outputs for work in works], max(5, size // 20))
        strings = overlap.measure([work.strings for work in works], self.together, overlap.PROSE)
        wording = self.code.strength + self.prose.strength
        overall = overlap.standing_out(self.code, self.prose, strings)
        self.overall = np.where(wording < ENOUGH, overall, 0)
        self.strength = np.maximum(wording, overall)  # the same work seen twice, so neither supports the other
        self.choices = Choices(works)
        with_choices = self.strength + self.choices.strength  # which count mistakes, so those cannot support them
        for pair in self.mistakes:
            self.strength[pair] += SUPPORTS
        for pair, shared in self.outputs.items():
            self.strength[pair] += ENOUGH if any(output.beyond_luck for output in shared) else SUPPORTS
        self.rewritten = (with_choices >= ENOUGH) & (self.strength < ENOUGH)
        self.strength[self.rewritten] = ENOUGH

    def groups(self) -> Iterator[tuple[list[str], list[Match]]]:
        pairs = np.argwhere(np.triu((self.strength >= ENOUGH) & ~self.together)[:-1, :-1])
        closest = np.argsort(-(self.strength + self.code.share)[tuple(pairs.T)], kind="stable")
        linked = DisjointSet(range(len(self.works)))
        links = [(one, other) for one, other in pairs[closest].tolist() if linked.merge(one, other)]
        for root in dict.fromkeys(linked[one] for one, _ in links):
            students = [self.works[number].name for number in sorted(linked.subset(root))]
            yield students, [self._match(*link) for link in links if linked[link[0]] == root]

    def with_solutions(self) -> Iterator[tuple[str, Match]]:
        for number in np.flatnonzero(self.strength[:-1, -1] >= ENOUGH).tolist():
            match = self._match(number, -1)
            match.reasons = {"solution": " ".join(["It is like the published solutions.", *match.reasons.values()])}
            yield self.works[number].name, match

    def _match(self, first: int, second: int) -> Match:
        pair, one, other = (first, second), self.works[first], self.works[second]
        match = Match([one.name, other.name])
        shown = {"code": side_by_side(one.code, other.code), "written": side_by_side(one.prose, other.prose)}
        shown["strings"] = side_by_side(one.strings, other.strings)
        if self.overall[pair]:
            more = _MORE[self.overall[pair]]
            where = " and in ".join(_TRAITS[kind] for kind in shown if shown[kind]) or "many small ways"
            match.reasons["overall"] = f"They are {more} like each other than like the rest of the class, in {where}."
        for kind, found, words in [
            ("code", self.code, "Code {} once names, layout and comments are set aside"),
            ("written", self.prose, "Wording {} in the written answers"),
        ]:
            if found.strength[pair]:
                verb = "matches" if found.strength[pair] == ENOUGH else "partly matches"
                match.reasons[kind] = f"{words.format(verb)} ({found.share[pair]:.0%} of it, weighed by rarity)."
            if found.strength[pair] or self.overall[pair]:
                match.exhibits += shown[kind]
        if self.overall[pair]:
            match.exhibits += shown["strings"]
        if self.rewritten[pair]:
            rare, exhibits = self.choices.evidence(first, second)
            titles = {exhibit.title for exhibit in exhibits}
            match.exhibits = exhibits + [exhibit for exhibit in match.exhibits if exhibit.title not in titles]
            named = f" ({', '.join(rare[:_NAMED])})" if rare else ""
            more = _MORE[self.choices.strength[pair]]
            match.reasons["choices"] = (
                f"They share {more} numbers and options than others do{named}. This may be a rewriting, or chance."
            )
        if mistakes := self.mistakes.get(pair):
            match.reasons["mistake"] = f"The same mistake, which few others make ({mistakes[0].splitlines()[0]})."
            match.exhibits.append(Exhibit("their hints", [marked(work.mistakes[mistakes[0]]) for work in (one, other)]))
        if outputs := self.outputs.get(pair):
            luck = "" if any(output.beyond_luck for output in outputs) else " It is short enough to be luck."
            match.reasons["output"] = f"The same saved output, from random code that sets no seed.{luck}"
            for output in outputs:
                texts = [work.outputs[output] for work in (one, other)]
                match.exhibits.append(
                    Exhibit("saved output", [marked(a + b, [(len(a), len(a + b))]) for a, b in texts])
                )
        return match


def _rare(held: Sequence[Iterable[Any]], most: int) -> dict[tuple[int, int], list[Any]]:
    """For each two, the things that both hold and at most so many do."""
    holders, shared = defaultdict(list), defaultdict(list)
    for number, things in enumerate(held):
        for thing in things:
            holders[thing].append(number)
    for thing, numbers in holders.items():
        for pair in combinations(numbers, 2) if len(numbers) <= most else ():
            shared[pair].append(thing)
    return dict(shared)
