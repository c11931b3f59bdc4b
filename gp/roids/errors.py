"""The library's exceptions. Each has a stable code, the same one that the HTTP API answers with."""

from pydantic import ValidationError

_MOST_PROBLEMS_NAMED = 5
_LONGEST_ECHO = 60


class RoidsError(Exception):
    """Something that the caller can mend. `detail` names the cause and the way out."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class InvalidInputError(RoidsError, ValueError):
    """An argument is wrong, whatever came before it."""


class ConflictError(RoidsError):
    """A call does not fit the state that earlier calls left."""


def shortened(text: str) -> str:
    """A caller's text, cut to a length that a message can quote."""
    return text if len(text) <= _LONGEST_ECHO else text[:_LONGEST_ECHO] + "…"


def invalid_settings(error: ValidationError) -> InvalidInputError:
    """Name each refused setting, without echoing its value."""
    problems = []
    for problem in error.errors()[:_MOST_PROBLEMS_NAMED]:
        field = shortened(".".join(str(part) for part in problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "there is no such setting; check its spelling"
        problems.append(f"{field}: {cause}" if field else cause)
    return InvalidInputError("invalid_request", "; ".join(problems) + ".")
