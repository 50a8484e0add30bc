"""`doublesix similar`, and its section in `doublesix report`."""

import json

from support import quiz
from support.small import book_of, cli

WORDS = (
    "There are six ways to throw a seven, and I counted each of them on my fingers "
    "twice over while I was waiting for the bus."
)


def test_it_lists_groups_exits_0_and_changes_no_mark(tmp_path, capsys):
    course = quiz.start(tmp_path)
    assert cli(tmp_path, "similar", "--json") == 0 and json.loads(capsys.readouterr().out) == []
    quiz.hand_in(course, "ana", why=WORDS)
    quiz.grade(course)
    quiz.hand_in(course, "bo", why=WORDS), quiz.hand_in(course, "cut").write_text("{")
    before = book_of(course)
    assert cli(tmp_path, "similar", "quiz", "--json") == 0
    printed = capsys.readouterr()
    (group,) = json.loads(printed.out)
    assert (group["assignment"], group["students"], group["kinds"]) == ("quiz", ["ana", "bo"], ["written"])
    assert "cut, quiz was not compared" in printed.err
    assert cli(tmp_path, "similar") == 0 and capsys.readouterr().out == f"quiz: ana, bo\n  {group['reasons'][0]}\n"
    assert book_of(course) == before and not (tmp_path / "feedback").exists()
    cli(tmp_path, "report")
    assert group["reasons"][0] in (tmp_path / "report.html").read_text(encoding="utf-8")
