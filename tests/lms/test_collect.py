import random
import stat
import unicodedata
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lms_course import mark, submitted, take, tiny_course, tree, zipped  # noqa: F401

from doublesix.errors import Refusal
from doublesix.lms import archive, names
from doublesix.lms.collect import collect

RECEIPT = "Name: Jane Doe (j_doe)\nAssignment: Problem_set 1\n"
DOWNLOADS = {
    "Canvas": (
        {
            "doejane_1001_50001_dice.ipynb": "jane",
            "núñezjosé_LATE_1002_50002_my_1_2_dice.ipynb": "josé",
            "leesam_1003_50003_2025_dice.ipynb": "sam",
            "leesam_1004_50004_dice.ipynb": "first try",
            "leesam_1004_50009_dice-1.ipynb": "other sam",
            "team_2_1005_50005_dice.ipynb": "team",
            "LATE_anon_a1B2c_50006_dice.ipynb": "hidden",
        },
        {
            "doejane-1001": {"dice.ipynb": "jane"},
            "nunezjose-1002": {"my_1_2_dice.ipynb": "josé"},
            "leesam-1003": {"2025_dice.ipynb": "sam"},
            "leesam-1004": {"dice-1.ipynb": "other sam"},
            "team-2-1005": {"dice.ipynb": "team"},
            "anon_a1B2c": {"dice.ipynb": "hidden"},
        },
    ),
    "Moodle": (
        {
            "José Núñez_41_assignsubmission_file/dice.ipynb": "josé",
            "José Núñez_41_assignsubmission_file/data/rolls.csv": "1",
            "Sam Lee_42_assignsubmission_file_/dice.ipynb": "sam",
            "Sam Lee_43_assignsubmission_file_my_dice.ipynb": "other sam",
            "王 芳_44_assignsubmission_file/dice.ipynb": "fang",
            "Default group_assignsubmission_file/dice.ipynb": "team",
        },
        {
            "jose-nunez": {"dice.ipynb": "josé", "data/rolls.csv": "1"},
            "sam-lee-42": {"dice.ipynb": "sam"},
            "sam-lee-43": {"my_dice.ipynb": "other sam"},
            "王-芳": {"dice.ipynb": "fang"},
            "default-group": {"dice.ipynb": "team"},
        },
    ),
    "Blackboard": (
        {
            "Problem_set 1_j_doe_attempt_2025-10-10-22-15-00_dice.ipynb": "jane",
            "Problem_set 1_j_doe_attempt_2025-10-10-22-15-00.txt": RECEIPT,
            "Problem_set 1_j_doe_attempt_2025-10-09-23-00-00_dice.ipynb": "first try",
            "Problem_set 1_slee_attempt_2025-12-01-09-00-00_dice.ipynb": "sam",
        },
        {
            "j_doe": {"dice.ipynb": "jane", "timestamp.txt": "2025-10-11 02:15:00.000000 UTC"},
            "slee": {"dice.ipynb": "sam", "timestamp.txt": "2025-12-01 14:00:00.000000 UTC"},
        },
    ),
    "Brightspace": (
        {
            "71-900 - Jane Doe - Oct 10, 2025 1022 AM - dice.ipynb": "first try",
            "71-900 - Jane Doe - Oct 10, 2025 105 PM - dice - final.ipynb": "jane",
            "71-900 - Jane Doe - Oct 12, 2025 900 AM - notes.pdf": "%PDF",
            "72-900 - Ana Ruiz-Gil - Oct 9, 2025 1205\u202fAM/dice.ipynb": "ana",
            "index.html": "<html>",
        },
        {
            "jane-doe-71": {"dice - final.ipynb": "jane", "timestamp.txt": "2025-10-10 17:05:00.000000 UTC"},
            "ana-ruiz-gil-72": {"dice.ipynb": "ana", "timestamp.txt": "2025-10-09 04:05:00.000000 UTC"},
        },
    ),
    "plain folder": (
        {
            "ana.ipynb": "ana",
            "ana.html": "copy",
            "bo_dice (1).ipynb": "bo",
            "bo_cards.ipynb": "another assignment",
            "cy/work/answers.ipynb": "cy",
            "j.doe/dice/dice.ipynb": "jane",
            "j.doe/dice/timestamp.txt": "2025-10-10 10:00:00 UTC",
            "Di [x]*.ipynb": "di",
        },
        {
            "ana": {"ana.ipynb": "ana", "ana.html": "copy"},
            "bo": {"bo_dice (1).ipynb": "bo"},
            "cy": {"work/answers.ipynb": "cy"},
            "j.doe": {"dice.ipynb": "jane", "timestamp.txt": "2025-10-10 10:00:00 UTC"},
            "di-x": {"Di [x]_.ipynb": "di"},
        },
    ),
}
MOODLE = "Jane Doe_41_assignsubmission_file/"


def kept(course):
    return set(tree(course.state / "attempts").values())


def failures(collected):
    return {row.file: row.outcome for row in collected.rows if not row.ok}


@pytest.mark.parametrize("form", ["zip", "folder", "zipped on a Mac", "zip in a zip"])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_a_download_is_recognised_and_every_file_accounted_for(tiny, tmp_path, system, form):
    files, expected = DOWNLOADS[system]
    if form == "zipped on a Mac":
        files = {unicodedata.normalize("NFD", f"week 3/{name}"): data for name, data in files.items()}
        files |= {"__MACOSX/week 3/._x.ipynb": "", "week 3/.DS_Store": ""}
    download = tmp_path / "download"
    if form == "folder":
        for name, data in files.items():
            (download / names.file_name(name)).parent.mkdir(parents=True, exist_ok=True)
            (download / names.file_name(name)).write_text(data, encoding="utf-8")
    else:
        download.write_bytes(zipped({"inner.zip": zipped(files)} if form == "zip in a zip" else files))
    collected = collect(tiny, "dice", download)
    assert (collected.system, failures(collected), submitted(tiny)) == (system, {}, expected)
    assert len(collected.rows) == len(files) + (form == "zip in a zip")
    assert ("first try" in kept(tiny)) == ("first try" in files.values())
    before = tree(tiny.root / "submitted"), tree(tiny.state)
    assert collect(tiny, "dice", download).ok
    assert (tree(tiny.root / "submitted"), tree(tiny.state)) == before


def test_a_late_flag_is_listed_and_no_time_is_invented(tiny):
    collected = take(tiny, DOWNLOADS["Canvas"][0])
    assert collected.notes[0].endswith("anon_a1B2c, nunezjose-1002.")
    assert not list(tiny.root.rglob("timestamp.txt"))


def test_numbers_in_plain_names_are_not_taken_for_canvas(tiny):
    assert take(tiny, {"ana_2025_10_dice.ipynb": "a", "bo_2025_10_dice.ipynb": "b"}).system == "plain folder"
    assert len(submitted(tiny)) == 2


def test_numbered_parts_are_not_taken_for_attempts(tiny):
    take(tiny, {"doe_1001_50001_part-1.ipynb": "1", "doe_1001_50002_part-2.ipynb": "2"})
    assert submitted(tiny) == {"doe-1001": {"part-1.ipynb": "1", "part-2.ipynb": "2"}}


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_zip_names_without_the_unicode_flag(tiny, encoding):
    raw = "José".encode(encoding)
    take(tiny, zipped({"Q" * len(raw) + ".ipynb": "a"}).replace(b"Q" * len(raw), raw))
    assert list(submitted(tiny)) == ["José"]


def test_a_students_zip_is_unpacked_but_their_data_and_clock_are_not_taken_at_face_value(tiny):
    work = {"hw/dice.ipynb": "jane", "hw/data.zip": zipped({"a.csv": "1"}), "hw/.ipynb_checkpoints/dice.ipynb": "old"}
    assert take(tiny, {MOODLE + "hw.zip": zipped(work | {"hw/timestamp.txt": "2001-01-01"})}).ok
    assert submitted(tiny)["jane-doe"].keys() == {"dice.ipynb", "data.zip", "timestamp (2).txt"}


def test_files_whose_names_differ_by_case_are_both_kept(tiny):
    take(tiny, {MOODLE + "dice.ipynb": "a", MOODLE + "Dice.ipynb": "b"})
    assert submitted(tiny)["jane-doe"] == {"dice.ipynb": "a", "Dice (2).ipynb": "b"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "name",
    [
        "doe_1001_5000{}_dice.ipynb",
        "Dice_doe_attempt_2025-10-1{}-10-00-00_dice.ipynb",
        "7-9 - Jane Doe - Oct 1{}, 2025 900 AM - dice.ipynb",
        MOODLE + "dice.ipynb",
    ],
)
def test_in_any_order_of_downloads_the_latest_counts_and_none_is_lost(tiny, name, seed):
    order = random.Random(seed).choices(range(4), k=6)
    for day in order:
        assert take(tiny, zipped({name.format(day): f"attempt {day}"}, date=(2025, 10, 10 + day, 0, 0, 0))).ok
    [files] = submitted(tiny).values()
    assert files["dice.ipynb"] == f"attempt {max(order)}"
    assert {f"attempt {day}" for day in order} <= kept(tiny) | {files["dice.ipynb"]}


def test_changes_by_hand_stay_until_replace_is_asked_and_are_kept_even_then(tiny):
    take(tiny, {MOODLE + "dice.ipynb": "one"})
    (tiny.path("submitted", "dice", "jane-doe") / "dice.ipynb").write_text("mended", encoding="utf-8")
    assert take(tiny, {MOODLE + "dice.ipynb": "one"}).ok
    for _ in range(2):
        assert "--replace" in failures(take(tiny, {MOODLE + "dice.ipynb": "two"}))[MOODLE + "dice.ipynb"]
        assert submitted(tiny) == {"jane-doe": {"dice.ipynb": "mended"}}
    assert take(tiny, {MOODLE + "dice.ipynb": "two"}, replace=True).ok
    assert submitted(tiny) == {"jane-doe": {"dice.ipynb": "two"}} and "mended" in kept(tiny)


def test_a_new_attempt_retires_the_old_grading(tiny):
    take(tiny, {MOODLE + "dice.ipynb": "one"})
    mark(tiny, "jane-doe")
    assert take(tiny, {MOODLE + "dice.ipynb": "two"}).ok
    assert not tiny.students("dice", "autograded")


def test_a_crash_between_two_attempts_loses_neither(tiny, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    take(tiny, {MOODLE + "dice.ipynb": "one"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", crash)
        take(tiny, {MOODLE + "dice.ipynb": "two"})
    assert take(tiny, {MOODLE + "dice.ipynb": "two"}).ok
    assert tree(tiny.root / "submitted") == {"jane-doe/dice/dice.ipynb": "two"} and "one" in kept(tiny)


def test_students_keep_their_ids_and_namesakes_never_merge(tiny):
    with tiny.gradebook() as book:
        book.add_student("s1", first_name="José", last_name="Núñez")
        book.add_student("s2", lms_user_id="1001")
        book.add_student("1002", first_name="Kim", last_name="Roe")
    folder = "{}_{}_assignsubmission_file/dice.ipynb".format
    take(tiny, {folder("Jose Nunez", 1): "a", folder("Sam Lee", 2): "b", folder("Jane Doe", 3): "c"})
    take(tiny, {folder("Sam Lee", 4): "a namesake, later"})
    assert list(submitted(tiny)) == ["jane-doe", "s1", "sam-lee", "sam-lee-4"]
    take(tiny, {folder("Jane Doe", 2): "d", folder("Sam Lee", 9): "which Sam?"}, "cards")
    take(tiny, {"newname_1001_50001_cards.ipynb": "e", "ottmax_1002_50002_cards.ipynb": "f"}, "cards")
    assert list(submitted(tiny, "cards")) == ["jane-doe", "ottmax-1002", "s2", "sam-lee-9"]


def test_a_file_sent_by_mail_replaces_the_download_and_survives_collecting_it_again(tiny):
    for files in [{"doe_1001_50001_dice.ipynb": "cut"}, {"doe-1001.ipynb": "whole"}] * 2:
        assert take(tiny, files).ok
    assert take(tiny, {"doe_1001_50001_dice.ipynb": "cut"}).ok
    assert submitted(tiny) == {"doe-1001": {"doe-1001.ipynb": "whole"}}


def test_attempts_whose_dates_cannot_be_read_are_not_guessed_at(tiny):
    name = "{}-9 - Léa Roy - {} oct. 2025 1022 - dice.ipynb".format
    other = "{}-9 - Max Ott - {} Okt 2025 1022 - dice.ipynb".format
    collected = take(tiny, {name(1, 10): "léa", other(2, 10): "a", other(2, 11): "b"})
    assert list(submitted(tiny)) == ["lea-roy-1"] and len(failures(collected)) == 2 and {"a", "b"} <= kept(tiny)


def test_what_cannot_be_placed_is_listed_and_the_rest_is_placed(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE", 5000)
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    deep = zipped({"dice.ipynb": "deep"})
    for _ in range(archive.MAX_DEPTH):
        deep = zipped({"again.zip": deep})
    bad = {"../out.ipynb": "", "/root.ipynb": "", "C:\\out.ipynb": "", "bo/../../out.ipynb": "", link: "dice.ipynb"}
    bad |= {"big.ipynb": "x" * 5001, "deep.zip": deep, "cut.zip": deep[:60], "notes.txt": "", "dice.ipynb": "whose?"}
    monkeypatch.setattr(archive.Quota, "for_one_student", lambda self: archive.Quota(3, 1, self))
    bad["many.zip"] = zipped({f"{n}.ipynb": "" for n in range(4)})
    collected = take(tiny, bad | {"ana.ipynb": "ana"})
    assert len(failures(collected)) == len(bad)
    assert [path.name for path in tmp_path.rglob("*.ipynb") if "submitted" in path.parts] == ["ana.ipynb"]
    assert not list(tmp_path.rglob("out.ipynb"))


def test_a_link_in_a_folder_is_not_followed(tiny, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "ana.ipynb").symlink_to(tiny.path("source", "dice") / "dice.ipynb")
    (tmp_path / "in" / "bo").symlink_to(tiny.path("source", "dice"))
    assert len(failures(collect(tiny, "dice", tmp_path / "in"))) == 2 and not submitted(tiny)


def _with_directory_field(offset, value):
    data = zipped({"ana.ipynb": "ana"})
    start = data.index(b"PK\x01\x02") + offset
    return data[:start] + value + data[start + len(value) :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"ana.ipynb": "ana"})[:50], "damaged"),
        (_with_directory_field(8, b"\x01\x00"), "password"),
        (_with_directory_field(24, b"\x00\x00\x00\xf0"), "2,000 MB"),
        (zipped({".DS_Store": ""}), "no submissions"),
    ],
    ids=["cut", "locked", "bomb", "empty"],
)
def test_a_bad_archive_is_refused_with_its_cause(tiny, data, cause):
    with pytest.raises(Refusal, match=cause):
        take(tiny, data)
    assert not submitted(tiny)


def test_a_file_larger_than_its_zip_declares_is_not_placed(tiny):
    assert not take(tiny, _with_directory_field(24, b"\x01\x00\x00\x00")).ok and not submitted(tiny)


@settings(derandomize=True, deadline=None)
@given(st.text() | st.sampled_from(["..", "CON", "nul.txt", "a.", "-rf", "é" * 300]))
def test_any_name_gives_a_safe_id_and_file_name(name):
    student, file = names.student_id(name), names.file_name(name)
    assert student[0] not in ".-" and not set(student) & set("/\\*?[]{}+ :") and len(student.encode()) < 250
    assert all(part.strip(". ") and len(part.encode()) < 250 for part in file.split("/"))
    assert not {student.upper(), file.upper()} & {"CON", "NUL.TXT"}


def test_a_canvas_member_does_not_keep_the_teams_id(tiny):
    take(tiny, {"team1_1003_50001_dice.ipynb": "a", "doejane_1001_50002_dice.ipynb": "b"})
    take(tiny, {"roekim_1003_50003_cards.ipynb": "c", "doejane_1001_50004_cards.ipynb": "d"}, "cards")
    assert list(submitted(tiny, "cards")) == ["doejane-1001", "roekim-1003"]


def test_brightspaces_student_number_finds_the_roster(tiny):
    with tiny.gradebook() as book:
        book.add_student("aroe", lms_user_id="101234567")
    assert take(tiny, {"101-900 - Roe Ana 101234567- Oct 10, 2025 1022 AM/dice.ipynb": "a"}).students == ["aroe"]
