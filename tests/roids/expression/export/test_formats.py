import ctypes
import json
import pickle
import random
import shutil
import subprocess

import numpy as np
import pytest
import sympy

import roids
from roids.expression import operators
from roids.expression.algebra.simplify import simplified
from roids.expression.trees import tree_of
from tests.roids.search.runs import evaluate_formula

NAMES = ("N", "E", "lambda", "a b", "a_b", "<b>x</b>", "=1+1", '*/ "\\\n??/ é')
X = np.random.default_rng(0).uniform(0.5, 2, (9, len(NAMES)))


def random_nodes(generator, depth):
    if depth == 0 or generator.random() < 0.15:
        if generator.random() < 0.6:
            return [(operators.VARIABLE, generator.randrange(len(NAMES)))]
        return [(operators.CONSTANT, generator.choice([-1.0, 0.0, 1.0, -1 / 3, 2.5e-7]))]
    op = generator.randrange(operators.ADD, len(operators.NAMES))
    return [
        (op, 0),
        *(n for _ in range(operators.ARITY[op]) for n in random_nodes(generator, depth - 1)),
    ]


def is_tame(nodes):
    """Every part is finite and of ordinary size, so that rounding stays small."""
    parts = []

    def apply(op, operands):
        parts.append([(op, 0), *(node for operand in operands for node in operand)])
        return parts[-1]

    tree_of(nodes).fold(lambda op, value: [(op, value)], apply)
    return all((np.abs(roids.Model(tree_of(p), NAMES).predict(X)) < 1e3).all() for p in parts)


@pytest.fixture(scope="module")
def models():
    generator = random.Random(0)
    made = (random_nodes(generator, 4) for _ in range(250))
    return [roids.Model(tree_of(nodes), NAMES) for nodes in made if is_tame(nodes)]


def module(source):
    names = {}
    exec(source, names)
    return names


def test_the_formula_the_python_export_and_the_saved_model_predict_the_same(models):
    assert len(models) > 150
    for model in models:
        expected, exported = model.predict(X), module(model.export("python"))
        np.testing.assert_allclose(evaluate_formula(model.formula, X), expected, 1e-12, 1e-14)
        np.testing.assert_allclose(exported["predict"](X), expected, 1e-12, 1e-14)
        assert exported["FEATURES"] == list(NAMES)
        for loaded in (
            roids.Model.from_json(model.export("json")),
            pickle.loads(pickle.dumps(model)),
        ):
            assert (loaded.formula, loaded.feature_names) == (model.formula, NAMES)


def test_simplifying_changes_no_value_and_adds_no_node(models):
    shorter = [roids.Model(simplified(model.tree), NAMES) for model in models]
    for model, short in zip(models, shorter, strict=True):
        np.testing.assert_array_equal(short.predict(X), model.predict(X))
        assert short.size <= model.size
    assert sum(m.size for m in shorter) < 0.85 * sum(m.size for m in models)


def test_the_sympy_export_predicts_the_same(models):
    for model in models[:60]:
        exported = module(model.export("sympy"))
        assert [symbol.name for symbol in exported["symbols"]] == list(NAMES)
        function = sympy.lambdify(exported["symbols"], exported["expression"], dummify=True)
        np.testing.assert_allclose(function(*X.T) + 0 * X[:, 0], model.predict(X), 1e-9, 1e-12)


@pytest.mark.skipif(shutil.which("cc") is None, reason="there is no C compiler")
def test_the_c_export_compiles_and_predicts_the_same(models, tmp_path):
    for number, model in enumerate(models[:40]):
        path = tmp_path / f"{number}.so"
        command = [
            "cc",
            "-std=c99",
            "-Wall",
            "-Werror",
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-lm",
            "-o",
        ]
        subprocess.run([*command, path], input=model.export("c"), text=True, check=True)
        library = ctypes.CDLL(path)
        library.predict.restype = ctypes.c_double
        predictions = [library.predict(row.ctypes.data_as(ctypes.c_void_p)) for row in X]
        np.testing.assert_allclose(predictions, model.predict(X), 1e-10, 1e-13)
        features = (ctypes.c_char_p * len(NAMES)).in_dll(library, "features")
        assert tuple(name.decode() for name in features) == NAMES


def test_a_division_of_constants_by_zero_is_still_a_formula():
    nodes = [
        (operators.NAMES.index("tanh"), 0),
        (operators.DIVIDE, 0),
        (operators.CONSTANT, 1.0),
        (operators.CONSTANT, 0.0),
    ]
    assert evaluate_formula(roids.Model(tree_of(nodes), NAMES).formula, X).tolist() == [1] * 9


def test_readable_formulas_keep_odd_names_apart_and_round_only_when_asked():
    def variable(column):
        return operators.VARIABLE, column

    nodes = [
        (operators.SUBTRACT, 0),
        (operators.MULTIPLY, 0),
        (operators.CONSTANT, 1e-5 / 3),
        variable(3),
    ]
    nodes += [
        (operators.QUOTIENT, 0),
        (operators.ADD, 0),
        variable(4),
        (operators.CONSTANT, 0),
        variable(5),
    ]
    model = roids.Model(tree_of(nodes), NAMES)
    assert model.export("text") == f'{1e-5 / 3!r}*"a b" - a_b/sqrt(1 + "<b>x</b>"^2)'
    assert model.export("latex", digits=3) == (
        r"3.33 \cdot 10^{-6} \cdot \text{a b} - \frac{\text{a\_b}}"
        r"{\sqrt{1 + {\text{\textless{}b\textgreater{}x\textless{}/b\textgreater{}}}^{2}}}"
    )
    with pytest.raises(roids.InvalidInputError, match="digits"):
        model.export("c", digits=3)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"format": 4}, "newer_format"),
        ({"nodes": []}, "invalid_model"),
        ({"nodes": [["add", 0], ["variable", 0]]}, "invalid_model"),
        ({"nodes": [["variable", 0], ["sin", 0]]}, "invalid_model"),
        ({"nodes": [["variable", 1]]}, "invalid_model"),
        ({"nodes": [["system", 0]]}, "invalid_model"),
        ({"features": None}, "invalid_model"),
    ],
)
def test_a_damaged_or_newer_model_file_is_refused(change, code):
    stored = {"format": 1, "features": ["a"], "nodes": [["sin", 0], ["variable", 0]]}
    assert roids.Model.from_json(json.dumps(stored)).formula == "sin(x0)"
    assert json.loads(roids.Model.from_json(json.dumps(stored)).to_json()) == stored | {"format": 3}
    with pytest.raises(roids.InvalidInputError) as refusal:
        roids.Model.from_json(json.dumps(stored | change))
    assert refusal.value.code == code
