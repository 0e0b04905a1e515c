"""Dates as trackers and spreadsheets spell them. What is incomplete or ambiguous is refused, never guessed."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from dateutil import parser, tz

from triagemap.history.records import in_utc

DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_JIRA = re.compile(r"\d\d?/[A-Za-z]{3}/\d\d \d\d?:\d\d( [AP]M)?")
_RSS = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d [+-]\d{4}")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "BST": 1, "JST": 9}
_ZONES = {name: tz.tzoffset(name, hours * 3600) for name, hours in _ZONE_HOURS.items()}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def parse_date(value: object, day_first: Callable[[str], bool] | None = None) -> datetime | None:
    """The moment in UTC, or None for a blank. `day_first` is asked about a date such as 01/02/2024."""
    text = " ".join(str(value or "").split())
    if not text:
        return None
    if len(text) > 100:
        raise ValueError(f"{text[:60]!r} is not a date")
    if match := DAY_AND_MONTH.search(text):
        first, _, second, year = match.groups()
        if day_first is None:
            raise ValueError(f"the date {text!r} could be day or month first. Write it as YYYY-MM-DD")
        day, month = (first, second) if day_first(text) else (second, first)
        year = year if len(year) == 4 else ("19" if year > "69" else "20") + year
        rest = f"{text[: match.start()]} {text[match.end() :]}".strip()
        spelled = f"{year}-{month:0>2}-{day:0>2} {rest}".strip()
    else:
        spelled = text
    try:
        return in_utc(_parse(spelled))
    except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning) as error:
        raise ValueError(
            f"{text[:60]!r} is not a whole date that triagemap knows. Write it like 2024-01-31 14:05:00+01:00"
        ) from error


def _parse(text: str) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    # The common spellings first: dateutil is many times slower.
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if _RSS.fullmatch(text):
        return parsedate_to_datetime(text)
    if match := _JIRA.fullmatch(text):
        with suppress(ValueError):
            return datetime.strptime(text, "%d/%b/%y %I:%M %p" if match[1] else "%d/%b/%y %H:%M").replace(tzinfo=UTC)
    # dateutil would read GMT+1 the POSIX way, as an hour behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        moment = parser.parse(text, default=datetime(1, 1, 1), tzinfos=_ZONES)  # noqa: DTZ001
        # A part that the text lacks comes from the default, so it shows when the default changes.
        if 1 in (moment.year, moment.month, moment.day):
            other = parser.parse(text, default=datetime(2, 3, 3), tzinfos=_ZONES)  # noqa: DTZ001
            if other != moment:
                raise ValueError("incomplete")
    return moment
