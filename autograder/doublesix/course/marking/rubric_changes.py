"""What a change to a rubric does to the marks that were given by it."""

from collections.abc import Iterator, Mapping

from nbgrader.api import Gradebook

from doublesix.course.folder import Course
from doublesix.course.gradebook import Key, hold
from doublesix.course.marking import history, in_force
from doublesix.course.marking.history import Decision
from doublesix.course.marking.in_force import InForce
from doublesix.course.marking.records import Records, State
from doublesix.errors import log
from doublesix.notebooks.rubrics import Rubric


def put_in_force(records: Records, key: Key, new: InForce, who: str) -> list[str]:
    """Returns the students whose points changed. If items come or go, marks keep their points as plain scores."""
    old, rubric, changed = records.rubric(key), new.rubric, []
    same = _ids(old) == _ids(rubric)
    if note := "; ".join(_differences(old, rubric)) if key in records.rubrics and records.marks else "":
        records.note(Decision("", key, None, who=who, note=note))
    for student, state in _given_by(records, key).items():
        items = state.items if same else None
        points = state.points if items is None else rubric.score(items, state.maximum)
        if note and (points, items) != (state.points, state.items):
            records.write(Decision(student, key, points, items, state.comment, state.why, who, "", state.stale, note))
            changed += [student] * (points != state.points)
    in_force.save(records.book, records.id, key, new)
    records.rubrics[key] = new
    return changed


def consequences(course: Course, assignment: str, rubrics: Mapping[Key, Rubric]) -> Iterator[str]:
    """What releasing these rubrics would do to marks, and to points that were set in the desk."""
    if not course.is_released(assignment):
        return
    with course.gradebook() as book:
        records = Records(book, assignment)
    for key in sorted(rubrics.keys() & records.rubrics.keys()):
        old, new = records.rubric(key), records.rubrics[key].after(rubrics[key]).rubric
        changes, marks = "; ".join(_differences(old, new)), len(_given_by(records, key))
        if changes and (marks or records.rubrics[key].points):
            follow = "follow it" if _ids(old) == _ids(new) else "keep their points, as plain scores with no items"
            yield f"in the rubric of {key}, {changes}. The marks given by it ({marks}) will {follow}"


def release_rubrics(course: Course, assignment: str, rubrics: Mapping[Key, Rubric]) -> None:
    with course.gradebook() as book:
        hold(book, assignment)
        records = Records(book, assignment)
        for key, rubric in rubrics.items():
            new = records.rubrics[key].after(rubric) if key in records.rubrics else InForce(rubric, {})
            if changed := put_in_force(records, key, new, "doublesix release"):
                log.warning("%s: the rubric of %s has changed the marks of %s.", assignment, key, ", ".join(changed))
            if new.points:
                log.warning("%s: %s keeps the points that were set in the desk, not its master's.", assignment, key)
        book.db.commit()


def rename(book: Gradebook, assignment_id: str, keys: Mapping[Key, Key]) -> None:
    """Rubrics and decisions go with a renamed notebook."""
    for table in history.TABLE, in_force.TABLE:
        table.create(book.db.connection(), checkfirst=True)
        own = table.c.assignment_id == assignment_id
        for old, new in keys.items():
            if table is in_force.TABLE:
                book.db.execute(table.delete().where(own, table.c.key == new))
            book.db.execute(table.update().where(own, table.c.key == old).values(key=new))


def _given_by(records: Records, key: Key) -> dict[str, State]:
    states = {who: records.state(who, key) for who in sorted(records.marks) if key in records.marks[who].cells}
    return {student: state for student, state in states.items() if state.items is not None}


def _ids(rubric: Rubric) -> set[str]:
    return {item.id for item in rubric.items}


def _differences(old: Rubric, new: Rubric) -> Iterator[str]:
    if _ids(old) != _ids(new):
        before, after = ([item.text for item in rubric.items] for rubric in (old, new))
        yield from (f'"{text}" is taken out' for text in before if text not in after)
        yield from (f'"{text}" is added' for text in after if text not in before)
        yield from ["an item is repeated or no longer repeated"] * ({*before} == {*after})
        return
    for was, item in zip(sorted(old.items), sorted(new.items), strict=True):
        if was.text != item.text:
            yield f'"{was.text}" becomes "{item.text}"'
        if was.points != item.points:
            yield f'"{item.text}" goes from {was.points:g} to {item.points:g}'
