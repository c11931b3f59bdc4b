"""The threads of one run."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class WorkerPool:
    """The calling thread, and `size` − 1 others that end when the pool is collected."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._others = ThreadPoolExecutor(size - 1) if size > 1 else None

    def share(self, n_tasks: int, work: Callable[[int, int], None]) -> None:
        """Call `work(thread, task)` for every task. A thread that is held up takes fewer."""
        tasks = iter(range(n_tasks))

        def take_tasks(thread: int) -> None:
            for task in tasks:
                work(thread, task)

        if self._others is None:
            take_tasks(0)
            return
        running = [self._others.submit(take_tasks, t) for t in range(1, min(self.size, n_tasks))]
        take_tasks(0)
        for future in running:
            future.result()
