"""Everything behind the HTTP API, assembled. It works without a web server too."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass

from roids_service import limits
from roids_service.config import Config
from roids_service.datasets import Datasets
from roids_service.jobs.dask_cluster import DaskCluster
from roids_service.jobs.dispatcher import Dispatcher
from roids_service.jobs.local_slot import LocalSlot
from roids_service.runs.runs import Runs
from roids_service.sampling.sessions import Sessions
from roids_service.store.database import Database
from roids_service.store.datasets import DatasetStore
from roids_service.store.jobs.queue import RunQueue
from roids_service.store.jobs.runs import RunStore
from roids_service.store.migrate import migrate
from roids_service.store.search import Search
from roids_service.store.sessions import SessionStore
from roids_service.store.sign_outs import SignOuts
from roids_service.studies.studies import Studies


@dataclass(frozen=True)
class Backend:
    sessions: Sessions
    datasets: Datasets
    runs: Runs
    studies: Studies
    sign_outs: SignOuts
    search: Search


@contextmanager
def open_backend(config: Config) -> Iterator[Backend]:
    """Migrate the database, and work on its runs until the block ends. Raises StartupError."""
    limits.check_environment()
    with closing(Database(config.database_url)) as database:
        migrate(database)
        slots = [LocalSlot() for _ in range(config.slots)]
        scheduler = config.dask_scheduler
        with (
            Dispatcher(RunQueue(database), slots) as dispatcher,
            DaskCluster(scheduler, dispatcher) if scheduler else nullcontext(),
        ):
            yield backend_on(database, dispatcher.wake)


def backend_on(database: Database, wake_slots: Callable[[], None]) -> Backend:
    datasets = DatasetStore(database)
    return Backend(
        Sessions(SessionStore(database)),
        Datasets(datasets),
        Runs(RunStore(database), datasets, wake_slots),
        Studies(database, wake_slots),
        SignOuts(database),
        Search(database),
    )
