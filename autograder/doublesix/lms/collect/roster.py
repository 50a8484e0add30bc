"""Giving each sender in a download a student id: the one they already have, or a new one."""

from collections import Counter, defaultdict
from itertools import chain, count

from nbgrader.api import Student

from doublesix.course.folder import Course
from doublesix.course.ledger import Entry
from doublesix.lms import names
from doublesix.lms.folders import name_of
from doublesix.lms.systems.system import System, Upload


def enrol(
    course: Course, assignment: str, system: System, senders: list[Upload], entries: dict[str, Entry]
) -> dict[str, str]:
    """Student ids by key. Adds the new students to the gradebook, and an entry for everyone to `entries`."""
    ids = {entry.key: student for student, entry in entries.items() if entry.system == system.name}
    # A file keeps its number once anonymous marking is over.
    unmasked = {e.order: student for student, e in entries.items() if e.clock == "serial" and not e.name}
    ids |= {up.key: unmasked[up.serial] for up in senders if up.serial and up.serial in unmasked}
    with course.gradebook() as book:
        students = {student.id: student for student in book.students}
        students |= {id_: Student(id=id_) for id_ in [*course.students(assignment), *entries] if id_ not in students}
        taken, used = set(ids.values()), {id_.casefold() for id_ in students}
        by_id, by_name = _index(list(students.values()))
        sharing = Counter(spelling for sender in senders for spelling in names.spellings(sender.name))

        def find_by_id(sender: Upload) -> set[str]:
            found = by_id[sender.username.casefold()] | by_id[sender.account]
            found = {id_ for id_ in found if sender.username or _owns_account(students[id_], sender, system)}
            return {sender.username} & found or by_id[sender.number.casefold()] or found

        def find_by_name(sender: Upload) -> set[str]:
            spellings = names.spellings(sender.name)
            found = set().union(*(by_name[spelling] for spelling in spellings))
            has_other_id = sender.account and any(students[i].lms_user_id for i in found)
            return set() if has_other_id or any(sharing[spelling] > 1 for spelling in spellings) else found

        for find in (find_by_id, find_by_name):
            for sender in senders:
                if sender.key not in ids and len(found := find(sender)) == 1 and not found & taken:
                    ids[sender.key] = found.pop()
                    taken.add(ids[sender.key])
        for sender in senders:
            if sender.key not in ids:
                namesake = any(sharing[spelling] > 1 or by_name[spelling] for spelling in names.spellings(sender.name))
                ids[sender.key] = _new_id(sender, used, namesake)
            student = students.get(id_ := ids[sender.key]) or Student(id=id_)
            if id_ not in unmasked.values():
                _describe(student, sender)
            book.db.add(student)
            entry = entries.setdefault(id_, Entry(system.name, sender.key, sender.name))
            if not system.informal:  # a file that came by e-mail does not change who the student is to the system
                entry.system, entry.key, entry.name = system.name, sender.key, sender.name or entry.name
                entry.number = sender.number
        book.db.commit()
    return ids


def _index(students: list[Student]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    by_id, by_name = defaultdict(set), defaultdict(set)
    for student in students:
        for id_ in filter(None, (student.id, student.lms_user_id, student.email)):
            by_id[id_.casefold()].add(student.id)
        for spelling in names.spellings(name_of(student)):
            by_name[spelling].add(student.id)
    return by_id, by_name


def _owns_account(student: Student, sender: Upload, system: System) -> bool:
    """A bare number may be someone else's in another numbering, so the name must agree where there is one."""
    if system.account_in_sheet and student.lms_user_id == sender.account:
        # An id that was made from another name is a team's, or a member's whose team this is.
        made_here = student.id == f"{names.student_id(_joined(name_of(student)))}-{sender.account}"
        return not made_here or names.squash(sender.name) in names.spellings(name_of(student))
    return not name_of(student) or names.appears_in(name_of(student), sender.name)


def _joined(name: str) -> str:
    return "-".join(names.words(name))


def _new_id(sender: Upload, used: set[str], namesake: bool) -> str:
    """Unique whatever the case, as folders are on Windows and macOS."""
    base = names.student_id(sender.username or _joined(sender.name) or sender.key)
    if not sender.username and sender.name and (sender.account or namesake or base.casefold() in used):
        base += "-" + names.student_id(sender.account or sender.key)[:20]
    id_ = next(id_ for id_ in chain([base], (f"{base}-{n}" for n in count(2))) if id_.casefold() not in used)
    used.add(id_.casefold())
    return id_


def _describe(student: Student, sender: Upload) -> None:
    """Fills in what is empty, and changes nothing else."""
    student.lms_user_id = student.lms_user_id or sender.account or None
    if not name_of(student) and sender.name != student.id:
        last, comma, first = sender.name.partition(",")
        if not comma:
            first, _, last = sender.name.rpartition(" ")
        student.first_name, student.last_name = first.strip()[:128] or None, last.strip()[:128] or None
