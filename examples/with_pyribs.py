"""pyribs with a default session. Usage: python with_pyribs.py [URL of a ROIDS server]"""

from digits import BUDGET, N_WEIGHTS, default_session, log_losses, report
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler

archive = GridArchive(solution_dim=N_WEIGHTS, dims=[6, 6], ranges=[(-1, 1)] * 2, seed=1)
emitter = IsoLineEmitter(archive, x0=[0] * N_WEIGHTS, iso_sigma=0.1, batch_size=40, seed=1)
search = Scheduler(archive, [emitter])

session, generation, spent = default_session(), 0, 0
while spent < BUDGET:
    members = search.ask()
    losses = log_losses(members, session.cases(generation))
    fitness = session.tell(generation, losses)  # The archive keeps it.
    search.tell(-fitness, members[:, [20, 43]])  # A niche is the weights of two pixels.
    generation, spent = generation + 1, spent + losses.size

elites = archive.data("solution")
race = session.best(lambda rows, cases: log_losses(elites[rows], cases), len(elites), budget=20_000)
report(elites[race.best])
