"""The list of built-in problems."""

from roids_wire.runs import Problem, ProblemPage


def problem_page(limit: int, cursor: str | None) -> ProblemPage:
    from roids.data.problems.catalog import PROBLEMS

    start = int(cursor or 0)
    end = start + limit
    items = [
        Problem(**{field: getattr(problem, field) for field in Problem.model_fields})
        for problem in list(PROBLEMS.values())[start:end]
    ]
    return ProblemPage(items=items, next_cursor=str(end) if end < len(PROBLEMS) else None)
