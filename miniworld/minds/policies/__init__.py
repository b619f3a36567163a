"""The ways to decide a turn. A module here that declares a `policy` is all that a new one needs."""

from miniworld.discovery import declared_in
from miniworld.minds.policy import Policy


def standard_policies() -> list[Policy]:
    return sorted(declared_in(__name__, Policy), key=lambda policy: policy.order)
