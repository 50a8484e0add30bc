"""What a kernel may touch."""

from pathlib import Path

from doublesix.running.jobs import Limits
from doublesix.running.launch import Setup


def unprotected(limits: Limits) -> list[str]:
    return []


class Sandbox:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def enter(self, folder: Path, home: Path) -> None:
        pass
