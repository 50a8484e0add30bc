"""`doublesix mark`: serving the desk, packing it, and merging what comes back."""

from pathlib import Path

from doublesix.cli.terminal import note, say
from doublesix.course.folder import Course
from doublesix.desk import Desk
from doublesix.errors import Refusal
from doublesix.files import write_atomically


def serve(assignment: str | None, port: int | None, browser: bool) -> bool:
    from doublesix.desk.server import class_sizes, desk_server

    course = Course(Path())
    if assignment:
        course.require_released(assignment)
    sizes = class_sizes(course)
    if assignment and assignment not in sizes:
        raise Refusal(f"{assignment} has no graded submissions yet: run `doublesix grade {assignment}` first.")
    server = desk_server(course, assignment or (min(sizes) if len(sizes) == 1 else ""), port, browser)
    address = f"http://{server.ip}:{server.port}{server.default_url}?token={server.identity_provider.token}"
    server.io_loop.add_callback(print, f"The desk is at {address}", flush=True)
    note("Each mark is saved as it is given. Press Ctrl-C here when you have finished.")
    server.start()
    return True


def write_pack(assignment: str, path: Path, parts: list[str], share: tuple[int, int]) -> bool:
    from doublesix.desk.pack import pack

    course = Course(Path())
    if path.exists() or path.is_symlink():
        raise Refusal(f"{path} exists already, and a marker may be working in it; choose another name.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise Refusal(f"A browser would not open {path}; give it a name that ends in .html.")
    with course.lock():
        packed = pack(Desk(course, assignment), parts, share)
    write_atomically(path, packed.page)
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB). Students: {packed.students}. To mark: {packed.to_mark}.")
    say("It holds students' work and the model answers. The marker opens it in a browser, and sends back a file for:")
    say(f"  doublesix mark {assignment} --merge FILE")
    return True


def merge_files(assignment: str, paths: list[Path]) -> bool:
    from doublesix.desk.merge import merge

    course = Course(Path())
    with course.lock():
        tally = merge(Desk(course, assignment), paths)
    left = len(tally.gone) + sum(map(len, tally.waiting.values()))
    say(f"Marks applied: {tally.applied}. Known already: {tally.known}. Not applied: {left}.")
    for mark in tally.gone:
        note(f"{mark.who}'s mark on {mark.key} is for a submission or a cell that the gradebook no longer has.")
    for (student, key), waiting in sorted(tally.waiting.items()):
        for one in waiting:
            points = "no mark" if one.mark.points is None else f"{one.mark.points:g}"
            note(f"{student}, {key}: {one.mark.who} gave {points}. {one.reason}")
    if tally.waiting:
        note(f"Settle these under “Conflicts from packs” in: doublesix mark {assignment}")
    return not left
