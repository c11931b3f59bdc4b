"""The sampler's signatures and its light install, against the settings and the full install."""

import inspect
import tomllib
from pathlib import Path

import pytest

import roids
from roids.sampling.acceleration import NUMBA_SERIES
from roids.sampling.settings import SamplingSettings, SessionSettings

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("function", "kind"), [(roids.downsample, SamplingSettings), (roids.Session, SessionSettings)]
)
def test_an_editor_shows_every_setting_with_its_default_and_its_meaning(function, kind):
    parameters = inspect.signature(function).parameters
    defaults = {name: parameters[name].default for name in kind.model_fields} | {"seed": 7}
    assert kind.parse(defaults) == kind.parse({"seed": 7})
    explained = function.__doc__ + roids.downsample.__doc__
    assert [name for name in parameters if f" {name}: " not in explained] == ["unknown"]


def test_the_light_install_is_part_of_the_full_one():
    light, full = (
        tomllib.loads(path.read_text())["project"]
        for path in (ROOT / "gp" / "pyproject.toml", ROOT / "pyproject.toml")
    )
    (numba,) = light["optional-dependencies"]["compiled"]
    assert numba.startswith(f"numba>={NUMBA_SERIES}.")
    assert {*light["dependencies"], numba} < set(full["dependencies"])
    assert light["requires-python"] == full["requires-python"]
