"""Each example solves its problem with a real server's subsets."""

import re
import runpy
import sys

import pytest

from tests.contract import typescript
from tests.examples.programs import ROOT, output_of, require

EXAMPLES = ROOT / "examples"


def last_figure(output, name):
    return float(re.fullmatch(rf"{name}: (\S+)", output.splitlines()[-1])[1])


@pytest.mark.parametrize(
    ("script", "figure", "most"),
    [
        ("deap_regression.py", "error on clean data", 1e-12),
        ("gplearn_regression.py", "error on clean data", 1e-12),
        ("lexicase_synthesis.py", "failures on 1000 new cases", 0),
        ("rare_class.py", "balanced error", 0.06),
        ("gepa_prompts.py", "examples failed", 0),
    ],
)
def test_a_python_example_solves_its_problem_alike_with_and_without_a_server(
    server, client, script, figure, most
):
    before = len(client.sessions.list())
    output = output_of(sys.executable, EXAMPLES / script, server.url)
    assert len(client.sessions.list()) == before + 1
    assert last_figure(output, figure) <= most
    assert output_of(sys.executable, EXAMPLES / script) == output


@pytest.mark.parametrize(("library", "most"), [("pycma", 0.2), ("pymoo", 1), ("pyribs", 1)])
def test_a_library_learns_the_digits_and_starts_alike_with_a_server(
    server, client, monkeypatch, capsys, library, most
):
    """In this process, so that the libraries are imported and compiled once."""

    def printed(*url):
        monkeypatch.setattr(sys, "argv", ["", *url])
        runpy.run_path(EXAMPLES / f"with_{library}.py", run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.syspath_prepend(EXAMPLES)
    assert last_figure(printed(), "log-loss on all cases") <= most
    monkeypatch.setattr("digits.BUDGET", 100_000)
    before = len(client.sessions.list())
    assert printed(server.url) == printed()
    assert len(client.sessions.list()) == before + 1


def test_the_own_sampler_takes_under_forty_lines_and_serves_a_run():
    assert len((EXAMPLES / "own_sampler.py").read_text().splitlines()) < 40
    assert output_of(sys.executable, EXAMPLES / "own_sampler.py").strip() == "The slope is 2.00"


# In the next three, a fit that the outliers had bent would be off by more than 1.


def test_the_typescript_example_finds_the_wave(server):
    require("node", "npm")
    typescript.build()
    typescript.install(EXAMPLES / "typescript")
    output = output_of("npm", "start", server.url, cwd=EXAMPLES / "typescript")
    assert last_figure(output, "error on clean data") < 1e-3


def test_the_java_example_finds_the_cubic(server):
    require("java", "javac")
    output = output_of("java", EXAMPLES / "FitPolynomial.java", server.url)
    assert last_figure(output, "error on clean data") < 1e-3


def test_the_shell_example_finds_the_line(server):
    require("curl", "awk")
    output = output_of("sh", EXAMPLES / "fit_line.sh", server.url)
    assert last_figure(output, "error on clean data") < 1e-3


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_a_missing_tool_fails_in_ci_and_skips_elsewhere(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="java") as caught:
        require("java")
    assert caught.type is outcome.Exception
