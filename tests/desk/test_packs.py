"""Packing, and merging what comes back. test_desk_in_a_browser.py marks in a real pack."""

import json
import re

import pytest
from support import marking, quiz
from support.marking import MORE, TEST, WHY, points
from support.small import cli

from doublesix.desk import Desk, merge


def pack(course, *options, name="pack.html"):
    assert cli(course.root, "mark", "quiz", "--pack", name, *options) == 0
    page = (course.root / name).read_text("utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def sent(course, data, who, when="2026-11-02T10:00:00Z", **given):
    """The file that `who` would send, with these plain scores on `why`."""
    ids = {name[3:]: submission for submission, name in Desk(course, "quiz").names().items()}
    marks = [
        data["marks"][f"{ids[student]}/{WHY}"]
        | {"submission": ids[student], "key": WHY, "points": score, "who": who, "when": when, "comment": "Très bien"}
        | {"rubric": data["rubrics"][WHY]["version"]}
        for student, score in given.items()
    ]
    path = course.root / f"{who}-{when[:10]}.json"
    path.write_text(json.dumps({"doublesix": "marks", "format": 1, "assignment": "quiz", "marks": marks}))
    return path


def merged(course, *paths):
    return cli(course.root, "mark", "quiz", "--merge", *paths)


def packed_students(data):
    return {name.partition("/")[0] for name in data["marks"]}


def test_a_pack_has_the_parts_asked_for_and_no_names(group):
    assert {name.partition("/")[2] for name in pack(group)["marks"]} == {WHY, MORE, TEST}
    assert "st-" not in re.sub(r"(?s)<style>.*?</style>", "", (group.root / "pack.html").read_text("utf-8"))
    data = pack(group, "--part", "more", name="more.html")
    assert [*data["parts"]] == [MORE] and len(data["marks"]) == 7


def test_shares_are_even_and_disjoint_and_cover_a_class_that_grows(group):
    shares = [packed_students(pack(group, "--share", "1/3"))]
    marking.hand_in(group, "st-new", "7", "Late.")
    marking.grade(group, student="st-new")
    shares += [packed_students(pack(group, "--share", f"{k}/3", name=f"{k}.html")) for k in (2, 3)]
    assert [*map(len, shares)] == [3, 3, 2] and len(set.union(*shares)) == 8


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("quiz --pack nbgrader_config.py", "exists already"),
        ("quiz --pack pack.zip", "ends in .html"),
        ("quiz --pack a.html --part how", "choose from: total_test, why, more"),
        ("quiz --pack a.html --share 9/9", "nothing in quiz for this pack"),
        ("quiz --share 1/2", "add --pack"),
        ("quiz --pack a.html --merge b.json", "one at a time"),
        ("--pack a.html", "Name the assignment"),
        ("quiz --merge b.json", "no file b.json"),
        ("quizz", "choose from: quiz"),
    ],
)
def test_a_wrong_call_is_refused(graded_class, capsys, arguments, words):
    assert cli(graded_class.root, "mark", *arguments.split()) == 1
    assert words in capsys.readouterr().err and not (graded_class.root / "a.html").exists()


def test_merging_again_is_harmless_and_a_marker_can_correct_their_own_mark(group):
    data = pack(group)
    first = sent(group, data, "Mo", ana=2, dan=1)
    assert merged(group, first) == 0
    quiz.mark(group, "st-dan", "why", 0.5)
    assert merged(group, first, first) == 0
    assert merged(group, sent(group, data, "Mo", "2026-11-03T10:00:00Z", ana=3), first) == 0
    assert merged(group, first) == 0
    assert points(group, WHY) == {"ana": 3, "dan": 0.5}
    past = Desk(group, "quiz").marking.history("st-ana")
    assert [(one.who, one.when[:10], one.comment) for one in past] == [
        ("Mo", f"2026-11-0{n}", "Très bien") for n in (2, 3)
    ]


def test_conflicts_are_listed_and_wait_in_the_desk_and_the_rest_is_applied(group, capsys):
    data = pack(group)
    quiz.mark(group, "st-ana", "why", 1)
    marking.hand_in(group, "st-dan", "7", "Something else.")
    marking.grade(group, student="st-dan")
    files = sent(group, data, "Mo", ana=2, dan=2, eve=2, fay=2, gus=9), sent(group, data, "Jo", eve=1, fay=2)
    for counts in "applied: 1. Known already: 0", "applied: 0. Known already: 2":
        capsys.readouterr()
        assert merged(group, *files) == 1
        printed, said = capsys.readouterr()
        assert f"{counts}. Not applied: 5." in printed
        for line in "ana.*marked it differently", "dan.*answer.*changed", "eve.*Jo.*disagree", "eve.*Mo", "gus.*more":
            assert re.search(line, said)
        assert points(group, WHY) == {"ana": 1, "fay": 2}

    desk = Desk(group, "quiz")
    reply = desk.queue("offers")
    assert len(reply["entries"]) == 4
    desk.give([entry | reply["marks"][entry["id"]] for entry in reply["entries"]], "the instructor")
    assert merged(group, *files) == 0
    assert points(group, WHY) == {"ana": 1, "fay": 2}


def test_a_mark_by_another_rubric_is_not_applied(group, capsys):
    data = pack(group)
    Desk(group, "quiz").set_points(WHY, {data["rubrics"][WHY]["items"][0]["id"]: 1.5}, "Mo")
    assert merged(group, sent(group, data, "Jo", ana=2)) == 1
    assert "rubric has changed" in capsys.readouterr().err and not points(group, WHY)


def test_a_bad_file_is_refused_and_nothing_is_merged(group, capsys, monkeypatch):
    good = sent(group, pack(group), "Mo", ana=2)
    text, bad = good.read_text(), group.root / "bad.json"
    monkeypatch.setattr(merge, "LARGEST_MB", 1)
    damaged = [text[:-9], "", "[]", "[" * 9999, "\0\xff" * 50, text.replace('"when": "2', '"when": "x')]
    damaged += [text.replace('"points": 2', f'"points": {wrong}') for wrong in ("NaN", "-1", '"2"', "true")]
    cases = dict.fromkeys(damaged, "damaged") | {
        (group.root / "pack.html").read_text("utf-8"): "the pack itself",
        text + " " * 10**6: "over 1 MB",
        text.replace("\\u00e8", "Ã¨"): "re-encoded",
        text.replace('"assignment": "quiz"', '"assignment": "sums"'): "marks for 'sums'",
        text.replace('"format": 1', '"format": 2'): "newer",
        text.replace('"submission": "', '"submission": "x'): "none of this course's",
    }
    for content, words in cases.items():
        bad.write_text(content, "utf-8")
        assert merged(group, good, bad) == 1
        assert re.search(f"bad.json .*{words}", capsys.readouterr().err), content[:99]
    assert not points(group, WHY)
    for encoding in "utf-16", "utf-8-sig":  # which lose nothing
        bad.write_text(text, encoding)
        assert merged(group, bad) == 0
    assert points(group, WHY) == {"ana": 2}
