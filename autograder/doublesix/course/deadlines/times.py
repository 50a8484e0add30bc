"""Reading times as the exchange, an LMS or a person writes them. One that could be two moments is refused.

nbgrader's own `parse_utc` takes an abbreviation that it does not know for UTC, and misreads offsets and PM.
"""

import re
import stat
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

from doublesix.course import submissions
from doublesix.course.folder import Course
from doublesix.errors import Problem, Refusal
from doublesix.files import decode

TIMESTAMP = "timestamp.txt"
EITHER = " or "
"""Stands between the two moments that a time from an LMS can mean."""
_OFFSET = r"[+-]\d\d?(?::?\d\d)?"
# dateutil knows no name like Europe/Paris, no zone after a bare date, and reads UTC+2 as two hours west.
_ZONE = re.compile(rf"[A-Za-z]+/[A-Za-z][\w/+-]*|(?:(?<= )|UTC|GMT){_OFFSET}$|[A-Za-z]{{3,}}$|Z$")
_WITH_SUMMER_TIME = {"EST": "EST5EDT", "MST": "MST7MDT"}
_NAME_IT = "write the zone like Europe/Paris, UTC or +01:00"


def time_zone(course: Course) -> tzinfo:
    """The zone in which nbgrader is set to show or record times, or else this computer's."""
    return next(iter(_set_zones(course).values()), tz.tzlocal())


def handed_in_at(course: Course, assignment: str, student: str) -> datetime | None:
    """In UTC, as nbgrader stores it. Raises Problem if the submission has a time that cannot be read."""
    path = course.path("submitted", assignment, student) / TIMESTAMP
    try:
        submissions.folder(course, assignment, student)
        if not stat.S_ISREG(path.lstat().st_mode):
            raise ValueError("it is a link, or no ordinary file")
        with path.open("rb") as file:
            text = decode(file.read(400))[0]
        return read_time(course, text, _zones_of_a_bare_timestamp(course))
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Problem(
            f"{course.show(path)} gives no certain time: {cause}. "
            "Make it a file that says, for example, 2026-10-31 17:00:00 UTC, or delete it."
        ) from None


def read_time(course: Course, text: str, unnamed: list[tzinfo], deadline: bool = False) -> datetime:
    """In UTC, with no zone attached. If it names none, it could be in any of `unnamed`. A ValueError says why not."""
    text = " ".join(text.split())
    if EITHER in text:
        raise ValueError("it has two times, so keep only the right one")
    named = _ZONE.search(text)
    clock = read_clock(_ZONE.sub("", text, count=1), deadline)
    name = named[0] if named else clock.tzname() or f"{clock:%z}"
    clock = clock.replace(tzinfo=None)
    zones = _zones_called(name, course, clock) if name else unnamed
    readings = [clock.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1)]
    if _is_abbreviation(name):
        readings = [reading for reading in readings if _abbreviation(reading) == name.upper()]
    if not readings:
        raise ValueError(
            f"{name} is not the course's time zone on that day; {_NAME_IT}, "
            "or set c.Exchange.timezone in nbgrader_config.py"
        )
    moments = {reading.astimezone(UTC).replace(tzinfo=None) for reading in readings}
    if len(moments) == 1 and all(map(tz.datetime_exists, readings)):
        return moments.pop()
    if len(zones) > 1:
        raise ValueError(f"it could be in more than one time zone; {_NAME_IT}")
    raise ValueError("the clocks change then, so it is not one moment; give an offset such as +01:00")


def read_clock(text: str, deadline: bool = False) -> datetime:
    """A whole date and a time of day. A deadline may lack the time, and its day and its 23:59 last to their end."""
    text = re.sub(r"([AP])\.M\.?", r"\1M", text.strip().upper())

    def read(default: datetime, **order: bool) -> datetime:
        return parser.parse(text, default=default, tzinfos=_as_written, **order)

    try:  # what is missing, or could stand in another order, comes out differently the second time
        one = read(datetime(2001, 1, 1))
        other = read(datetime(2002, 2, 2, 23, 0, 59), yearfirst=True, dayfirst=not text[:4].isdecimal())
        if one.date() != other.date() or not 1970 < one.year < 9999:
            raise ValueError
    except (ValueError, OverflowError):
        raise ValueError("it is not one certain date; write the year first, as in 2026-10-31 17:00") from None
    if one.hour == other.hour:
        return other if deadline and (one.hour, one.minute) == (23, 59) else one
    if not deadline:
        raise ValueError("it has no time of day")
    return other.replace(minute=59)


def _as_written(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(None, offset)
    return tz.tzoffset(name, 0) if name else None


def _is_abbreviation(name: str) -> bool:
    return name.isalpha() and len(name) < 5 and name.upper() not in ("Z", "UTC", "GMT")


def _abbreviation(moment: datetime) -> str:
    return (moment.tzname() or "").upper()


def _zones_called(name: str, course: Course, clock: datetime) -> list[tzinfo]:
    """CST is three zones, so an abbreviation is the course's own, or one of the few that name a zone, like CET."""
    if _is_abbreviation(name):
        name, seasons = name.upper(), [clock, datetime(clock.year, 1, 15), datetime(clock.year, 7, 15)]
        zones = _set_zones(course).values()
        if own := [zone for zone in zones if name in {_abbreviation(day.replace(tzinfo=zone)) for day in seasons}]:
            return own
    zone = _zone(_WITH_SUMMER_TIME.get(name, name))
    return [zone] if zone else []


def _zone(name: str) -> tzinfo | None:
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := re.fullmatch(rf"(?:UTC|GMT)?({_OFFSET})", name):
        return parser.parse(f"12:00 {offset[1]}", tzinfos=_as_written).tzinfo
    zone = tz.gettz(name)
    return zone if isinstance(zone, tz.tzfile) else None


def _set_zones(course: Course) -> dict[str, tzinfo]:
    zones = {}
    for section in ("NbGraderAPI", "Exchange"):
        if name := str(course.config[section].get("timezone") or ""):
            # Set to UTC+3, the exchange would write the local time and call it UTC.
            if re.match(r"(UTC|GMT)[+-]", name) or not (zone := _zone(name)):
                raise Refusal(
                    f"nbgrader_config: c.{section}.timezone = {name!r} is not a time zone that is certain; "
                    "write it like America/New_York."
                )
            zones[section] = zone
    return zones


def _zones_of_a_bare_timestamp(course: Course) -> list[tzinfo]:
    """To nbgrader it is UTC and to a person the local time, unless the exchange is set to leave the zone out."""
    zones = _set_zones(course)
    if "%z" not in course.config.Exchange.get("timestamp_format", "%Z").lower():
        return [zones.get("Exchange", UTC)]
    return [UTC, *zones.values()]
