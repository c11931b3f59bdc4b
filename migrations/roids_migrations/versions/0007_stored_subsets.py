"""Subsets get weights and may be offers, sessions get costs, and `adaptive` ones carry over."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from roids.sampling.records.earlier import carried_over
from roids.sampling.records.plan import Plan
from roids.sampling.records.storage import Update
from roids.sampling.settings import SessionSettings
from roids_service.store.sessions.rows import packed, packed_state, unpacked_state

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("costs", sa.Text))
    op.add_column("subsets", sa.Column("weights", sa.LargeBinary))
    op.add_column(
        "subsets", sa.Column("is_offer", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for id, settings in _run("SELECT id, settings FROM sessions").all():
        if json.loads(settings)["method"] == "adaptive":
            _carry_over(id, SessionSettings.stored(json.loads(settings)))


def _carry_over(id: str, settings: SessionSettings) -> None:
    shape = "n_cases, first_generation, growth, strata"
    n_cases, first, growth, strata = _run(
        f"SELECT {shape} FROM sessions WHERE id = :id", id=id
    ).one()
    steps = tuple(map(tuple, json.loads(growth)["steps"])) if growth else ()
    plan = Plan(n_cases, None, first, None, settings, steps, strata and tuple(json.loads(strata)))
    own = "WHERE session_id = :id"
    columns = "number, generation, since, digest, base, state IS NOT NULL"
    rows = _run(f"SELECT {columns} FROM updates {own} ORDER BY number", id=id).all()
    if not (log := [Update(*row[:5])._replace(is_kept=bool(row[5])) for row in rows]):
        return

    def state_of(number: int) -> Any:
        query = f"SELECT state FROM updates {own} AND number = :number"
        return unpacked_state(_run(query, id=id, number=number).scalar_one())

    served = set(_run(f"SELECT generation FROM subsets {own}", id=id).scalars())
    offers, findings = carried_over(plan, log, state_of, served)
    for generation, (draw, base, _) in offers.items():
        _run(
            "INSERT INTO subsets (session_id, generation, base, cases, is_offer) "
            "VALUES (:id, :generation, :base, :cases, :yes)",
            **{"id": id, "generation": generation, "base": base, "yes": True},
            cases=packed(draw.cases),
        )
    change = f"UPDATE updates SET state = :state {own} AND number = :number"
    _run(change, id=id, number=log[-1].number, state=packed_state(findings))


def _run(statement: str, **values: Any) -> Any:
    return op.get_bind().execute(sa.text(statement), values)
