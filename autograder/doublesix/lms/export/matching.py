"""Finding each submission's rows in a sheet. Where two would do, neither is taken."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from doublesix.course.ledger import Entry
from doublesix.lms import names
from doublesix.lms.sheet import Person
from doublesix.lms.systems import System


@dataclass(eq=False)
class Sender:
    """All that the course knows of whoever handed in a submission."""

    student: str
    name: str = ""
    ids: list[str] = field(default_factory=list)
    entry: Entry | None = None
    members: list[str] = field(default_factory=list)


@dataclass
class Matches:
    rows: dict[Person, str] = field(default_factory=dict)
    """Whose submission each row gets."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """A student, and why they have no row."""
    contested: set[Person] = field(default_factory=set)


class _Index:
    def __init__(self, people: list[Person], keys: Callable[[Person], Iterable[str]]) -> None:
        self.people = defaultdict(list)
        for person in people:
            for key in filter(None, keys(person)):
                self.people[key].append(person)

    def find(self, keys: Iterable[str]) -> list[Person]:
        return list(dict.fromkeys(person for key in keys for person in self.people.get(key, [])))


def match(system: System, people: list[Person], senders: list[Sender]) -> Matches:
    """The surer ways go first, and a row that one of them settled is not offered to the next."""
    keys = _Index(people, lambda person: [_id(person.key)])
    ids = _Index(people, lambda person: map(_id, person.ids))
    mailboxes = _Index(people, lambda person: [_id(id_).partition("@")[0] for id_ in person.ids if "@" in id_])
    groups = _Index(people, lambda person: map(names.squash, person.groups))
    spelt = _Index(people, lambda person: names.spellings(person.name))

    def by_group(sender: Sender) -> list[Person]:
        name, number = (sender.entry.name, sender.entry.number) if sender.entry else ("", "")
        return [] if spelt.find(names.spellings(name)) else groups.find([names.squash(name + number)])

    def by_key(sender: Sender) -> list[Person]:
        if not sender.entry or sender.entry.system != system.name:
            return []
        return [person for person in keys.find([_id(sender.entry.key)]) if system.is_row_of(sender.entry.name, person)]

    def by_id(sender: Sender) -> list[Person]:
        found = ids.find(map(_id, sender.ids)) or mailboxes.find([_id(sender.student)])
        return [person for person in found if not names.differ(sender.name, person.name)]

    def by_name(sender: Sender) -> list[Person]:
        found = spelt.find(names.spellings(sender.name or sender.student))
        return found if len(found) > 1 else [person for person in found if not _someone_else(sender, person)]

    matches, waiting, doubts = Matches(), [sender for sender in senders if not sender.members], {}
    for way in (by_group, by_key, by_id, by_name):
        claims: dict[Person, list[Sender]] = defaultdict(list)
        for sender in waiting:
            found = way(sender) if way in (by_group, by_key) or not _has_key(sender, system) else []
            if len(found) > 1 and way is not by_group:
                doubts[sender] = f"could be {_either(found)}"
                matches.contested.update(found)
            elif found and all(person in matches.rows for person in found):
                doubts[sender] = f"fits {found[0]}, which has the mark of {matches.rows[found[0]]}"
            else:
                for person in found:
                    claims[person] += [sender] * (person not in matches.rows)
        for person, rivals in claims.items():
            if len(rivals) > 1:
                doubts |= dict.fromkeys(rivals, f"{person} fits {_either(rival.student for rival in rivals)}")
                matches.contested.add(person)
            elif rivals:
                matches.rows[person] = rivals[0].student
        placed = set(matches.rows.values())
        waiting = [sender for sender in waiting if sender.student not in placed and sender not in doubts]
    for sender in waiting:
        hint = f", by {system.matched_by}" * _has_key(sender, system)
        matches.failures.append((sender.student, f"is not in the sheet{hint}"))
    matches.failures += [(sender.student, doubt) for sender, doubt in doubts.items()]
    for sender in senders:
        own = by_key(sender) if sender.members else []  # a team's work may be filed under one member's key
        options = [(str(person), [person]) for person in own]
        options += [(who, ids.find([_id(who)]) or spelt.find(names.spellings(who))) for who in sender.members]
        for member, found in options:
            if len(found) != 1:
                why = f"could be {_either(found)}" if found else "is not in the sheet"
                matches.failures.append((sender.student, f"has a member, {member}, who {why}"))
            elif (other := matches.rows.setdefault(found[0], sender.student)) != sender.student:
                matches.failures.append((sender.student, f"has a member, {member}, who has the mark of {other}"))
    return matches


def _id(text: str) -> str:
    """Spreadsheets drop a number's leading zeros or add ".0", and Brightspace puts a # in front."""
    text = text.strip().removeprefix("#").casefold()
    return text.removesuffix(".0").lstrip("0") if text.removesuffix(".0").isdigit() else text


def _has_key(sender: Sender, system: System) -> bool:
    """Someone whose number is missing from the sheet has left, and must not pass for a namesake who stayed."""
    return bool(sender.entry and sender.entry.system == system.name and system.matched_by)


def _someone_else(sender: Sender, person: Person) -> bool:
    """A namesake, by their number or their e-mail address."""
    if sender.entry and sender.entry.number and person.number:
        return _id(sender.entry.number) != _id(person.number)
    ours, theirs = ({_id(id_) for id_ in ids if "@" in id_} for ids in (sender.ids, person.ids))
    return bool(ours and theirs and not ours & theirs)


def _either(options: Iterable[object]) -> str:
    return " or ".join(map(str, options))
