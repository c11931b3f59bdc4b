"""A session's rules under calls in any order, against a plain model, here and on a real server."""

import pickle
import random
from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import event

import roids
from roids_client import APIError, Client
from roids_service.sampling.sessions import Sessions
from roids_service.store.database import Database
from roids_service.store.migrate import migrate
from roids_service.store.sessions import SessionStore
from roids_wire.sessions import SessionDownsampleRequest, SessionRequest, TellRequest
from tests.support.server import Server
from tests.support.toy import Toy

TOY = Toy(300)
METHODS = ["adaptive", "rds", "roids", "ids"]


def refused(code):
    return pytest.raises((roids.RoidsError, APIError), check=lambda error: error.code == code)


def play(session, seed, restart):
    """Checks each call against the model, and gives all that the caller saw."""
    draw, seen = random.Random(seed), []
    served, told, measured = {}, {}, {}  # By generation; by generation and part; likewise.

    def ask(generation):
        cases = session.downsample(generation).subsets[0].cases
        assert served.setdefault(generation, cases) == cases
        assert len(set(cases)) == len(cases)
        return cases

    def tell(generation, part):
        members = np.arange(20) + 20 * (part % 2)  # So parts 0 and 2 have the same values.

        def measure(rows, cases):
            count = len(rows) * len(cases)
            measured[generation, part] = measured.get((generation, part), 0) + count
            return TOY.residuals(cases, members[rows])

        values = TOY.residuals(served[generation], members)
        fitness = session.tell(generation, values, measure, part=part, cases=served[generation])
        assert told.setdefault((generation, part), fitness.tolist()) == fitness.tolist()
        return fitness.tolist()

    for step in range(70):
        latest = max(served, default=-1)
        call = draw.choices(["ask", "tell", "grow", "rewind"], [10, 14 * bool(served), 1, 1])[0]
        if call == "ask":
            seen.append(ask(max(latest + draw.choice([-4, -1, 1, 1, 1, 3]), 0)))
        elif call == "tell":
            seen.append(tell(draw.choice(sorted(served)[-5:]), draw.randrange(3)))
        elif call == "grow":
            session.grow(min(session.n_cases + 20, 300))
        else:
            session.rewind(generation := max(latest - draw.randrange(4), 0))
            served = {at: each for at, each in served.items() if at < generation}
            told = {key: each for key, each in told.items() if key[0] < generation}
        findings = session.findings()
        assert findings.evaluations - findings.measured == sum(20 * len(served[g]) for g, _ in told)
        assert findings.measured <= sum(measured.values())
        seen.append((session.n_cases, findings.wrong))
        if step % 30 == 29:
            session = restart(session)
    counts = session.case_counts()
    assert (counts.generations, sum(counts.included)) == (
        len(served),
        sum(map(len, served.values())),
    )
    return [*seen, *map(ask, sorted(served))]


def settings_of(seed):
    own = {"n_cases": 100, "transform": "squared", "method": METHODS[seed % 4], "seed": seed}
    return own | ({"strata": np.arange(100) % 3} if seed % 3 == 0 else {})


@pytest.mark.filterwarnings("ignore:The method needs")
@pytest.mark.parametrize("seed", [*range(16), *range(16, 80, 4)])
def test_the_rules_hold_here_and_pickling_changes_nothing(seed):
    unbroken = play(roids.Session(**settings_of(seed)), seed, lambda session: session)
    pickled = play(
        roids.Session(**settings_of(seed)), seed, lambda s: pickle.loads(pickle.dumps(s))
    )
    assert pickled == unbroken


@pytest.mark.filterwarnings("ignore:The method needs")
def test_they_hold_on_a_server_that_is_killed(tmp_path, database_url):
    environment = {"ROIDS_DATABASE_URL": database_url}
    with Server(tmp_path, environment=environment) as server, Client(server.url) as client:

        def killed(session):
            if session.settings.seed == 0:
                server.kill()
                server.start()
            return session

        for seed in 0, 1, 2, 4, 8:
            here = play(roids.Session(**settings_of(seed)), seed, lambda session: session)
            assert play(client.sessions.create(**settings_of(seed)), seed, killed) == here


@pytest.mark.parametrize("method", ["adaptive", "rds"])
def test_growing_changes_no_subset_that_a_worker_holds(client, http, method):
    first = client.sessions.create(n_cases=100, method=method, seed=1)
    second, path = client.sessions.get(first.id), f"/sessions/{first.id}"
    first.cases(0)
    held = {generation: second.cases(generation) for generation in (1, 2)}
    second.tell(2, np.ones((3, 10)))
    held[3] = second.cases(3)  # It came with the reply to the tell.
    first.grow(200)
    told = {"generation": 3, "errors": [[1] * 10], "cases": held[3]}
    offer = http.post(f"{path}/tell", json=told).json()["next_subset"]["cases"]
    assert http.post(f"{path}/grow", json={"n_cases": 300}).status_code == 200
    assert [first.cases(generation) for generation in (1, 2, 3, 4)] == [*held.values(), offer]
    assert max(offer) >= 100
    assert max(first.cases(5)) >= 200


@pytest.mark.parametrize("size", [10, 600])
def test_values_for_other_cases_are_refused(client, size):
    session = client.sessions.create(n_cases=1000, size=size, transform="squared", seed=1)
    local = roids.Session(n_cases=1000, size=size, seed=1)
    Toy(1000).run(session, range(12))
    values = np.ones((5, len(session.cases(12))))
    client.sessions.get(session.id).rewind(0)  # As if the server had lost its data.
    with refused("cases_mismatch"):
        session.tell(12, values)
    with refused("cases_mismatch"):
        local.tell(0, values, cases=local.cases(0)[::-1])
    assert session.findings().evaluations == local.findings().evaluations == 0


def test_sqlite_waits_for_the_disk_before_a_session_call_is_answered(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'roids.db'}")) as database:
        migrate(database)
        sessions, modes = Sessions(SessionStore(database)), []

        @event.listens_for(database._writers, "commit")
        def note(connection):
            modes.append(connection.exec_driver_sql("PRAGMA synchronous").scalar())

        id = sessions.create(SessionRequest(n_cases=50)).id
        sessions.downsample(id, SessionDownsampleRequest(generation=0))
        sessions.tell(id, TellRequest(generation=0, fitness=[1.0]))
    assert modes == [2, 2, 2]  # FULL


@pytest.mark.parametrize("how", ["measured", "unanswered", "member by member"])
def test_a_pickle_takes_at_most_50_bytes_for_each_case_served(how):
    toy, session = Toy(1000, size=128), roids.Session(n_cases=1000, transform="squared", seed=1)
    if how == "member by member":
        for generation in range(60):
            for member, row in enumerate(toy.residuals(session.cases(generation))):
                session.tell(generation, [row], part=member)
    else:
        toy.run(session, range(600), measures=how == "measured")
    assert len(pickle.dumps(session)) < 50 * sum(session.case_counts().included)


@pytest.mark.parametrize("method", ["adaptive", "rds"])
def test_growing_keeps_an_offer_that_went_to_two_workers(client, method):
    first = client.sessions.create(n_cases=200, size=9, method=method, seed=1)
    second = client.sessions.get(first.id)
    for part, worker in enumerate([first, second]):
        worker.tell(0, np.ones((3, len(worker.cases(0)))), part=part)
    held = second.cases(1)
    assert first.grow(400).cases(1) == held


def test_growing_after_a_restart_is_the_same_here_and_on_a_server(client):
    local, remote = (each(n_cases=100, size=10) for each in (roids.Session, client.sessions.create))
    for session in local, remote:
        session.tell(0, np.ones((3, 10)))
    for session in local, client.sessions.get(remote.id):
        assert max(session.rewind(1).grow(1000).cases(1)) >= 100


def test_a_told_session_refuses_a_rewind_past_the_refreshes_that_it_kept():
    session = roids.Session(**settings_of(2) | {"keep_refreshes": 1})
    Toy(100).run(session, range(25))
    with refused("history_expired"):
        session.rewind(15)
    assert session.findings().history[-1].generation == 24
