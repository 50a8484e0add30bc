"""The systems that we know, and telling which one a download or a sheet is from."""

from types import ModuleType

from doublesix.errors import Refusal
from doublesix.lms.sheet import SEPARATORS, Sheet, SheetLayout
from doublesix.lms.systems import blackboard, brightspace, canvas, moodle, plain
from doublesix.lms.uploads import Download

SYSTEMS: dict[str, ModuleType] = {
    "canvas": canvas,
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "plain": plain,
}
_HEADER_WITHIN = 12


def system_of(download: Download) -> str:
    found = {name: SYSTEMS[name].uploads(download) for name in ("moodle", "blackboard", "brightspace", "canvas")}
    if not canvas.is_likely(found["canvas"], download):
        del found["canvas"]
    best = max(found, key=lambda name: len(found[name]))
    return best if found[best] else "plain"


def read_layout(sheet: Sheet) -> tuple[str, str, SheetLayout]:
    """The system, the separator and the layout. The header may have a title or Excel's `sep=` above it."""
    for separator in sorted(SEPARATORS, key=sheet.text[:2000].count, reverse=True):
        lines = sheet.lines(separator)
        for top, header in enumerate(lines[:_HEADER_WITHIN]):
            body = [line for line in lines[top + 1 :] if line.cells != header.cells]
            for name in ("blackboard", "brightspace", "canvas", "moodle"):
                if len(header.cells) > 1 and (layout := SYSTEMS[name].layout(header, body)):
                    for line in body:
                        if any(line.cells[len(header.cells) :]):
                            raise Refusal(
                                f"{sheet.path}, line {line.number}, has more cells than the header, so a mark "
                                "could land in the wrong column; export the sheet again."
                            )
                    return name, separator, layout
    raise Refusal(
        f"{sheet.path} is not a sheet that Canvas, Blackboard or Brightspace exports from its gradebook, nor a Moodle "
        "assignment's grading worksheet with points; export one of those, or leave out --into for a plain CSV."
    )
