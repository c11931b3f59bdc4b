import json
from http.client import HTTPConnection

import pytest

from roids_wire import runs, sampling, sessions
from tests.support.bodies import assert_refused


@pytest.fixture(scope="module")
def document(http):
    return http.get("/openapi.json").json()


def operations(document):
    return [operation for path in document["paths"].values() for operation in path.values()]


def schema_name(content):
    return content["schema"]["$ref"].rpartition("/")[2]


def test_every_json_body_has_an_example_that_its_model_accepts(document):
    models = vars(runs) | vars(sampling) | vars(sessions)
    names = {
        schema_name(content)
        for operation in operations(document)
        for body in [operation.get("requestBody", {}), *operation["responses"].values()]
        for media_type, content in body.get("content", {}).items()
        if media_type.endswith("json")
    }
    assert {"DownsampleRequest", "RunPage", "ProblemDetails"} <= names
    for name in names:
        [example] = document["components"]["schemas"][name]["examples"]
        if name in models:
            models[name].model_validate_json(json.dumps(example))


def test_every_declared_error_is_a_problem(document):
    errors = [
        response["content"]
        for operation in operations(document)
        for status, response in operation["responses"].items()
        if int(status) >= 400
    ]
    assert errors
    assert {schema_name(error["application/problem+json"]) for error in errors} == {
        "ProblemDetails"
    }
    assert "HTTPValidationError" not in document["components"]["schemas"]


@pytest.mark.parametrize("id", ["0" * 32, "a%00b", "%ff%ed%a0%80", "x" * 3000], ids=range(4))
def test_every_route_declares_and_gives_404_for_an_unknown_id(http, document, id):
    bodies = {"rewind": {"generation": 0}, "downsample": {"generation": 0}, "predict": {"X": [[1]]}}
    bodies |= {name: {"generation": 0, "errors": [[1]]} for name in ("tell", "measurements")}
    bodies |= {"grow": {"n_cases": 1}, "extend": {"seconds": 1}, "invert": {"targets": [1]}}
    paths = [path for path in document["paths"] if "{id}" in path]
    assert paths
    for path in paths:
        for method, operation in document["paths"][path].items():
            body = {"name": "new"} if method == "patch" else bodies.get(path.rpartition("/")[2])
            query = {"format": "latex"} if path.endswith("export") else None
            files = {"file": b"a\n1\n"} if path.endswith("file") else None
            response = http.request(
                method, path.format(id=id), json=body, files=files, params=query
            )
            kind = path.split("/")[1].replace("ies", "y").removesuffix("s")
            assert_refused(response, 404, f"{kind}_not_found")
            assert "404" in operation["responses"]


@pytest.mark.parametrize("path", ["/sessions", "/runs", "/problems"])
@pytest.mark.parametrize(
    "query", ["cursor=abc", "cursor=" + "9" * 30, "cursor=1%0A", "limit=0", "limt=5", "name=%00"]
)
def test_a_bad_list_query_is_refused_by_name(http, path, query):
    assert_refused(http.get(f"{path}?{query}"), 422, "invalid_request", query.partition("=")[0])


def test_an_unknown_route_or_method_is_a_problem_too(http):
    assert_refused(http.get("/nowhere"), 404, "route_not_found")
    assert_refused(http.get("/downsample"), 405, "method_not_allowed")


def test_a_body_past_the_limit_is_refused_before_it_is_sent(server):
    connection = HTTPConnection("127.0.0.1", server.port)
    headers = {"Content-Type": "application/json", "Content-Length": str(2**40)}
    connection.request("POST", "/downsample", headers=headers)
    response = connection.getresponse()
    assert (response.status, json.load(response)["code"]) == (413, "body_too_large")
    connection.close()
