"""A trained model, ready to answer."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from triagemap.arrays import NOBODY, Ints, fingerprint
from triagemap.errors import ModelError
from triagemap.history.moments import end_of, title_as_filed
from triagemap.history.records import Identity, Issue, in_utc
from triagemap.index.index import Index, Text
from triagemap.model import storage
from triagemap.model.answer import Answer, is_active
from triagemap.model.trained import Trained
from triagemap.settings import Precision, Settings
from triagemap.signals.labels import Catalogue
from triagemap.signals.neighbourhood import Query, neighbourhoods
from triagemap.suggestion import Suggestion
from triagemap.text.boilerplate import Boilerplate
from triagemap.text.documents import Document, Embed, embed_documents, read_document
from triagemap.text.encoders import embeds_as_before, load_encoder


class Model:
    """Immutable, and safe to share between threads. It never reads the clock."""

    def __init__(
        self, trained: Trained, embed: Embed | None = None, index: Index | None = None, end: float = 0
    ) -> None:
        self.trained = trained
        self.index = Index.over(trained.snapshot) if index is None else index
        self._embed = embed or self._embed_afresh
        self._end = max(end, trained.end)

    @classmethod
    def load(cls, folder: Path | str) -> "Model":
        """Open the model that `triagemap train` wrote there."""
        trained = storage.load(Path(folder))
        if not embeds_as_before(trained.settings.encoder, trained.probes):
            raise ModelError(
                f"The encoder {trained.settings.encoder} embeds differently here than where the model in {folder} "
                "was trained. Run `triagemap train` on this machine."
            )
        return cls(trained)

    def __len__(self) -> int:
        return len(self.index)

    def __contains__(self, issue: Issue) -> bool:
        return bool(self.index.rows_of([issue.identity])[0] != NOBODY)

    @property
    def checkpoint(self) -> datetime:
        """Catch up on the issues that changed since then."""
        return datetime.fromtimestamp(self.trained.checkpoint, UTC)

    @property
    def main_source(self) -> str | None:
        return self.trained.snapshot.main_source

    @property
    def sources(self) -> dict[str | None, Ints]:
        """Each source that was trained on, with its rows in the index. None is the main source."""
        return self.trained.snapshot.cards.rows_by_source

    @property
    def settings(self) -> Settings:
        return self.trained.settings

    @property
    def owners(self) -> dict[str, str]:
        """For a label, the active person who took enough of its recent issues to meet the precision target."""
        return self.trained.owners

    def family_of(self, label: str) -> str | None:
        return self.trained.labels.family_of(label)

    def is_active(self, name: str, at: datetime) -> bool:
        return is_active(self.index, self.index.ledgers.id_of(name), in_utc(at).timestamp())

    def caught_up(self, issues: Iterable[Issue], removed: Iterable[Identity] = ()) -> "Model":
        """This model with issues that are new or have changed, and without deleted ones. Nothing is written."""
        issues = list(issues)
        end = max(self._end, end_of(issues))
        return Model(self.trained, self._embed, self.index.caught_up(issues, removed, self._embed), end)

    def suggest(
        self,
        title: str,
        body: str | None = "",
        reporter: str | None = None,
        at: datetime | None = None,
        precision: Precision | None = None,
    ) -> Suggestion:
        """Answer a report as if it were filed at that moment, by default the end of the known history."""
        moment = in_utc(at).timestamp() if at else self._end
        return next(self._answers([Query(self._read(title, body or ""), reporter, moment)], precision))

    def suggest_for(
        self, issues: Iterable[Issue], at: datetime | None = None, precision: Precision | None = None
    ) -> Iterator[Suggestion]:
        """Catch up on these issues and answer each, citing only issues filed before it.

        Each is answered as of its own filing, or with `at` as it reads now and from what is known by then.
        """
        issues = list(issues)
        model, queries = self.caught_up(issues), []
        for issue, row in zip(issues, model.index.rows_of(issue.identity for issue in issues).tolist(), strict=True):
            title, text = issue.title if at else title_as_filed(issue), model.index.fresh_texts.get(row)
            if text is None or text.document.original != fingerprint(title, issue.body):
                text = model._read(title, issue.body)
            moment = max(in_utc(at), issue.created_at) if at else issue.created_at
            queries.append(Query(text, issue.reporter, moment.timestamp(), row))
        return model._answers(queries, precision)

    def _answers(self, queries: Sequence[Query], precision: Precision | None) -> Iterator[Suggestion]:
        for hood in neighbourhoods(self.index, queries):
            key = None if hood.query.row == NOBODY else self.index.card(hood.query.row).key
            yield Answer(self.trained, self._catalogue, hood, precision or self.settings.precision).suggestion(key)

    def _read(self, title: str, body: str) -> Text:
        document = read_document(title, body, Boilerplate(self.index.lines))
        return Text(document, self._embed([document])[0])

    def _embed_afresh(self, documents: Sequence[Document]) -> Ints:
        return embed_documents(load_encoder(self.settings.encoder), documents)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.trained.labels, self.index.ledgers, self.settings)
