"""Everything behind the HTTP API, assembled. It works without a web server too."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from roids_service.config import Config
from roids_service.jobs.dispatcher import Dispatcher
from roids_service.jobs.local_slot import LocalSlot
from roids_service.jobs.runs import Runs
from roids_service.sampling.sessions import Sessions
from roids_service.store.database import Database
from roids_service.store.migrate import migrate
from roids_service.store.queue import RunQueue
from roids_service.store.runs import RunStore
from roids_service.store.sessions import SessionStore


@dataclass(frozen=True)
class Backend:
    sessions: Sessions
    runs: Runs


@contextmanager
def open_backend(config: Config) -> Iterator[Backend]:
    """Migrate the database, and work on its runs until the block ends. Raises StartupError."""
    with closing(Database(config.database_url)) as database:
        migrate(database)
        slots = [LocalSlot() for _ in range(config.slots)]
        with Dispatcher(RunQueue(database), slots) as dispatcher:
            yield Backend(
                Sessions(SessionStore(database)), Runs(RunStore(database), dispatcher.wake)
            )
