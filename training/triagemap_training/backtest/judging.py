"""Run a backtest beside the simple methods, and pair every answer with what really happened."""

from collections.abc import Iterable

from triagemap import Issue, Settings
from triagemap.errors import HistoryError
from triagemap.index.columns import in_filing_order
from triagemap.text.documents import Embed
from triagemap_training.backtest.cases import Case, case_of, originals_by_row
from triagemap_training.backtest.peers import Peers
from triagemap_training.backtest.replay import replay_blocks
from triagemap_training.progress import Progress, silent


def judged_cases(
    issues: Iterable[Issue],
    settings: Settings,
    embed: Embed,
    main_source: str | None = None,
    progress: Progress = silent,
    with_peers: bool = True,
) -> list[Case]:
    history = in_filing_order(issues, main_source)
    if not history:
        raise HistoryError("The history has no issues, so there is nothing to replay.")
    peers, answers = Peers(history) if with_peers else None, []
    for number, block in enumerate(replay_blocks(history, settings, embed, main_source, progress)):
        others = peers.guesses(block) if peers else [{}] * len(block.rows)
        family_of = block.model.trained.labels.customary_family_of
        answers += [(*answer, number, family_of) for answer in zip(block.rows, block.suggestions, others, strict=True)]
    originals = originals_by_row(history, block.model)
    return [
        case_of(history[row], number, suggestion, others, originals[row], family_of)
        for row, suggestion, others, number, family_of in answers
    ]
