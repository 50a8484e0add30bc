"""The last step of setup.sh: closing the installed checks to the notebook's user, but for what is public."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from doublesix import suites


def keep_secret(checks: Path) -> None:
    """Leave what is secret to its owner and group. No suite may have been imported in this process yet."""
    found = suites.everything(checks)
    files = {suites.BUILT_IN / "__init__.py", *_opened_on_import(found)}
    files.update(path for suite in found for path in suite.public_files())
    public = {*files, *(folder for file in files for folder in file.parents)}
    for path in {*suites.BUILT_IN.rglob("*"), *checks.rglob("*")} - public:
        path.chmod(path.stat().st_mode & ~stat.S_IRWXO)


def _opened_on_import(found: list[suites.Suite]) -> set[Path]:
    """A helper module or a table that the probes load is in the student's process anyway."""
    opened = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            opened.add(Path(os.fsdecode(arguments[0])).resolve())

    sys.addaudithook(note)
    for suite in found:
        for name in suite.public_modules():
            with suppress(Exception):  # a broken suite is reported where it is judged
                suite.module(name)
    return opened


if __name__ == "__main__":
    keep_secret(Path(sys.argv[1]).resolve())
