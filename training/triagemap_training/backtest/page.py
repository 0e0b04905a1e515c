"""The backtest's report as an HTML page with plots."""

from matplotlib.figure import Figure

from triagemap_training.backtest import tables
from triagemap_training.backtest.measures import Figures
from triagemap_training.pages.report import render_report
from triagemap_training.summary import TITLES

_VERDICT_COLOURS = {"right": "#2a7ab9", "wrong": "#d9702a", "unknown": "#c4c4c4"}


def render_page(figures: Figures) -> str:
    plots = {
        tables.OPENING: [_actions(figures)],
        tables.CALIBRATION: [_calibration(figures)],
        tables.DRIFT: [_drift(figures)],
    }
    return render_report("triagemap backtest", tables.lead(figures), tables.sections(figures), plots)


def _actions(figures: Figures) -> Figure:
    figure = Figure((8, 2.2))
    axes, ends = figure.subplots(), [0.0] * len(tables.ACTIONS)
    for verdict, colour in _VERDICT_COLOURS.items():
        widths = [tables.per_hundred(figures, action, verdict) for action in tables.ACTIONS]
        axes.barh(list(tables.ACTIONS.values()), widths, left=ends, color=colour, label=verdict)
        ends = [end + width for end, width in zip(ends, widths, strict=True)]
    axes.set(xlim=(0, 100), xlabel="Issues of 100")
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _calibration(figures: Figures) -> Figure:
    figure = Figure((4.6, 4.2))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfect")
    for task, bins in figures["calibration"].items():
        solid = [found for found in bins if found["n"] >= 10]
        axes.plot(
            [found["confidence"] for found in solid], [found["right"] for found in solid], "o-", label=TITLES[task]
        )
    axes.set(xlabel="Confidence (bins of 10 guesses or more)", ylabel="Share that was right")
    axes.legend(frameon=False)
    return figure


def _drift(figures: Figures) -> Figure:
    figure = Figure((8, 3))
    axes, blocks = figure.subplots(), figures["drift"]
    for name, label in tables.DRIFT_COLUMNS.items():
        axes.plot([float("nan") if block[name] is None else block[name] for block in blocks], "o-", label=label)
    axes.set_xticks(range(len(blocks)), [block["from"] for block in blocks])
    axes.set(ylim=(0, 1.03))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
