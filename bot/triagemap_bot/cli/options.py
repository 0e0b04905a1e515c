"""Option types that several commands share."""

from datetime import datetime

import click


def moment(text: str) -> datetime:
    from triagemap.history.records import in_utc

    try:
        return in_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not a time like 2024-01-31 or 2024-01-31T14:05:00Z.") from None
