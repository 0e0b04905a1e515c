"""The protocol: answer the newest 30% of a history in six blocks, each from a model fitted at its start."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from triagemap import Issue, Model, Settings, Suggestion
from triagemap.history.moments import rolled_back
from triagemap.index.columns import in_filing_order
from triagemap.text.documents import Embed
from triagemap_training.fitting.fit import fit, study
from triagemap_training.progress import Progress, silent

BLOCKS = 6


class Block(NamedTuple):
    model: Model
    """Fitted on what was known at the block's start, and caught up to its end."""
    rows: range
    """The block's positions in the history, which are also their rows in the model's index."""
    suggestions: list[Suggestion]


def block_edges(issue_count: int) -> list[int]:
    first = issue_count * 7 // 10
    return sorted({first + (issue_count - first) * block // BLOCKS for block in range(BLOCKS + 1)})


def replay_blocks(
    history: Sequence[Issue], settings: Settings, embed: Embed, main_source: str | None, progress: Progress = silent
) -> Iterator[Block]:
    """`history` is in filing order. These are the steps of `train --until` and `suggest --issues`."""
    edges = block_edges(len(history))
    for start, end in pairwise(edges):
        progress("Backtesting", start - edges[0], len(history) - edges[0])
        moment = history[start].created_at
        trained, _ = fit(study(history, settings, embed, main_source, until=moment), settings)
        model = Model(trained, embed).caught_up(one for one in history[:end] if rolled_back(one, moment) is not one)
        yield Block(model, range(start, end), list(model.suggest_for(history[start:end])))
        progress("Backtesting", end - edges[0], len(history) - edges[0])


def backtest(
    issues: Iterable[Issue],
    settings: Settings,
    embed: Embed,
    main_source: str | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[Issue, Suggestion]]:
    history = in_filing_order(issues, main_source)
    for block in replay_blocks(history, settings, embed, main_source, progress):
        yield from zip(history[block.rows.start : block.rows.stop], block.suggestions, strict=True)
