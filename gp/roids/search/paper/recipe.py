"""The parts of the paper's recipe that no setting changes. Both engines follow them."""

RANDOM_CONSTANTS = (-1.0, 0.0, 1.0)
DEEPEST_INITIAL_TREE = 4
DEEPEST_MUTATION = 2
# The chance that an initial tree has all its leaves at one depth: DEAP's ramped half-and-half.
FULL_TREE_RATE = 0.5
