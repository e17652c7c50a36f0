"""Reading dates as people and programs write them. The store holds only ISO times in UTC."""

import re
import time
from datetime import UTC, date, datetime, timedelta

from git_mem.errors import InputError

_DAY = 86_400
_UNITS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 30 * _DAY,
    "year": 365 * _DAY,
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# The zones that RFC 2822 names, as hours from UTC. CST is left out: it is also China's.
_ZONES = {"UTC": 0, "GMT": 0, "UT": 0, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7}
_ZONES |= {"PDT": -7, "PST": -8}
_YEAR_FIRST = r"\b(\d{4})[/.年-](\d\d?)[/.月-](\d\d?)(?!\d)日?"
_YEAR_LAST = r"\b(\d\d?)([/.-])(\d\d?)\2(\d{4})\b"
_MOST_CHARACTERS = 200
_LARGEST_EPOCH_SECONDS = 10**11  # larger numbers count milliseconds


def now() -> str:
    return from_epoch(time.time())


def days_ago(days: float) -> str:
    return from_epoch(time.time() - days * _DAY)


def from_epoch(seconds: float) -> str:
    return _iso(datetime.fromtimestamp(seconds, UTC))


def local(stored: str) -> datetime:
    """A stored time, in the user's time zone."""
    return datetime.fromisoformat(stored).astimezone()


def age(stored: str) -> str:
    """How long ago a stored time was, such as `3 months ago`."""
    days = int(time.time() - datetime.fromisoformat(stored).timestamp()) // _DAY
    if days < 1:
        return "today"
    for unit, length in (("year", 365), ("month", 30), ("week", 7)):
        if days >= 2 * length:
            return f"{days // length} {unit}s ago"
    return "1 day ago" if days == 1 else f"{days} days ago"


def ago(seconds: float) -> str:
    """How long ago a time since the epoch was, to the minute."""
    minutes = int(time.time() - seconds) // 60
    if minutes < 1:
        return "just now"
    if minutes < 120:
        return "1 minute ago" if minutes == 1 else f"{minutes} minutes ago"
    return f"{minutes // 60} hours ago" if minutes < 48 * 60 else age(from_epoch(seconds))


def parse(value: str | float, *, end_of_day: bool = False) -> str:
    """The time that `value` names. A bare date is the start, or the end, of that local day."""
    text = " ".join(str(value).split())
    try:
        if len(text) > _MOST_CHARACTERS:
            raise ValueError(text)
        if len(text) == 20 and text[4::3] == "--T::Z" and "1900" < text[:4] < "9999":
            datetime.fromisoformat(text)  # as the store writes it, so it only needs checking
            return text
        moment, bare = _relative(text.lower()) or _absolute(text)
        if bare and end_of_day:
            moment = moment.replace(hour=23, minute=59, second=59)
        if not 1900 < moment.year < 9999:
            raise ValueError(text)
        return _iso(moment)
    except (ValueError, ArithmeticError, OSError):
        raise InputError(
            f"{text[:80]!r} is not a date; write 2026-03-01, 2026-03-01T14:30 or '2 weeks ago'"
        ) from None


def parse_end(value: str, start: str | None) -> str:
    """The end of a period that begins at `start`. A bare date is included.

    A weekday is the latest, counting today; if that is before `start`, it is the one to come.
    """
    name = value.strip().lower()
    if name not in _WEEKDAYS:
        return parse(value, end_of_day=True)
    today = date.today()
    day = today - timedelta((today.weekday() - _WEEKDAYS.index(name)) % 7)
    if start and day < local(start).date():
        day += timedelta(weeks=1)
    return parse(str(day), end_of_day=True)


def _iso(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _relative(text: str) -> tuple[datetime, bool] | None:
    """The moment, and whether only its day was named."""
    if text[:4].isdigit() and text[4:5] == "-":  # as every imported record's is
        return None
    present = datetime.now()
    midnight = present.replace(hour=0, minute=0, second=0)
    moments = {"now": present, "midnight": midnight, "noon": midnight.replace(hour=12)}
    days = {"today": midnight, "yesterday": midnight - timedelta(days=1)}
    words = re.sub(r"[._]", " ", text)
    if words in moments:
        return moments[words], False
    if words in days:
        return days[words], True
    weekday = words.removeprefix("last ")
    if weekday in _WEEKDAYS:
        days_back = (present.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7
        return midnight - timedelta(days_back), True
    timed = re.fullmatch(r"(today|yesterday) (?:at )?(.+)", words)
    if timed:
        return _spelled_out(f"{days[timed[1]].date()} {timed[2].replace('noon', '12:00')}")
    seconds = _seconds_ago(words)
    if seconds is None:
        return None
    return present - timedelta(seconds=seconds), False


def _seconds_ago(words: str) -> int | None:
    """For text such as `two weeks, 3 days ago`."""
    words = " ".join(words.split())
    for number, name in enumerate(_NUMBERS, 1):
        words = re.sub(rf"\b{name}\b", str(number), words)
    span = rf"(\d+|an?|last) ?({'|'.join(_UNITS)})s?,? ?"
    if not re.fullmatch(rf"(?:{span})+(?:ago)?", words):
        return None
    seconds = 0
    for amount, unit in re.findall(span, words):
        seconds += _UNITS[unit] * (int(amount) if amount.isdigit() else 1)
    return seconds


def _absolute(text: str) -> tuple[datetime, bool]:
    epoch = re.fullmatch(r"(@\d+|\d{9,}(?:\.\d+)?)(?: [+-]\d{4})?", text)
    if epoch:
        number = float(epoch[1].lstrip("@"))
        seconds = number / 1000 if number > _LARGEST_EPOCH_SECONDS else number
        return datetime.fromtimestamp(seconds, UTC), False
    # JavaScript writes `GMT+0100 (Central European Time)`, and dateutil would reverse that sign.
    text = re.sub(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?", r"\1", text.upper())
    try:
        return datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", text)), len(text) <= 10
    except ValueError:
        return _spelled_out(text)


def _spelled_out(text: str) -> tuple[datetime, bool]:
    """dateutil guesses at what is missing or ambiguous, and no such guess is taken."""
    from dateutil import parser

    text = re.sub(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? ", "", text)
    text = re.sub(_YEAR_LAST, _year_first, text)
    text = re.sub(_YEAR_FIRST, lambda day: str(date(*map(int, day.groups()))), text)
    # What the text leaves out differs between the two.
    moment, other = (
        parser.parse(text, default=default, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 15, 12))
    )
    month = parser.parserinfo.MONTHS[moment.month - 1][0].upper()
    is_plain = str(moment.date()) in text or (month in text and str(moment.year) in text)
    if moment.date() != other.date() or not is_plain:
        raise ValueError(text)
    return moment, moment.hour != other.hour


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone is None:
        return seconds
    if zone not in _ZONES or seconds not in (None, _ZONES[zone] * 3600):
        raise ValueError(zone)
    return _ZONES[zone] * 3600


def _year_first(match: re.Match[str]) -> str:
    first, second, year = int(match[1]), int(match[3]), match[4]
    if match[2] == "." or first > 12:
        return f"{year}-{second}-{first}"
    if second > 12 or first == second:
        return f"{year}-{first}-{second}"
    raise InputError(f"{match[0]!r} could be either of two days; write it as {year}-MM-DD")
