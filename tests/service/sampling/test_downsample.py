import json

import numpy as np
import pytest

import roids
from tests.support.bodies import JSON, NPY, assert_refused, npy, some_errors

GOOD = {"errors": [[0.1, 0.2, 9.0, 0.4], [0.3, 0.1, 8.0, 0.9]], "seed": 7}


def picks(reply):
    return [subset.cases for subset in reply.subsets], reply.excluded


def test_the_outlier_is_excluded_and_the_settings_are_echoed(http):
    reply = http.post("/downsample", json={**GOOD, "size": 3, "outlier_rate": 0.25}).json()
    assert reply["excluded"] == [2]
    assert sorted(reply["subsets"][0]["cases"]) == [0, 1, 3]
    assert reply["settings"].items() >= {"seed": 7, "size": 3, "method": "roids"}.items()
    assert reply["warnings"] == []


@pytest.mark.parametrize("n_cases", [60, 2000], ids=["json", "npy"])
@pytest.mark.parametrize(
    "settings",
    [
        {"seed": 7},
        {"seed": "trial 7/ä\x00", "method": "ids", "metric": "manhattan", "index_base": 1},
        {"seed": "007", "method": "rds", "size": 9},
        {"seed": 1, "metric": "hamming", "solved_threshold": 1, "direction": "maximize"},
        {"seed": 2, "transform": "squared", "failure_threshold": 30.0, "rate": 0.29},
        {"seed": 3, "layout": "cases_by_individuals", "outlier_rate": 0.2},
    ],
)
def test_library_route_and_session_give_the_same_indices(client, settings, n_cases):
    errors = some_errors(n_cases=n_cases)
    errors = errors.T if "layout" in settings else errors
    expected = picks(roids.downsample(errors, generation=3, count=4, **settings))
    session = client.sessions.create(n_cases=n_cases, population_size=50, **settings)
    stateless = client.downsample(errors, generation=3, count=4, **settings)
    assert picks(stateless) == expected
    assert stateless.settings.seed == settings["seed"]
    assert picks(session.downsample(3, errors, count=4)) == expected


def test_echoed_settings_repeat_a_call_whose_seed_was_drawn(http):
    errors = some_errors().tolist()
    first = http.post("/downsample", json={"errors": errors}).json()
    assert http.post("/downsample", json={"errors": errors, **first["settings"]}).json() == first


@pytest.mark.parametrize("failure", ["NaN", "Infinity", "-Infinity", "1e999"])
def test_a_bare_nan_or_infinity_is_a_failure_like_null(http, failure):
    def reply(value):
        body = f'{{"errors": [[1, {value}, 3, 4], [2, 1, 5, 3]], "size": 2, "seed": 1}}'
        return http.post("/downsample", content=body, headers=JSON).json()

    assert reply(failure) == reply("null")
    assert reply(failure)["warnings"]


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "<i2", "u1", "?"])
def test_npy_of_any_real_type_and_order_equals_json(http, dtype):
    errors = np.asfortranarray(np.floor(some_errors()).clip(0, 99).astype(dtype))
    binary = http.post("/downsample?seed=7&rate=0.2", content=npy(errors), headers=NPY)
    body = {"errors": errors.astype(float).tolist(), "seed": 7, "rate": 0.2}
    assert binary.status_code == 200
    assert binary.json() == http.post("/downsample", json=body).json()


def test_a_large_body_is_read_and_refused_like_a_small_one(http):
    errors = some_errors(n_cases=50_000)
    rows = errors.tolist()
    reply = http.post("/downsample", json={"errors": rows, "seed": 7}).json()
    assert reply["subsets"][0]["cases"] == roids.downsample(errors, seed=7).subsets[0].cases
    binary = http.post("/downsample?seed=7", content=npy(errors), headers=NPY)
    assert binary.json() == reply
    rows[2][17] = "x"
    refusal = http.post("/downsample", json={"errors": rows})
    assert_refused(refusal, 422, "invalid_request", "errors row 2 column 17")


@pytest.mark.parametrize(
    ("change", "status", "code", "named"),
    [
        ({"errors": [[1, 2], [1]]}, 422, "invalid_request", "row 1"),
        ({"errors": [[1, "2"]]}, 422, "invalid_request", "row 0"),
        ({"errors": [[1, 2]], "not_evaluated": [[True]]}, 422, "shape_mismatch", "not_evaluated"),
        ({"errors": [1, 2]}, 422, "invalid_request", "row 0"),
        ({"errors": []}, 422, "invalid_errors", "empty"),
        ({"errors": [[]]}, 422, "invalid_errors", "empty"),
        ({"errors": None}, 422, "errors_missing", "errors"),
        ({"errors": [[1, -2]]}, 422, "negative_errors", "transform"),
        ({"n_cases": 2}, 422, "shape_mismatch", "layout"),
        ({"size": 5}, 422, "subset_too_large", "size"),
        ({"size": 1, "rate": 0.5}, 422, "invalid_request", "only one"),
        ({"size": "3"}, 422, "invalid_request", "size"),
        ({"index_base": True}, 422, "invalid_request", "index_base"),
        ({"rate": float("nan")}, 422, "invalid_request", "rate"),
        ({"solved_threshold": 10**400}, 422, "invalid_request", "solved_threshold"),
        ({"generation": 10**30}, 422, "invalid_request", "generation"),
        ({"seed": 2**53}, 422, "invalid_request", "seed"),
        ({"seed": "\ud800"}, 422, "invalid_json", "JSON"),
        ({"outlier_rat": 0.1}, 422, "invalid_request", "outlier_rat"),
        ({"x" * 5000: 1}, 422, "invalid_request", "no such field"),
        ({"count": 10**9}, 413, "reply_too_large", "count"),
        ({"errors": None, "method": "rds", "n_cases": 10**12}, 413, "too_many_cases", "n_cases"),
    ],
)
def test_a_bad_field_is_refused_by_name(http, change, status, code, named):
    response = http.post("/downsample", content=json.dumps(GOOD | change), headers=JSON)
    assert_refused(response, status, code, named)


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b'{"seed": "\xff"}', b'{"size": ' + b"9" * 9000 + b"}"],
    ids=["empty", "cut short", "not UTF-8", "endless number"],
)
def test_a_body_that_is_not_json_is_refused(http, body):
    assert_refused(http.post("/downsample", content=body, headers=JSON), 422, "invalid_json")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\x93NUMPY\x01\x00\x04\x00{{{{",
        npy(np.ones((2, 5)))[:-1],
        npy(np.ones((2, 5))) + b"\0",
        npy(np.ones((2, 5))).replace(b"(2, 5), }" + b" " * 12, b"(2, 5000000000000), }"),
        npy(np.ones((2, 5))).replace(b"(2, 5), }  ", b"(-2, -5), }"),
        npy(np.ones(5)),
        npy(np.ones((2, 5), complex)),
        npy(np.array([[1, None]], object)),
    ],
    ids=["empty", "damaged", "short", "long", "huge", "negative", "flat", "complex", "pickled"],
)
def test_a_bad_npy_body_is_refused(http, body):
    assert_refused(http.post("/downsample", content=body, headers=NPY), 422, "invalid_npy")


@pytest.mark.parametrize(
    "query", ["rat=0.5", "rate=abc", "rate=nan", "errors=1", "seed=-1", "size=1&size=2"]
)
def test_a_bad_query_beside_npy_is_refused_by_name(http, query):
    response = http.post(f"/downsample?{query}", content=npy(some_errors()), headers=NPY)
    assert_refused(response, 422, "invalid_request", query.partition("=")[0])


def test_a_query_beside_json_is_refused_rather_than_ignored(http):
    assert_refused(http.post("/downsample?rate=0.5", json=GOOD), 422, "invalid_request", "rate")


def test_a_missing_content_type_is_named(http):
    response = http.post("/downsample", content=json.dumps(GOOD))
    assert_refused(response, 422, "unsupported_content_type", "application/json")
