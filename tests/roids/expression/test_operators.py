import pickle
import pickletools
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest

from roids import InvalidInputError, Model
from roids.expression.operators import NAMES, PRIMITIVES, VARIABLE
from roids.expression.trees import tree_of
from roids_wire.runs import Primitive

SINE = Model(tree_of([(NAMES.index("sin"), 0), (VARIABLE, 0)]), ("angle",))


def test_an_unknown_opcode_is_an_error():
    model = Model(tree_of([(len(NAMES), 0), (VARIABLE, 0)]), ("a",))
    with pytest.raises(InvalidInputError, match="unknown operator"):
        model.predict([[1.0]])


def test_the_sdk_names_every_operator():
    assert set(get_args(Primitive)) == set(PRIMITIVES)


def test_a_pickled_model_names_no_internal_module():
    pickled = pickle.dumps(SINE)
    texts = [text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)]
    assert [text for text in texts if text.startswith("roids")] == ["roids"]
    assert pickle.loads(pickled).predict([[0.5]]) == np.sin(0.5)


def test_a_model_predicts_and_exports_with_numpy_and_pydantic_alone():
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["numba", "scipy", "sklearn", "pandas", "sympy", "deap"]))
import roids
model = roids.Model.from_json({SINE.to_json()!r})
print(model.predict([[0.0]])[0], model.export("text"))
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert printed.stdout == "0.0 sin(angle)\n", printed.stderr
