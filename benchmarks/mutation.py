"""Mutate the reference solutions mechanically, grade every mutant, and account for each one. Needs `fork`.

python benchmarks/mutation.py             # all three assignments
python benchmarks/mutation.py demere -v   # one, listing every mutant

mutation_oracle.py decides, without any probe or judge, whether a mutant changes a result that is graded. Such a mutant
must lose points in its own part, and any other must lose none. Exits with 1 if a mutant does otherwise.
"""

import argparse
import ast
import copy
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import mutation_oracle as oracle
from support import harness

from doublesix.running.jobs import Limits

LIMITS = Limits(cell_seconds=10)

OPERATORS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Add], ast.Div: [ast.Mult], ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.FloorDiv], ast.Pow: [ast.Mult], ast.MatMult: [ast.Mult], ast.And: [ast.Or], ast.Or: [ast.And],
    ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd], ast.USub: [ast.UAdd], ast.In: [ast.NotIn], ast.NotIn: [ast.In],
    ast.Eq: [ast.NotEq, ast.GtE], ast.NotEq: [ast.Eq, ast.Lt], ast.Lt: [ast.LtE, ast.GtE], ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE], ast.GtE: [ast.Gt, ast.Lt],
}  # fmt: skip


class Mutant(NamedTuple):
    cell: str
    source: str
    change: str


def mutants(cell: str, source: str) -> Iterator[Mutant]:
    tree = ast.parse(source)
    before = ast.unparse(tree).splitlines()
    seen = {tuple(before)}
    texts = {id(part) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    for index, node in enumerate(ast.walk(tree)):
        for field, value in changes(node, id(node) in texts):
            mutated = copy.deepcopy(tree)
            setattr(list(ast.walk(mutated))[index], field, value)
            after = ast.unparse(ast.fix_missing_locations(mutated)).splitlines()
            if tuple(after) not in seen:
                seen.add(tuple(after))
                old, new = next(pair for pair in zip(before, [*after, ""], strict=False) if pair[0] != pair[1])
                if not old.lstrip().startswith('"""'):
                    change = f"dropped: {old.strip()}" if new.strip() == "pass" else new.strip()
                    yield Mutant(cell, "\n".join(after), change)


def changes(node: ast.AST, in_text: bool) -> Iterator[tuple[str, object]]:
    """Each other value for one field of this node. The wording inside an f-string is left alone."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp | ast.UnaryOp):
        yield from (("op", other()) for other in OPERATORS.get(type(node.op), []))
    elif isinstance(node, ast.Compare):
        yield from (("ops", [other(), *node.ops[1:]]) for other in OPERATORS.get(type(node.ops[0]), []))
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield "value", not node.value
        elif isinstance(node.value, int | float):
            yield from (("value", node.value + step) for step in (1, -1))
        elif isinstance(node.value, str) and not in_text:
            yield "value", ""
    for field in ("body", "orelse"):
        if isinstance(block := getattr(node, field, None), list):
            yield from ((field, [*block[:at], ast.Pass(), *block[at + 1 :]]) for at in range(len(block)))


def outcome(assignment: str, mutant: Mutant, changed: bool) -> tuple[str, bool]:
    """What became of a mutant, and whether that is as it should be. Other cells' figures are not drawn, for speed."""
    undrawn = dict.fromkeys(oracle.FIGURES[assignment] - {mutant.cell}, "")
    result = harness.grade(assignment, undrawn | {mutant.cell: mutant.source}, limits=LIMITS)
    if result.needs_instructor:
        return "made a check fail", False
    lost = harness.lost(result) - undrawn.keys()
    if changed and mutant.cell in lost:
        return "caught" if len(lost) == 1 else "caught, and costs a later part too", True
    if not changed and not lost:
        return "survives: changes no graded result", True
    found = f"loses {', '.join(sorted(lost))}" if lost else "survives"
    return f"UNEXPLAINED: {found}, with graded results {'changed' if changed else 'unchanged'}", False


def run(assignment: str, only: list[str], verbose: bool) -> bool:
    code = [cell for cell in harness.notebook(assignment).cells if cell.cell_type == "code"]
    cells = {cell.metadata.nbgrader.grade_id: cell for cell in code if not cell.metadata.nbgrader.get("points")}
    sources = {name: cell.source for name, cell in cells.items()}
    tally, sound = Counter[str](), True
    for name in (name for name, cell in cells.items() if cell.metadata.nbgrader.solution and name in (only or cells)):
        reference = oracle.results(sources, name)
        if reference is None:
            sys.exit(f"The oracle cannot read the reference solution of {assignment}'s cell {name}.")
        for mutant in mutants(name, sources[name]):
            changed = not oracle.same(reference, oracle.results(sources | {name: mutant.source}, name))
            fate, fine = outcome(assignment, mutant, changed)
            tally[fate] += 1
            sound &= fine
            if verbose or not fine:
                print(f"  {name}: {mutant.change[:200]}  =>  {fate}", flush=True)
    print(f"{assignment}: {tally.total()} mutants")
    for fate, count in sorted(tally.items()):
        print(f"{count:6}  {fate}", flush=True)
    return sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("assignments", nargs="*", default=harness.ASSIGNMENTS, metavar="ASSIGNMENT")
    parser.add_argument("--cell", action="append", default=[], help="mutate only this answer cell; may be repeated")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every mutant")
    options = parser.parse_args()
    if unknown := set(options.assignments) - set(harness.ASSIGNMENTS):
        parser.error(f"there is no assignment {min(unknown)}; choose from {', '.join(harness.ASSIGNMENTS)}")
    sound = [run(name, options.cell, options.verbose) for name in options.assignments]
    return 0 if all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
