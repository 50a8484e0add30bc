"""A plain folder: `<student>.ipynb`, `<student>_<assignment>.ipynb` or `<student>/...`."""

import re

from doublesix.lms.archive import File
from doublesix.lms.names import squash
from doublesix.lms.systems.system import Download, System, Upload


def uploads(download: Download) -> list[Upload]:
    """Looks inside a folder that is around the whole class, as zipping leaves one."""
    paths = {file: file.name for file in download.files}
    wrappers = {"submissions", "submitted", squash(download.assignment), squash(download.name)}
    while len(tops := {path.split("/")[0] for path in paths.values()}) == 1 and all("/" in p for p in paths.values()):
        inner = {file: path.split("/", 1)[1] for file, path in paths.items()}
        work = [file for file in inner if file.is_notebook or file.is_zip]
        owners = [_owner(inner[file], download)[0] for file in work]
        if not all(owners) or (len(set(owners)) < 2 and squash(tops.pop()) not in wrappers):
            break
        paths = inner
    found = [_upload(file, path, download) for file, path in paths.items()]
    students = {up.key for up in found if "/" in paths[up.file] or up.file.is_notebook or up.file.is_zip}
    return [upload for upload in found if upload.aside or (upload.key and upload.key in students)]


def _upload(file: File, path: str, download: Download) -> Upload:
    student, own, other = _owner(path, download)
    if other:
        return Upload(file, "", "", aside=f"belongs to {other}")
    return Upload(file, student.casefold(), own, name=student, username=student)


def _owner(path: str, download: Download) -> tuple[str, str, str]:
    """The student, their own name for the file, and the other assignment that it is named for, if any."""
    top, _, rest = path.partition("/")
    step, _, within = rest.partition("/")
    if within and step in download.others:
        return top, within, step
    student = top if rest else re.sub(r"( ?\(\d+\))?(\.ipynb)?(\.[A-Za-z]\w{0,4})?$", "", top, count=1)
    own = within if within and step == download.assignment else rest or top
    for title in [download.assignment, *download.notebooks, *download.others]:
        pattern = rf"(^|[-_ .]+){re.escape(title)}([-_ ]+(v\d+|final|copy))*$|^{re.escape(title)}[-_ .]+"
        if (shorter := re.sub(pattern, "", student, count=1, flags=re.IGNORECASE)) != student:
            if title in download.others and title not in download.notebooks:
                return shorter, own, title
            student = shorter
    return student.strip(), own, ""


def _members(name: str) -> list[str]:
    """Those who are named together in `ana+bo.ipynb`. Empty for one student."""
    parts = [part.strip() for part in re.split(r"[+&]", name) if part.strip()]
    return parts if len(parts) > 1 and "@" not in name else []


PLAIN = System("plain", "plain folder", uploads, informal=True, members=_members)
