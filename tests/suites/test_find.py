"""Finding a suite."""

import shutil

import pytest
from support.harness import ASSIGNMENTS

from doublesix import suites


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_copy_of_a_built_in_suite_runs_only_its_own_modules(name, tmp_path):
    folder = shutil.copytree(suites.BUILT_IN / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    suite = suites.find(name, tmp_path)
    origins = set()
    for path in folder.rglob("*.py"):
        if path != folder / "__init__.py":
            module = suite.module(".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"))
            origins |= {getattr(value, "__module__", getattr(value, "__name__", "")) for value in vars(module).values()}
    assert f"{suite.package}.rules" in origins
    assert not [origin for origin in origins if origin.startswith("doublesix.assignments")]


def test_a_change_to_a_copy_changes_its_judges(tmp_path):
    rules = shutil.copytree(suites.BUILT_IN / "miniopoly", tmp_path / "miniopoly") / "rules.py"
    rules.write_text(rules.read_text().replace("SALARY = 200", "SALARY = 2000"))
    copy, built_in = suites.find("miniopoly", tmp_path), suites.find("miniopoly", None)
    laws = [suite.module("judges.exact").final_cash(suite.rules({"turns": 4})) for suite in (copy, built_in)]
    assert laws[0].size > 2000 > laws[1].size
