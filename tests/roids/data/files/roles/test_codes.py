import numpy as np
import pytest

from roids.data.files import read_table

TIME, DIET = np.tile(np.arange(30.0), 4), np.repeat([1, 2, 3, 4], 30)
NOISE = np.random.default_rng(0).normal(size=120)


def read(effects, sigma, **options):
    weight = TIME + np.array(effects)[DIET - 1] + sigma * NOISE
    lines = (f"{t},{d},{w}\n" for t, d, w in zip(TIME, DIET, weight, strict=True))
    return read_table(("time,diet,weight\n" + "".join(lines)).encode(), **options)


def test_codes_whose_effects_have_no_order_are_a_category():
    found = read([0, 12, 3, 9], 5)
    column = found.table.columns[1]
    assert [column.labels[int(code)] for code in found.table.X[:, 1]] == list(map(str, DIET))
    assert any('"diet" was read as a category' in each.detail for each in found.warnings)


@pytest.mark.parametrize(
    ("effects", "sigma", "options"),
    [
        ([1, 4, 9, 30], 5, {}),
        ([0, 0, 0, 0], 5, {}),
        ([0, 12, 3, 9], 0.1, {}),
        ([0, 12, 3, 9], 5, {"kinds": {"diet": "number"}}),
    ],
)
def test_ordered_irrelevant_precise_or_declared_numbers_stay_numbers(effects, sigma, options):
    assert read(effects, sigma, **options).table.columns[1].kind == "number"
