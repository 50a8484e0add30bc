"""From a hidden line to a ruling. This module finds a suite: a folder of `probes`, `judges`, `rules` and `text`."""

import dataclasses
import glob
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from doublesix.errors import Refusal

BUILT_IN = Path(__file__).parent.parent / "assignments"
PUBLIC = ("rules", "probes")
"""The modules of a suite that the student's process may see. All else in its folder is secret."""


@dataclasses.dataclass(frozen=True)
class Suite:
    """One folder of checks. Its modules are imported only when asked for, so a probe never loads a judge."""

    folder: Path
    package: str

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{name}")

    def has(self, name: str) -> bool:
        return f"{self.package}.{name}" in sys.modules or _holds(self.folder, name)

    def public_files(self) -> list[Path]:
        patterns = ["__init__.py", *(f"{name}.py" for name in PUBLIC), *(f"{name}/**/*" for name in PUBLIC)]
        return [path for pattern in patterns for path in self.folder.glob(pattern) if path.is_file()]

    def rules(self, values: Mapping[str, Any] | None) -> Any:
        """The suite's `Rules` dataclass with these values. Raises ValueError, naming the key, for a bad one."""
        kind = getattr(self.module("rules"), "Rules", None) if self.has("rules") else None
        known = [field.name for field in dataclasses.fields(kind)] if kind else []
        values = {key: tuple(value) if isinstance(value, list) else value for key, value in (values or {}).items()}
        if unknown := values.keys() - known:
            raise ValueError(f"`{min(unknown)}` is not a rule; the rules are: {', '.join(known) or 'none'}")
        return kind(**values) if kind else None


_found: dict[tuple[str, Path | None], Suite] = {}


def _holds(folder: Path, module: str) -> bool:
    return (folder / f"{module}.py").is_file() or (folder / module / "__init__.py").is_file()


def is_course(folder: Path) -> bool:
    signs = "nbgrader_config.py", "nbgrader_config.json", "source/*/*.ipynb"
    return any(glob.glob(sign, root_dir=folder) for sign in signs)


def find(name: str, checks: Path | None) -> Suite | None:
    """The suite in the course's `checks` folder, or else the built-in one. Once found it needs no more file access."""
    if (name, checks) not in _found and name.isidentifier():
        if checks and _holds(checks / name, "probes"):
            package = f"doublesix_checks_{hashlib.sha256(bytes(checks)).hexdigest()[:8]}_{name}"
            spec = ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [str(checks / name)]
            sys.modules[package] = importlib.util.module_from_spec(spec)
            _found[name, checks] = Suite(checks / name, package)
        elif _holds(BUILT_IN / name, "probes"):
            _found[name, checks] = Suite(BUILT_IN / name, f"doublesix.assignments.{name}")
    return _found.get((name, checks))


def locate(check: str, checks: Path | None) -> tuple[Suite, str]:
    """Split "miniopoly.turn" into its suite and the name of its probe and judge."""
    name, _, function = check.partition(".")
    suite = find(name, checks)
    if suite is None:
        raise Refusal(f"There are no checks for {check!r}. Put probes.py and judges.py in checks/{name}/.")
    return suite, function


def everything(checks: Path | None) -> list[Suite]:
    names = {path.name for root in (BUILT_IN, checks) if root for path in root.glob("*")}
    return [suite for name in sorted(names) if (suite := find(name, checks))]
