"""What any assignment's checks can use. Nothing here knows an assignment; see docs/api.md."""

from doublesix.checking.spoilers import spoiler
from doublesix.checking.student import Student
from doublesix.checking.verdicts import Case, Doubt, Mistake, Verdict, about

__all__ = ["Case", "Doubt", "Mistake", "Student", "Verdict", "about", "spoiler"]
