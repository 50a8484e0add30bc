"""The systems that we know, and telling which one a download or a sheet is from."""

from doublesix.errors import Refusal
from doublesix.lms.sheet import SEPARATORS, Sheet, SheetLayout
from doublesix.lms.systems import blackboard, brightspace, canvas, moodle
from doublesix.lms.systems.plain import PLAIN
from doublesix.lms.systems.system import Download, System

_RECOGNISED = [blackboard.BLACKBOARD, brightspace.BRIGHTSPACE, moodle.MOODLE, canvas.CANVAS]
_HEADER_WITHIN = 12


def system_named(name: str) -> System:
    return next((system for system in _RECOGNISED if system.name == name), PLAIN)


def system_of(download: Download) -> System:
    found = {system: system.uploads(download) for system in _RECOGNISED}
    likely = [system for system, uploads in found.items() if uploads and system.is_likely(uploads, download)]
    return max(likely, key=lambda system: len(found[system]), default=PLAIN)


def read_layout(sheet: Sheet) -> tuple[System, str, SheetLayout]:
    """The system, the separator and the layout. The header may have a title or Excel's `sep=` above it."""
    for separator in SEPARATORS:
        lines = sheet.lines(separator)
        for top, header in enumerate(lines[:_HEADER_WITHIN]):
            body = [line for line in lines[top + 1 :] if line.cells != header.cells]
            for system in _RECOGNISED:
                if len(header.cells) > 1 and (layout := system.layout(header, body)):
                    for line in body:
                        if any(line.cells[len(header.cells) :]):
                            raise Refusal(
                                f"{sheet.path}, line {line.number}, has more cells than the header, so a mark "
                                "could land in the wrong column; export the sheet again."
                            )
                    return system, separator, layout
    raise Refusal(
        f"{sheet.path} is not a sheet that Canvas, Blackboard or Brightspace exports from its gradebook, nor a Moodle "
        "assignment's grading worksheet with points; export one of those, or leave out --into for a plain CSV."
    )
