"""The benchmarks in a clone, which has nobody else's data."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from benchmarks import inputs
from benchmarks.arena.hosts.tables import table_of
from benchmarks.laws.problems import law_sets
from benchmarks.races.matrices import matrix
from benchmarks.workloads import dataset
from roids.data.problems import real

RUNS = """@RELATION runs
@ATTRIBUTE instance_id STRING
@ATTRIBUTE repetition NUMERIC
@ATTRIBUTE algorithm STRING
@ATTRIBUTE runtime NUMERIC
@ATTRIBUTE runstatus {ok , timeout}
@DATA
one,1,fast,0.5,ok
one,1,slow,12.345678,ok
two,1,fast,3,ok
two,1,slow,1800,timeout
"""
YACHT = "1  2 3 4 5 6 7.5\n" * 308 + "\n"


@pytest.fixture
def requested(monkeypatch):
    """The paths that a stand-in for GitHub has been asked for."""
    paths = []

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write((RUNS if self.path.endswith(".arff") else YACHT).encode())

    with HTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(real, "DOWNLOAD_ROOT", f"http://127.0.0.1:{server.server_port}")
        yield paths
        server.shutdown()


def test_they_say_how_to_get_their_data_and_download_it_only_when_asked(
    requested, monkeypatch, tmp_path
):
    monkeypatch.delenv("ROIDS_PROBLEMS_DIR")
    monkeypatch.delenv("ROIDS_FASTSRB", raising=False)
    for name, read in {
        "yacht.csv": lambda: dataset("yacht", 0),
        "enh.csv": lambda: table_of("enh", 0, 0, 100),
        "laws/fastsrb.yaml": law_sets,
        "races/IPC2018.csv": lambda: matrix("solvers", "IPC2018"),
    }.items():
        with pytest.raises(SystemExit, match=f"needs {name} .* -m benchmarks.inputs"):
            read()
    assert requested == []

    monkeypatch.setenv("ROIDS_PROBLEMS_DIR", str(tmp_path))
    inputs.download(tmp_path)
    inputs.download(tmp_path)
    assert len(requested) == 6 + 1 + 6
    assert inputs.problem_table("yacht", 0).y.tolist() == [7.5] * 308
    times = np.loadtxt(inputs.input_file("races/IPC2018.csv"), delimiter=",")
    assert times.tolist() == [[0.5, 3], [12.346, np.inf]]
