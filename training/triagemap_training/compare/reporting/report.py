"""Write a study's results as CSV, JSON and one HTML page."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import scikit_posthocs
from matplotlib.figure import Figure

from triagemap_training.compare.reporting import sections
from triagemap_training.compare.reporting.analysis import METRICS, Contest, contests
from triagemap_training.compare.reporting.finding import finding, setting
from triagemap_training.compare.reporting.statistics import ALPHA, Comparison
from triagemap_training.compare.study import CELL_FIELDS, Results
from triagemap_training.pages.report import render_report
from triagemap_training.summary import Section

FORMAT_VERSION = 1


class Brief(NamedTuple):
    finding: str
    sections: list[Section]


def write_report(results: Results, folder: Path) -> Brief:
    """The files are named for the study, so both can share a folder. Returns what is worth printing."""
    study, found = results.grid.study, list(contests(results.cells))
    lead, advice = finding(found), setting(found, results.grid)
    opening = [*([Section("Setting", advice)] if advice else []), *sections.overview(found), sections.costs(results)]
    body = [section for contest in found for section in sections.details(contest, study)]
    gaps = list(sections.gaps(results))
    plots = {sections.title_of(each): [_diagram(each.main)] for each in found if each.main.critical_difference}
    page = render_report(f"triagemap compare {study}", lead, [*opening, *body, *gaps, sections.method(results)], plots)
    (folder / f"{study}.html").write_text(page, "utf-8")

    metrics = [name for name in METRICS if name in results.cells]
    cells = results.cells.reindex(columns=[*CELL_FIELDS, "issues", *metrics, "seconds"]).astype({"issues": "Int64"})
    cells.to_csv(folder / f"{study}.csv", index=False, float_format="%.6g")
    document = {
        "format": FORMAT_VERSION,
        "study": study,
        "finding": lead,
        "setting": advice,
        "grid": asdict(results.grid) | {"representations": [each.label for each in results.grid.representations]},
        "datasets": [{"name": each.name, "issues": len(each.issues), "of": each.total} for each in results.datasets],
        "cells": _records(cells.assign(error=results.cells["error"])),
        "costs": _records(results.costs),
        "skipped": [skipped._asdict() for skipped in results.skipped],
        "statistics": [record for contest in found for record in _statistics(contest)],
    }
    (folder / f"{study}.json").write_text(json.dumps(document, indent=1, allow_nan=False) + "\n", "utf-8")
    return Brief(lead, opening + gaps)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [{name: value for name, value in row.items() if pd.notna(value)} for row in table.to_dict("records")]


def _statistics(contest: Contest) -> list[dict[str, Any]]:
    return [
        {"task": contest.task, "split": contest.split, "compares": factor, "metric": metric} | asdict(comparison)
        for (factor, metric), comparison in contest.comparisons.items()
    ]


def _diagram(comparison: Comparison) -> Figure:
    """A bar joins the methods that Nemenyi's test cannot tell apart."""
    names = list(comparison.mean_ranks)
    p_values = pd.DataFrame(1.0, names, names)
    for pair in comparison.pairs:
        p_values.loc[pair.first, pair.second] = p_values.loc[pair.second, pair.first] = pair.nemenyi_p
    figure = Figure((5, 1 + 0.25 * len(names)))
    axes = figure.subplots()
    scikit_posthocs.critical_difference_diagram(
        comparison.mean_ranks,
        p_values,
        alpha=ALPHA,
        ax=axes,
        label_fmt_left="{label}  {rank:.2f} ",
        label_fmt_right=" {rank:.2f}  {label}",
        label_props={"parse_math": False},
    )
    axes.set_title(f"Mean rank. Bars join those within {comparison.critical_difference:.2f} of each other.", pad=24)
    return figure
