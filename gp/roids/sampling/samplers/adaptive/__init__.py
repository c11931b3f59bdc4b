"""`adaptive`: subsets that lean towards the errors which can be learnt, and leave out the rest.

Only arithmetic, square roots and stable sorts decide a subset, so that every machine agrees on it.

Passes, scores and costs go by `spreads`. Residuals, and unsigned errors once some large ones are
alike for all members, go like this:

1. The best member and a few good ones are measured on a `pool` of the cases (`pacing` says when).
2. Differences of their residuals are differences of predictions, and give each case `neighbours`.
3. The median of the best member's residuals over a case's neighbours can be learnt. The rest is the
   case's own noise, and a case with much of it is left out (`judging`).
4. `drawing` favours large learnable errors. Lexicase leans to hard cases by itself, so there the
   weights are capped.
"""

from roids.sampling.samplers.adaptive.method import Adaptive

SAMPLER = Adaptive
