"""The README's examples, run as they are printed, against a real server."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()


def example(language, containing, server):
    blocks = re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)
    (block,) = (block for block in blocks if containing in block)
    return block.replace("http://127.0.0.1:8000", server.url)


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.skipif(shutil.which("curl") is None, reason="curl is not installed")
def test_the_curl_call_gives_the_reply_shown(server):
    reply = json.loads(output_of("sh", "-c", example("sh", "curl", server)))
    shown = json.loads(example("json", "subsets", server))
    assert {field: reply[field] for field in shown} == shown


def test_the_sdk_example_finds_the_formula(server):
    printed = output_of(sys.executable, "-c", example("python", "Client", server))
    assert float(printed.split()[-1]) < 1e-6


def test_the_loop_finds_the_wrong_cases_of_the_tutorials_system(server):
    tutorial = (ROOT / "docs" / "tutorials" / "own-system.md").read_text()
    system = re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)[0]
    printed = output_of(sys.executable, "-c", system + example("python", "Session", server))
    assert len(set(json.loads(printed)) ^ set(range(0, 1000, 10))) <= 3
