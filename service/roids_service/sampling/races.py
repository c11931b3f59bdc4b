"""One step of a race, with nothing stored."""

import math

from roids.errors import InvalidInputError
from roids.racing.calls import by_member
from roids.racing.settings import RaceSettings
from roids.racing.step import step
from roids_service import limits
from roids_service.heavy.budget import announce
from roids_service.sampling.values import masked
from roids_wire.races import Block, RaceReply, RaceRequest

_WORK_PER_CELL, _WORK_PER_INDEX = 1000, 3000


def race(request: RaceRequest) -> RaceReply:
    if request.errors is None:
        raise InvalidInputError(
            "errors_missing",
            "errors is missing. Send a row for each member, and mark what is unknown in "
            "not_evaluated.",
        )
    settings = RaceSettings.parse(request.model_dump(include=set(RaceSettings.model_fields)))
    matrix, is_known = by_member(masked(request.errors, request.not_evaluated), settings)
    limits.CASES.check(matrix.shape[1], "The number of cases")
    limits.REPLY_INDICES.check(len(matrix), "The number of members")
    announce(_WORK_PER_CELL * matrix.size + _WORK_PER_INDEX * sum(matrix.shape))
    result = step(matrix, is_known, settings)
    block = result.measure
    return RaceReply(
        best=result.best,
        estimates=[each if math.isfinite(each) else None for each in result.estimates.tolist()],
        evaluations=result.evaluations,
        settled=result.settled,
        measure=Block(members=block.members.tolist(), cases=block.cases.tolist())
        if block
        else None,
    )
