"""What holds for a session in the library and for one on a server alike."""

import asyncio
import json

import numpy as np
import pytest

import roids
from roids.errors import RoidsError
from roids_client import APIError, AsyncClient, Client
from tests.support.server import Server
from tests.support.toy import Toy

ADAPTIVE = {"n_cases": 400, "population_size": 60, "method": "adaptive", "seed": 1}
SIGNED = {**ADAPTIVE, "transform": "squared"}


@pytest.fixture(params=["library", "server"])
def create(request):
    if request.param == "library":
        return roids.Session
    return request.getfixturevalue("client").sessions.create


def refused(code):
    return pytest.raises((RoidsError, APIError), check=lambda error: error.code == code)


def masked(residuals):
    return np.ma.masked_array(
        residuals, np.arange(residuals.size).reshape(residuals.shape) % 7 == 0
    )


@pytest.mark.parametrize(
    ("settings", "sending"),
    [
        ({}, {}),
        ({"measure_rate": 0}, {"form": masked}),
        ({"index_base": 1, "always": [3, 9], "strata": np.arange(400) % 3}, {"flat": True}),
        ({"layout": "cases_by_individuals"}, {"form": lambda r: list(masked(r.T))}),
    ],
)
def test_adaptive_subsets_are_the_same_on_a_server(client, settings, sending):
    local, remote = (
        roids.Session(**SIGNED, **settings),
        client.sessions.create(**SIGNED, **settings),
    )
    assert Toy().run(remote, range(70), **sending) == Toy().run(local, range(70), **sending)
    assert remote.findings().wrong == local.findings().wrong
    assert remote.findings().saved == local.findings().saved
    assert remote.case_counts().model_dump() == vars(local.case_counts())


def test_an_adaptive_session_goes_on_after_a_kill_and_a_rewind(tmp_path, database_url):
    settings = {**SIGNED, "strata": np.arange(300) % 2, "n_cases": 300, "keep_refreshes": 3}
    local, twin = roids.Session(**settings), Toy()
    expected = twin.run(local, range(75)) + twin.run(local.grow(400), range(75, 130))
    toy = Toy()
    with (
        Server(tmp_path, environment={"ROIDS_DATABASE_URL": database_url}) as server,
        Client(server.url) as client,
    ):
        session = client.sessions.create(**settings)
        subsets = toy.run(session, range(75))
        subsets += toy.run(session.grow(400), range(75, 103))
        Toy(seed=1).run(session, range(103, 106))
        server.kill()
        server.start()
        subsets += toy.run(session.rewind(103), range(103, 130))
        assert subsets == expected
        assert session.cases(5) == expected[5]


def test_the_awaited_session_takes_an_awaited_measure(server):
    toy = Toy()

    async def measure(members, cases):
        return toy.residuals(cases, members)

    async def loop():
        async with AsyncClient(server.url) as client:
            session = await client.sessions.create(**SIGNED)
            for generation in range(40):
                cases = await session.cases(generation)
                await session.tell(generation, toy.residuals(cases), measure)
                toy.breed(cases)
            return cases, (await session.findings()).measured

    cases, measured = asyncio.run(loop())
    assert cases == Toy().run(roids.Session(**SIGNED), range(40))[-1]
    assert measured > 0


def test_telling_is_safe_to_repeat_and_refuses_what_does_not_fit(create):
    session = create(**ADAPTIVE)
    errors = np.ones((60, len(session.cases(0))))
    for code, values in [
        ("shape_mismatch", errors[:, 1:]),
        ("negative_errors", -errors),
    ]:
        with refused(code):
            session.tell(0, values)
    session.tell(0, errors)
    session.tell(0, errors)
    assert session.findings().evaluations == errors.size


@pytest.mark.parametrize("method", ["roids", "ids", "rds", "adaptive"])
def test_subsets_hold_every_stratum_and_the_always_cases_and_grow(create, method):
    strata = ["rare"] * 3 + [1.5] * 97 + [None] * 200
    settings = {"method": method, "strata": strata, "always": [150, 20], "size": 12, "n_cases": 300}
    toy, session, seen = Toy(), create(**SIGNED | settings), []
    for generation in range(45):
        if generation == 33:
            session.grow(400, ["new"] * 100)
        everything = np.arange(session.n_cases)
        cases = session.cases(generation, lambda parents, on=everything: toy.residuals(on, parents))
        if method == "adaptive":
            session.tell(generation, toy.residuals(cases), lambda m, on: toy.residuals(on, m))
        seen.append(cases)
        assert len(set(cases)) == 12
        assert {150, 20} <= set(cases)
        assert min(cases) < 3
        assert (max(cases) >= 300) == (generation >= 33)
    assert len(session.case_counts().included) == 400
    assert session.rewind(20).n_cases == 300


def test_strata_keep_a_rare_class_that_roids_would_exclude(create):
    losses = np.random.default_rng(0).exponential(0.05, (5, 1000))
    losses[:, :30] += 3
    shape = {"n_cases": 1000, "population_size": 100, "parents": 5, "outlier_rate": 0.05}
    plain, stratified = create(**shape), create(**shape, strata=np.arange(1000) < 30)
    assert len(plain.next_refresh.parents) == 5
    assert sum(case < 30 for case in plain.downsample(0, losses).excluded) == 30
    assert sum(case < 30 for case in stratified.downsample(0, losses).excluded) == 1


def test_a_wild_parent_is_reported_and_the_median_withstands_it(create):
    errors = [[1, 1, 900, 1, 1], [1, 1, 900, 1, 1], [1, 1, 900, 1, 1e6]]
    shape = {"n_cases": 5, "population_size": 9, "size": 2, "outlier_rate": 0.2}
    reply = create(**shape).downsample(0, errors)
    assert (reply.excluded, [each.code for each in reply.warnings]) == ([4], ["wild_individual"])
    assert create(**shape, aggregate="median").downsample(0, errors).excluded == [2]


def test_scores_that_all_count_as_solved_are_reported(create):
    settings = {
        "method": "ids",
        "metric": "hamming",
        "direction": "maximize",
        "solved_threshold": 1,
    }
    session = create(n_cases=4, population_size=9, size=2, **settings)
    with pytest.warns(UserWarning, match="solved_threshold"):
        session.cases(0, lambda _: [[2, 7, 7, 3], [5, 9, 2, 2]])


@pytest.mark.parametrize("method", ["roids", "adaptive"])
def test_an_evaluator_that_only_fails_gets_one_warning(create, method):
    session = create(n_cases=50, population_size=9, method=method)

    def loop():
        for generation in range(25):
            cases = session.cases(generation, lambda parents: np.full((2, 50), np.nan))
            if method == "adaptive":
                session.tell(generation, np.full((9, len(cases)), np.nan))

    with pytest.warns(UserWarning, match="failed on every case") as caught:
        loop()
    assert [each.filename for each in caught] == [__file__]


def test_a_generation_whose_refresh_was_left_out_is_served_from_the_one_before(create):
    errors = np.random.default_rng(0).random((2, 2, 50))
    session = create(n_cases=50, population_size=9, seed=1)
    session.downsample(0, errors[0])
    session.downsample(25, errors[1])
    assert session.cases(12) == roids.downsample(errors[0], generation=12, seed=1).subsets[0].cases


@pytest.mark.parametrize(
    ("sent", "like"),
    [
        ([[True, False, False, True], [False, False, True, True]], [[1, 0, 0, 1], [0, 0, 1, 1]]),
        ([[10**400, 1, 2, 7], [1, 2, 9, 4]], [[None, 1, 2, 7], [1, 2, 9, 4]]),
    ],
)
def test_json_and_python_read_values_by_one_rule(http, sent, like):
    settings = {"n_cases": 4.0, "size": 2.0, "seed": 7.0, "index_base": 1.0, "outlier_rate": 0.25}
    expected = roids.downsample(like, size=2, seed=7, index_base=1, outlier_rate=0.25)
    assert roids.downsample(sent, **settings) == expected
    reply = http.post("/downsample", json={"errors": sent, **settings}).json()
    assert reply["subsets"][0]["cases"] == expected.subsets[0].cases, json.dumps(reply)
    assert reply["excluded"] == expected.excluded


def test_a_masked_cell_is_neither_a_value_nor_a_failure(create):
    errors = np.ma.masked_equal([[1, 2, 3, 999], [1, 2, 9, 4], [2, 1, 8, 3]], 999)
    reply = create(n_cases=4, population_size=9, size=2, outlier_rate=0.25).downsample(0, errors)
    assert (reply.excluded, reply.warnings) == ([2], [])


def test_a_rewind_past_what_is_kept_is_refused_and_changes_nothing(create):
    session, toy = create(**SIGNED, keep_refreshes=1), Toy()
    served = toy.run(session, range(220))
    with refused("history_expired"):
        session.rewind(5)
    served += toy.run(session, range(220, 230))
    assert served == Toy().run(roids.Session(**SIGNED), range(230))
