"""Run by an installed copy's Python, outside the checkout: serve, sample, run and fit."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

import roids
from roids_client import Client

assert Path(roids.__file__).is_relative_to(sys.prefix), "this is not the installed copy"

ROIDS = Path(sys.executable).with_name("roids")
TABLE = Path(__file__).parents[1] / "examples" / "braking.csv"

with tempfile.TemporaryDirectory() as data_dir:
    server = subprocess.Popen(
        [ROIDS, "serve", "--port", "0", "--slots", "1"],
        env={**os.environ, "ROIDS_DATA_DIR": data_dir},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        for path in (
            "/ui",
            "/ui/static/app.js",
            "/ui/static/plotly.js",
            "/docs/swagger-ui.css",
            "/metrics",
            "/openapi.json",
        ):
            httpx.get(url + path).raise_for_status()
        with Client(url) as client:
            assert client.downsample([[1, 2, 9, 3]], size=2, outlier_rate=0.25).excluded == [2]
            assert (
                len(client.downsample(method="rds", n_cases=10**5, size=1, count=50).subsets) == 50
            )
            client.datasets.delete(client.datasets.create(TABLE).id)
            run = client.runs.create(problem="nguyen6-even", seed=1).wait(timeout=300)
            assert run.result.test_mse < 0.1
    finally:
        server.terminate()
        server.wait()
    report = Path(data_dir) / "fit.html"
    assert b"\ndistance = " in subprocess.check_output([ROIDS, "fit", TABLE, "--report", report])
    assert "<math" in report.read_text(encoding="utf-8")
print("The installed copy served a subset and the dashboard, finished a run, and fitted a file.")
