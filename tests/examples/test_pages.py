"""The code in the pages on integrating, run as it is printed."""

import json
import re

from tests.contract import typescript
from tests.examples.programs import ROOT, output_of, require

PAGE = ROOT / "docs" / "integrating.md"


def blocks(page, language, server):
    text = page.read_text().replace("http://127.0.0.1:8000", server.url)
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_python_blocks_run_one_after_another(server):
    names = {}
    local, remote, restart, deap = blocks(PAGE, "python", server)

    exec(local, names)
    assert abs(names["best"] - 2) < 0.01
    assert names["session"].case_counts().excluded[::20] == [50] * 10

    exec(remote, names)
    with names["client"]:
        for generation in range(30):
            names["session"].cases(generation, names["errors_of"])
        exec(restart, names)
        assert names["session"].latest_generation == 19

    exec(deap, names)
    assert abs(names["hall"][0][0] - 2) < 0.01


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
