"""A run keeps the name of its target, which outlives the data set that it came from."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("runs", sa.Column("target", sa.Text))
    connection = op.get_bind()
    naming = sa.text("UPDATE runs SET target = :target WHERE table_id = :table_id")
    datasets = connection.execute(sa.text("SELECT table_id, description FROM datasets")).all()
    for table_id, description in datasets:
        target = json.loads(description)["target"].replace("\0", "")  # PostgreSQL refuses NUL.
        connection.execute(naming, {"target": target, "table_id": table_id})
