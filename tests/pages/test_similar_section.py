"""The report's section on similar submissions, in Chromium."""

from support import quiz

from doublesix.pages.report import SCRIPT, write_report
from doublesix.similar import compare

MARKUP = "</pre></table><img src=x onerror=alert(1)><script>document.title='run'</script>"
WORDS = "There are six ways to throw seven, which I counted on my fingers twice while waiting for the bus to town."


def test_work_is_side_by_side_marked_and_only_text_and_no_student_sees_it(tmp_path, page):
    course = quiz.start(tmp_path)
    quiz.hand_in(course, "<i>ana", why=f"{WORDS} {MARKUP}"), quiz.hand_in(course, "bo", why=f"Mine. {WORDS} {MARKUP}")
    quiz.hand_in(course, "cut").write_text("{")
    results = quiz.grade(course).results
    write_report(
        course, {"quiz": results}, path := tmp_path / "report.html", {"quiz": compare(course, "quiz", results)}
    )
    page.goto(path.as_uri())
    page.get_by_text("<i>ana, bo").click()
    left, right = page.locator(".sides td").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert right.inner_text() == f"Mine. {WORDS} {MARKUP}" and right.locator("mark").inner_text().startswith(WORDS)
    assert "Not compared: 1 student" in page.inner_text("body")
    assert page.locator("script, img").all_text_contents() == [SCRIPT] and not page.refused
    feedback = (course.path("feedback", "quiz", "bo") / "quiz.html").read_text(encoding="utf-8")
    assert "&gt;ana" not in feedback and "imilar" not in feedback
