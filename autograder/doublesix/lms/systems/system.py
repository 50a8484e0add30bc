"""What is particular to a system. The file of each ends with one of these."""

from collections.abc import Callable
from dataclasses import dataclass

from doublesix.lms.sheet import Line, Person, SheetLayout
from doublesix.lms.uploads import Download, Upload


@dataclass(frozen=True)
class System:
    name: str
    title: str
    uploads: Callable[[Download], list[Upload]]
    layout: Callable[[Line, list[Line]], SheetLayout | None] = lambda header, lines: None
    is_likely: Callable[[list[Upload], Download], bool] = lambda found, download: True
    informal: bool = False
    """Whether a person named the files. They say nothing of an account then, and a timestamp.txt is believed."""
    account_in_sheet: bool = True
    """If not, the same number in a sheet or a roster may be someone else's."""
    matched_by: str = ""
    """Where the sheet lists everyone under their key in the download: what that is called."""
    is_row_of: Callable[[str, Person], bool] = lambda name, person: True
    """Whether a name in the download goes with the row that has its key."""
    is_team: Callable[[str, Person], bool] = lambda name, person: False
    members: Callable[[str], list[str]] = lambda name: []
    capped: bool = False
    """Whether it drops a mark above the maximum."""
    not_applicable: str = "N/A in the sheet"
    """What that means in a mark's cell."""
    flags_late: bool = False
    for_times: str = ""
    """How to get a time of handing in that is missing, if the system has any to give."""
    on_upload: str = ""
    """What to know before uploading a filled sheet."""
