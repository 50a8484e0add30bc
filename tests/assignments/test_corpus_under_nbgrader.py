"""Stock nbgrader scores the made-up answers as we do: a seeded sample, or all of them with --whole-corpus."""

import importlib
import random

import pytest
from support.harness import ASSIGNMENTS, notebook, submit
from support.peer import stock
from support.small import marks_of

from doublesix.course.grade import grade_course


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_both_graders_give_the_same_scores(course, name, request):
    corpus, rng = importlib.import_module(f"corpus.{name}"), random.Random(0)
    for answers in corpus.CORRECT, {key: wrong.answers for key, wrong in corpus.MISTAKES.items()}:
        for key in answers if request.config.getoption("--whole-corpus") else rng.sample(sorted(answers), 1):
            submit(course, "".join(c if c.isalnum() else "_" for c in key), name, notebook(name, answers[key]))
    assert not any(result.needs_instructor for result in grade_course(course).results)
    ours = marks_of(course, name)
    done = stock(course.root, "autograde", name, "--force")
    assert done.returncode == 0, done.stderr
    assert marks_of(course, name) == ours
