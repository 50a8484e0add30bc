"""From a hidden line to a ruling. This module finds a suite: one file, or a folder with `probes` and `judges`."""

import dataclasses
import glob
import hashlib
import importlib
import importlib.util
import re
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from doublesix.checking.observations import Observation
from doublesix.checking.tuning import TABLES
from doublesix.errors import Refusal

BUILT_IN = Path(__file__).parent.parent / "assignments"
PUBLIC = ("rules", "probes")
"""The modules of a suite that the student's process may see. All else in its folder is secret."""


@dataclasses.dataclass(frozen=True)
class Suite:
    """A folder of checks. Its modules are imported only when asked for, so a probe never loads a judge."""

    path: Path
    package: str

    @property
    def name(self) -> str:
        return self.path.stem

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{name}")

    def has(self, name: str) -> bool:
        return f"{self.package}.{name}" in sys.modules or _holds(self.path, name)

    def public_modules(self) -> list[str]:
        return list(filter(self.has, PUBLIC))

    def public_files(self) -> list[Path]:
        patterns = ["__init__.py", *(f"{name}.py" for name in PUBLIC), *(f"{name}/**/*" for name in PUBLIC)]
        return [path for pattern in patterns for path in self.path.glob(pattern) if path.is_file()]

    def rules(self, values: Mapping[str, Any] | None) -> Any:
        """The suite's `Rules` dataclass with these values. Raises ValueError, naming the key, for a bad one."""
        kind, known = self._rules()
        values = {key: tuple(value) if isinstance(value, list) else value for key, value in (values or {}).items()}
        if unknown := values.keys() - known - TABLES.keys():
            raise ValueError(f"`{min(unknown)}` is not a rule; the rules are: {', '.join(known) or 'none'}")
        return kind(**{key: values[key] for key in values if key in known}) if kind else None

    def tuning(self, values: Mapping[str, Any] | None) -> dict[str, Any]:
        """The tables of costs and tolerances among these values."""
        return {key: table for key, table in (values or {}).items() if key in TABLES and key not in self._rules()[1]}

    def _rules(self) -> tuple[Any, list[str]]:
        kind = getattr(self.module("rules"), "Rules", None) if self.has("rules") else None
        return kind, [field.name for field in dataclasses.fields(kind)] if kind else []

    def checks(self) -> list[str]:
        """Their names. Where there are probes, the judges' other functions are among them."""
        judges, probes = vars(self.module("judges")).items(), self.has("probes")
        return [name for name, one in judges if callable(one) and (probes or hasattr(one, "observations"))]

    def observations(self, check: str, values: Mapping[str, Any] | None) -> list[Observation]:
        """What this check's judge declares that it wants to see. Nothing if it has a probe of its own."""
        if not (judge := getattr(self.module("judges"), check, None)):
            raise Refusal(
                f"checks/{self.path.name} has no check called `{check}`; write it, or correct the hidden line."
            )
        declared = getattr(judge, "observations", ())
        if not declared and not self.has("probes"):
            raise Refusal(f"`{check}` in checks/{self.path.name} needs an `@observes(...)` above it.")
        return [one if isinstance(one, Observation) else one(self.rules(values)) for one in declared]


class OneFileSuite(Suite):
    """The file holds the judges, the rules and the text, so all of it is secret."""

    def module(self, name: str) -> ModuleType:
        if name == "probes":
            raise ImportError(f"{self.path.name} has no probes")
        return super().module(self.name)

    def has(self, name: str) -> bool:
        return name != "probes" and (name != "text" or hasattr(self.module(name), "fields"))

    def public_modules(self) -> list[str]:
        return []


_found: dict[tuple[str, Path | None], Suite] = {}


def _holds(folder: Path, module: str) -> bool:
    return (folder / f"{module}.py").is_file() or (folder / module / "__init__.py").is_file()


def is_course(folder: Path) -> bool:
    signs = "nbgrader_config.py", "nbgrader_config.json", "source/*/*.ipynb"
    return any(glob.glob(sign, root_dir=folder) for sign in signs)


def find(name: str, checks: Path | None) -> Suite | None:
    """The suite in the course's `checks` folder, or else the built-in one. Once found it needs no more file access."""
    if (name, checks) not in _found and re.fullmatch(r"\w[\w-]*", name):
        if checks and _holds(checks / name, "probes"):
            _found[name, checks] = Suite(checks / name, _package(checks / name))
        elif checks and (checks / f"{name}.py").is_file():
            _found[name, checks] = OneFileSuite(checks / f"{name}.py", _package(checks))
        elif _holds(BUILT_IN / name, "probes"):
            _found[name, checks] = Suite(BUILT_IN / name, f"doublesix.assignments.{name}")
    return _found.get((name, checks))


def _package(folder: Path) -> str:
    """A name under which the folder's modules can be imported."""
    name = f"doublesix_checks_{hashlib.sha256(bytes(folder)).hexdigest()[:8]}"
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    return name


def locate(check: str, checks: Path | None) -> tuple[Suite, str]:
    """Split "miniopoly.turn" into its suite and the name of its probe and judge."""
    name, _, function = check.partition(".")
    suite = find(name, checks)
    if suite is None:
        raise Refusal(f"There are no checks for {check!r}. Write them in checks/{name}.py.")
    return suite, function


def everything(checks: Path | None) -> list[Suite]:
    names = {path.stem for root in (BUILT_IN, checks) if root for path in root.glob("*")}
    return [suite for name in sorted(names) if (suite := find(name, checks))]
