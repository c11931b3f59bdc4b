"""How the `robust` preset shares its time between the searches, and when it stops."""

# The law finder's work in a generation, in its microseconds: at first; then while a short
# law is promising; while a long one is; and otherwise.
OPENING_GENERATIONS, OPENING_WORK = 6, 70_000
FULL_WORK, MIDDLE_WORK, SIDE_WORK = 60_000, 22_000, 4_000
MOST_WORK = 6.0e6  # Within the default number of generations.
GENERATIONS = 200
LAW_MARGIN = 1.15  # A law leads while its σ is at most this many times that of the best sum.
PRECISE = 0.1  # Data is precise if σ is under this share of the target's spread.
# No run on data that is not exact ends earlier, by whether a short law fits it precisely.
LEAST_GENERATIONS = {True: 30, False: 120}

# On a table of fewer rows than this, a long search finds mostly luck. It has this many generations,
# and the law finder this many of opening work.
SMALL_TABLE, SMALL_GENERATIONS, SMALL_OPENING = 100, 30, 2
# If the table is precise, it goes on until so much work has brought no gain. One with a σ under
# VERY_PRECISE of the target's spread is searched as a large table is.
SMALL_PATIENCE, VERY_PRECISE = 0.4e6, 0.01
