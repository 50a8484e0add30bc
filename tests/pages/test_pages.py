"""The feedback page and the class report, in Chromium."""

import copy

import pytest
from support.small import cli, hand_in

from doublesix.course.grade import grade_course
from doublesix.pages import report

MARKUP = "<img src=x onerror=alert(1)><script>document.title='run'</script>"


@pytest.fixture
def graded(sums):
    plot = f"import matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint({MARKUP!r})\ndouble = lambda x: x * x"
    hand_in(sums, "a #1", double=plot, why=f"**Twice.** {MARKUP} [link](javascript:alert(1))", plain_test="pass")
    hand_in(sums, "b", "x**2"), hand_in(sums, "c", "x"), hand_in(sums, "d")
    hand_in(sums, "e").write_text("%PDF-1.7")
    return grade_course(sums).results


def test_feedback_has_marks_messages_work_and_comments_and_no_secret(sums, graded, page):
    with sums.gradebook() as book:
        book.find_grade("why", "sums", "sums", "a #1").manual_score = 1.5
        book.find_comment("why", "sums", "sums", "a #1").manual_comment = f"Say more. {MARKUP}"
        book.db.commit()
    assert cli(sums.root, "feedback") == 1  # e's PDF
    path = sums.path("feedback", "sums", "a #1") / "sums.html"
    page.goto(path.as_uri())
    text = page.inner_text("body")
    assert page.inner_text(".total") == "5.5 / 9"
    assert all(words in text for words in ["2 of 4 are right.", "Say more.", "plt.plot([1, 2])", "repaired copy"])
    assert text.count(MARKUP) == 4 and not page.locator("script, a[href^=javascript]").count()
    assert page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth > 100)") == [True]
    assert not page.refused
    assert not any(secret in path.read_text(encoding="utf-8") for secret in ["a secret", "0 * x", "sums.double"])
    assert not sums.path("feedback", "sums", "e").exists()


def test_the_report_puts_people_first_groups_mistakes_and_links_to_feedback(sums, graded, page):
    assert cli(sums.root, "report") == 1
    page.goto((sums.root / "report.html").as_uri())
    text = page.inner_text("body")
    order = ["No current marks", "PDF", "answers to mark in sums: 4 students", "2 students square it", "Repairs"]
    assert [text.index(words) for words in order] == sorted(text.index(words) for words in order)
    assert "1 of 4 are right." in text and "median 4" in text
    assert page.locator("tr", has_text="double").inner_text().split() == ["double", "25%", "2.25", "/", "4"]
    page.get_by_text("2 students square it").click()
    page.locator("details[open]").get_by_role("link", name="a #1").click()
    assert page.title() == "Feedback on sums for a #1" and not page.refused


def test_the_report_stays_short_at_a_thousand_students(sums, graded, page, monkeypatch):
    crowd = [copy.deepcopy(graded[number % 4]) for number in range(1000)]
    for number, result in enumerate(crowd):
        result.student = f"s{number:04}"
        result.checks[1].message += f" ({number})"
    monkeypatch.setattr(report, "write_feedback", lambda *_, **__: None)
    report.write_report(sums, {"sums": crowd}, path := sums.root / "report.html")
    page.goto(path.as_uri())
    assert "500 students square it" in page.inner_text("body")
    assert page.evaluate("document.body.scrollHeight") < 2500 and path.stat().st_size < 1_000_000
