"""Subsets from one matrix of errors, with nothing stored."""

from roids.sampling.settings import SamplingSettings
from roids.sampling.stateless import draw, prepare
from roids_service import limits
from roids_service.sampling.cost import check_cost
from roids_service.sampling.replies import reply_fields
from roids_service.sampling.values import masked
from roids_wire.sampling import DownsampleReply, DownsampleRequest


def downsample(request: DownsampleRequest) -> DownsampleReply:
    settings = SamplingSettings.parse(
        request.model_dump(include=set(SamplingSettings.model_fields))
    )
    limits.CASES.check(request.n_cases or 0, "n_cases")
    errors = masked(request.errors, request.not_evaluated)
    sampler, matrix = prepare(errors, settings, request.n_cases, request.strata)
    check_cost(sampler, request.count, 0 if matrix is None else matrix.size)
    return DownsampleReply(**reply_fields(draw(sampler, matrix, request.generation, request.count)))
