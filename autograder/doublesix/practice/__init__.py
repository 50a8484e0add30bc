"""Hints on drafts, before the deadline. All that is recorded is each student's tries, in .doublesix/practice/."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from doublesix.course import state, submissions
from doublesix.course.folder import Course
from doublesix.course.released import all_released, released_assignment
from doublesix.errors import Problem, Refusal
from doublesix.files import scratch_folder, write_atomically
from doublesix.lms.names import student_id
from doublesix.pages.html import render
from doublesix.practice.hints import find_hints
from doublesix.practice.tries import Reply, Try, release_digest, reply_to
from doublesix.running.runner import Runner


@dataclass
class StudentDraft:
    student: str
    key: str
    """Whose tries it uses, by something that the student cannot change."""
    read: Callable[[], dict[str, bytes]]
    """Its files, by relative path."""
    addresses: list[str]
    """The names under which its page goes back."""


def runner_for(course: Course, drafts: Path) -> Runner:
    """A draft is told what its code raised, so it must not read the others, which nbgrader keeps under /usr."""
    return Runner(course.limits, [course.root, drafts], course.checks, course.settings.written)


class Tutor:
    """Answers drafts of one assignment as it was released at the start, from any number of threads."""

    def __init__(self, course: Course, name: str, runner: Runner, allowed: int) -> None:
        self.course, self.runner, self.allowed = course, runner, allowed
        with course.lock():  # in case a release is under way
            self.assignment = released_assignment(course, name)
            self._release = release_digest(self.assignment)
            self.others = [other for other in all_released(course, {name: self.assignment}) if other.name != name]
            self.records = course.state / "practice" / name
            self.records.mkdir(parents=True, exist_ok=True)

    def is_outdated(self) -> bool:
        with suppress(Refusal, OSError):  # as in the middle of a release
            return release_digest(released_assignment(self.course, self.assignment.name)) != self._release
        return True

    def answer(self, draft: StudentDraft) -> Reply:
        name = f"{student_id(draft.key)}-{hashlib.sha256(ascii(draft.key).encode()).hexdigest()[:8]}"
        path, earlier = self.records / f"{name}.json", list[Try]()
        try:
            with FileLock(self.records / f".{name}.lock"), scratch_folder() as desk:
                remedy = "that student has all their tries again"
                earlier = state.read(path, lambda data: [Try(*one) for one in data["tries"]], remedy) or []
                for file, data in draft.read().items():
                    write_atomically(desk / file, data)
                files = submissions.files_in(desk, [*self.course.dirs.ignore, *submissions.RECEIPTS])
                reply = reply_to(
                    files,
                    self.assignment,
                    self.others,
                    earlier,
                    self.allowed,
                    lambda: find_hints(self.runner, self.assignment, files),
                )
                if reply.to_keep:
                    state.write(path, {"tries": [*earlier, reply.to_keep]})
                return reply
        except Problem as problem:
            return Reply("unreadable", self.allowed, len({one.work for one in earlier}), problem=str(problem))
        except Exception as fault:  # no draft may stop the others
            return Reply("fault", self.allowed, len({one.work for one in earlier}), fault=str(fault))

    def page(self, draft: StudentDraft, reply: Reply, on_hub: bool = False) -> str:
        return render("practice.html", name=self.assignment.name, student=draft.student, reply=reply, on_hub=on_hub)
