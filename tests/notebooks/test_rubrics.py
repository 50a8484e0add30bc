"""Reading a rubric and a model answer off a master's cell."""

import nbformat
import pytest
from support.harness import ASSIGNMENTS, ROOT
from support.small import cell

from doublesix.notebooks.cells import points
from doublesix.notebooks.rubrics import is_question, model_answer, rubric_of


def question(scheme, answer="Six.", markdown=True):
    source = f"{answer}\n### BEGIN MARK SCHEME\n{scheme}\n### END MARK SCHEME"
    return cell("why", "Manually graded answer", source, 3, markdown)


def test_items_are_the_list_lines_with_points_and_the_rest_is_a_note():
    rubric = rubric_of(question("First.\n\n- 1 point: counts\n  the ways\n* **.5 Points:** a: b\n- be kind\n\nLast."))
    assert [item[1:] for item in rubric.items] == [("counts the ways", 1), ("a: b", 0.5)]
    assert rubric.note == "First.\n\n- be kind\n\nLast."


def test_an_id_survives_order_and_points_and_no_two_are_the_same():
    a, b, again = rubric_of(question("- 1 point: a\n- 1 point: b\n- 1 point: a")).items
    assert [item.id for item in rubric_of(question("- 2 points: b\n- 1 point: a")).items] == [b.id, a.id]
    assert again.id != a.id


def test_a_code_cell_has_its_rubric_in_comments_and_its_answer_in_regions():
    code = question("# - 3 points: a loop", "def f():\n    ### BEGIN SOLUTION\n    go()\n    ### END SOLUTION", False)
    assert rubric_of(code).items[0][1:] == ("a loop", 3) and model_answer(code) == "    go()"
    assert model_answer(question("Secret.")) == "Six."


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_question_of_ours_has_items_that_add_up(name):
    questions = list(filter(is_question, nbformat.read(ROOT / "source" / name / f"{name}.ipynb", 4).cells))
    assert questions and all(sum(item.points for item in rubric_of(one).items) == points(one) for one in questions)
