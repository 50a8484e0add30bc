"""A small assignment that is released and graded in this process, by us or by nbgrader, with no kernel."""

import logging

import nbformat
from nbformat.v4 import new_notebook, new_output
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties, NbGraderPreprocessor, SaveAutoGrades
from traitlets.config import Config

from doublesix.course.folder import Course
from doublesix.course.grade import grade_course
from doublesix.grading.pool import Pool
from doublesix.release import draft, publish
from doublesix.running.jobs import Outcome
from support.small import KERNEL, cell, edit, write_master

LATE = 'c.AssignLatePenalties.plugin_class = "doublesix.course.deadlines.PercentPerDay"\n'


def cells(points=4, target=7, why=3, prompt="Why?", more=False):
    """`total` earns `points` if it is `target`. `why` and, if asked for, `more` are marked by hand."""
    return [
        cell("total", "Autograded answer", "### BEGIN SOLUTION\ntotal = 7\n### END SOLUTION"),
        cell("total_test", "Autograder tests", f"assert total == {target}", points),
        cell("prompt", "Read-only", prompt, markdown=True),
        cell("why", "Manually graded answer", "Six ways.", why, markdown=True),
        *[cell("more", "Manually graded answer", "And so on.", 1, markdown=True)] * more,
    ]


def start(root):
    write_master(root, "quiz", cells())
    (root / "nbgrader_config.py").write_text(LATE, encoding="utf-8")
    return release(Course(root))


def release(course, **changes):
    write_master(course.root, "quiz", cells(**changes))
    publish(course, draft(course, "quiz"))
    return course


def hand_in(course, student, total=7, why="It is.", more=""):
    """From the first release, whatever has been released since."""
    path = course.path("submitted", "quiz", student) / "quiz.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells(more=bool(more)), metadata=KERNEL), path)
    edit(path, total=f"total = {total}", why=why, more=more)
    return path


def _execute(notebook):
    names = {}
    for one in (one for one in notebook.cells if one.cell_type == "code"):
        try:
            exec(one.source, names)
        except Exception as error:
            one.outputs = [new_output("error", ename=type(error).__name__, evalue=str(error), traceback=[])]
    return notebook


class _Runner:
    unprotected = []

    def run(self, job):
        return Outcome(_execute(nbformat.from_dict(job.notebook)))

    def close(self):
        pass


class _Execute(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        return _execute(nb), resources


def grade(course, **options):
    return grade_course(course, pool=Pool(_Runner(), 1), **options)


def _convert(course, converter, student="*", **options):
    dirs = CourseDirectory(config=course.config, assignment_id="quiz", student_id=student)
    quiet = logging.Logger("nbgrader", logging.ERROR)
    converter(coursedir=dirs, config=Config(course.config), log=quiet, force=True, **options).start()


def nbgrader_autograde(course, student):
    _convert(course, Autograde, student, autograde_preprocessors=[_Execute, SaveAutoGrades, AssignLatePenalties])


def nbgrader_release(course, **changes):
    write_master(course.root, "quiz", cells(**changes))
    _convert(course, GenerateAssignment)


def mark(course, student, cell, score, extra=None, comment=None):
    """As the formgrader saves one."""
    with course.gradebook() as book:
        grade = book.find_grade(cell, "quiz", "quiz", student)
        grade.manual_score, grade.extra_credit = score, extra
        grade.needs_manual_grade = score is None and grade.auto_score is None
        if comment:
            book.find_comment(cell, "quiz", "quiz", student).manual_comment = comment
        book.db.commit()


def in_formgrader(course, student, cell):
    """The mark by hand, and whether the formgrader asks for one."""
    with course.gradebook() as book:
        grade = book.find_grade(cell, "quiz", "quiz", student)
        return grade.manual_score, grade.needs_manual_grade
