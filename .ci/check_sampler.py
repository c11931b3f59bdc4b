"""Run by a Python that has only `pip install ./gp`: the sampler gives the test vectors' replies."""

import sys
from importlib.metadata import distributions
from pathlib import Path

import roids

sys.path.append(str(Path(__file__).parents[1]))
from tests.contract import vectors

assert Path(roids.__file__).is_relative_to(sys.prefix), "this is not the installed copy"
installed = {each.name for each in distributions()}
assert not installed & {"numba", "scipy", "fastapi"}, installed

for vector in vectors.DOWNSAMPLE:
    vectors.check_downsample(vector)
for vector in vectors.SESSIONS:
    vectors.check_session(vector)
print(f"The sampler alone gave all {len(vectors.DOWNSAMPLE) + len(vectors.SESSIONS)} vectors.")
