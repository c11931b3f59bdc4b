"""The problem of the three library examples: a softmax classifier for scikit-learn's digits."""

import sys
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

import roids
from roids_client import Client

pixels, labels = load_digits(return_X_y=True)
X = np.column_stack([(pixels - pixels.mean(axis=0)) / 8, np.ones(len(pixels))])
N_CASES, N_WEIGHTS = len(X), 10 * X.shape[1]
BUDGET = 1_000_000  # Evaluations of a member on a case: as many as 14 generations of 40 on all.


def log_losses(members: Any, cases: Any) -> Any:
    """A row for each member's weights, with a value for each case."""
    logits = np.reshape(members, (len(members), 10, -1)) @ X[cases].T
    logits -= logits[:, labels[cases], np.arange(len(cases))][:, None]
    return np.log(np.exp(logits).sum(axis=1))


def default_session() -> Any:
    """On the server whose URL is the script's argument, or else in this process."""
    create = Client(sys.argv[1]).sessions.create if sys.argv[1:] else roids.Session
    return create(n_cases=N_CASES, seed=1)


def report(weights: Any) -> None:
    print(f"log-loss on all cases: {log_losses([weights], np.arange(N_CASES)).mean():.3f}")
