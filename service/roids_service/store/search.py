"""Finding a user's runs, sessions, studies and data sets by words."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from sqlalchemy import select

from roids_service.store.database import Database
from roids_service.store.listing import owned
from roids_service.store.schema import datasets, metadata

Kind = Literal["runs", "sessions", "studies", "datasets"]

# For each kind: its columns of text, its column of JSON, and the fields in that.
_SEARCHED = {
    "runs": (("name", "problem", "target", "dataset_id"), "settings", ("formula",)),
    "sessions": (("name",), "settings", ("method",)),
    "studies": (("name",), "design", ("problems", "methods")),
    "datasets": ((), "description", ("name", "sheet", "target", "features")),
}


class Search:
    """It compares in Python, since SQLite knows the case of ASCII letters only."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def matches(self, kind: Kind, text: str, filters: Mapping[str, str]) -> list[tuple[int, str]]:
        """The position and id of each item that has every word of `text`, newest first."""
        table, (plain, nested, fields) = metadata.tables[kind], _SEARCHED[kind]
        words = text.casefold().split()
        query = select(*table.c["position", "id", *((nested, *plain) if words else ())])
        query = query.where(owned(table), *(table.c[name] == filters[name] for name in filters))
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(table.c.position.desc())).all()
        files = self.dataset_names() if words and kind == "runs" else {}

        def has_words(id: str, content: str, *texts: Any) -> bool:
            values = json.loads(content)
            inner = map(values.get("gp", values).get, fields)
            found = (id, *(files.get(each, each) for each in texts), *inner)
            whole = " ".join(str(each) for each in found if each).casefold()
            return all(word in whole for word in words)

        return [(row[0], row[1]) for row in rows if not words or has_words(*row[1:])]

    def dataset_names(self, ids: set[str] | None = None) -> dict[str, str]:
        query = select(datasets.c.id, datasets.c.description).where(owned(datasets))
        with self._database.read() as connection:
            rows = connection.execute(query if ids is None else query.where(datasets.c.id.in_(ids)))
            return {id: json.loads(description)["name"] for id, description in rows}
