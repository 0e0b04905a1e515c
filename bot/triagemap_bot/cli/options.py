"""Option types that several commands share."""

from datetime import datetime

import click


class Time(click.ParamType):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        from triagemap.history.records import in_utc

        try:
            return in_utc(datetime.fromisoformat(value))
        except (ValueError, OverflowError):
            self.fail(f"{value!r} is not a time like 2024-01-31 or 2024-01-31T14:05:00Z.", param, ctx)
