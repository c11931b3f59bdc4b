"""pycma with a default session. Usage: python with_pycma.py [URL of a ROIDS server]"""

import cma
from digits import BUDGET, N_WEIGHTS, default_session, log_losses, report

options = {"CMA_diagonal": True, "popsize": 40, "seed": 1, "verbose": -9}
search = cma.CMAEvolutionStrategy([0] * N_WEIGHTS, 0.1, options)

session, generation, spent = default_session(), 0, 0
while spent < BUDGET:
    members = search.ask()
    losses = log_losses(members, session.cases(generation))
    search.tell(members, session.tell(generation, losses).tolist())
    generation, spent = generation + 1, spent + losses.size

report(search.result.xfavorite)
