"""Every probability of the variation of sums, except `gp.crossover_rate`."""

# A child keeps all its parent's terms and gains one, if there is room.
ADDING = 0.35
# Such an added term is new, and not one of the parent's combined with a new branch.
ADDED_TERM_IS_NEW = 0.5
# A new branch is combined with any node of a term, and not with the whole term.
COMBINING_ANYWHERE = 0.6

# A new term is one branch, and not two joined by a binary operator.
SINGLE_BRANCH = 0.5
# A new branch has a function at its top.
FUNCTION_IN_BRANCH = 0.45
# A new branch joins two variables, and does not have just one.
TWO_VARIABLES = 0.15

# A new variable has a constant added to it.
SHIFTED_VARIABLE = 0.65
# A new operator has a constant added to its result.
SHIFTED_OPERATOR = 0.3
# A node without a shift gets one when it becomes an operand.
SHIFTED_WHEN_WRAPPED = 0.5
# A node that gains a shift draws its constants anew, and does not imitate its former output.
REDRAWN_WHEN_SHIFTED = 0.7

# Of two operands, the first takes its operator's place.
HOISTING_FIRST = 0.5
# A drawn scale is negative.
NEGATIVE_SCALE = 0.5
