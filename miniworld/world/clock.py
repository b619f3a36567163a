"""World time: seconds on a calendar that has no time zone."""

from datetime import datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1)


def to_datetime(at: float) -> datetime:
    return _EPOCH + timedelta(seconds=at)


def from_datetime(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


@lru_cache(maxsize=8)  # Each event of an input has the same time.
def timestamp(at: float) -> str:
    return to_datetime(at).isoformat(timespec="seconds")
