import numpy as np
import pytest

from roids import InvalidInputError
from roids.expression.operators import VARIABLE
from roids.expression.parsing import parse

X = np.array([0.3, 0.7, 1.2])
NAMES = {name: [(VARIABLE, 0.0)] for name in ("x", "dose (mg)", "lambda", "[state = a b]")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 - x - 2/x/3", 1 - X - 2 / X / 3),
        ("-x^2 + 2^-x + x**x^2", -(X**2) + 2**-X + X ** (X**2)),
        ("rate = 1.5e-1*exp[−x] × pi", 0.15 * np.exp(-X) * np.pi),
        ("log(x) + LN(x) + log10(x) + log2(x)", 2 * np.log(X) + np.log10(X) + np.log2(X)),
        ("tan(x) + sinh(x)*cosh(x)/atan(x)", np.tan(X) + np.sinh(X) * np.cosh(X) / np.arctan(X)),
        ('"dose (mg)" * `dose (mg)` * lambda * [state="a b"]', X**4),
    ],
)
def test_a_formula_is_read_as_in_mathematics(text, expected):
    formula = parse(text, NAMES, "rate")
    assert formula.constants == ()
    np.testing.assert_allclose(formula.tree.evaluate(X[None]), expected)


def test_other_names_are_constants_that_may_stand_twice():
    formula = parse("top*x/(half + x) + top", NAMES)
    assert formula.constants == ("top", "half")
    values = formula.with_values([2.0, 5.0]).evaluate(X[None])
    np.testing.assert_allclose(values, 2 * X / (5 + X) + 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a*erf(x)", r'character 3 \("erf\(x\)"\): there is no function "erf"'),
        ("a*(x + 1", r'its end: a "\)" is missing'),
        ("a*x)", r'character 4 .* "\)" is out of place'),
        ("2x", "character 2 .* a sign is missing"),
        ("a + * x", "character 5 .* a number, a name or a bracket"),
        ("", "its end"),
        ("a*rate", "character 3 .* the target"),
        ("z = a*x", 'must be the target, "rate"'),
        ('a*"dose"', 'the table has no "dose"'),
        ("1e999*x", "too large"),
        ("__import__('os').system('true')", "there is no function"),
        ("(" * 500 + "x" + ")" * 500, "nested"),
        ("sinh(" * 30 + "x" + ")" * 30, "nodes"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InvalidInputError, match=message):
        parse(text, NAMES, "rate")
