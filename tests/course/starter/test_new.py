"""`doublesix new`, and a suite in one file."""

import pytest
from support import small

from doublesix import release, testing
from doublesix.course.folder import Course
from doublesix.course.provenance.automatic import Tests as ReleasedTests
from doublesix.course.starter.new import new_assignment
from doublesix.errors import Refusal
from doublesix.suites import evidence

PRYING = """
import gc, sys
judges = [one for one in gc.get_objects() if type(one) is type(shared) and hasattr(one, "observations")]
estimate = 0 if judges or [name for name in sys.modules if name.endswith(".week-1")] else 0.5
"""


@pytest.fixture
def course(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("c.DoubleSix.sandbox = False\n")
    new_assignment(Course(tmp_path), "week-1")
    return Course(tmp_path)


def test_the_birthday_problem_takes_at_most_25_lines(course):
    assert len((course.checks / "week-1.py").read_text().splitlines()) <= 25


def test_the_file_stays_out_of_the_students_process_and_the_helper_says_what_differs(course):
    testing.assert_right("week-1", {"estimate": PRYING}, course.root / "tests")
    with pytest.raises(AssertionError) as failure:
        testing.assert_wrong("week-1", {"estimate": "estimate = 0.9"}, "shared", "too low", "luck", course.root)
    assert str(failure.value).splitlines()[:2] == [
        "points were lost in ['estimate'], not in ['shared']; no message says 'too low'; a message says 'luck'",
        "shared_test, 6 of 6: Correct.",
    ]
    with pytest.raises(AssertionError, match="estimate lost 4, not 2"):
        testing.assert_wrong("week-1", {"estimate": "estimate = 0.9"}, {"estimate": 2}, course=course.root)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("def shared(", "def sharing(", "checks/week-1.py has no check called `shared`"),
        ("@observes(law_of", "(law_of", "`shared` in checks/week-1.py needs an `@observes"),
        ("import perm", "import perms", "cannot be loaded"),
    ],
)
def test_an_authors_slip_is_named(course, right, wrong, cause):
    (course.checks / "week-1.py").write_text((course.checks / "week-1.py").read_text().replace(right, wrong))
    with pytest.raises(Refusal, match=cause):
        release.draft(course, "week-1")
        evidence.declared("week-1.shared", None, course.checks)


def test_the_helper_names_the_cells_that_there_are(course):
    with pytest.raises(Refusal, match="no cell 'share'; its answer cells are: shared, estimate, why"):
        testing.notebooks("week-1", {"share": ""}, course.root)


def test_an_edit_to_the_file_makes_marks_stale(course):
    release.publish(course, release.draft(course, "week-1"))
    with course.gradebook() as book:
        before = ReleasedTests(course, book.find_assignment("week-1")).digest
        (course.checks / "week-1.py").write_text((course.checks / "week-1.py").read_text().replace("5000", "4000"))
        assert ReleasedTests(course, book.find_assignment("week-1")).digest != before


def test_a_rule_fills_the_regions_of_its_name(course):
    (course.root / "rules.toml").write_text("[week-1]\npeople = 30\n")
    text = "\n".join(cell.source for cell in testing.notebooks("week-1", course=course.root)["week-1"].cells)
    assert "a class of 30," in text and "\npeople = 30" in text and "23" not in text


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Week-1", "source/week-1 already exists"),
        ("../up", "cannot name"),
        ("a.b", "cannot name"),
        ("demere", "built-in"),
    ],
)
def test_a_name_that_is_taken_or_unfit_is_refused(course, name, cause, capsys):
    before = sorted(course.root.rglob("*"))
    assert small.cli(course.root, "new", name) == 1
    assert cause in capsys.readouterr().err and sorted(course.root.rglob("*")) == before
