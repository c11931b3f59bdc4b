"""pymoo's GA with a default session. Usage: python with_pymoo.py [URL of a ROIDS server]"""

from digits import BUDGET, N_WEIGHTS, default_session, log_losses, report
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination

search = GA(pop_size=40)
search.setup(Problem(N_WEIGHTS, xl=-1, xu=1), termination=NoTermination(), seed=1)

session, generation, spent = default_session(), 0, 0
while spent < BUDGET:
    children = search.ask()
    losses = log_losses(children.get("X"), session.cases(generation))
    fitness = session.tell(generation, losses)  # Survivors keep theirs.
    search.tell(children.set("F", fitness[:, None]))
    generation, spent = generation + 1, spent + losses.size

members = search.pop.get("X")
race = session.best(lambda rows, cases: log_losses(members[rows], cases), 40, budget=20_000)
report(members[race.best])
