"""One step of a race, with nothing stored."""

import math
from typing import Any

from roids.errors import InvalidInputError
from roids.sampling.racing.known import Known
from roids.sampling.racing.settings import RaceSettings, Rules
from roids.sampling.racing.step import step
from roids_service import limits
from roids_service.heavy.budget import announce
from roids_service.sampling.values import masked
from roids_wire.races import RaceReply, RaceRequest

_WORK_PER_CELL, _WORK_PER_MEMBER = 1000, 3000


def race(request: RaceRequest) -> RaceReply:
    settings = RaceSettings.parse({n: getattr(request, n) for n in RaceSettings.model_fields})
    limits.REPLY_INDICES.check(request.n_members or 0, "n_members")
    sent = _cells_in(request)
    size = sent.size if hasattr(sent, "size") else len(sent["values"])
    announce(_WORK_PER_CELL * size + _WORK_PER_MEMBER * (request.n_members or len(sent)))
    known = Known.of(sent, {"n_members": request.n_members, "n_cases": request.n_cases}, settings)
    limits.CASES.check(known.n_cases, "The number of cases")
    limits.REPLY_INDICES.check(known.n_members, "The number of members")
    result = step(known, Rules.of(settings, known.n_cases, request.costs, request.excluded))
    block = result.measure and {name: a.tolist() for name, a in result.measure._asdict().items()}
    estimates = [each if math.isfinite(each) else None for each in result.estimates.tolist()]
    plain = {"failures": result.failures.tolist(), "warnings": [*map(vars, result.warnings)]}
    return RaceReply.model_validate(
        vars(result) | plain | {"measure": block, "estimates": estimates}
    )


def _cells_in(request: RaceRequest) -> Any:
    matrix = masked(request.errors, request.not_evaluated)
    lists = {name: getattr(request, name) for name in ("members", "cases", "values")}
    has_lists = any(each is not None for each in lists.values())
    if matrix is None and not has_lists and not request.n_members:
        raise InvalidInputError(
            "errors_missing",
            "The request has no cells. Send members, cases and values with n_members and n_cases, "
            "or errors with a row for each member.",
        )
    if matrix is None:
        return {name: () if each is None else each for name, each in lists.items()}
    if has_lists or (request.n_members and matrix.shape[1:] != (len(lists),)):
        raise InvalidInputError(
            "invalid_request",
            "With n_members, the cells come as three lists, or as a matrix with a row of member, "
            "case and value for each. Send one of those, or errors without n_members.",
        )
    return dict(zip(lists, matrix.T, strict=True)) if request.n_members else matrix
