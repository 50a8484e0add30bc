"""`doublesix release`: what it proves, what it refuses, and what it leaves alone."""

import importlib
import random

import nbformat
import pytest
from support.harness import ASSIGNMENTS, ROOT, notebook, submit
from support.small import cell, cli, edit, write_master

from doublesix import release
from doublesix.course import submissions
from doublesix.course.grade import grade_course
from doublesix.course.released import released_assignment
from doublesix.errors import Refusal
from doublesix.notebooks import worked
from doublesix.notebooks.cells import check_lines
from doublesix.release import proof


def snapshot(course):
    return submissions.digest(
        submissions.files_in(course.root, [".doublesix", "__pycache__", "rules.toml"]), course.root
    )


def texts(nb):
    return [(cell.cell_type, cell.source, cell.get("attachments")) for cell in nb.cells]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_committed_notebooks_match_the_masters(course, name):
    built = release.draft(course, name)
    assert not built.rewritten, "run `doublesix release`"
    assert nbformat.read(ROOT / f"release/{name}/{name}.ipynb", 4) == built.assignment.templates[name].released
    solution = nbformat.read(ROOT / f"solutions/{name}/{name}.ipynb", 4)
    assert texts(solution) == texts(worked.for_reading(built.solutions[name]))
    assert any("image/png" in output.get("data", {}) for cell in solution.cells for output in cell.get("outputs", []))
    assert not any(cell.get("outputs") for cell in nbformat.read(ROOT / f"source/{name}/{name}.ipynb", 4).cells)
    assert "doublesix" not in "".join(
        c.source for c in built.assignment.templates[name].released.cells if c.cell_type == "code"
    )


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"plain_test": "assert double(2) == 5"}, "the solution earns 0 of 2 in plain_test"),
        ({"plain_test": "assert duoble(2) == 4"}, "error: the solution earns 0 of 2 in plain_test"),
        ({"plain_test": "assert callable(double)"}, "a blank notebook earns 2 of 2"),
        ({"title": "# Sums (10 points)"}, "are worth 9"),
        ({"title": "Hint: `return sum([x, x]) + 0 * x + 0 * x + 0 * x`"}, "from the answer to double"),
        ({"plain_test": "### begin hidden tests\nassert double(2) == 4"}, "students would see '### begin hidden"),
        ({"double": "### BEGIN SOLUTION"}, "no end solution"),
        ({"title": "Rule <!-- generated: fine -->1<!-- /generated -->"}, "Nothing generates the region 'fine'"),
        ({"double_test": '__import__("doublesix").check("lost.double", points=4)'}, "checks/lost.py"),
    ],
)
def test_a_faulty_master_leaves_the_old_release_alone(sums, change, complaint, capsys):
    edit(sums.root / "source/sums/sums.ipynb", **change)
    before = snapshot(sums)
    assert cli(sums.root, "release") == 1
    assert complaint in capsys.readouterr().err
    assert snapshot(sums) == before


def test_every_complaint_comes_at_once_and_accept_passes_only_the_warnings(sums, capsys):
    master = sums.root / "source/sums/sums.ipynb"
    edit(master, title="# Sums (10 points)", plain_test="assert double(2) == 5")
    write_master(sums.root, "broken", [cell("a", "Autograded answer", "### BEGIN SOLUTION")])
    before = snapshot(sums)
    assert cli(sums.root, "release", "--accept") == 1 and snapshot(sums) == before
    said = capsys.readouterr().err
    assert all(words in said for words in ["no end solution", "error: the solution earns 0", "warning: the cells"])
    edit(master, plain_test="assert callable(double)")
    assert cli(sums.root, "release", "sums", "--accept") == 0
    assert "warning: a blank notebook earns 2 of 2" in capsys.readouterr().err
    assert "(10 points)" in (sums.root / "release/sums/sums.ipynb").read_text()


def complaints(sums, *cells):
    """From reading a master of these cells: text is a prompt, and a number is a test worth that."""
    made = [
        cell(f"t{n}", "Autograder tests", "assert x", one) if isinstance(one, int)
        else nbformat.v4.new_markdown_cell(one) if isinstance(one, str) else one
        for n, one in enumerate(cells)
    ]  # fmt: skip
    write_master(sums.root, "other", made)
    return list(proof.by_reading(release.draft(sums, "other").assignment))


@pytest.mark.parametrize(
    ("cells", "wrong"),
    [
        (["# Week 2 (1 point)", "# Warm-up", 1], 0),
        (["# Exam (5 points)", "# A (2 points)", 2, "# B (3 points)", 3], 0),
        (["# A (2 points)", "# Your turn", 2, "# Extra", 1, "# B (3 points)", 3], 0),
        (["# Essay (10 points)", "Marked on paper."], 0),
        (["# A (. points)", 1], 0),
        (["# A (3 points)", 2, "# B (2 points)", 3], 2),
        (["# A (2 points)", 2, "# B (5 points)", 3], 1),
    ],
)
def test_a_heading_is_wrong_only_if_no_reading_of_it_adds_up(sums, cells, wrong):
    assert [one.weight for one in complaints(sums, *cells)] == [proof.Weight.WARNING] * wrong


LINES = [f"result_{n} = compute_the_value(first_argument, second_argument, {n})" for n in range(6)]
SIGNATURE = "def compute_the_value(first_argument, second_argument, n):"


@pytest.mark.parametrize(
    ("shown", "answer", "leaks"),
    [
        (LINES[0], LINES[:1], True),
        ("\n".join(LINES[:3]), LINES, True),
        (LINES[0], LINES, False),
        (nbformat.v4.new_code_cell("\n".join(LINES[:3])), LINES, False),
        (nbformat.v4.new_code_cell("\n".join(LINES[:5])), LINES, True),
        (SIGNATURE, [SIGNATURE, "    return n"], False),
        (
            "# Add the first argument to the second argument, twice",
            ["# Add the first argument to the second argument, twice", "x = 1"],
            False,
        ),
        ('__import__("doublesix").check("sums.double", points=4)', LINES, True),
        ("import doublesix as _doublesix", LINES, True),
        ('_doublesix.check("sums.double", points=4)', LINES, True),
        ("This is marked by doublesix. Check your work.", LINES, False),
    ],
)
def test_a_leak_is_a_good_part_of_an_answer_or_a_hidden_line(sums, shown, answer, leaks):
    found = complaints(sums, shown, cell("a", "Autograded answer", "\n".join(answer)))
    assert [one.weight for one in found] == [proof.Weight.WARNING] * leaks


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[miniopoly]\njail_fee = 5", "`jail_fee` is not a rule"),
        ("[miniopoly]\nturns = -1", "turns"),
        ("[miniopoly]\ncards = 'many'", "cards"),
        ("[monopoly]\ntarget = 30", "target"),
        ("[demere]\nrolls = 25", "`rolls` is not a rule"),
        ("[Monopoly]\ntarget = 39", "`Monopoly` is not a section"),
        ("turns = 20", "`turns` is not a section"),
        ("[miniopoly", "not valid TOML"),
    ],
)
def test_a_bad_rule_is_refused_by_name(course, text, named):
    (course.root / "rules.toml").write_text(text)
    with pytest.raises(Refusal, match=named):
        release.draft(course, "demere")


@pytest.mark.kernel
def test_new_rules_need_a_flag_after_submissions_and_keep_the_instructors_edits(course):
    master = nbformat.read(path := course.root / "source/miniopoly/miniopoly.ipynb", 4)
    master.cells[0].source += "\n\nSee me on Tuesdays."
    nbformat.write(master, path)
    submit(course, "made-up", "miniopoly", notebook("miniopoly"))
    (course.root / "rules.toml").write_text("[miniopoly]\njail_fine = 35\n", encoding="utf-8-sig")
    with pytest.raises(Refusal, match="changes jail_fine.*--change-rules"):
        release.draft(course, "miniopoly")
    assert (
        check_lines(released_assignment(course, "miniopoly").templates["miniopoly"].graded)[0].rules["jail_fine"] == 10
    )
    release.publish(course, release.draft(course, "miniopoly", change_rules=True))
    assert nbformat.read(path, 4).cells[0].source.endswith("See me on Tuesdays.")
    assert {line.rules["jail_fine"] for line in check_lines(nbformat.read(path, 4))} == {35}
    turn = grade_course(course).results[0].checks[0]
    assert turn.status == "partial" and "fine" in turn.message


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.kernel
def test_randomly_drawn_rules_release_and_prove(course, seed):
    rng, text, names = random.Random(seed), "", ["miniopoly", "monopoly"]
    drawn = {name: importlib.import_module(f"corpus.{name}").draw_rules(rng) for name in names}
    for name, rules in drawn.items():
        text += f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in rules.items())
    (course.root / "rules.toml").write_text(text)
    for assignment in release.release(course, names):
        assert (
            drawn[assignment.name].items() <= check_lines(assignment.templates[assignment.name].graded)[0].rules.items()
        )
        assert texts(assignment.templates[assignment.name].released) != texts(notebook(assignment.name, blank=True))


@pytest.mark.parametrize("name", ["miniopoly", "monopoly"])
def test_the_board_is_in_the_text_where_colab_shows_it(name):
    text = (ROOT / "release" / name / f"{name}.ipynb").read_text(encoding="utf-8")
    assert "](data:image/png;base64," in text and "attachment" not in text
