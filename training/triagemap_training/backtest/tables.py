"""The backtest's figures as the sections of a report."""

from triagemap.signals.tasks import ASSIGNEES, DUPLICATES, LABELS
from triagemap_training.backtest.cases import OURS
from triagemap_training.backtest.measures import Figures
from triagemap_training.summary import TITLES, Section

OPENING, CALIBRATION, DRIFT = "Of 100 incoming issues", "Calibration", "Drift"
ACTIONS = {"comment": "a comment", LABELS: "a label", ASSIGNEES: "an assignment", DUPLICATES: '"possibly the same"'}
DRIFT_COLUMNS = {
    "assignees_top1": "People, top 1",
    "assignees_precision": "Assignments right",
    "labels_precision": "Labels right",
    "duplicates_recall1": "Duplicates, recall at 1",
}
VERDICTS = ("right", "wrong", "unknown")
MAX_LABEL_ROWS = 40
MAX_TEXT = 90


def lead(figures: Figures) -> str:
    return (
        f"The newest {figures['issues']:,} issues, filed from {figures['from']} to {figures['to']}, "
        "were each answered from what was known when they were filed."
    )


def per_hundred(figures: Figures, action: str, count: str) -> float:
    return float(100 * figures["actions"][action][count] / figures["issues"])


def sections(figures: Figures) -> list[Section]:
    people = {"top1": "Top 1", "top3": "Top 3", "top5": "Top 5"}
    people |= {"handed_off_top1": "Handed off: top 1", "handed_off_top3": "Handed off: top 3"}
    recall = {f"recall{k}": f"Recall at {k}" for k in (1, 3, 5, 10, 20)}
    handed_off = "Handed off: the issues that their reporter did not fix, with the reporter struck from the ranking."
    found = [
        _opening(figures),
        _methods("People", [handed_off], figures[ASSIGNEES], people),
        _methods("Duplicates", ["On the issues marked as duplicates of an older one."], figures[DUPLICATES], recall),
        _families(figures[LABELS]),
        _each_label(figures["each_label"]),
        _forecasts(figures["forecasts"]),
        _calibration(figures["calibration"]),
        _drift(figures["drift"]),
        _mistakes(figures["mistakes"]),
    ]
    return [section if section.rows else Section(section.title, ["Nothing to measure."]) for section in found]


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _opening(figures: Figures) -> Section:
    rows = [
        [name, *(f"{per_hundred(figures, action, count):.1f}" for count in ("acted", *VERDICTS))]
        for action, name in ACTIONS.items()
    ]
    notes = [
        "Unknown means that nobody fixed, labelled or marked the issue. Precision holds for issues like those whose "
        "outcome is known.",
        "A comment is right if it names a fixer or cites the original. An issue's labels are wrong if any one is. "
        "Assignments happen only where you switch them on.",
    ]
    return Section(OPENING, notes, ["Get", "Issues", *map(str.capitalize, VERDICTS)], rows)


def _methods(title: str, notes: list[str], by_method: Figures, columns: dict[str, str]) -> Section:
    rows = [[method, *(_cell(found[name]) for name in ("n", *columns))] for method, found in by_method.items()]
    return Section(title, notes, ["Method", "Issues", *columns.values()], rows)


def _families(by_method: Figures) -> Section:
    rows = [
        [family, _cell(found["n"]), *(_cell(theirs[family]["top1"]) for theirs in by_method.values())]
        for family, found in by_method.get(OURS, {}).items()
    ]
    notes = ["How often the first guess was right, on the issues that got a label of the family."]
    return Section("Label families", notes, ["Family", "Issues", *by_method], rows)


def _each_label(labels: Figures) -> Section:
    columns = ("acted", *VERDICTS, "precision", "coverage")
    rows = [[name, *(_cell(found[column]) for column in columns)] for name, found in labels.items()]
    notes = ["Coverage is the share of the issues with that label to which we would have applied it."]
    if len(rows) > MAX_LABEL_ROWS:
        notes.append(f"The JSON report holds all {len(rows)} labels.")
    return Section("Each label", notes, ["Label", "Applied", *map(str.capitalize, columns[1:])], rows[:MAX_LABEL_ROWS])


def _forecasts(forecasts: Figures) -> Section:
    rows = [
        [
            topic.replace("_", " "),
            method,
            *(_cell(found.get(name)) for name in ("n", "macro_f1", "weighted_f1", "shown")),
        ]
        for topic, by_method in forecasts.items()
        for method, found in by_method.items()
    ]
    notes = [
        "TF-IDF is a random forest with oversampling here. Shown: the share of issues for which ours was not withheld."
    ]
    return Section("Forecasts", notes, ["Forecast", "Method", "Issues", "Macro-F1", "Weighted F1", "Shown"], rows)


def _calibration(by_task: Figures) -> Section:
    rows = []
    for task, bins in by_task.items():
        if count := sum(found["n"] for found in bins):
            said, right = (sum(found["n"] * found[name] for found in bins) / count for name in ("confidence", "right"))
            gap = sum(found["n"] * abs(found["confidence"] - found["right"]) for found in bins) / count
            rows.append([TITLES[task], *map(_cell, (count, said, right, gap))])
    notes = ["The gap is between confidence and the share that was right, averaged over ten bins of confidence."]
    return Section(CALIBRATION, notes, ["Task", "Guesses", "Mean confidence", "Right", "Gap"], rows)


def _drift(blocks: list[Figures]) -> Section:
    rows = [[block["from"], *(_cell(block[name]) for name in DRIFT_COLUMNS)] for block in blocks]
    return Section(
        DRIFT, ["The model was fitted again at the start of each block."], ["From", *DRIFT_COLUMNS.values()], rows
    )


def _mistakes(mistakes: list[Figures]) -> Section:
    def short(text: str) -> str:
        return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"

    rows = [
        [
            TITLES[m["task"]],
            m["key"],
            short(m["title"]),
            short(m["said"]),
            f"{m['confidence']:.0%}",
            short(", ".join(m["truth"])),
        ]
        for m in mistakes
    ]
    header = ["Task", "Issue", "Title", "We said", "Confidence", "It was"]
    return Section("Worst mistakes", ["The surest actions that were wrong."], header, rows)
