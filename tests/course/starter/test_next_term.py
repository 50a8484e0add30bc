"""`doublesix init --from`."""

import tomllib

import pytest
from support import quiz
from support.lms_course import tree
from support.small import cli

from doublesix.course.folder import Course
from doublesix.release import draft, publish


def test_the_instructors_files_come_along_and_nothing_of_the_students(tmp_path):
    old = quiz.start(tmp_path / "old")
    quiz.release(old, prompt="Why, do you think?")
    own = ["checks/mine/probes.py", "extras/notes.ipynb", "source/quiz/data/board.csv", "policy.py", "rules.toml"]
    for name in [*own, "teams/quiz.csv", "roster.csv", "names.py", "source/quiz/.ipynb_checkpoints/quiz.ipynb"]:
        (old.root / name).parent.mkdir(parents=True, exist_ok=True)
        (old.root / name).write_text("# zed\n" * (name not in own))
    quiz.hand_in(old, "zed")
    quiz.grade(old)
    cli(old.root, "report")
    (old.root / "nbgrader_config.py").write_text('c.AssignLatePenalties.plugin_class = "policy.Kind"\n')
    before = tree(old.root)
    assert cli(tmp_path, "init", "new", "--from", "old") == 0
    new = tree(tmp_path / "new")
    assert new.keys() == {*own, "source/quiz/quiz.ipynb", "nbgrader_config.py", ".gitignore", "earlier-rules.toml"}
    assert "do you think" in new["source/quiz/quiz.ipynb"] and "zed" not in str(new) and tree(old.root) == before
    assert cli(tmp_path, "init", "new", "--from", "old") == 1 and tree(tmp_path / "new") == new


def test_each_terms_released_rules_are_kept(course, tmp_path):
    (course.root / "rules.toml").write_text("[monopoly]\ntarget = 39\n")
    publish(course, draft(course, "monopoly"))
    (course.root / "rules.toml").write_text("[monopoly]\ntarget = 24\n")
    assert cli(tmp_path, "init", "second", "--from", course.root) == 0
    publish(second := Course(tmp_path / "second"), draft(second, "monopoly"))
    assert cli(tmp_path, "init", "third", "--from", "second") == 0
    terms = tomllib.loads((tmp_path / "third/earlier-rules.toml").read_text())["term"]
    assert [(term["monopoly"]["target"], term["miniopoly"]["turns"]) for term in terms] == [(39, 30), (24, 30)]


@pytest.mark.parametrize(
    "setting",
    ["CourseDirectory.root = {!r}", "CourseDirectory.db_url = 'sqlite:///{}/gradebook.db'", "Exchange.root = {!r}"],
)
def test_a_setting_that_leads_back_to_the_old_course_is_named(tmp_path, setting, capsys):
    old = quiz.start(tmp_path / "old")
    (old.root / "nbgrader_config.py").write_text("c." + setting.format(str(old.root)))
    assert cli(tmp_path, "init", "new", "--from", "old") == 1
    assert capsys.readouterr().err.count("First change") == 1
