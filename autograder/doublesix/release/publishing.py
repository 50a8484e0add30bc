"""Putting a proved draft in place: release/, solutions/, the gradebook's cells and the refreshed masters."""

import nbformat

from doublesix.course.current import standings
from doublesix.course.folder import Course
from doublesix.course.marking.rubric_changes import release_rubrics
from doublesix.course.provenance import old_pages
from doublesix.course.provenance.tracker import note_marks
from doublesix.files import copy_files, remove_tree, swap_in, write_atomically
from doublesix.notebooks import worked
from doublesix.release.drafting import Draft
from doublesix.release.saving_cells import save_cells


def publish(course: Course, proved: Draft) -> None:
    """The folders that are replaced are kept in .doublesix/previous/ until the next release."""
    assignment, staging = proved.assignment, course.state / "staging"
    forms = {
        "release": {name: template.released for name, template in assignment.templates.items()},
        "solutions": {name: worked.for_reading(notebook) for name, notebook in proved.solutions.items()},
    }
    remove_tree(staging)
    for form, notebooks in forms.items():
        copy_files(assignment.data, staging / form)
        for name, notebook in notebooks.items():
            write_atomically(staging / form / f"{name}.ipynb", nbformat.writes(notebook) + "\n")
    note_marks(course, assignment.name)
    save_cells(course, assignment)
    note_marks(course, assignment.name)
    release_rubrics(course, assignment.name, proved.rubrics)
    places = {
        "release": course.path("release", assignment.name),
        "solutions": course.root / "solutions" / assignment.name,
    }
    for form, place in places.items():
        swap_in(staging / form, place, course.state / "previous" / form / assignment.name)
    for path, notebook in proved.rewritten.items():
        write_atomically(path, nbformat.writes(notebook) + "\n")
    if course.students(assignment.name, "feedback"):
        withdrawn = old_pages.withdraw(course, assignment.name, standings(course, assignment.name))
        old_pages.announce(assignment.name, withdrawn)
