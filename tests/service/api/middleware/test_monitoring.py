import json

from tests.support.server import PATIENCE_SECONDS


def test_requests_are_counted_by_route_and_not_by_what_a_caller_typed(server, http):
    labels = {"method": "GET", "route": "/runs/{id}", "status": "404"}
    before = server.metric("roids_requests_total", **labels)
    for path in ("/runs/typed-1", "/runs/typed-2", "/typed-3"):
        http.get(path)
    http.request("PROPFIND", "/runs")
    assert server.metric("roids_requests_total", **labels) == before + 2
    text = http.get("/metrics").text
    assert "typed" not in text
    assert "PROPFIND" not in text


def test_a_run_shows_in_the_metrics_and_in_a_log_of_json_lines(server, client):
    run = client.runs.create(problem="friedman1", gp={"generations": 3}).wait(PATIENCE_SECONDS)
    assert server.metric("roids_runs", status="succeeded") >= 1
    assert server.metric("roids_slices_total", outcome="computed") >= 1
    assert server.metric("roids_slots") == 1
    [entry] = (each for each in map(json.loads, server.log.splitlines()) if run.id in each.values())
    assert (entry["event"], entry["level"], entry["generation"]) == ("run succeeded", "info", 3)
    assert entry["timestamp"].endswith("Z")
