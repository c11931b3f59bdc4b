import re
from importlib import import_module

import pytest

from tests.contract.python_reference import MODULES, PAGE, page


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "Run `make snapshot`."


@pytest.mark.parametrize("module", MODULES)
def test_the_page_has_every_public_name(module):
    section = PAGE.read_text(encoding="utf-8").split(f"## {module}\n")[1].split("\n## ")[0]
    assert set(re.findall(r"^- `(\w+)", section, re.M)) == set(import_module(module).__all__)
