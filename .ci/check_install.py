"""Run by an installed copy's Python, outside the checkout: serve, sample, and finish a run."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import roids
from roids_client import Client

assert Path(roids.__file__).is_relative_to(sys.prefix), "this is not the installed copy"

with tempfile.TemporaryDirectory() as data_dir:
    server = subprocess.Popen(
        [Path(sys.executable).with_name("roids"), "serve", "--port", "0", "--slots", "1"],
        env={**os.environ, "ROIDS_DATA_DIR": data_dir},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        with Client(re.search(r"http://\S+", server.stdout.readline())[0]) as client:
            assert client.downsample([[1, 2, 9, 3]], size=2, outlier_rate=0.25).excluded == [2]
            run = client.runs.create(problem="nguyen6-even", seed=1).wait(timeout=300)
            assert run.result.test_mse < 0.1
    finally:
        server.terminate()
        server.wait()
print("The installed copy served a subset and finished a run.")
