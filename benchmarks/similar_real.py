"""Run `doublesix similar` on real students' answers to four exercises, alone and with disguised copies among them.

python benchmarks/similar_real.py CLONE

CLONE is a checkout of one of the classes that benchmarks/README.md names. Students are numbered, never named. Nobody
knows who worked alone, so the groups in the class itself are counted and left out of the trial with copies.
"""

import argparse
import random
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from similar import DOUBLESIX, HEADER, meets_aim, run, score, withdraw
from speed import timed
from support.disguise import disguised
from support.harness import submit
from support.small import cell, edit, write_master

from doublesix.course.folder import Course

EXERCISES = {"grid": "grid", "fizz": "fizz", "slicing": "slic", "lists": "list.?lab"}
"""What the name of each one's file has in it."""
AMONG, COPIES = 100, 30


def students(clone: Path) -> list[dict]:
    """Those who have a file for every exercise."""
    found = []
    for folder in sorted(clone.glob("students/*/")):
        files = [path for path in sorted(folder.rglob("*.py"), key=str) if "test" not in path.name.lower()]
        own = {key: [path for path in files if re.search(name, path.name.lower())] for key, name in EXERCISES.items()}
        if all(own.values()):
            found.append({key: paths[0].read_text("utf-8", "replace") for key, paths in own.items()})
    return [{"name": f"student-{number:03}", "answers": answers} for number, answers in enumerate(found)]


def enrol(course: Course, students: list[dict]) -> None:
    released = nbformat.read(course.path("release", "lab") / "lab.ipynb", 4)
    for student in students:
        edit(submit(course, student["name"], "lab", released), **student["answers"])


def measure(root: Path, everyone: list[dict]) -> bool:
    stub = "### BEGIN SOLUTION\npass\n### END SOLUTION"
    write_master(root, "lab", [cell(key, "Manually graded answer", stub, 1) for key in EXERCISES])
    (root / "nbgrader_config.py").touch()
    timed(root, *DOUBLESIX, "release", "--accept")
    enrol(course := Course(root), everyone)
    groups, rng = [group["students"] for group in run(course, "similar")], random.Random(0)
    print(f"Among {len(everyone)} students, these are the sizes of the groups listed: {[*map(len, groups)]}\n")
    others = [one for one in everyone if not any(one["name"] in group for group in groups)]
    kept = rng.sample(others, min(AMONG, len(others)))
    withdraw(course, "lab", [one for one in everyone if one not in kept])
    copies = [
        {"name": f"copy-of-{one['name']}", "of": one["name"], "answers": disguised(one["answers"], rng)}
        for one in kept[:COPIES]
    ]
    print(HEADER)
    seen = score(course, f"{len(kept)} of the others", [])
    enrol(course, copies)
    seen += score(course, "with mechanical copies", copies)
    return meets_aim(seen)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, metavar="CLONE")
    if not (everyone := students(clone := parser.parse_args().clone)):
        parser.error(f"nobody in {clone / 'students'} has all of {', '.join(EXERCISES)}: see benchmarks/README.md")
    with tempfile.TemporaryDirectory() as work:
        return int(not measure(Path(work), everyone))


if __name__ == "__main__":
    sys.exit(main())
