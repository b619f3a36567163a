"""World time: seconds on a calendar that has no time zone, counted from 1970. Earlier times are negative."""

from datetime import datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1)
#: The calendar runs from the year 1 to 9999.
FIRST_MOMENT, LAST_MOMENT = -62_135_596_800.0, 253_402_300_799.0


def later(one: float, other: float) -> float:
    """Give the later of two readings of the clock, where 0 is a clock that was never set."""
    return max(one, other) if one and other else one or other


def to_datetime(at: float) -> datetime:
    if not FIRST_MOMENT <= at <= LAST_MOMENT:
        at = min(max(at, FIRST_MOMENT), LAST_MOMENT)
    return _EPOCH + timedelta(0, at)


def from_datetime(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


@lru_cache(maxsize=8)  # Each event of an input has the same time.
def timestamp(at: float) -> str:
    return to_datetime(at).isoformat("T", "seconds")
