"""Run `doublesix similar` on a made-up, model-written class: false flags, copies found, and time. Linux only.

python benchmarks/similar.py [--class miniopoly] [--among 100] [--size 1000] [SET.json ...]

A SET is a list of {"name", "answers": {cell id: source}}. A copy also has "of", the name that it copies, and may have
its writer's "effort". In place of the class's own sets, each joins its sources and other independent answers.
It fails on any false flag, or if it misses over a tenth of all the sets' copies or of the mechanical ones.
"heavy" rewritings are only reported.
"""

import argparse
import json
import lzma
import random
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from speed import timed

from doublesix.course.folder import Course
from doublesix.files import remove_tree
from doublesix.running.supervisor.processes import adopt_orphans

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.disguise import disguised  # noqa: E402
from support.harness import ASSIGNMENTS, notebook, submit  # noqa: E402

CLASS = Path(__file__).with_name("similar-class.json.xz")
"""A SET for each class, whose name starts with its assignment's. Each copy also has the number of its "set"."""
DOUBLESIX = sys.executable, "-m", "doublesix"
HEADER = "| class | copies found | by effort | students falsely flagged |\n|---|--:|---|--:|"


def enrol(course: Course, assignment: str, students: list[dict]) -> None:
    for student in students:
        submit(course, student["name"], assignment, notebook(assignment, student["answers"], blank=True))


def withdraw(course: Course, assignment: str, students: list[dict]) -> None:
    for student in students:
        remove_tree(course.path("submitted", assignment, student["name"]))


def run(course: Course, *arguments: str) -> list[dict]:
    """`grade` exits with 1 when a part waits for a person, and prints its results all the same."""
    done = subprocess.run([*DOUBLESIX, *arguments, "--json"], cwd=course.root, capture_output=True, encoding="utf-8")
    return json.loads(done.stdout) if done.stdout else sys.exit(done.stderr)


def score(course: Course, title: str, copies: list[dict]) -> Counter[str]:
    """A copy is found if it is in a group with its source. Anyone in a group with another source is a false flag."""
    source = {copy["name"]: copy["of"] for copy in copies}
    groups = [group["students"] for group in run(course, "similar")]
    missed = [name for name in source if not any({name, source[name]} <= {*group} for group in groups)]
    false = [group for group in groups if len(group) == 1 or len({source.get(name, name) for name in group}) > 1]
    efforts = Counter(copy["effort"] for copy in copies if "effort" in copy)
    caught = Counter(copy.get("effort") for copy in copies if copy["name"] not in missed)
    by_effort = ", ".join(f"{effort} {caught[effort]} of {count}" for effort, count in efforts.items())
    print(f"| {title} | {caught.total()} of {len(source)} | {by_effort} | {sum(map(len, false))} |", flush=True)
    print(f"missed: {missed}; false: {false}", file=sys.stderr)
    disguises = {copy["name"] for copy in copies if copy.get("effort") != "heavy"}
    return Counter(false=len(false), tried=len(disguises), missed=len(disguises.intersection(missed)))


def meets_aim(counts: Counter[str]) -> bool:
    return not counts["false"] and counts["missed"] <= counts["tried"] / 10


def further_set(path: Path, honest: list[dict]) -> list[dict]:
    added = json.loads(path.read_text(encoding="utf-8"))
    names = Counter(one["name"] for one in honest + added)
    if twice := [name for name, count in names.items() if count > 1]:
        sys.exit(f"{path}: these names are taken: {twice}")
    if unknown := {one["of"] for one in added if "of" in one} - {
        one["name"] for one in honest + added if "of" not in one
    }:
        sys.exit(f"{path}: no independent answer has these names: {sorted(unknown)}")
    return added


def measure(course: Course, chosen: str, among: int, size: int, further: list[Path]) -> bool:
    assignment = chosen.partition("-")[0]
    everyone, rng = json.loads(lzma.decompress(CLASS.read_bytes()))[chosen], random.Random(0)
    honest = [one for one in everyone if "of" not in one]
    own = {f"set {n}": list(copies) for n, copies in groupby(everyone, lambda one: one.get("set")) if n}
    sets = {str(path): further_set(path, honest) for path in further} or own
    timed(course.root, *DOUBLESIX, "release", assignment)
    enrol(course, assignment, honest)
    grading = timed(course.root, "sh", "-c", '"$@" || test $? = 1', "sh", *DOUBLESIX, "grade")
    seen, mechanical = score(course, f"{chosen}, {len(honest)} independent answers", []), Counter[str]()
    by_machine = [
        {"name": f"machine-{one['name']}", "of": one["name"], "answers": disguised(one["answers"], rng)}
        for one in rng.sample(honest, 30 if assignment == "miniopoly" else 0)
    ]
    for title, added in (sets | ({"mechanical": by_machine} if by_machine else {})).items():
        sources = {one.get("of") for one in added}
        absent = sorted(rng.sample(honest, len(honest)), key=lambda one: one["name"] not in sources)[among:]
        withdraw(course, assignment, absent)
        enrol(course, assignment, added)
        if title in sets:
            run(course, "grade")
        counts = score(course, f"{title}, among {len(honest) - len(absent)}", [one for one in added if "of" in one])
        (seen if title in sets else mechanical).update(counts)  # apart, as the mechanical ones are easier to find
        withdraw(course, assignment, added)
        enrol(course, assignment, absent)

    for number in range(size - len(honest)):  # each answer from a different student, so that many answers match
        answers = {key: rng.choice(honest)["answers"].get(key, "") for key in honest[0]["answers"]}
        enrol(course, assignment, [{"name": f"mixed-{number}", "answers": answers}])
    size = max(size, len(honest))
    comparing, scaled = timed(course.root, *DOUBLESIX, "similar").cpu, grading.cpu * size / len(honest)
    print(f"\nCPU seconds: comparing {size} took {comparing:.0f}, and grading {len(honest)} took {grading.cpu:.0f}.")
    print(f"Scaled to {size}, grading takes {scaled / comparing:.1f} times as long.")
    return meets_aim(seen) and meets_aim(mechanical) and comparing < scaled


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--class", dest="chosen", choices=[*ASSIGNMENTS, "miniopoly-tuning"], default="miniopoly")
    parser.add_argument("--among", type=int, default=100, help="independent answers beside a set (default: 100)")
    parser.add_argument("--size", type=int, default=1000, help="students in the timed class (default: 1000)")
    parser.add_argument("sets", nargs="*", type=Path, metavar="SET.json", help="copies and independent answers to try")
    options = parser.parse_args()
    adopt_orphans()  # So that every descendant's CPU time is counted.
    with tempfile.TemporaryDirectory() as work:
        timed(Path(work), *DOUBLESIX, "init", "course")
        print(HEADER)
        course = Course(Path(work, "course"))
        return int(not measure(course, options.chosen, options.among, options.size, options.sets))


if __name__ == "__main__":
    sys.exit(main())
