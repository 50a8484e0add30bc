"""Running a check of the vocabulary on names given directly, with no kernel."""

import types

from doublesix import suites
from doublesix.checking import Student, observes
from doublesix.checking.observations import observe
from doublesix.suites import evidence
from doublesix.suites.judging import NotebookJudge


class Given(suites.OneFileSuite):
    def module(self, name):
        return self.package


def rulings(names, *judges, cells=(), rules=None, **module):
    """Of each judge in turn, out of 1 point. `names` may be source text."""
    if isinstance(names, str):
        cells, names = [names], {}
        exec(cells[0], names)
    suite = Given("given", types.ModuleType("given"))
    vars(suite.package).update({f"check{n}": judge for n, judge in enumerate(judges)}, **module)
    suites._found["given", None] = suite
    judge, found = NotebookJudge(None), []
    try:
        for check in (f"given.check{n}" for n in range(len(judges))):
            asked = evidence.asked(evidence.declared(check, rules, None))
            report = evidence.encode({"observed": [observe(Student(names, cells=cells), one) for one in asked]})
            found.append(judge.rule(check, 1, rules, report))
    finally:
        del suites._found["given", None]
    return found


def ruling(names, observation, judge, **options):
    """Of one observation and a function of what it has seen. A fault of the grader's fails the test."""
    (found,) = rulings(names, observes(observation)(lambda case: judge(case.evidence)), **options)
    assert not found.fault, found.fault
    return found
