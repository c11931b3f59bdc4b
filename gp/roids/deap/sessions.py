"""What `roids.deap` needs of a session. `roids.Session` and the SDK's blocking one both have it."""

from collections.abc import Callable
from typing import Any, Protocol


class AnySession(Protocol):
    @property
    def n_cases(self) -> int: ...

    @property
    def population_size(self) -> int | None: ...

    @property
    def first_generation(self) -> int: ...

    @property
    def settings(self) -> Any: ...

    def cases(self, generation: int, errors_of: Callable[[Any], Any] | None, /) -> list[int]: ...

    def tell(
        self, generation: int, errors: Any, measure: Any, /, *, part: str | None = None
    ) -> Any: ...

    def findings(self) -> Any: ...

    def rewind(self, generation: int, /) -> object: ...
