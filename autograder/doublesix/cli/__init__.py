"""The `doublesix` command: its arguments, its exit status, and errors as sentences."""

import argparse
import atexit
import gc
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from doublesix.errors import Refusal, log

EPILOG = """\
All but demo, init and check run in a course's root. Exit status: 0 when the job is done, whatever the students
scored; 1 when it is not, or something needs you; 2 for a wrong call."""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="doublesix", description="A probability course and its autograder.", epilog=EPILOG
    )
    top.add_argument("--version", action="version", version=f"doublesix {version('doublesix')}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, more: str, assignments: str = "") -> Callable[..., argparse.Action]:
        description = f"{summary[0].upper()}{summary[1:]}. {more}"
        add = commands.add_parser(name, help=summary, description=description).add_argument
        if assignments == "one":
            add("assignment", metavar="ASSIGNMENT", help="a folder's name in source/")
        elif assignments == "many":
            add("assignments", nargs="*", metavar="ASSIGNMENT", help="folders' names in source/ (default: all)")
        return add

    add = command("demo", "see it all work on a small made-up class", "Releases, grades, and says what to open.")
    add("folder", nargs="?", type=Path, metavar="DIR", help="a new folder (default: doublesix-demo)")

    add = command("init", "write a course of your own to edit", "Nothing is ever overwritten.")
    add("folder", type=Path, metavar="DIR", help="where the course goes")
    add("--from", dest="old", type=Path, metavar="COURSE", help="copy that course, without its students' data")

    add = command(
        "new",
        "start an assignment of your own",
        "Writes a small master that releases as it is, its checks in one file, and tests of those checks.",
    )
    add("name", metavar="NAME", help="letters, digits, - and _")

    add = command(
        "release",
        "build release/ and solutions/ from the masters and rules.toml",
        "First proves that the solution earns every automatic point and a blank notebook none, and looks for leaks and "
        "points that do not add up. It changes nothing while there is an error, or a warning without --accept.",
        "many",
    )
    add("--change-rules", action="store_true", help="apply changed rules although there are submissions")
    add("--accept", action="store_true", help="release despite the warnings, once you have read them")

    add = command(
        "check",
        "grade loose notebooks and print the feedback",
        "Records nothing. In a course it uses that course's assignments and rules, elsewhere the built-in ones.",
    )
    add("notebooks", nargs="+", type=Path, metavar="NOTEBOOK", help="recognised by content, whatever its name")
    _grading_options(add)

    add = command(
        "practice",
        "give hints on drafts, and record no mark",
        "With a download it writes the zip that goes back. Without one it answers what was submitted to nbgrader's "
        "exchange, and students use Fetch Feedback.",
        "one",
    )
    add("download", nargs="?", type=Path, metavar="ZIP_OR_FOLDER", help="drafts, as the LMS gave them")
    add("--tries", type=_count, default=3, metavar="N", help="drafts with hints for each student (default: 3)")
    add("--watch", action="store_true", help="keep answering drafts in the exchange, until Ctrl-C")

    add = command(
        "collect",
        "take an LMS download into submitted/",
        "Recognises Canvas, Moodle, Blackboard, Brightspace and a plain folder. Collecting again is safe.",
        "one",
    )
    add("download", type=Path, metavar="ZIP_OR_FOLDER", help="as the LMS gave it, zipped or unpacked")
    systems = ["canvas", "moodle", "blackboard", "brightspace", "plain"]
    add("--system", choices=systems, help="where the download is from (default: tell by its file names)")
    add("--replace", action="store_true", help="let it count over a newer or hand-edited submission, which is kept")
    add("--worksheet", type=Path, metavar="CSV", help="Moodle's grading worksheet, for the times of handing in")
    add("--late-penalty", type=_percent, metavar="PERCENT", help="what Canvas's LATE costs; it is remembered")
    add(
        "--keep-on-time",
        action=argparse.BooleanOptionalAction,
        help="whether an attempt that was on time counts over one that Canvas flags LATE; it is remembered",
    )

    add = command(
        "grade",
        "grade submitted/ into the gradebook",
        "Runs only what has changed since the last time. Manual marks and comments are kept.",
        "many",
    )
    add("--student", metavar="ID", help="only this folder of submitted/")
    add("--force", action="store_true", help="also run what has not changed")
    _grading_options(add)

    add = command(
        "mark",
        "mark written answers, and settle what needs a person, in a browser",
        "Serves the marking desk and prints its address. Each mark is saved in the gradebook as it is given.",
    )
    add("assignment", nargs="?", metavar="ASSIGNMENT", help="a folder's name in source/ (default: choose in the desk)")
    add("--port", type=_port, metavar="N", help="on this machine's loopback (default: 8866, or one that is free)")
    add("--no-browser", action="store_true", help="only print the address")
    add("--pack", type=Path, metavar="FILE", help="write the desk as one .html file, for a marker elsewhere")
    add("--part", nargs="+", action="extend", default=[], metavar="ID", help="pack only these cells")
    add("--share", type=_share, metavar="K/N", help="pack only the Kth of N shares of the class")
    add("--merge", nargs="+", action="extend", type=Path, metavar="FILE", help="take in the marks saved from packs")

    add = command(
        "override",
        "set one mark by hand, for a student or for all with the same mistake",
        "The student is shown that a person changed it, and why. It is held back if their answer changes.",
        "one",
    )
    add("student", metavar="STUDENT", help="a folder's name in submitted/")
    add("check", metavar="CHECK", help="a check's id, as in the report; NOTEBOOK/ID if two notebooks have it")
    add("points", metavar="POINTS", help='a number such as 2.5, or "none" to withdraw the mark by hand')
    add("--why", default="", metavar="TEXT", help="the reason, for the student; needed with a number")
    add(
        "--same-mistake",
        nargs="?",
        const="",
        metavar="NAME",
        help="also for everyone with just this student's mistakes in that check; with NAME, for all who have that one",
    )

    add = command(
        "feedback",
        "write each student's feedback page",
        "One self-contained file for each notebook, in feedback/. Run it again after marking by hand.",
        "many",
    )
    add("--zip", choices=["canvas", "moodle"], help="also pack the pages as the zip that this LMS takes back")
    add("--student", metavar="ID", help="only this student's pages, with a zip of their own")

    add = command(
        "export",
        "write the marks as a plain CSV, or fill in the LMS's own sheet",
        "Marks include the markers' changes and late penalties. One assignment gets a column for each part. Several, "
        "or all, get a column each and a total.",
        "many",
    )
    add("--into", type=Path, metavar="SHEET", help="the gradebook sheet that you exported from the LMS")
    add("--column", action="append", default=[], metavar="TITLE", help="the column to fill, once for each assignment")
    add("--output", type=Path, metavar="FILE", help="default: standard output, or a new file beside SHEET")
    add("--allow-unmarked", action="store_true", help="count unmarked written answers as 0 rather than stop")
    add("--comments", action="store_true", help="add the markers' comments, and their reasons for changing a mark")

    add = command(
        "deadline",
        "show or set a due date or an extension",
        "Late penalties are corrected at once, without running any notebook.",
        "one",
    )
    add("when", nargs="?", metavar="WHEN", help='"2026-10-31", "2026-10-31 17:00 Europe/Paris", "+2d" or "none"')
    add("--student", metavar="ID", help="set this student's own deadline")

    add = command(
        "report", "write the instructor's page on the class", "It rewrites and links to the feedback pages.", "many"
    )
    add("--output", type=Path, metavar="FILE", help="default: report.html")

    add = command(
        "similar",
        "list submissions that are too alike, with the reasons",
        "It changes no mark, and students never see it. `doublesix report` shows the work side by side.",
        "many",
    )
    add("--json", action="store_true", help="print the groups as JSON")

    add = command("gradescope", "build the autograder zip for Gradescope", "It grades by what was released.", "one")
    add("--output", type=Path, metavar="FILE", help="default: <assignment>-gradescope.zip")
    add(
        "--visibility",
        choices=["visible", "after_due_date", "after_published", "hidden"],
        default="after_published",
        help="when students see the hidden tests' results (default: %(default)s)",
    )
    add("--hints", type=_count, default=0, metavar="N", help="show hints at once on each student's first N drafts")
    return top


def _grading_options(add: Callable[..., argparse.Action]) -> None:
    add("--jobs", type=_count, metavar="N", help="notebooks to run at once (default: one for each core)")
    add("--json", action="store_true", help="print the results as JSON")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _share(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 2/3, the second of three")
    return int(found[1]), int(found[2])


def _percent(text: str) -> float:
    if not re.fullmatch(r"(100|\d\d?(\.\d+)?)%?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 0 to 100")
    return float(text.removesuffix("%"))


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    try:
        return _run(arguments)
    except Refusal as refusal:
        log.error("%s", refusal)
    except KeyboardInterrupt:
        log.error("Interrupted. Nothing is lost: run the command again to finish.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        log.error("%s%s. Nothing is lost: put that right and run the command again.", error.strerror or error, place)
    return 1


def _run(arguments: dict) -> int:
    # jsonschema would spend a second building this optional grammar for IRIs, which no notebook's schema uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the notebooks' cores
    gc.set_threshold(100_000)  # or a fifth of the imports' time goes to looking for garbage in them
    atexit.register(gc.freeze)  # and as much again on the way out
    from doublesix.cli import commands, terminal  # late, so that --help answers at once

    log.handlers[0].setFormatter(terminal.PlainLog())

    try:
        return int(not getattr(commands, arguments.pop("command"))(**arguments))
    except Exception as error:
        from sqlalchemy.exc import DatabaseError

        if not isinstance(error, DatabaseError):
            raise
        raise Refusal(
            f"The gradebook cannot be used ({error.orig}). No recorded mark was changed; "
            "check the disk, and that no other program holds it, then run the command again."
        ) from error
