"""`triagemap import`: turn trackers' exports into one history file."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from triagemap.errors import HistoryError
from triagemap_bot.cli.sources import gathering, sort_sources, source_options
from triagemap_bot.plain_text import plain


@click.command("import")
@source_options
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The history file to write."
)
def command(out: Path, **given: Any) -> None:
    """Turn exports of Jira, Bugzilla or GitHub into one history file.

    A SOURCE is a file, a gzip or a folder, whose format is recognised by its content, or OWNER/REPO.
    """
    from triagemap.history.files import write_history
    from triagemap_training.sources import Combiner
    from triagemap_training.sources.shelf import DiskShelf
    from triagemap_training.sources.support import Support

    sources = sort_sources(**given)
    inputs = [path.resolve() for path in (*sources.paths, sources.mapping) if path]
    if any(out.resolve().is_relative_to(path) for path in inputs):
        raise HistoryError(f"--out {out} is, or lies in, one of the sources. Choose a place outside them.")
    support = Support()
    try:
        # Beside the result, because the system's temporary folder may be held in memory.
        spool = TemporaryFile(dir=out.parent)  # noqa: SIM115
    except OSError as error:
        raise HistoryError(f"Cannot write {out}: {error.strerror}.") from error
    with spool, gathering(sources) as gatherer:
        issues, report = gatherer.stream(sources), gatherer.report
        main_source = gatherer.main.repository if gatherer.main else None
        combined = Combiner(issues, sources.mapping, main_source, report=report, shelf=DiskShelf(spool))
        count = write_history(support.counting(combined), out)

    for kind, records in report.read.items():
        click.echo(f"Read: {kind} ({records:,})")
    for remark in report.remarks() if report.skipped else ["Skipped: nothing", *report.remarks()]:
        click.echo(plain(remark))
    origins = ", ".join(f"{source or 'no named source'} ({n:,})" for source, n in support.sources.most_common(10))
    click.echo(plain(f"Wrote {count:,} issue{'s' * (count != 1)} to {out}, from {origins}."))
    click.echo("\nWhat this history can support:")
    for line in support.lines():
        click.echo(f"  {line}")
