"""What every sampling method must do, in the library and through a real server."""

import pickle
import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

import roids
from examples.own_sampler import Disagreement
from roids_client import APIError, Client
from tests.support.server import Server
from tests.support.toy import Toy

METHODS = ["rds", "ids", "roids", "adaptive"]
SETTINGS = {"n_cases": 400, "transform": "squared", "seed": 1}


@pytest.fixture(
    params=[
        *(f"{method} {place}" for method in METHODS for place in ("here", "served")),
        "own here",
    ]
)
def create(request):
    method, place = request.param.split()
    opened = roids.Session if place == "here" else request.getfixturevalue("client").sessions.create
    method = Disagreement() if method == "own" else method
    return lambda **settings: opened(method=method, **SETTINGS | settings)


def refused(code):
    return pytest.raises((roids.RoidsError, APIError), check=lambda error: error.code == code)


def tell(session, generation, cases, members, toy):
    members = np.array(members)
    residuals = toy.residuals(cases, members)
    session.tell(generation, residuals, lambda rows, on: toy.residuals(on, members[rows]))
    return residuals.size


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("population_size", [None, 100])
def test_one_loop_serves_a_population_of_any_and_changing_size(create, population_size):
    session, toy, n_told = create(population_size=population_size), Toy(size=150), 0
    for generation in range(24):
        cases = session.cases(generation)
        assert len(set(cases) & set(range(400))) == len(cases) > 0
        n_told += tell(session, generation, cases, range([150, 20, 1][generation % 3]), toy)
    findings = session.findings()
    assert findings.evaluations - findings.measured == n_told


def test_results_count_once_whether_late_out_of_order_in_parts_or_repeated(create):
    session, toy = create(), Toy()
    served = [session.cases(generation) for generation in range(6)]
    parts = [(generation, range(half, 60, 2)) for generation in range(6) for half in (0, 1)]
    for generation, members in random.Random(0).sample(2 * parts, 24):
        tell(session, generation, served[generation], members, toy)
    findings = session.findings()
    assert findings.evaluations - findings.measured == 60 * sum(map(len, served))
    assert [session.cases(generation) for generation in range(6)] == served


def test_a_size_holds_for_one_subset_which_then_never_changes(create):
    session, toy = create(size=12), Toy()
    for generation, size in enumerate([None, 8, None, 30, 1, None]):
        cases = session.cases(generation, size=size)
        assert len(set(cases)) == (size or 12)
        with refused("generation_conflict"):
            session.cases(generation, size=9)
        assert session.cases(generation) == cases
        tell(session, generation, cases, range(60), toy)
    with refused("subset_too_large"):
        session.cases(6, size=401)


def test_a_rewind_repeats_the_run_and_grown_cases_are_drawn(create):
    session = create(n_cases=300, size=40)
    first = Toy().run(session, range(14))
    toy = Toy()
    assert toy.run(session.rewind(0), range(14)) == first
    assert max(session.grow(400).cases(14)) >= 300 > max(map(max, first))
    assert max(map(max, toy.run(session, range(14, 17)))) >= 300


def test_values_of_the_wrong_shape_are_refused_and_change_nothing(create):
    session = create()
    with refused("shape_mismatch"):
        session.tell(0, np.ones((5, len(session.cases(0)) + 1)))
    assert session.findings().evaluations == 0


def parallel_run(session, seed, interrupt):
    """Workers take generations, and report their halves some time later."""
    draw, toy, waiting, seen = random.Random(seed), Toy(), [], []
    for generation in range(45):
        cases = session.cases(generation, size=draw.choice([None, None, None, 9]))
        waiting += [(generation, cases, range(half, 60, 2)) for half in (0, 1)]
        while len(waiting) > draw.choice([0, 1, 5]):
            tell(session, *waiting.pop(draw.randrange(len(waiting))), toy)
        toy.breed(cases)
        seen.append(cases)
        if generation % 20 == 19:
            session = interrupt(session)
    assert [session.cases(generation) for generation in range(45)] == seen
    findings = session.findings()
    return seen, findings.wrong, findings.evaluations, session.case_counts().excluded


def test_the_same_calls_give_the_same_subsets_here_on_a_server_and_after_a_kill(tmp_path):
    with Server(tmp_path) as server, Client(server.url) as client:

        def restarted(session):
            if session.settings.method in ("roids", "adaptive") and session.latest_generation < 25:
                server.kill()
                server.start()
            return session

        for seed, method in enumerate(METHODS):
            settings = {**SETTINGS, "method": method}
            here = parallel_run(
                roids.Session(**settings), seed, lambda s: pickle.loads(pickle.dumps(s))
            )
            assert parallel_run(client.sessions.create(**settings), seed, restarted) == here


def test_adaptive_finds_the_outliers_from_results_that_are_all_late():
    session, toy, waiting = roids.Session(**SETTINGS, method="adaptive"), Toy(), []
    for generation in range(300):
        waiting.append((generation, session.cases(generation)))
        if len(waiting) > 2:
            tell(session, *waiting.pop(0), range(60), toy)
        toy.breed(waiting[-1][1])
    assert np.isin(toy.wrong, session.findings().wrong).mean() >= 0.9


@pytest.mark.parametrize("method", ["ids", "roids"])
def test_a_told_session_gives_the_papers_subsets_for_the_parents_that_it_measured(method):
    settings = {**SETTINGS, "method": method, "outlier_rate": 0.05}
    session, toy, measured = roids.Session(**settings), Toy(), {}
    for generation in range(25):

        def measure(members, cases, generation=generation):
            return measured.setdefault(generation, toy.residuals(cases, members))

        cases = session.cases(generation)
        if measured:
            expected = roids.downsample(measured[max(measured)], **settings, generation=generation)
            assert cases == expected.subsets[0].cases
        session.tell(generation, toy.residuals(cases), measure)
        toy.breed(cases)
    assert list(measured) == [0, 9, 19]


def test_a_method_that_never_gets_its_errors_says_so():
    session = roids.Session(**SETTINGS, method="ids")
    with pytest.warns(UserWarning, match="has long had none"):
        Toy().run(session, range(12), measures=False)


@dataclass(frozen=True)
class Curious(roids.Sampler):
    picks: tuple = (0, 1)

    def ask(self, generation):
        return self.picks

    def tell(self, generation, cases, errors):
        return self

    @property
    def request(self):
        return roids.Measurement([0], range(self.n_cases))

    def measured(self, cases, errors):
        return replace(self, picks=cases[errors[0].argsort()[-2:]])


def test_a_sampler_of_your_own_can_ask_for_a_measurement_and_be_pickled():
    session = roids.Session(n_cases=4, size=2, method=Curious(), index_base=1)
    assert session.cases(0) == [1, 2]
    session.tell(0, [[1, 1]], lambda members, cases: [[1, 9, 2, 5]])
    assert pickle.loads(pickle.dumps(session)).cases(1) == [4, 2]


@pytest.mark.parametrize("picks", [(0,), (1, 1), (0, 4), (0.0, 1.0)])
def test_what_is_no_subset_is_refused_with_the_samplers_name(picks):
    session = roids.Session(n_cases=4, size=2, always=[0], method=Curious(picks))
    with pytest.raises(roids.InvalidInputError, match=r"Curious\.ask must give"):
        session.cases(0)


def test_the_session_adds_the_always_cases_and_the_strata_that_an_own_sampler_leaves_out():
    strata = np.arange(400) // 398
    session = roids.Session(**SETTINGS, method=Disagreement(), size=5, always=[7], strata=strata)
    for cases in Toy().run(session, range(10)):
        assert (len(set(cases)), 7 in cases, max(cases) >= 398) == (5, True, True)


class Counting(roids.Sampler):
    """No dataclass. It changes itself, and has methods whose names the session might want."""

    def __init__(self):
        self.told = np.zeros(1, int)

    def ask(self, generation):
        return self.told + np.arange(self.size)

    def tell(self, generation, cases, errors):
        self.told += 1

    def summary(self):
        return "told"

    snapshot = restored = draw = summary


def test_an_own_sampler_may_change_itself():
    session = roids.Session(n_cases=20, size=2, method=Counting())
    for generation in range(5):
        assert session.cases(generation) == [generation, generation + 1]
        session.tell(generation, [[1, 2]])
    assert pickle.loads(pickle.dumps(session)).rewind(2).cases(2) == [2, 3]


def test_a_stray_call_far_ahead_stops_no_learning(create):
    session, twin = create(), create()
    session.cases(100_000)
    assert Toy().run(session, range(14)) == Toy().run(twin, range(14))
