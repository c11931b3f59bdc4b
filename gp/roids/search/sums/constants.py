"""The fixed choices of the search for sums.

The robust loss matters most to its errors, then the cost for nodes and the tuning of constants.
σ is the spread of the best formula's residuals. Losses and costs are in units of σ², so that they
read as −2 × a log-likelihood for each case.
"""

# In σ, from few cases to many. A wide loss wastes less of what good rows tell, but lets outliers
# pull harder, and only in a large table do their pulls cancel.
LOSS_WIDTHS = (3.0, 6.0)
REFIT_WIDENING = 1.25  # By then the outliers stand well apart.
LEAST_SIGMA = 1e-4  # Of the target's spread. A closer fit than this earns no more nodes.

PROPOSALS = 40  # For each child.
TUNING_STEPS = 3  # For each child.
REFIT_STEPS = 10

SEARCH_NODE_COST = 1.0  # What a node must save, summed over the cases.
# This share of the population is held to this many nodes.
SHORT_SHARE, SHORT_SIZE = 0.5, 50

# Past these, more rows would cost time and change little.
MOST_ROWS_WATCHED = 4096
MOST_ROWS_REFITTED = 32_768


def loss_width(n_cases: int) -> float:
    return float(min(max(LOSS_WIDTHS[0], n_cases**0.5 / 3), LOSS_WIDTHS[1]))


def node_cost(n_cases: int, full_cost: float) -> float:
    """Less on a tiny table, where even a perfect term would not save the full cost."""
    return full_cost * min(1.0, n_cases / 60)
