"""A course's settings, read as nbgrader reads them.

Importing nbgrader takes over a second, in which a command's runner can warm up. So the files are loaded by the Jupyter
application that nbgrader's is built on, and nbgrader's own sees them only when `config` is first asked for.
"""

import contextlib
import copy
import dataclasses
from functools import cached_property
from pathlib import Path
from typing import Any

from jupyter_core.application import JupyterApp
from jupyter_core.paths import jupyter_config_path
from traitlets import Bool, List, TraitError, TraitType, Unicode
from traitlets.config import Config, Configurable

from doublesix.errors import Refusal
from doublesix.running.jobs import Limits


class _Positive(TraitType[float, float]):
    def validate(self, obj: Any, value: Any) -> float:
        return value if type(value) in (int, float) and value > 0 else self.error(obj, value)


def _trait(default: object) -> TraitType[Any, Any]:
    return List(Unicode()) if default == () else Bool() if isinstance(default, bool) else _Positive(default)


_DEFAULTS = dataclasses.asdict(Limits())
DoubleSix = type("DoubleSix", (Configurable,), {key: _trait(to).tag(config=True) for key, to in _DEFAULTS.items()})


class Settings:
    def __init__(self, folder: Path) -> None:
        """For a command that is run in `folder`. Later files win, and the course's root may be named in one."""
        self._files: list[Config] = []
        self.written = Config()
        """As the files have it, outdated names included."""
        with contextlib.chdir(folder):
            for place in [*reversed(jupyter_config_path()), str(folder)]:
                self._load(Path(place))
        self.root = folder / self.written.CourseDirectory.get("root", ".")

    def _load(self, folder: Path) -> None:
        try:
            for config, _ in JupyterApp._load_config_files("nbgrader_config", str(folder), None, True):
                self._files.append(config)
                self.written.merge(copy.deepcopy(config))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise Refusal(f"The nbgrader_config in {folder} cannot be read ({cause}); correct it.") from error

    @cached_property
    def config(self) -> Config:
        """Under the names that nbgrader uses today."""
        from nbgrader.apps import NbGrader

        from doublesix.notebooks.templates import quiet

        app = NbGrader(log=quiet)
        for config in self._files:
            app.update_config(config)
        app.config.CourseDirectory.root = str(self.root)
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
        return Limits(**limits)
