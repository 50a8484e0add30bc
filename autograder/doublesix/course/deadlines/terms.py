"""What nbgrader's gradebook has no place for: extensions granted early, and work that is late by no known time."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from doublesix.course import state
from doublesix.course.folder import Course


@dataclass
class Terms:
    seconds: dict[str, float] = field(default_factory=dict)
    """Extensions by student. nbgrader keeps one on the submission, so it waits here until that is graded."""
    flagged: list[str] = field(default_factory=list)
    """The students whose attempt that counts was flagged as late by their LMS."""
    flag_percent: float = 0.0
    """What that costs, of the points earned."""
    keep_on_time: bool = False
    """Whether a flagged attempt gives way to one that was not."""


def _path(course: Course, assignment: str) -> Path:
    return course.state / "extensions" / f"{assignment}.json"


def load(course: Course, assignment: str) -> Terms:
    def build(data: dict) -> Terms:
        terms = Terms(**data)
        terms.seconds = {student: float(seconds) for student, seconds in terms.seconds.items()}
        return terms

    remedy = "grant the extensions of those not yet graded again, and repeat any `collect --late-penalty`"
    return state.read(_path(course, assignment), build, remedy) or Terms()


def save(course: Course, assignment: str, terms: Terms) -> None:
    state.write(_path(course, assignment), asdict(terms))


def rename(course: Course, assignment: str, old: str, new: str | None) -> None:
    """Follow a student to a new id, or with None forget them."""
    terms = load(course, assignment)
    if old in terms.seconds or old in terms.flagged:
        if (seconds := terms.seconds.pop(old, None)) and new:
            terms.seconds.setdefault(new, seconds)
        terms.flagged = [now for student in terms.flagged if (now := new if student == old else student)]
        save(course, assignment, terms)
