"""The code in the docs, run as it is printed."""

import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.contract import typescript
from tests.examples.programs import ROOT, output_of, require

REFERENCE = ROOT / "docs" / "reference"
PAGE = REFERENCE / "integrating.md"


def blocks(page, language, server):
    text = page.read_text().replace("http://127.0.0.1:8000", server.url)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_python_blocks_run_one_after_another(server):
    names = {}
    local, remote, fixed, steady, restart, deap = blocks(PAGE, "python", server)

    exec(local + fixed + steady, names)
    assert abs(names["best"] - 2) < 0.01
    assert len(names["cases"]) == 20
    for name in ("session", "steady"):
        assert names[name].findings().wrong == list(range(0, 200, 20))

    exec(remote, names)
    with names["client"]:
        for generation in range(30):
            names["session"].cases(generation)
        exec(restart, names)
        assert names["session"].latest_generation == 19

    exec(deap, names)
    assert abs(names["hall"][0][0] - 2) < 0.01


@pytest.mark.parametrize("name", ["own-system.md", "race.md"])
def test_a_tutorial_prints_what_it_shows(server, capsys, name):
    page = ROOT / "docs" / "tutorials" / name
    exec("".join(blocks(page, "python", server)), {})
    assert [capsys.readouterr().out] == blocks(page, "text", server)


def printed_by(name, server, capsys):
    names = {}
    for block in blocks(REFERENCE / name, "python", server):
        exec(block, names)
    return capsys.readouterr().out, names


def test_the_page_on_runs_gets_the_settings_that_it_asks_for(server, capsys):
    _, names = printed_by("runs.md", server, capsys)
    assert names["run"].result.size <= 40
    assert "sin" not in names["run"].result.formula


def test_the_page_on_models_finds_the_law_and_the_typing_error(server, capsys):
    output, names = printed_by("models.md", server, capsys)
    formula, rows, from_estimator = output.splitlines()
    assert "speed" in formula
    assert rows == "[17]"
    assert from_estimator.endswith("[17]")
    assert abs(names["regressor"].predict([[2, 3]])[0] - 18) < 0.01


def test_the_page_on_studies_gets_a_table_and_a_report(server, capsys):
    output, names = printed_by("studies.md", server, capsys)
    assert "| problem | ids | roids | wary |" in output
    assert names["study"].runs["succeeded"] == 30
    assert "<img" in names["page"]


def test_the_tutorial_on_studies_gets_verdicts_and_tables(server, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    code = "".join(blocks(ROOT / "docs" / "tutorials" / "study.md", "python", server))
    exec(code.replace("repetitions=20", "repetitions=2"), {})
    assert capsys.readouterr().out.count("No clear winner") == 3
    assert (tmp_path / "tables.tex").read_text().count(r"\begin{table}") == 2


def test_the_page_on_the_api_leaves_a_rewound_session_and_a_finished_run(server):
    X = np.random.default_rng(0).random((50, 2))
    errors = np.random.default_rng(1).random((5, 875))
    names = {"X": X, "y": X.sum(axis=1), "errors": errors, "errors_of": lambda parents: errors}
    (block,) = blocks(REFERENCE / "api.md", "python", server)
    exec(block, names)
    assert names["session"].latest_generation == 119
    assert names["run"].result.test_mse < 1e-6


def test_the_page_on_fitting_prints_what_it_shows_and_predicts(server, tmp_path):
    page = REFERENCE / "fitting.md"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    commands = "".join(blocks(page, "sh", server))
    printed = output_of("sh", "-ec", commands, cwd=tmp_path, PATH=path)
    (shown,) = blocks(page, "text", server)
    # The digits of the constants depend on the machine's C library.
    first_words = re.compile(r"^ *(\w+) ", re.M).findall
    assert first_words(printed)[: len(first_words(shown))] == first_words(shown)
    predictions = np.loadtxt(tmp_path / "predictions.csv", delimiter=",", skiprows=1)
    speed, reaction, *_ = np.loadtxt(ROOT / "examples/braking.csv", delimiter=",", skiprows=1).T
    assert np.abs(predictions[:, 1] - speed * reaction / 3.6 - 0.0055 * speed**2).max() < 1


def test_the_page_on_tables_uploads_its_file(server):
    require("curl")
    (call,) = blocks(REFERENCE / "tables.md", "sh", server)
    assert json.loads(output_of("sh", "-ec", call, cwd=ROOT))["features"] == ["speed", "reaction"]


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in slugs, f"{page.name} links to {name}#{anchor}"


def test_the_curl_calls_give_the_reply_shown(server):
    require("curl")
    (calls,) = blocks(PAGE, "sh", server)
    (shown,) = map(json.loads, blocks(PAGE, "json", server))
    reply = json.loads(output_of("sh", "-ec", calls))
    assert {field: reply[field] for field in shown} == shown


def test_the_typescript_readme_gets_subsets_and_follows_a_run(server):
    require("node", "npm")
    typescript.build()
    (code,) = blocks(typescript.PACKAGE / "README.md", "js", server)
    output = output_of("node", "--input-type=module", "--eval", code, cwd=typescript.PACKAGE)
    *progress, formula = output.splitlines()
    assert progress[:20] == ["87 cases"] * 20
    assert [line.split()[0] for line in progress[20:]] == list("01234")
    assert formula not in ("undefined", "null")


def test_the_page_on_columns_finds_the_label(server, capsys):
    output, names = printed_by("columns.md", server, capsys)
    assert "412*[sex = male]" in output
    assert names["classifier"].score(names["birds"], names["is_heavy"]) > 0.8
