"""Laying a table's rows out in the plane."""

import warnings
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from roids.study.analysis.inclusion import Inclusion

_NEIGHBOURS = 15


def can_embed() -> bool:
    return find_spec("umap") is not None


def embedded(inclusion: Inclusion) -> NDArray[np.float64]:
    """UMAP, on the standardised features and target, so that an odd target sets a row apart."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of absent optional packages, and of seeding.
        from umap import UMAP

        rows = np.column_stack([inclusion.X, inclusion.y])
        rows /= np.maximum(np.abs(rows).max(axis=0), np.finfo(float).tiny)
        rows = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), np.finfo(float).eps)
        mapper = UMAP(n_neighbors=min(_NEIGHBOURS, len(rows) - 1), random_state=0)
        return np.asarray(mapper.fit_transform(rows), np.float64)
