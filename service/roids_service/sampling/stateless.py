"""Subsets from one matrix of errors, with nothing stored."""

from roids.sampling.matrix import by_individual
from roids.sampling.pool import refresh
from roids.sampling.settings import SamplingSettings
from roids_client.models.sampling import DownsampleReply, DownsampleRequest
from roids_service import limits
from roids_service.sampling.cost import check_cost
from roids_service.sampling.replies import draw, reply_fields


def downsample(request: DownsampleRequest) -> DownsampleReply:
    settings = SamplingSettings.parse(
        request.model_dump(include=set(SamplingSettings.model_fields))
    )
    limits.CASES.check(request.n_cases or 0, "n_cases")
    individuals, cases = 0, request.n_cases or 0
    if request.errors is not None:
        limits.MATRIX_CELLS.check(request.errors.size, "The number of values in errors")
        individuals, cases = by_individual(request.errors, settings, request.n_cases).shape
    check_cost(settings, individuals, cases, request.count)
    pool = refresh(request.errors, settings, request.n_cases)
    return DownsampleReply(**reply_fields(pool, draw(pool, request.generation, request.count)))
