"""The modules of `roids_wire`, under the names by which pickled replies know them."""

import sys

from roids_wire import assessment, base, datasets, errors, runs, sampling, sessions, studies

for _module in (assessment, base, datasets, errors, runs, sampling, sessions, studies):
    sys.modules[_module.__name__.replace("roids_wire", __name__)] = _module
