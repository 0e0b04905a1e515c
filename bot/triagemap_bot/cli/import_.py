"""`triagemap import`: turn trackers' exports into one history file."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

import click

from triagemap.errors import HistoryError
from triagemap_bot.plain_text import plain


def _columns(_context: click.Context, _option: click.Parameter, choices: tuple[str, ...]) -> dict[str, str]:
    if wrong := [choice for choice in choices if "=" not in choice]:
        raise click.BadParameter(f"{wrong[0]!r} is not FIELD=NAME, as in title=Subject.")
    return {field.strip().lower(): name for field, _, name in (choice.partition("=") for choice in choices)}


@click.command("import")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The history file to write."
)
@click.option("--mapping", type=click.Path(path_type=Path), help="YAML: old accounts to logins, components to labels.")
@click.option(
    "--column", "columns", multiple=True, metavar="FIELD=NAME", callback=_columns, help="The CSV column for a field."
)
@click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2024 in a CSV.")
def command(
    sources: tuple[Path, ...],
    out: Path,
    mapping: Path | None,
    columns: dict[str, str],
    date_order: Literal["day-first", "month-first"] | None,
) -> None:
    """Turn exports of Jira, Bugzilla or GitHub into one history file.

    A SOURCE is a file, a gzip or a folder; its format is recognised by its content.
    """
    from triagemap.history.files import write_history
    from triagemap_training.sources import Combiner, Report, stream_sources
    from triagemap_training.sources.shelf import DiskShelf
    from triagemap_training.sources.support import Support

    inputs = [path.resolve() for path in (*sources, mapping) if path]
    if any(out.resolve().is_relative_to(path) for path in inputs):
        raise HistoryError(f"--out {out} is, or lies in, one of the sources. Choose a place outside them.")
    report, support = Report(), Support()
    try:
        # Beside the result, because the system's temporary folder may be held in memory.
        spool = TemporaryFile(dir=out.parent)  # noqa: SIM115
    except OSError as error:
        raise HistoryError(f"Cannot write {out}: {error.strerror}.") from error
    with spool:
        issues = stream_sources(sources, report, columns=columns, date_order=date_order)
        count = write_history(support.counting(Combiner(issues, mapping, report=report, shelf=DiskShelf(spool))), out)

    for kind, records in report.read.items():
        click.echo(f"Read: {kind} ({records:,})")
    for remark in report.remarks() if report.skipped else ["Skipped: nothing", *report.remarks()]:
        click.echo(plain(remark))
    origins = ", ".join(f"{source or 'no named source'} ({n:,})" for source, n in support.sources.most_common(10))
    click.echo(plain(f"Wrote {count:,} issue{'s' * (count != 1)} to {out}, from {origins}."))
    click.echo("\nWhat this history can support:")
    for line in support.lines():
        click.echo(f"  {line}")
