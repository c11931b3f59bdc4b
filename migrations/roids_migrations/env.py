"""Alembic's entry point. The server passes a connection, inside a transaction that it holds."""

from alembic import context

from roids_service.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
