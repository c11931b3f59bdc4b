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

DOCS = ROOT / "docs"


def blocks(page, language, server):
    text = page.read_text().replace("http://127.0.0.1:8000", server.url)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_tutorial_prints_what_it_shows_and_leads_to_a_session_on_a_server(
    server, client, capsys
):
    page, names = DOCS / "own-system.md", {}
    *local, remote = blocks(page, "python", server)
    exec("".join(local), names)
    assert [capsys.readouterr().out] == blocks(page, "text", server)

    exec(remote, names)
    address, _, id = capsys.readouterr().out.strip().rpartition("/")
    assert (address, client.sessions.get(id).name) == (f"{server.url}/ui/sessions", "cubic")

    exec(*blocks(DOCS / "sessions.md", "python", server), names)
    assert len(names["cases"]) == 100


def test_the_page_on_races_prints_what_it_shows(server, capsys):
    exec("".join(blocks(DOCS / "races.md", "python", server)), {})
    assert [capsys.readouterr().out] == blocks(DOCS / "races.md", "text", server)


def test_the_pycma_example_finds_the_decay_and_the_deap_example_the_slope(server):
    pycma, deap = blocks(DOCS / "integrating.md", "python", server)
    output = output_of(sys.executable, "-c", f"{pycma}{deap}print(hall[0][0])")
    assert output.startswith("2.0 0.3 80\n")
    assert abs(float(output.split()[-1]) - 2) < 0.01


def test_the_page_on_models_finds_the_law_and_the_typing_error(server, capsys):
    exec(*blocks(DOCS / "models.md", "python", server), {})
    assert capsys.readouterr().out.splitlines() == ["x0*x1^2 [17]", "mass*speed^2 [17]"]


def test_the_page_on_studies_gets_verdicts_and_tables(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (code,) = blocks(DOCS / "studies.md", "python", server)
    exec(code.replace("repetitions=20", "repetitions=2"), {})
    assert capsys.readouterr().out.count("No clear winner") == 2
    assert (tmp_path / "tables.tex").read_text().count(r"\begin{table}") == 2


def test_the_commands_fit_the_examples_and_predict_their_laws(server, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    commands = [
        *blocks(DOCS / "fitting.md", "sh", server),
        *blocks(DOCS / "models.md", "sh", server),
        blocks(ROOT / "README.md", "sh", server)[-1].removeprefix(".venv/bin/"),
    ]
    printed = output_of("sh", "-ec", "".join(commands), cwd=tmp_path, PATH=path)
    assert printed.startswith("The formula predicts distance")
    low, high = re.search(r"ed50\[drug\] - ed50\[control\].* (\S+) to (\S+)", printed).groups()
    assert 0 < float(low) < 12 - 3 < float(high)  # The table was made with these two.
    assert "control" in (tmp_path / "doses.svg").read_text()
    predictions = np.loadtxt(tmp_path / "predictions.csv", delimiter=",", skiprows=1)
    speed, reaction, *_ = np.loadtxt(ROOT / "examples/braking.csv", delimiter=",", skiprows=1).T
    assert np.abs(predictions[:, 1] - speed * reaction / 3.6 - 0.0055 * speed**2).max() < 1


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), typescript.PACKAGE / "README.md"]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in slugs, f"{page.name} links to {name}#{anchor}"


@pytest.mark.parametrize("name", ["integrating.md", "api.md"])
def test_the_curl_calls_give_the_reply_shown(server, name):
    require("curl")
    (calls,) = blocks(DOCS / name, "sh", server)
    (shown,) = map(json.loads, blocks(DOCS / name, "json", server))
    reply = json.loads(
        output_of("sh", "-ec", calls), parse_float=lambda text: round(float(text), 2)
    )
    assert {field: reply[field] for field in shown} == shown


def test_the_typescript_readme_gets_subsets_and_follows_a_run(server):
    require("node", "npm")
    typescript.build()
    (code,) = blocks(typescript.PACKAGE / "README.md", "js", server)
    output = output_of("node", "--input-type=module", "--eval", code, cwd=typescript.PACKAGE)
    *progress, formula = output.splitlines()
    assert all(0 < int(line.removesuffix(" cases")) < 875 for line in progress[:20])
    assert [line.split()[0] for line in progress[20:]] == list("01234")
    assert formula not in ("undefined", "null")


def test_the_readmes_loop_finds_the_wrong_cases_of_the_tutorials_system(server, capsys):
    system = blocks(DOCS / "own-system.md", "python", server)[0]
    exec(system + "".join(blocks(ROOT / "README.md", "python", server)), {})
    assert json.loads(capsys.readouterr().out) == list(range(0, 1000, 10))
