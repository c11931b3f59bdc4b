"""Runs that are still under way whenever a test disturbs them, and their unbroken twins."""

from dataclasses import asdict

from roids.data.problems.catalog import problem_table
from roids.data.split import split
from roids.search.checkpoint import case_counts
from roids.search.presets import stored_settings
from roids.search.run import advance
from roids_client import Client, Run
from tests.support.server import eventually


def start_endless(client: Client, engine: str = "native") -> Run:
    gp = {"generations": 10_000_000, "max_size": 60}
    return client.runs.create(
        problem="friedman1-outliers", preset="paper", seed=3, engine=engine, gp=gp
    )


def wait_for_progress(run: Run) -> None:
    reached = run.reload().generation
    eventually(lambda: run.reload().generation > reached)


def assert_like_unbroken(run: Run) -> None:
    """The run, which must be at rest, is where the library gets in one go, without a server."""
    settings = run.reload().settings.model_dump(exclude={"test_fraction"})
    settings["gp"]["generations"] = run.generation
    data = split(problem_table(run.problem, run.settings.seed), run.settings.seed)
    twin = advance(data, stored_settings(settings), None)
    assert run.result.model_dump() == asdict(twin.result) | {"seconds": run.result.seconds}
    assert [each.model_dump() for each in run.history()] == list(map(asdict, twin.history))
    assert run.case_counts().included == case_counts(twin.checkpoint).included.tolist()
