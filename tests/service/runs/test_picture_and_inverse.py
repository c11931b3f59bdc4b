"""`GET /runs/{id}/picture` and `POST /runs/{id}/invert`."""

from xml.etree import ElementTree

import numpy as np
import pytest

DOSES = np.tile([0, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], 2)
GROWTH = 100 / (1 + DOSES / 2) + np.repeat([-1, 1], 9)


@pytest.fixture(scope="module")
def run(client):
    gp = {"formula": "top/(1 + dose/half)"}
    return client.runs.create(X=DOSES[:, None], y=GROWTH, feature_names=["dose"], gp=gp).wait()


def test_the_picture_comes_as_svg_or_png_and_is_the_same_each_time(http, run):
    path = f"/runs/{run.id}/picture"
    svg, png = http.get(path), http.get(path, params={"format": "png"})
    assert svg.headers["content-type"] == "image/svg+xml"
    assert {"dose", "y", "0", "0.1"} <= set(ElementTree.fromstring(svg.content).itertext())
    assert (png.headers["content-type"], png.content[:4]) == ("image/png", b"\x89PNG")
    assert http.get(path, params={"size": run.result.size}).content == svg.content


def test_the_dose_that_halves_growth_is_found_with_its_intervals(http, run):
    reply = http.post(f"/runs/{run.id}/invert", json={"targets": [50, 500]})
    (found,) = reply.json()["solutions"]
    assert (found["target"], found["x"]) == (50, pytest.approx(2, rel=0.02))
    ends = [found[name] for name in ("lower", "curve_lower", "x", "curve_upper", "upper")]
    assert ends == sorted(set(ends))
    reply = http.post(f"/runs/{run.id}/invert", json={"targets": [50], "interval": 0.5})
    assert found["lower"] < reply.json()["solutions"][0]["lower"]


def test_bad_requests_are_refused_with_their_cause(http, client, run):
    def refusal(reply):
        return reply.status_code, reply.json()["detail"]

    for name, value in ("format", "pdf"), ("size", 999), ("size", "x"), ("dpi", 9):
        status, detail = refusal(http.get(f"/runs/{run.id}/picture", params={name: value}))
        assert (status, name in detail) == (422, True), detail
    wrong = [("targets", each) for each in ([], ["a"], [None], [1] * 101, 50)]
    for name, value in *wrong, ("interval", 95), ("size", 999):
        reply = http.post(f"/runs/{run.id}/invert", json={"targets": [50], name: value})
        assert (reply.status_code, name in refusal(reply)[1]) == (422, True), reply.text
    headers = {"content-type": "application/json"}
    endless = http.post(f"/runs/{run.id}/invert", content='{"targets": [1e999]}', headers=headers)
    assert endless.status_code == 422

    X = np.column_stack([DOSES, np.arange(18)])
    plane = client.runs.create(X=X, y=GROWTH, gp={"formula": "a*x0 + b*x1"}).wait()
    status, detail = refusal(http.post(f"/runs/{plane.id}/invert", json={"targets": [50]}))
    assert (status, "one column of numbers" in detail) == (422, True)
    assert "predicted y" in http.get(f"/runs/{plane.id}/picture").text
    client.runs.get(plane.id).delete()
    assert http.get(f"/runs/{plane.id}/picture").status_code == 404
    assert http.post(f"/runs/{plane.id}/invert", json={"targets": [50]}).status_code == 404


def test_each_label_has_its_curve_and_names_stay_text(http, client, tmp_path):
    rows = zip(DOSES, np.repeat(["_a$b$", "<i>"], 9), GROWTH, strict=True)
    lines = ["$x_1$ 温度,kind,sd,\x1b$\\frac{<b>", *(f"{x},{kind},2,{y}" for x, kind, y in rows)]
    (file := tmp_path / "names.csv").write_text("\n".join(lines), "utf-8")
    dataset = client.datasets.create(file, sigma="sd")
    gp = {"formula": 'top/(1 + "$x_1$ 温度"/half[kind])'}
    run = client.runs.create(dataset_id=dataset.id, folds=0, gp=gp).wait()
    svg = http.get(f"/runs/{run.id}/picture").text
    words = {each.strip() for each in ElementTree.fromstring(svg).itertext()}
    assert {"$x_1$ 温度", "$\\frac{<b>", "_a$b$", "<i>", "± 1 σ", "residual / σ"} <= words
    assert "mathdefault" not in svg
    assert svg.count('<g id="FillBetweenPolyCollection') == 2
