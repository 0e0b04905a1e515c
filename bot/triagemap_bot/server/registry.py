"""The repositories that the server serves."""

from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from triagemap_bot.server.database import REPOSITORIES


@dataclass(frozen=True)
class Served:
    id: int
    name: str
    installation: int | None
    installed_at: float
    """No sweep answers an issue from before this."""
    trained_at: float
    """When the last training that succeeded began, or 0."""
    swept_at: float


class Registry:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def all(self, *conditions: sa.ColumnElement[bool]) -> list[Served]:
        with self._engine.connect() as connection:
            return [Served(*row) for row in connection.execute(REPOSITORIES.select().where(*conditions))]

    def get(self, repository: int) -> Served | None:
        return next(iter(self.all(REPOSITORIES.c.id == repository)), None)

    def named(self, name: str) -> Served | None:
        """A name can pass from one repository to another, so the one that came last has it."""
        namesakes = self.all(sa.func.lower(REPOSITORIES.c.name) == name.lower())
        return max(namesakes, key=lambda served: served.installed_at, default=None)

    def of_installation(self, installation: int) -> list[Served]:
        return self.all(REPOSITORIES.c.installation == installation)

    def add(self, repository: int, name: str, installation: int | None, at: float) -> None:
        """Also follows a renaming, or a move to another installation."""
        if (served := self.get(repository)) is None:
            # GitHub's times are whole seconds.
            row = {"id": repository, "name": name, "installation": installation, "installed_at": int(at)}
            with suppress(sa.exc.IntegrityError), self._engine.begin() as connection:
                connection.execute(REPOSITORIES.insert().values(row))
        elif (served.name, served.installation) != (name, installation):
            self.update(repository, name=name, installation=installation)

    def update(self, repository: int, **values: object) -> None:
        with self._engine.begin() as connection:
            connection.execute(REPOSITORIES.update().where(REPOSITORIES.c.id == repository).values(values))

    def remove(self, repository: int) -> None:
        with self._engine.begin() as connection:
            connection.execute(REPOSITORIES.delete().where(REPOSITORIES.c.id == repository))
