"""The parts of the paper's recipe that no setting changes. Both engines follow them.

There is no elitism, crossover pairs neighbours below the root, and the constants are -1, 0 and 1.
Where the paper is silent, we chose:

- The first trees are ramped half-and-half, with depths 0 to 4.
- A mutation puts in a full tree of depth 0 to 2, and a child past a limit gives way to a parent.
- Case errors are squared errors, and distances between cases are Euclidean.
- Everyone is scored on each new subset, also a member that variation left unchanged.
- The model is the generations' best with the lowest validation MSE over the whole run.
- Each repetition draws its own data, outliers and test rows.
"""

RANDOM_CONSTANTS = (-1.0, 0.0, 1.0)
DEEPEST_INITIAL_TREE = 4
DEEPEST_MUTATION = 2
# The chance that an initial tree has all its leaves at one depth: DEAP's ramped half-and-half.
FULL_TREE_RATE = 0.5
