"""Tables of data. Runs and data sets share them, and the last to go takes its table along."""

import json
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, delete, exists, select

from roids_service.store.schema import datasets, runs, tables

_OF_RUN = (
    select(tables.c.content, runs.c.problem, runs.c.settings)
    .outerjoin_from(runs, tables)
    .where(runs.c.id == bindparam("run"))
)


def table_of_run(connection: Connection, run_id: str) -> bytes | None:
    """None if there is no such run. A synthetic problem's table is made again from the seed."""
    run = connection.execute(_OF_RUN, {"run": run_id}).first()
    if run is None:
        return None
    if run.content is not None:
        return bytes(run.content)
    from roids.data.problems.catalog import problem_table

    return problem_table(run.problem, json.loads(run.settings)["seed"]).to_bytes()


def drop_unused(connection: Connection, ids: Iterable[str | None]) -> None:
    """Call it after deleting what used these tables."""
    own = tables.c.id.in_({id for id in ids if id})
    # Of two last users deleted at once, the second then sees that the first is gone.
    connection.execute(select(tables.c.id).where(own).order_by(tables.c.id).with_for_update())
    unused = (~exists().where(user.c.table_id == tables.c.id) for user in (runs, datasets))
    connection.execute(delete(tables).where(own, *unused))
