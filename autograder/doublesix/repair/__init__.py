"""From the files that a student handed in to notebooks that are ready to run. The files are only ever read."""

from doublesix.repair.choosing import Repaired, identify, repair

__all__ = ["Repaired", "identify", "repair"]
