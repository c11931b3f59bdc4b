import re
from importlib import import_module

import pytest

from tests.contract.python_reference import MODULES, PAGE, page


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "Run `make snapshot`."


@pytest.mark.parametrize("module", MODULES)
def test_the_page_has_every_public_name(module):
    section = PAGE.read_text(encoding="utf-8").split(f"## {module}\n")[1].split("\n## ")[0]
    names = re.findall(r"^(?:###|-) `(\w+Error|(?<=# `)\w+)`", section, re.M)
    assert set(names) == set(import_module(module).__all__)


def test_the_page_explains_every_argument_or_names_the_call_that_does():
    entries = re.findall(r"^\*\*`([\w.]+)\((.*)\)`((?:.|\n(?!\*\*`))*)", page(), re.M)
    unexplained = [
        f"{call}: {name}"
        for call, arguments, text in entries
        for name in re.findall(r"(?:^|, )(\w+)", arguments)
        if not re.search(rf"`{name}\b|(As|arguments of) `(roids\.|ROIDS)", text)
    ]
    assert len(entries) > 50
    assert unexplained == []
