"""The time from which "tomorrow" is counted."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nestling.errors import OptionError


def reference_time(now: datetime | None, zone: str | None, *, needs_zone: bool = True) -> datetime:
    """`now` in the zone given, else in its own, else in this machine's if it needs one."""
    if now is not None and not isinstance(now, datetime):
        raise TypeError(f"now is a datetime, not {type(now).__name__}")
    try:
        place = ZoneInfo(zone) if zone is not None else None if now is None else now.tzinfo
    except (ZoneInfoNotFoundError, ValueError, OSError, RecursionError):  # a name of many parts
        raise OptionError(
            f"there is no time zone {str(zone)[:200]!r}; give a name such as 'Europe/Oslo'"
        ) from None
    if place is None and needs_zone:
        place = _local_zone()
    now = now or datetime.now(place)
    try:
        return now.replace(tzinfo=place) if place and not now.tzinfo else now.astimezone(place)
    except (OverflowError, ValueError):
        raise OptionError(f"the reference time {now} is out of range") from None


def _local_zone() -> tzinfo:
    from tzlocal import get_localzone

    return get_localzone()
