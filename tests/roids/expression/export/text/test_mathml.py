"""The typeset formula, read back by the rules of notation, must compute what the model does."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from roids.expression.export.text.mathml import mathml
from roids.expression.model import Model
from roids.expression.operators import ARITY, CONSTANT, VARIABLE
from roids.expression.trees import tree_of

NAMES = ("<b>&", "a b")
SIGNS = str.maketrans("−·×", "-**")


def python(node):
    """Only the brackets that a reader sees: a row adds none."""
    parts = [python(child) for child in node]
    match node.tag:
        case "mtext":
            return f"x[{NAMES.index(node.text)}]"
        case "mi":
            return f"np.{node.text}" + "imum" * (node.text in ("min", "max"))
        case "mn" | "mo":
            return re.sub(r"[\d.]+", r"np.float64(\g<0>)", node.text.translate(SIGNS))
        case "msup":
            return f"{parts[0]}**({parts[1]})"
        case "mfrac":
            return f"(({parts[0]})/({parts[1]}))"
        case "msqrt":
            return f"np.sqrt({''.join(parts)})"
    return f"(abs({parts[1]}))" if parts[:1] == ["|"] else "".join(parts)


def random_nodes(generator, depth):
    op = int(generator.integers(len(ARITY) if depth else 2))
    if op in (VARIABLE, CONSTANT):
        values = (0, 1) if op == VARIABLE else (-1.5, 0.25, 3e-7, -2e-5)
        return [(op, generator.choice(values))]
    return [(op, 0), *(n for _ in range(ARITY[op]) for n in random_nodes(generator, depth - 1))]


def test_what_is_typeset_means_what_the_model_computes():
    generator, x = np.random.default_rng(0), np.array([0.7, -1.3])
    for _ in range(500):
        model = Model(tree_of(random_nodes(generator, 3)), NAMES)
        (expected,) = model.predict([x])
        if abs(expected) < 1e6:
            text = python(ElementTree.fromstring(f"<all>{mathml(model, 17)}</all>"))
            with np.errstate(all="ignore"):
                assert eval(text, {"np": np, "x": x}) == pytest.approx(expected, 1e-6, 1e-9), text
