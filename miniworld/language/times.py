"""Reads the time that a sentence names: `at five`, `tomorrow at noon`, `2026-06-05 17:00`, `last week`."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

MINUTE, HOUR, DAY = 60, 3600, 86400
#: How long an occasion lasts when nobody says `until`.
USUAL_LENGTH = HOUR
_EPOCH = date(1970, 1, 1)

_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = {word: number for number, word in enumerate(_HOURS, 1)} | {
    "a": 1, "an": 1, "fifteen": 15, "quarter": 15, "twenty": 20, "thirty": 30, "half": 30, "forty": 40,
    "forty-five": 45, "fifty": 50,
}  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_HOURS = {"dawn": 6, "sunrise": 6, "noon": 12, "midday": 12, "dusk": 19, "sunset": 19, "midnight": 24}
_PARTS_OF_DAY = {"morning": 9, "afternoon": 15, "evening": 19, "tonight": 20, "night": 20}

_CLOCK = re.compile(
    r"(?P<lead>\b(?:at|around|by|from|until|till) (?:about |around )?|@ ?)?"
    r"(?:\b(?:a )?(?P<offset>half|quarter|five|ten|twenty) (?P<side>past|to) )?"
    rf"(?<![\w:.-])(?P<hour>{'|'.join([*_HOURS, *_NAMED_HOURS])}|[0-9]{{1,2}})"
    r"(?:[:.](?P<minute>[0-5][0-9])(?::[0-5][0-9])?|[ -](?P<spelled>fifteen|thirty|forty-five))?"
    r"(?P<mark> ?[ap]\.?m\b| o['’]?clock| sharp)?(?!\w)"
)
# What may follow a bare hour. Anything else makes it a count, as in `at one point`.
_AFTER_AN_HOUR = re.compile(
    r"\s*(?:$|[^\w\s%-]|- |(?:in|at|on|to|for|with|and|but|so|if|when|because|near|by|until|till|today"
    rf"|tonight|tomorrow|this|next|every|each|daily|{'|'.join(_WEEKDAYS)})\b)"
)
_DELAY = re.compile(rf"\bin (?:(half) an hour|([0-9]{{1,3}}|{'|'.join(_NUMBERS)}) (minute|hour)s?)\b")
_ISO_DATE = re.compile(r"\b([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})(?:t(?=[0-9])|\b)")
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_DAY_OF_MONTH = r"(?<![:.])([0-9]{1,2})(?:st|nd|rd|th)?(?!:)"
_SPELLED_DATE = re.compile(
    rf"\b(?:{_DAY_OF_MONTH} (?:of )?{_MONTH}|{_MONTH} {_DAY_OF_MONTH})\b(?:,? ([0-9]{{4}})\b)?"
)
_WHOLE_MONTH = re.compile(rf"\b(in |on |of |during |last |this )?{_MONTH}\b(?:,? ?([0-9]{{4}})\b)?")
# The first and last day meant, counted back from today.
_DAYS_AGO = {"today": (0, 0), "yesterday": (1, 1), "last week": (13, 1), "last month": (61, 7)}
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})s?\b")
_PART_OF_DAY = re.compile(
    rf"\b(?:tonight|(?:this|tomorrow|every|each|the|\w+day) ({'|'.join(_PARTS_OF_DAY)}))\b"
)
_RELATIVE_DAY = re.compile(
    r"\b(?:(day after )?(tomorrow)|today|tonight|this (?:morning|afternoon|evening))\b"
)
_ANY_PART_OF_DAY = re.compile(rf"\b(?:{'|'.join(_PARTS_OF_DAY)})\b")
_AROUND_A_MOMENT = re.compile(r",|\b(?:at|on|in|the|this|every|each|day|daily|year|and|or)\b")
# Most lines name no time, and every spoken line comes through here.
_HINT = re.compile(
    r"[0-9]|\b(?:at|around|by|from|in) (?:about|around|half|an? (?:hour|quarter|minute)|quarter|twenty"
    rf"|fif|thirty|forty|{'|'.join([*_HOURS, *_NAMED_HOURS])})|clock|{'|'.join(_PARTS_OF_DAY)}"
)


@dataclass(frozen=True)
class When:
    #: Seconds after midnight.
    time: int = 0
    #: Whether a morning hour could as well be the same hour in the evening.
    either_half: bool = False
    length: int = USUAL_LENGTH
    #: Year (0 if not given), month and day.
    calendar_day: tuple[int, int, int] | None = None
    weekdays: tuple[int, ...] = ()
    days_ahead: int | None = None
    #: Seconds from the moment of speaking, in place of all the above.
    delay: int | None = None

    @property
    def is_relative(self) -> bool:
        """Whether it means something else tomorrow."""
        return self.calendar_day is None and (self.delay is not None or self.days_ahead is not None)

    @property
    def repeats(self) -> bool:
        return self.calendar_day is None and not self.is_relative

    def meant_at(self, spoken: float) -> float | None:
        """The start that a speaker had in mind. With no day named it is that same day, even if now past."""
        if self.delay is not None:
            return (spoken + self.delay) // MINUTE * MINUTE
        midnight = spoken // DAY * DAY
        if self.calendar_day:
            day = _midnight_of(self.calendar_day, _date_of(spoken))
            return None if day is None else day + self.time
        if self.weekdays and self.days_ahead is None:
            return self.next_start(spoken)
        start = midnight + (self.days_ahead or 0) * DAY + self.time
        return start + 12 * HOUR if self.either_half and start + self.length <= spoken else start

    def next_start(self, now: float) -> float | None:
        """For a written plan, which repeats unless it has a date: the occasion now on, else the next."""
        if not self.repeats:
            return self.meant_at(now)
        midnights = (now // DAY * DAY + days * DAY for days in range(-1, 8))
        days = (day for day in midnights if not self.weekdays or _date_of(day).weekday() in self.weekdays)
        return next(day + self.time for day in days if day + self.time + self.length > now)


@dataclass(frozen=True)
class Moment:
    """A time of day, on every day or only on some."""

    #: Seconds after midnight, taking an hour with no `am` or `pm` by the 24-hour clock.
    time: int
    #: Whether it could as well be twelve hours off.
    either_half: bool = False
    #: Year (0 for every year), month and day.
    calendar_day: tuple[int, int, int] | None = None
    weekdays: tuple[int, ...] = ()

    def __str__(self) -> str:
        """One spelling for all the ways to write it."""
        days = [_WEEKDAYS[day] for day in self.weekdays]
        if self.calendar_day:
            year, month, day = self.calendar_day
            days.append(f"{day} {_MONTHS[month - 1]}" + f" {year:04}" * bool(year))
        return " ".join([*days, f"{self.time // HOUR:02}:{self.time % HOUR // MINUTE:02}"])

    def after(self, now: float) -> float | None:
        """Give the next time that it comes, if it ever does."""
        today = _date_of(now)
        days: Iterable[float | None] = (now // DAY * DAY + ahead * DAY for ahead in range(-1, 8))
        if self.calendar_day:
            year, month, day = self.calendar_day
            # A 29 February that is also a Friday can be forty years off.
            years = [year] if year else range(max(today.year - 1, 1), today.year + 41)
            days = (_midnight_of((each, month, day), today) for each in years)
        for midnight in days:
            if midnight is None or midnight + self.time <= now:
                continue
            if not self.weekdays or _date_of(midnight).weekday() in self.weekdays:
                return midnight + self.time
        return None


def _date_of(at: float) -> date:
    return date.fromordinal(min(max(_EPOCH.toordinal() + int(at // DAY), 1), date.max.toordinal()))


def _midnight_of(calendar_day: tuple[int, int, int], today: date) -> float | None:
    year, month, day = calendar_day
    try:
        named = date(year or today.year, month, day)
        # In December, `2 January` is next year's; a date just gone is still this year's.
        if not year and (today - named).days > 182:
            named = date(today.year + 1, month, day)
    except ValueError:
        return None
    return float((named - _EPOCH).days * DAY)


def _read_clock(match: re.Match[str], part_of_day: str) -> tuple[int, bool] | None:
    word, mark = match["hour"], (match["mark"] or "").strip()
    is_exact = bool(mark or (match["minute"] and ":" in match[0]))
    if not is_exact and not (match["lead"] and _AFTER_AN_HOUR.match(match.string, match.end())):
        return None
    if not is_exact and match["lead"] == "by " and word not in _NAMED_HOURS:
        return None  # As often a margin as a deadline.
    hour = _NAMED_HOURS.get(word) or _NUMBERS.get(word) or int(word)
    if hour > 24 or (hour > 12 and not (match["minute"] or word in _NAMED_HOURS)):
        return None
    either_half = False
    if word not in _NAMED_HOURS and word[0] != "0" and hour <= 12:
        if mark[:1] in ("a", "p"):
            hour = hour % 12 + 12 * (mark[0] == "p")
        elif part_of_day:
            late = part_of_day.endswith("night") and (hour == 12 or hour < 5)
            hour = hour % 12 + (24 if late else 0 if part_of_day == "morning" else 12)
        elif hour < 7:
            hour += 12
        else:
            either_half = hour < 12
    minutes = int(match["minute"] or 0) + _NUMBERS.get(match["spelled"], 0)
    minutes += _NUMBERS.get(match["offset"], 0) * (-1 if match["side"] == "to" else 1)
    return hour * HOUR + minutes * MINUTE, either_half


def _take_date(text: str) -> tuple[str, tuple[int, int, int] | None]:
    if found := _ISO_DATE.search(text):
        return text.replace(found[0], " "), (int(found[1]), int(found[2]), int(found[3]))
    if found := _SPELLED_DATE.search(text):
        month = _MONTHS.index((found[2] or found[3])[:3]) + 1
        return text.replace(found[0], " "), (int(found[5] or 0), month, int(found[1] or found[4]))
    return text, None


@lru_cache(maxsize=4096)
def read_when(text: str) -> When | None:
    """The first time that the text names. Figures work in any language, and words in English."""
    text = text.casefold()
    if not _HINT.search(text):
        return None
    text, calendar_day = _take_date(" ".join(text.split()))
    text = re.sub(r"(?<=[0-9]:[0-9]{2}) ?(?:-|–|to) ?(?=[0-9]{1,2}:)", " until ", text)
    part = _PART_OF_DAY.search(text)
    part_of_day = (part[1] or part[0]) if part else ""
    start, end = None, None
    for match in _CLOCK.finditer(text):
        if (match["lead"] or "").startswith(("until", "till")):
            end = end or _read_clock(match, "")
        else:
            start = start or _read_clock(match, part_of_day)
    if start is None and (delay := _DELAY.search(text)):
        amount = 0.5 if delay[1] else _NUMBERS.get(delay[2]) or int(delay[2])
        return When(delay=int(amount * (MINUTE if delay[3] == "minute" else HOUR)))
    if start is None and part and not part[0].startswith("the "):
        start = _PARTS_OF_DAY[part_of_day] * HOUR, False
    if start is None:
        return None
    length = USUAL_LENGTH
    if end:
        length = (end[0] - start[0]) % (12 * HOUR if end[1] else DAY) or USUAL_LENGTH
    relative = _RELATIVE_DAY.search(text)
    days_ahead = bool(relative[1]) + bool(relative[2]) if relative else None
    weekdays = tuple(_WEEKDAYS.index(name) for name in _WEEKDAY.findall(text))
    return When(*start, length, calendar_day, weekdays, days_ahead)


def read_moment(text: str) -> Moment | None:
    """Read a text that is a time and nothing else: `20:00`, `8 pm on Fridays`, `25 December at noon`."""
    text, calendar_day = _take_date(" ".join(text.casefold().split()))
    weekdays = tuple(sorted({_WEEKDAYS.index(name) for name in _WEEKDAY.findall(text)}))
    part = _ANY_PART_OF_DAY.search(text)
    clock = " ".join(_AROUND_A_MOMENT.sub(" ", _WEEKDAY.sub(" ", _ANY_PART_OF_DAY.sub(" ", text))).split())
    if calendar_day and _midnight_of((calendar_day[0] or 2000, *calendar_day[1:]), _EPOCH) is None:
        return None
    if not clock:
        hour = _PARTS_OF_DAY[part[0]] if part else 0
        return (
            Moment(hour * HOUR, False, calendar_day, weekdays) if part or calendar_day or weekdays else None
        )
    clock = re.sub(r"^(1[3-9]|2[0-4])$", r"\1:00", re.sub(r"(?<=[ap])\.m\.?", "m", clock))
    match = _CLOCK.fullmatch("at " + re.sub(r"(?<=[0-9])\.(?=[0-9])", ":", clock))
    if match is None or (read := _read_clock(match, part[0] if part else "")) is None:
        return None
    word, time = match["hour"], read[0]
    hour = _NUMBERS.get(word) or (int(word) if word.isdigit() else 0)
    is_open = 0 < hour <= 12 and word[0] != "0" and not part and not (match["mark"] or "").endswith("m")
    if is_open and hour < 7:
        time -= 12 * HOUR  # In talk, that would be the afternoon.
    return Moment(time if calendar_day or weekdays else time % DAY, is_open, calendar_day, weekdays)


def brought_up_to_date(text: str, start: float, now: float) -> str:
    """Words such as `tomorrow` and `in ten minutes`, changed so that they still mean `start`."""
    days = start // DAY - now // DAY
    day = {0: "today", 1: "tomorrow"}.get(int(days), f"on {_date_of(start):%A}")
    text = re.sub(r"(?i)\b(?:the day after )?tomorrow\b", day, text)
    return re.sub(
        _DELAY.pattern,
        f"at {start % DAY // HOUR:02.0f}:{start % HOUR // MINUTE:02.0f}",
        text,
        flags=re.IGNORECASE,
    )


def days_in(text: str, now: float, years: range, after: float) -> Iterator[tuple[float, float]]:
    """Find the spans of days that a question names.

    A date with no year may be in any of `years`, and the span of a date runs on for `after` seconds.
    """
    text, midnight = text.casefold(), now // DAY * DAY
    for phrase, (first, last) in _DAYS_AGO.items():
        if re.search(rf"\b{phrase}\b", text):
            yield midnight - first * DAY, midnight + (1 - last) * DAY
    named = []
    while (taken := _take_date(text))[1]:
        text = taken[0]
        named.append(taken[1])
    for lead, name, in_year in _WHOLE_MONTH.findall(text):
        if lead or in_year:  # Alone, `may` and `march` are seldom months.
            named.append((int(in_year or 0), _MONTHS.index(name[:3]) + 1, 0))
    for year, month, day in named:
        for meant in [year] if year else years:
            if (start := _midnight_of((meant, month, day or 1), _EPOCH)) is not None:
                yield start, start + (1 if day else monthrange(meant, month)[1]) * DAY + after
