import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import curve_fit

from roids import Model
from roids_service.cli.fit import searches
from roids_wire.runs import RunInfo
from tests.roids.data.files.samples import xlsx
from tests.support.ports import free_port
from tests.support.server import PATIENCE_SECONDS, eventually
from tests.support.tables import BRAKING, MISTYPED_ROWS, SCRIPT, with_hostile_names

QUICK = ("--seed", 7, "--generations", 20)


def test_fit_prints_the_formula_its_errors_and_the_mistyped_rows(roids):
    done = roids("fit", BRAKING, "--target", "DISTANCE", *QUICK)
    verdict, formula, constants, errors, suspects, front = done.out.strip().split("\n\n")
    assert done.status == 0
    assert "better than a linear fit" in verdict
    assert "without row 73, which alone brings R² to" in verdict
    assert " ± " in constants
    assert formula.startswith("distance = ")
    *_, median_miss, linear_median_miss = errors.splitlines()[-2].split()
    assert float(median_miss) < 1.5 < float(linear_median_miss)
    assert {int(line.split()[0]) for line in suspects.splitlines()[2:]} == MISTYPED_ROWS
    assert "errors are absolute" in errors
    (chosen,) = (line for line in front.splitlines() if line.startswith("*"))
    assert chosen.endswith(formula.removeprefix("distance = "))


def test_fit_names_the_sheet_and_takes_no_feature_from_the_groups(roids):
    rows = [[row / 2, row // 4, 3 * row] for row in range(40)]
    Path("two.xlsx").write_bytes(xlsx(Notes=[["none"]], Mice=[["x", "mouse", "y"], *rows]))
    done = roids("fit", "two.xlsx", "--group", "mouse", "--folds", 0, "--json", *QUICK)
    assert 'two.xlsx, sheet "Mice": fitting "y" on 40 rows' in done.err
    assert list(json.loads(done.out)["result"]["variables"].values()) == ["x"]


def test_size_takes_a_shorter_formula_and_primitives_limit_it(roids):
    options = "--size", 6, "--primitives", "add,multiply", "--save", "model.json", "--json"
    run = json.loads(roids("fit", BRAKING, *QUICK, *options).out)
    model = Model.from_json(Path("model.json").read_text())
    assert (model.size <= 6, model.formula) == (True, run["result"]["formula"])
    assert run["settings"]["gp"]["primitives"] == ["add", "multiply"]


def test_json_is_the_run_that_a_server_gives(roids, server):
    here = json.loads(roids("fit", BRAKING, "--json", "--drop", 3, *QUICK).out)
    done = roids("fit", BRAKING, "--json", "--drop", 3, "--server", server.url, *QUICK)
    there = json.loads(done.out)
    assert list(here) == list(there) == [*RunInfo.model_fields, "assessment", "solutions"]
    assert here["result"] | {"seconds": 0} == there["result"] | {"seconds": 0}
    assert here["settings"] == there["settings"]
    assert here["result"]["variables"] == {"x0": "speed", "x1": "reaction"}


def test_names_stay_text_on_the_terminal_and_in_the_report(roids, tmp_path):
    done = roids("fit", with_hostile_names(tmp_path), "--target", 3, *QUICK)
    assert "\x1b" not in done.out + done.err
    assert "\n\\x1b[2Jheat = " in done.out
    assert roids("fit", with_hostile_names(tmp_path), "--report", "fit.html", *QUICK).status == 0
    page = Path("fit.html").read_text()
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in page
    assert not any(markup in page for markup in (SCRIPT, "<b>", "<img src=x"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv: No such file"),
        (["."], "Is a directory"),
        ([BRAKING, "--target", "time"], 'no column "time"'),
        ([BRAKING, "--generations", 0], "generations"),
        ([BRAKING, "--max-seconds", "nan"], "max_seconds"),
        ([BRAKING, "--seed", ""], "seed"),
        ([BRAKING, "--save", "no/model.json"], "a folder that exists"),
        ([BRAKING, "--save", "same", "--report", "./same"], "named twice"),
        ([BRAKING, "--server", "localhost:8000"], "give a URL"),
    ],
)
def test_a_mistake_is_named_with_status_2(roids, arguments, cause):
    done = roids("fit", *arguments)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_the_input_is_never_overwritten(roids):
    Path("table.csv").write_bytes(BRAKING.read_bytes())
    Path("link.csv").symlink_to("table.csv")
    assert roids("fit", "table.csv", "--save", "link.csv").status == 2
    assert Path("table.csv").read_bytes() == BRAKING.read_bytes()


def test_a_file_past_the_limit_is_refused_unread(roids):
    with Path("huge.csv").open("wb") as file:
        file.truncate(2**33)
    assert "8,589,934,592 bytes, and the limit is" in roids("fit", "huge.csv").err


def test_a_server_that_is_not_there_is_status_1(roids):
    done = roids("fit", BRAKING, "--server", f"http://127.0.0.1:{free_port()}")
    assert (done.status, "roids serve" in done.err) == (1, True)


def test_ctrl_c_keeps_the_best_so_far(roids, monkeypatch):
    advance = searches.advance

    def interrupted(data, settings, checkpoint, watch):
        def pressing(record):
            if record.generation == 2:
                signal.raise_signal(signal.SIGINT)
            return watch(record)

        return advance(data, settings, checkpoint, watch=pressing)

    monkeypatch.setattr(searches, "advance", interrupted)
    done = roids("fit", BRAKING, "--generations", 10**6, "--json", "--save", "model.json")
    run = json.loads(done.out)
    assert (done.status, run["status"], run["generation"] > 1) == (130, "cancelled", True)
    assert Model.from_json(Path("model.json").read_text()).formula == run["result"]["formula"]


def test_ctrl_c_cancels_the_run_on_the_server_and_keeps_its_best(server, client, tmp_path):
    table = tmp_path / f"{time.time_ns()}.csv"
    table.write_bytes(BRAKING.read_bytes())
    options = ["--server", server.url, "--generations", "1000000", "--json"]
    command = [sys.executable, "-m", "roids_service", "fit", table, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            eventually(lambda: any(run.result for run in client.runs.list(name=table.name)))
            process.send_signal(signal.SIGINT)
            printed = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
        finally:
            process.kill()
    run = client.runs.get(printed["id"])
    assert (process.returncode, run.status) == (130, "cancelled")
    assert printed["result"]["formula"] == run.result.formula


def test_a_constant_target_gets_a_model_and_a_report(roids):
    np.savetxt("flat.txt", np.column_stack([np.arange(20.0) ** 2, np.full(20, 3.0)]))
    done = roids("fit", "flat.txt", "--report", "flat.html", *QUICK)
    assert done.out.startswith("There is nothing to explain")
    assert "\ncolumn_2 = 3\n" in done.out
    assert "Suspect rows: none" in Path("flat.html").read_text()


def test_a_users_form_is_fitted_to_all_rows_here_and_on_a_server(roids, server):
    conc = np.geomspace(0.02, 1.1, 12)
    rate = 212 * conc / (0.064 + conc) + np.random.default_rng(0).normal(0, 3, 12)
    np.savetxt("enzyme.csv", np.c_[conc, rate], delimiter=",", header="conc,rate", comments="")
    command = "fit", "enzyme.csv", "--formula", "top*conc/(half + conc)"
    expected, covariance = curve_fit(lambda x, a, b: a * x / (b + x), conc, rate, (200, 0.1))
    for place in (), ("--server", server.url):
        assessment = json.loads(roids(*command, "--json", *place).out)["assessment"]
        assert assessment["form"]["formula"] == "top*conc/(half + conc)"
        assert [each["part"] for each in assessment["errors"]] == ["training", "cross-validation"]
        found = [(each["value"], each["standard_error"]) for each in assessment["constants"]]
        np.testing.assert_allclose(found, np.c_[expected, covariance.diagonal() ** 0.5], 1e-3)
    assert "Your form: rate = top*conc/(half + conc)" in roids(*command, "--report", "a.html").out
    assert "half = 0.06" in Path("a.html").read_text()
    refused = roids("fit", "enzyme.csv", "--formula", "top*erf(conc)")
    assert refused.status == 2
    assert "character 5" in refused.err


def test_the_files_are_written_though_the_reader_of_all_output_has_left(tmp_path):
    options = ["--generations", "2", "--folds", "0", "--save", "model.json", "--report", "fit.html"]
    command = [sys.executable, "-m", "roids_service", "fit", BRAKING, *options]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        process.stdout.close()
    assert Model.from_json((tmp_path / "model.json").read_text()).size
    assert "A formula for distance" in (tmp_path / "fit.html").read_text()
