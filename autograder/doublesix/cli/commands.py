"""What each command does and prints. Each returns whether all is well.

Each imports what it needs itself, so that `grade` and `check` can start their runner before the slow imports.
"""

import itertools
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from doublesix.cli import terminal
from doublesix.cli.terminal import counted, note, say, table
from doublesix.course import starter
from doublesix.course.folder import Course
from doublesix.errors import Refusal
from doublesix.grading.pool import Pool
from doublesix.grading.results import Result
from doublesix.running.jobs import Limits
from doublesix.running.runner import Runner
from doublesix.suites import is_course


def demo(folder: Path | None) -> bool:
    from doublesix.course.grade import grade_course
    from doublesix.course.starter.demo import enrol
    from doublesix.pages.feedback import page_path
    from doublesix.pages.report import write_report
    from doublesix.release import release as build

    names = (Path("doublesix-demo" + (f"-{n}" if n > 1 else "")) for n in itertools.count(1))
    folder = folder or next(name for name in names if not name.exists())
    starter.init(folder)
    course = Course(folder)
    enrol(course, build(course))
    results = grade_course(course).results
    terminal.marks(results)
    write_report(course, _classes(course, []), course.root / "report.html")
    example = next(r for r in results if r.assignment == "miniopoly" and any(c.status == "partial" for c in r.checks))
    say("")
    say("These students are made up. Open in Jupyter, or in a browser:")
    say(f"  what students get     {folder / 'release'}")
    say(f"  the worked solutions  {folder / 'solutions'}")
    say(f"  a student's feedback  {folder / course.show(page_path(course, example, 'miniopoly'))}")
    say(f"  the class report      {folder / 'report.html'}")
    say("")
    say("Their written answers, a typed-in number and a doubt wait for you at the marking desk:")
    say(f"  {_typed('cd', str(folder))}")
    say(f"  {_typed(*_program(), 'mark')}")
    return not any(result.problem or result.faults for result in results)


def _program() -> list[str]:
    """What starts this doublesix from any folder, also where its environment is not activated."""
    found = shutil.which("doublesix")
    if found and Path(found).parent == Path(sysconfig.get_path("scripts")):
        return ["doublesix"]
    return [sys.executable, "-m", "doublesix"]


def _typed(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def init(folder: Path, old: Path | None) -> bool:
    ties = []
    if old:
        from doublesix.course.starter.next_term import init_from

        ties = init_from(folder, Course(old))
    else:
        starter.init(folder)
    say(f"Wrote a course in {folder}. Edit its rules.toml and source/ as you like, then run there: doublesix release")
    for tie in ties:
        note(f"First change its nbgrader_config: {tie}.")
    return not ties


def new(name: str) -> bool:
    from doublesix.course.starter.new import new_assignment

    course = Course(Path())
    for what, path in zip(["the master", "its checks", "their tests"], new_assignment(course, name), strict=True):
        say(f"Wrote {what}: {course.show(path)}")
    say(f"It is the birthday problem, for you to change. Try it with: doublesix release {name}")
    return True


def release(assignments: list[str], change_rules: bool, accept: bool) -> bool:
    from doublesix.notebooks.cells import is_test, points
    from doublesix.release import release as build

    course, rows = Course(Path()), []
    for one in build(course, assignments, change_rules, accept):
        automatic = sum(points(cell) for each in one.templates.values() for cell in each.graded.cells if is_test(cell))
        rows.append([one.name, automatic, one.max_score - automatic, course.show(course.path("release", one.name))])
    table(["assignment", "automatic", "by hand", "give students"], rows)
    say("The solutions earn every automatic point, and blank notebooks none, but for any warning or note.")
    return True


def check(notebooks: list[Path], jobs: int | None, json: bool) -> bool:
    course = Course(Path()) if is_course(Path()) else None
    with Pool(course.runner() if course else Runner(Limits()), jobs) as pool:
        from doublesix.course.check import check_notebooks

        results = check_notebooks(notebooks, course, pool)
    if json:
        terminal.as_json([r.to_json() | {"file": str(path)} for path, r in zip(notebooks, results, strict=True)])
    for path, result in zip(notebooks, results, strict=True):
        if not json and not result.problem:
            terminal.feedback(str(path), result)
    return terminal.troubles(results, named=False)


def practice(assignment: str, download: Path | None, tries: int, watch: bool) -> bool:
    from doublesix.practice import StudentDraft, Tutor, runner_for
    from doublesix.practice.tries import Reply

    outcomes = []

    def tell(draft: StudentDraft, reply: Reply) -> None:
        outcomes.append(reply.outcome)
        say(f"{draft.student}: {reply.outcome} ({reply.used} of {tries} tries used). {reply.problem}".rstrip())
        sys.stdout.flush()
        if reply.fault:
            note(
                f"{draft.student} got no hints, and lost no try. Once this is mended they can send it again:",
                reply.fault,
            )

    course = Course(Path())
    course.require_released(assignment)
    if download:
        from doublesix.practice.download import answer_download

        if watch:
            raise Refusal("--watch is for nbgrader's exchange: leave out either it or the download.")
        with Pool(runner_for(course, download)) as pool:
            output = answer_download(Tutor(course, assignment, pool.runner, tries), pool, download, tell)
        say(f"Packed {counted(len(outcomes), 'page')} in {course.show(output)}")
        return "fault" not in outcomes
    if os.name == "nt":
        raise Refusal("nbgrader's exchange does not run on Windows: give a download of drafts.")
    from doublesix.practice.hub import Hub

    hub = Hub(course, assignment)
    try:
        with Pool(runner_for(course, hub.root)) as pool:
            tutor = Tutor(course, assignment, pool.runner, tries)
            if watch:
                note(f"Answering drafts of {assignment} as they come. Stop with Ctrl-C.")
            finished = hub.serve(tutor, pool, watch, tell)
    except KeyboardInterrupt:
        if not watch:
            raise
        note("Stopped. Drafts that come now are answered at the next start.")
        return True
    if not finished:  # only a new process forgets the checks that this one has imported
        note(f"{assignment} has changed, so practice starts afresh.")
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    say(f"Answered {counted(len(outcomes), 'draft')}. Students get their hints with Fetch Feedback.")
    return "fault" not in outcomes


def collect(
    assignment: str,
    download: Path,
    system: str | None,
    replace: bool,
    worksheet: Path | None,
    late_penalty: float | None,
    keep_on_time: bool | None,
) -> bool:
    from doublesix.lms.collect import collect as take

    course = Course(Path())
    with course.lock():
        collected = take(course, assignment, download, system, replace, worksheet, late_penalty, keep_on_time)
    table(["file", "student", "outcome"], [[row.file, row.student or "", row.outcome] for row in collected.rows])
    for sentence in collected.notes:
        say(sentence)
    senders = counted(len(collected.students), "student")
    say(f"{collected.system}: work from {senders}. Next: doublesix grade {assignment}")
    return collected.ok


def grade(assignments: list[str], student: str | None, force: bool, jobs: int | None, json: bool) -> bool:
    course = Course(Path())
    with Pool(course.runner(), jobs) as pool:
        from doublesix.course.grade import grade_course

        graded = grade_course(course, assignments, student, force, pool)
    if json:
        terminal.as_json([result.to_json() for result in graded.results])
    else:
        terminal.marks(graded.results)
    for result in graded.results:
        for repair in result.repairs:
            note(f"Repaired {result.student}, {result.assignment}: {repair}")
    if graded.results:
        note(f"{graded.ran} graded now, {len(graded.results) - graded.ran} unchanged.")
    else:
        note("There are no submissions. Run `doublesix collect`, or put them in submitted/<student>/<assignment>/.")
    return terminal.troubles(graded.results)


def feedback(assignments: list[str], zip: str | None, student: str | None) -> bool:
    from doublesix.lms.export.feedback_zip import pack_feedback
    from doublesix.pages.feedback import write_feedback

    course = Course(Path())
    with course.lock():
        classes = _classes(course, assignments, student)
        rows: list[list[str | float]] = []
        for name, results in classes.items():
            write_feedback(course, name, results, only=student)
            place = course.show(course.path("feedback", name, student or "<student>"))
            rows.append([name, sum(not r.problem for r in results), sum(r.unmarked > 0 for r in results), place])
        table(["assignment", "students", "still to mark", "pages in"], rows)
        well = terminal.troubles([result for results in classes.values() for result in results])
        for packed in [pack_feedback(course, name, zip, student) for name in classes] if zip else []:
            say(f"Packed {counted(packed.count, 'page')} in {course.show(packed.path)}")
            table(["not packed", "why"], list(packed.skipped.items()))
            well &= not packed.skipped
    return well


def export(
    assignments: list[str],
    into: Path | None,
    column: list[str],
    output: Path | None,
    allow_unmarked: bool,
    comments: bool,
) -> bool:
    from doublesix.lms import export as marks

    course = Course(Path())
    names = _with_submissions(course, assignments)
    if column and not into:
        raise Refusal("--column chooses a column of a sheet, so give the sheet too, with --into.")
    if column and len(column) != len(names):
        raise Refusal(f"Give --column once for each assignment, in this order: {', '.join(names)}.")
    with course.lock():
        if len(assignments) == 1:
            exported = marks.export(
                course, names[0], into, output, column[0] if column else None, allow_unmarked, comments
            )
        else:
            exported = marks.export_term(course, names, into, output, column, allow_unmarked, comments)
    if exported.path is None:
        sys.stdout.buffer.write(exported.data)
    tell = say if exported.path else note
    for row in exported.rows:
        tell(f"{row.student}: {row.outcome}" if row.student else row.outcome)
    for line in exported.summary.splitlines():
        tell(line)
    if exported.path:
        say(f"Wrote {exported.path}")
    return exported.ok


def gradescope(assignment: str, output: Path | None, visibility: str, hints: int) -> bool:
    from doublesix.gradescope.bundle import build

    if hints and visibility == "visible":
        raise Refusal("--visibility visible shows everything on every upload, so --hints limits nothing: choose one.")
    path = build(Course(Path()), assignment, output or Path(f"{assignment}-gradescope.zip"), visibility, hints)
    say(f"Wrote {path}. Upload it under Configure Autograder in Gradescope.")
    return True


def report(assignments: list[str], output: Path | None) -> bool:
    from doublesix.cli.similar import comparisons
    from doublesix.pages.report import write_report

    course = Course(Path())
    with course.lock():
        classes = _classes(course, assignments)
        write_report(course, classes, path := output or Path("report.html"), comparisons(course, classes))
    say(f"Wrote {path}")
    return terminal.troubles([result for results in classes.values() for result in results])


def mark(
    assignment: str | None,
    port: int | None,
    no_browser: bool,
    pack: Path | None,
    part: list[str],
    share: tuple[int, int] | None,
    merge: list[Path] | None,
) -> bool:
    from doublesix.cli.mark import merge_files, serve, write_pack

    if (part or share) and not pack:
        raise Refusal("--part and --share choose what goes into a pack; add --pack FILE.")
    if sum(map(bool, [pack, merge, port is not None])) > 1:
        raise Refusal("Serving (--port), --pack and --merge are three jobs; ask for one at a time.")
    if not pack and not merge:
        return serve(assignment, port, not no_browser)
    if not assignment:
        raise Refusal(f"Name the assignment first: doublesix mark ASSIGNMENT {'--pack' if pack else '--merge'} FILE")
    return write_pack(assignment, pack, part, share or (1, 1)) if pack else merge_files(assignment, merge or [])


def override(assignment: str, student: str, check: str, points: str, why: str, same_mistake: str | None) -> bool:
    from doublesix.cli.override import set_by_hand

    return set_by_hand(assignment, student, check, points, why, same_mistake)


def similar(assignments: list[str], json: bool) -> bool:
    from doublesix.cli.similar import list_similar

    return list_similar(assignments, json)


def deadline(assignment: str, when: str | None, student: str | None) -> bool:
    from doublesix.course import deadlines

    course = Course(Path())
    course.require_released(assignment)
    with course.lock():
        if when:
            found = deadlines.set_deadline(course, assignment, when, student)
        else:
            found = deadlines.read_deadlines(course, assignment)
    say(f"{assignment} is due {found.due:%Y-%m-%d %H:%M %Z}." if found.due else f"{assignment} has no due date.")
    table(["student", "own deadline"], [[who, f"{due:%Y-%m-%d %H:%M %Z}"] for who, due in found.extensions.items()])
    late = [(who, "(flagged)" if by is None else str(by), cost) for who, (by, cost) in found.late.items()]
    table(["student", "late by", "penalty"], late)
    for problem in found.problems:
        note(problem)
    return not found.problems


def _with_submissions(course: Course, wanted: list[str]) -> list[str]:
    """The wanted assignments, or all that have submissions."""
    names = course.assignments(wanted)
    names = [name for name in names if wanted or course.students(name) or course.students(name, "autograded")]
    if not names:
        raise Refusal("There are no submissions yet: run `doublesix collect`, then `doublesix grade`.")
    return names


def _classes(course: Course, wanted: list[str], student: str | None = None) -> dict[str, list[Result]]:
    """With a `student`, just their result in each assignment that they handed in."""
    from doublesix.course.current import standings

    classes = {name: standings(course, name, student) for name in _with_submissions(course, wanted)}
    if student is not None and not (classes := {name: results for name, results in classes.items() if results}):
        raise Refusal(f"There is no submission from {student!r}; the students' ids are the folders in submitted/.")
    return classes
