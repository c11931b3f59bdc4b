import csv
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

from tests.support.server import eventually


def command(out, *options):
    return [sys.executable, "-m", "roids_service", "reproduce", "--out", str(out), *options]


def trials(out):
    with (out / "runs.csv").open() as file:
        return [
            (row["problem"], row["method"], row["seed"], row["formula"])
            for row in csv.DictReader(file)
        ]


def ended(out):
    with suppress(sqlite3.Error), closing(sqlite3.connect(out / "runs.db")) as database:
        return set(database.execute("SELECT id, finished_at FROM runs WHERE status = 'succeeded'"))
    return set()


def test_after_ctrl_c_the_same_command_goes_on_to_the_same_results(tmp_path):
    options = "--problems", "nguyen6-even-outliers,nguyen6-uneven", "--slots", "1"
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    printed = subprocess.run(
        command(whole, "--runs", "10", *options), check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    assert "paper: 0.014\\*" in printed
    assert "significantly better on 1 of 1" in printed
    assert (whole / "report.html").read_text().count("data:image/png") == 3

    again = command(broken, "--runs", "3", *options)
    with subprocess.Popen(again, stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: ended(broken))
        process.send_signal(signal.SIGINT)
        complaint = process.communicate()[1]
    assert (process.returncode, "Traceback" in complaint) == (130, False)
    before = ended(broken)
    assert len(before) < 18
    subprocess.run(again, check=True, capture_output=True)
    assert before < ended(broken)
    assert trials(broken) == [trial for trial in trials(whole) if int(trial[2]) < 3]
    assert (len(trials(broken)), len(trials(whole))) == (18, 60)


def test_a_missing_data_set_is_named_before_anything_runs(roids, monkeypatch, tmp_path):
    monkeypatch.setenv("ROIDS_PROBLEMS_DIR", str(tmp_path))
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # Those of pytest stay.
    done = roids("reproduce", "--out", "out")
    assert (done.status, str(tmp_path / "airfoil.csv") in done.err) == (2, True)
    assert not (tmp_path / "out").exists()
