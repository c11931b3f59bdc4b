import asyncio
import inspect
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest

import roids
import roids_client
from roids_client import AsyncClient, Client, WaitTimeoutError
from tests.support.bodies import some_errors
from tests.support.server import PATIENCE_SECONDS

POPULATION = some_errors(individuals=300)


def expected_cases(generation, parents):
    return roids.downsample(POPULATION[parents], seed=7, generation=generation).subsets[0].cases


def test_all_names_exactly_what_is_public():
    public = {
        name
        for name, value in vars(roids_client).items()
        if not name.startswith("_") and not isinstance(value, ModuleType)
    }
    assert sorted(public) == sorted(roids_client.__all__)


def test_the_sdk_imports_neither_the_library_nor_the_service():
    code = "import sys, roids_client; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "httpx" in imported
    assert not imported & {"roids", "roids_service", "numba", "fastapi", "sqlalchemy"}


@pytest.mark.parametrize("name", ["Client", "Session", "Run", "Study"])
def test_the_async_classes_have_the_same_methods(name):
    def methods(kind):
        return {each for each in dir(getattr(roids_client, kind)) if not each.startswith("_")}

    assert methods(name) == methods(f"Async{name}")


def test_500_generations_take_50_calls_and_50_evaluations(server):
    asked, requests = [], []

    def errors_of(parents):
        asked.append(parents)
        return POPULATION[parents]

    with Client(server.url) as client:
        session = client.sessions.create(n_cases=60, population_size=300, seed=7)
        client._connection.http.event_hooks = {"request": [requests.append]}
        for generation in range(500):
            assert session.cases(generation, errors_of) == expected_cases(generation, asked[-1])
        assert (len(requests), len(asked)) == (50, 50)
        assert session.case_counts().generations == 500


@pytest.mark.parametrize("checkpoint", [20, 25])
def test_a_restarted_client_rewinds_and_gets_the_same_subsets(client, checkpoint):
    session = client.sessions.create(n_cases=60, population_size=300, seed=7)
    first = [session.cases(generation, POPULATION.__getitem__) for generation in range(45)]
    again = client.sessions.get(session.id).rewind(checkpoint)
    second = [
        again.cases(generation, POPULATION.__getitem__) for generation in range(checkpoint, 45)
    ]
    assert second == first[checkpoint:]


def test_a_handle_follows_a_rewind_that_another_one_made(client):
    session = client.sessions.create(n_cases=60, population_size=300, seed=7)
    parents = session.next_refresh.parents
    session.downsample(0, some_errors())
    client.sessions.get(session.id).rewind(0)
    assert session.cases(1, POPULATION.__getitem__) == expected_cases(1, parents)


@pytest.mark.parametrize("failure", [ZeroDivisionError, StopIteration])
def test_an_exception_in_errors_of_reaches_the_caller(client, failure):
    def errors_of(parents):
        raise failure

    with pytest.raises(failure):
        client.sessions.create(n_cases=60, population_size=300).cases(0, errors_of)


def test_numpy_scalars_and_pass_fail_matrices_are_sent_as_numbers(client):
    solved = some_errors() < 1
    settings = {"metric": "hamming", "direction": "maximize", "solved_threshold": 1}
    reply = client.downsample(solved, seed=np.int64(7), rate=np.float64(0.2), **settings)
    expected = roids.downsample(solved, seed=7, rate=0.2, **settings)
    assert reply.subsets[0].cases == expected.subsets[0].cases


def test_waiting_can_time_out_and_leaves_the_run_alone(client):
    run = client.runs.create(problem="friedman1", gp={"generations": 10**6, "max_size": 30}).pause()
    with pytest.raises(WaitTimeoutError, match="paused"):
        run.wait(timeout=0.05)
    assert run.reload().status == "paused"


def test_the_async_client_does_what_the_blocking_one_does(server, client):
    options = {"problem": "friedman1", "seed": 7, "gp": {"population_size": 50, "generations": 5}}

    async def errors_of(parents):
        return POPULATION[parents]

    async def use():
        async with AsyncClient(server.url) as other:
            session = await other.sessions.create(n_cases=60, population_size=300, seed=7)
            parents = session.next_refresh.parents
            assert await session.cases(0, errors_of) == expected_cases(0, parents)
            assert (await session.rewind(3)).latest_generation == 2
            assert await other.downsample(POPULATION, seed=7) == client.downsample(
                POPULATION, seed=7
            )
            await session.delete()
            with pytest.raises(roids_client.NotFoundError):
                await other.sessions.get(session.id)
            run = await other.runs.create(**options)
            return (await run.wait(PATIENCE_SECONDS)).result.formula, await run.history()

    twin = client.runs.create(**options).wait(PATIENCE_SECONDS)
    assert asyncio.run(use()) == (twin.result.formula, twin.history())


def test_help_shows_a_calls_own_parameters_and_result():
    blocking, awaited = roids_client.Study.wait, roids_client.AsyncStudy.wait
    assert [inspect.iscoroutinefunction(each) for each in (blocking, awaited)] == [False, True]
    for method in (blocking, awaited):
        assert str(inspect.signature(method)) == "(self, timeout: float | None = None) -> Self"
        assert inspect.getdoc(method).startswith("Wait until all its runs")
