import sys

from tests.examples.programs import output_of

# In a process of its own, where no other test has loaded a kernel.
PROGRAM = """
import gc
import numpy as np, pandas as pd
from numba.core.dispatcher import Dispatcher
from roids.search.sums.fitter import compile_breeding
from roids.sklearn import ROIDSClassifier, ROIDSRegressor

def kernels():
    found = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return {(each, kinds) for each in found for kinds in each.signatures}

random, brief = np.random.default_rng(0), {"gp": {"generations": 3}, "random_state": 0}
X = random.uniform(1, 2, (3000, 3))
y = np.exp(X[:, 0] * X[:, 1]) * random.lognormal(0, 0.1, 3000)
ROIDSRegressor(gp={"generations": 1}).fit(X[:30, :1], 3 * X[:30, 0])
first = kernels()
compile_breeding()
mixed = pd.DataFrame({"a": np.where(X[:, 2] > 1.9, np.nan, X[:, 0]), "b": ["u", "v", "w"] * 1000})
ROIDSRegressor(**brief).fit(np.asfortranarray(X, np.float32), y)
ROIDSRegressor(**brief).fit(X[:6], y[:6], sample_weight=X[:6, 2])
ROIDSRegressor(**brief).fit(mixed[:100], y[:100], groups=np.arange(100) // 5)
ROIDSClassifier(**brief).fit(X[:300], y[:300] > 9)
print(len(first) > 0, kernels() - first)
"""


def test_the_first_search_compiles_all_that_any_later_default_one_needs():
    assert output_of(sys.executable, "-c", PROGRAM).strip() == "True set()"
