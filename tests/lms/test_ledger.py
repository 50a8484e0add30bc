import json
import os
import shutil

import pytest
from support.lms_course import mark, submitted, take, tiny_course, tree  # noqa: F401

from doublesix.course import ledger
from doublesix.course.deadlines import extensions, set_deadline, terms
from doublesix.lms.export import export
from doublesix.lms.folders import current_entries

DOWNLOAD = {"doe_LATE_1001_50001_dice.ipynb": "jane", "roe_1002_50002_dice.ipynb": "kim"}
NEWER = {"doe_1001_50008_dice.ipynb": "jane again", "roe_1002_50009_dice.ipynb": "kim again"}


@pytest.fixture
def course(tiny):
    take(tiny, DOWNLOAD)
    set_deadline(tiny, "dice", "2025-10-10")
    set_deadline(tiny, "dice", "+1d", "doe-1001")
    return tiny


def test_a_renamed_folder_takes_its_place_in_the_download_its_flag_and_its_extension_along(course):
    (course.root / "submitted" / "doe-1001").rename(course.root / "submitted" / "jane")
    assert take(course, DOWNLOAD).students == ["jane", "roe-1002"] == course.students("dice")
    assert ledger.load(course, "dice").keys() == {"jane", "roe-1002"}
    assert list(extensions(course, "dice")) == ["jane"] == terms.load(course, "dice").flagged


def test_a_rename_is_not_guessed_among_copies(course):
    for name in ("one", "two"):
        shutil.copytree(course.root / "submitted" / "doe-1001", course.root / "submitted" / name)
    shutil.rmtree(course.root / "submitted" / "doe-1001")
    assert not current_entries(course, "dice").keys() & {"one", "two"}
    ledger.rename(course, "dice", "doe-1001", "two")
    assert ledger.load(course, "dice")["two"].key == "1001" and list(extensions(course, "dice")) == ["two"]


@pytest.mark.parametrize("details", [{"first_name": "Max", "last_name": "Ott"}, {"lms_user_id": "1007"}])
def test_work_that_is_moved_to_another_student_does_not_keep_its_senders_row(course, details):
    with course.gradebook() as book:
        book.add_student("max", **details)
    (course.root / "submitted" / "doe-1001").rename(course.root / "submitted" / "max")
    assert "max" not in current_entries(course, "dice")


def test_a_removed_student_leaves_no_ghost(course):
    shutil.rmtree(course.root / "submitted" / "doe-1001")
    with course.gradebook() as book:
        book.remove_student("doe-1001")
    assert not take(course, {"roe_1002_50002_dice.ipynb": "kim"}).notes
    assert list(ledger.load(course, "dice")) == ["roe-1002"] and not extensions(course, "dice")
    ledger.rename(course, "dice", "doe-1001", None)
    assert terms.load(course, "dice") == terms.Terms()


@pytest.mark.parametrize("damage", [None, {"order": "x"}, {"seen": 7}, {"colour": 1}])
def test_a_damaged_ledger_is_reported_stops_nobody_and_is_mended_by_collecting(course, damage):
    path = course.state / "collected" / "dice.json"
    data = json.loads(path.read_bytes())
    data["students"]["doe-1001"] |= damage or {}
    path.write_text(json.dumps(data)[: None if damage else 50], encoding="utf-8")
    for student in course.students("dice"):
        mark(course, student)
    exported = export(course, "dice")
    assert len(exported.given) == 2 and not exported.ok
    assert ("doe-1001" if damage else "everyone") in exported.rows[0].outcome
    assert take(course, DOWNLOAD).students == ["doe-1001", "roe-1002"] and export(course, "dice").ok


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
@pytest.mark.parametrize("linked", ["doe-1001", "doe-1001/dice", "doe-1001/dice/dice.ipynb"])
def test_collecting_follows_no_link_in_submitted(course, tmp_path, linked):
    link, outside = course.root / "submitted" / linked, tmp_path / "outside"
    outside.mkdir()
    link.symlink_to(link.rename(outside / "moved"))
    before = tree(outside)
    assert [row.student for row in take(course, NEWER).rows if not row.ok] == ["doe-1001"]
    assert tree(outside) == before and submitted(course)["roe-1002"] == {"dice.ipynb": "kim again"}


def test_a_folder_that_cannot_be_read_stops_only_its_student(course, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path) == str(course.path("submitted", "dice", "doe-1001")):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        [failure] = [row for row in take(course, NEWER).rows if not row.ok]
    assert "doe-1001" in failure.outcome and "cannot be read" in failure.outcome
    assert [files["dice.ipynb"] for files in submitted(course).values()] == ["jane", "kim again"]
