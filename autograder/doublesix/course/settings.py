"""A course's settings, read as nbgrader reads them.

Importing nbgrader takes over a second, in which a command's runner can warm up. So the files are loaded by the Jupyter
application that nbgrader's is built on, and nbgrader's own sees them only when `config` is first asked for.
"""

import contextlib
import copy
import dataclasses
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from jupyter_core.application import JupyterApp
from jupyter_core.paths import jupyter_config_path
from traitlets import Bool, List, TraitError, TraitType, Unicode
from traitlets.config import Config, Configurable
from traitlets.utils.importstring import import_item

from doublesix.errors import Refusal, log
from doublesix.running.jobs import Limits


class _Positive(TraitType[float, float]):
    def validate(self, obj: Any, value: Any) -> float:
        return value if type(value) in (int, float) and value > 0 else self.error(obj, value)


def _trait(default: object) -> TraitType[Any, Any]:
    return List(Unicode()) if default == () else Bool() if isinstance(default, bool) else _Positive(default)


_DEFAULTS = dataclasses.asdict(Limits())
DoubleSix = type("DoubleSix", (Configurable,), {key: _trait(to).tag(config=True) for key, to in _DEFAULTS.items()})

_EXECUTOR = ("Execute", "ExecutePreprocessor", "NotebookClient")
_HEEDED = {
    "coursedir.CourseDirectory": "root course_id db_url directory_structure groupshared ignore student_id_exclude "
    "source_directory release_directory submitted_directory autograded_directory feedback_directory "
    "solution_directory source_with_tests_directory include max_file_size max_dir_size",
    "converters.GenerateAssignment": "force permissions preprocessors",
    "converters.Autograde": "force permissions exclude_overwriting",
    "converters.GenerateFeedback": "force permissions preprocessors",
    "apps.ExportApp": "",
    "preprocessors.Execute": "timeout startup_timeout iopub_timeout raise_on_iopub_timeout shell_timeout_interval "
    "interrupt_on_timeout error_on_timeout execute_retries shutdown_kernel record_timing ipython_hist_file",
    "preprocessors.OverwriteCells": "add_missing_cells",
    "preprocessors.AssignLatePenalties": "plugin_class",
    "preprocessors.DeduplicateIds": "",
    "preprocessors.OverwriteKernelspec": "",
    "preprocessors.LimitOutput": "",
    "preprocessors.SaveCells": "",
    "preprocessors.SaveAutoGrades": "",
    "preprocessors.GetGrades": "",
}
"""nbgrader's classes whose work we do ourselves, with the options that we honour or that cannot bear on that work."""


class Settings:
    def __init__(self, folder: Path) -> None:
        """For a command that is run in `folder`. Later files win, and one of them may put the course elsewhere."""
        self._files: list[Config] = []
        self.written = Config()
        """As the files have it, outdated names included."""
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # last, so that no file of the course takes the place of a library
        shared = jupyter_config_path()[::-1]
        with contextlib.chdir(folder), contextlib.redirect_stdout(sys.stderr):
            for place in shared:
                self._load("jupyter_config", place)
            for place in [*shared, str(folder)]:
                self._load("nbgrader_config", place)
            root = self.written.NbGrader.get("course_directory") or self.written.CourseDirectory.get("root", ".")
            self.root = (folder / str(root)).resolve()
            if not self.root.is_dir():
                raise Refusal(
                    f"nbgrader_config: c.CourseDirectory.root is {root}, which is no folder here; correct it."
                )
            if self.root != folder:
                self._load("nbgrader_config", str(self.root))

    def _load(self, name: str, folder: str) -> None:
        try:
            for config, _ in JupyterApp._load_config_files(name, folder, raise_config_file_errors=True):
                self._files.append(config)
                self.written.merge(copy.deepcopy(config))
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise Refusal(f"The {name} in {folder} cannot be read ({cause}); correct it.") from error

    @cached_property
    def config(self) -> Config:
        """Under the names that nbgrader uses today. What we cannot honour is named now, and so once."""
        from nbgrader.apps import AutogradeApp, GenerateAssignmentApp
        from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
        from nbgrader.coursedir import CourseDirectory

        from doublesix.notebooks.templates import quiet

        app = type("Both", (AutogradeApp, GenerateAssignmentApp), {})(log=quiet)  # each knows old names of its own
        try:
            for config in self._files:
                app.update_config(config)
            app.config.CourseDirectory.root = str(self.root)
            with contextlib.redirect_stdout(sys.stderr):
                folders = CourseDirectory(config=app.config, log=quiet)
                for kind in Autograde, GenerateAssignment, GenerateFeedback:
                    mode = kind(folders, config=app.config, log=quiet).permissions
                    if not re.fullmatch("[0-7]{1,4}", str(mode)):
                        raise ValueError(f"permissions are written like 664, not {mode}")
        except Exception as error:
            raise Refusal(f"nbgrader_config: {str(error).rstrip('.')}; correct that.") from error
        if unheeded := sorted({*_unheeded(app.config), *self._unheeded_timeout()}):
            log.warning("doublesix does not follow these settings: %s.", ", ".join(unheeded))
        return app.config

    @property
    def limits(self) -> Limits:
        limits = {}
        for key, value in self.written.DoubleSix.items():
            if key not in _DEFAULTS:
                raise Refusal(f"nbgrader_config: c.DoubleSix.{key} is unknown; use one of: {', '.join(_DEFAULTS)}.")
            try:
                limits[key] = getattr(DoubleSix(config=Config(DoubleSix={key: value})), key)
            except TraitError:
                raise Refusal(
                    f"nbgrader_config: c.DoubleSix.{key} cannot be {value!r}; try {_DEFAULTS[key]!r}."
                ) from None
        if (seconds := self._timeout()[1]) > Limits.cell_seconds:
            limits = {"cell_seconds": seconds, "runaway_seconds": 2 * seconds} | limits
        return Limits(**limits)

    def _timeout(self) -> tuple[str, float]:
        """Where the course gives nbgrader, and not us, a time for one cell: the section, and 0 for no limit."""
        for section in () if "cell_seconds" in self.written.DoubleSix else _EXECUTOR:
            if "timeout" in self.written[section]:
                seconds = self.written[section].timeout
                return section, max(seconds, 0) if isinstance(seconds, int | float) else 0
        return "", 0

    def _unheeded_timeout(self) -> Iterator[str]:
        """Our clock is not nbgrader's, so we never shorten a cell's time unasked."""
        section, seconds = self._timeout()
        if section and seconds < Limits.cell_seconds:
            yield f"c.{section}.timeout (set c.DoubleSix.cell_seconds, now {Limits.cell_seconds})"


def _unheeded(config: Config) -> Iterator[str]:
    for name, heeded in _HEEDED.items():
        kind = import_item(f"nbgrader.{name}")
        for section in [kind.__name__] if name.startswith("apps.") else kind.section_names():
            for key, value in config.get(section, {}).items():
                if key not in heeded.split() and value != getattr(kind(), key, ...):
                    yield f"c.{section}.{key}" + " (for Python notebooks)" * (section in _EXECUTOR)
