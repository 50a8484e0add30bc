"""Marks follow a submission whose folder has been given another student's name."""

import shutil
from collections import defaultdict
from contextlib import suppress

from nbgrader.api import Gradebook, Student, SubmittedAssignment

from doublesix.course import provenance, saved_results, submissions
from doublesix.course.deadlines import apply_penalties, terms
from doublesix.course.folder import Course
from doublesix.course.gradebook import read_marks
from doublesix.errors import Problem, log
from doublesix.files import remove_tree

_DETAILS = "first_name", "last_name", "email", "lms_user_id"


def follow(course: Course, book: Gradebook, assignment: str) -> None:
    """One folder has gone, and one that we have never seen holds the very same files."""
    present = course.students(assignment)
    if not (gone := {one.student_id for one in book.assignment_submissions(assignment)} - {*present}):
        return
    marks = read_marks(book, assignment)
    known = provenance.load(book, [one.submission for one in marks.values()])
    old, new = defaultdict(list), defaultdict(list)
    for student in {*present, *gone & marks.keys()}:
        own = marks.get(student)
        with suppress(Problem, OSError):
            seen = (own and known.get(own.submission)) or saved_results.load(course, assignment, student)
            if student in gone:
                old[seen.submitted if seen else ""].append(student)
            elif not seen and not (own and any(mark.by_hand for mark in own.cells.values())):
                new[submissions.submitted_digest(course, assignment, student)].append(student)
    for digest in old.keys() & new.keys():
        if len(old[digest]) == len(new[digest]) == 1:
            with course.lock():  # the desk does not hold it, and another command may have been quicker
                if read_marks(book, assignment, *old[digest]):
                    _move(course, book, assignment, *old[digest], *new[digest])


def _move(course: Course, book: Gradebook, assignment: str, old: str, new: str) -> None:
    """The gradebook goes last, so that a run which is cut short is finished by the next."""
    source, target = (course.path("autograded", assignment, student) for student in (old, new))
    if source.exists() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
    for step in "autograded", "feedback":
        remove_tree(course.path(step, assignment, old))
    if any(one.student_id == new for one in book.assignment_submissions(assignment)):  # `nbgrader autograde` made it
        book.remove_submission(assignment, new)
    before = book.find_student(old)
    details = {name: getattr(before, name) for name in _DETAILS}
    book.db.add(after := book.db.get(Student, new) or Student(id=new))
    if not after.submissions and not any(getattr(after, name) for name in _DETAILS):
        for name, value in details.items():
            setattr(after, name, value)
    book.find_submission(assignment, old).student = after
    # A student who is on the roster under other details is somebody else, whose folder held the wrong work.
    same = all(value in (None, getattr(after, name)) for name, value in details.items())
    if same and not book.db.query(SubmittedAssignment).filter_by(student_id=old).count():
        book.db.delete(before)
    book.db.commit()
    saved_results.rename(course, assignment, old, new)
    terms.rename(course, assignment, old, new)
    apply_penalties(course, assignment)
    log.warning("%s: the work of %s is now in the folder of %s, and its marks have gone with it.", assignment, old, new)
