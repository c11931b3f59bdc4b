"""`POST /race`, and the Python SDK's loop around it."""

import asyncio
import io

import numpy as np
import pytest

import roids
from roids_client import AsyncClient
from roids_service import limits

VALUES = np.random.default_rng(0).exponential(size=(8, 80)) * np.arange(8, 0, -1)[:, None]
VALUES[5, ::3] = np.nan


@pytest.mark.parametrize("budget", [100, None])
@pytest.mark.parametrize("by_case", [False, True])
def test_the_sdk_asks_for_the_cells_that_the_library_does(client, budget, by_case):
    known = np.ma.masked_all(VALUES.shape)
    known[2] = VALUES[2]
    settings = {"budget": budget, "seed": 3, "known": known.T if by_case else known}
    if by_case:
        settings |= {"layout": "cases_by_individuals", "index_base": 1}

    def outcome(best):
        asked = []

        def measure(members, cases):
            asked.append((members.tolist(), cases.tolist()))
            values = VALUES[np.ix_(members - by_case, cases - by_case)]
            return values.T if by_case else values

        result = best(measure, 8, 80, **settings)
        return result.best - by_case, result.evaluations, result.settled, asked

    assert outcome(client.best) == outcome(roids.best)
    assert outcome(client.best)[0] == 7
    assert known.count() == 80


def test_an_awaited_race_awaits_its_measure(server):
    async def measure(members, cases):
        return [[None if member == 0 else member for _ in cases] for member in members]

    async def result():
        async with AsyncClient(server.url) as client:
            return await client.best(measure, 3, 20, budget=12)

    reply = asyncio.run(result())
    assert (reply.best, reply.estimates) == (1, [None, 1, 2])


def test_the_sdk_takes_masked_cells_in_lists_and_names_a_wrong_shape(client):
    known = [[1.0, np.ma.masked], [None, 2.0]]
    result = client.best(lambda *block: [[5.0]], known=known, highest=8)
    assert (result.estimates, result.failures) == ([1.0, 5.0], [0, 1])
    with pytest.raises(ValueError, match=r"measure gave the shape \(1, 1\), and not \(3, 8\)"):
        client.best(lambda *block: [[5.0]], 3, 20)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"errors": [[1, 2]], "not_evaluated": [[True]]}, "shape_mismatch"),
        (
            {"errors": [[0], [0]], "not_evaluated": [[True], [True]], "budget": 1},
            "budget_too_small",
        ),
        ({"errors": [[1, -2]]}, "negative_errors"),
        ({"budget": 5}, "errors_missing"),
        ({"errors": [[]]}, "invalid_errors"),
        ({"errors": [[1]], "rate": 0.1}, "invalid_request"),
    ],
)
def test_bad_input_is_named(http, body, code):
    reply = http.post("/race", json=body)
    assert (reply.status_code, reply.json()["code"]) == (422, code)


def test_a_large_matrix_that_is_all_known_travels_as_npy(client):
    reply = client.race(np.tile(VALUES, 2), direction="maximize", seed="a", tolerance=0.001)
    assert (reply.best, reply.measure) == (0, None)


def test_a_race_past_the_limit_on_cases_is_refused(http):
    file = io.BytesIO()
    np.save(file, np.zeros((1, limits.CASES.most + 1), np.uint8))
    headers = {"Content-Type": "application/x-npy"}
    reply = http.post("/race", content=file.getvalue(), headers=headers)
    assert reply.json()["code"] == "too_many_cases"


def test_the_known_cells_alone_travel_and_booleans_bring_their_bounds(client, http):
    def measure(members, cases):
        return cases % 100 < 90 - 40 * members[:, None]

    for best in client.best, roids.best:
        result = best(measure, 2, 10**7, direction="maximize", seed=1, budget=600, confidence=0.95)
        assert (result.best, result.evaluations, result.warnings) == (0, 600, [])
    lists = {"members": [0, 1], "cases": [0, 0], "n_members": 2, "n_cases": 9}
    for values, n_warnings in ([True, False], 0), ([True, None], 1), ([1, 0], 1):
        reply = http.post("/race", json=lists | {"values": values, "direction": "maximize"}).json()
        assert (reply["best"], len(reply["warnings"])) == (0, n_warnings)


def test_the_sdk_pays_in_costs_and_goes_on_after_an_error_as_the_library_does(client):
    def outcome(best):
        calls = []

        def measure(members, cases):
            calls.append(cases.tolist())
            if len(calls) == 4:
                raise OSError
            return VALUES[np.ix_(members, cases)]

        with pytest.raises(OSError, match="seed=3") as caught:
            best(measure, 8, 80, costs="values", budget=500, seed=3)
        result = best(measure, known=caught.value.known, costs="values", budget=300, seed=3)
        return result.best, result.evaluations, result.cost, calls

    assert outcome(client.best) == outcome(roids.best)


def test_a_whole_matrix_with_its_shape_is_no_list_of_cells(client):
    known = np.array([[0.0, 1, 5], [1, 0, 2]])
    assert client.race(known, n_members=2, n_cases=3).estimates == [2, 1]
