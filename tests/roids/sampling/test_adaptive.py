"""What the adaptive method learns, and what it asks for."""

import json
import pickle
from copy import deepcopy
from dataclasses import asdict

import numpy as np
import pytest

import roids
from roids.sampling.samplers.adaptive.neighbours import nearest
from roids.sampling.samplers.survey import drawn
from tests.support.toy import Toy


def adaptive(n_cases=400, population_size=60, **settings):
    given = {"transform": "squared", "seed": 1, **settings}
    return roids.Session(
        n_cases=n_cases, population_size=population_size, method="adaptive", **given
    )


FORMS = {
    "residuals": ({}, {}),
    "fitness": ({}, {"flat": True}),
    "absolute": ({"transform": "absolute"}, {}),
    "transposed": ({"layout": "cases_by_individuals", "index_base": 1}, {"form": np.transpose}),
    "tiny": ({}, {"form": lambda r: r * 1e-100}),
    "huge": ({}, {"form": lambda r: r * 1e100}),
}


@pytest.mark.parametrize(
    ("form", "outliers"),
    [*((form, 0.05) for form in FORMS), ("residuals", 0), ("residuals", 0.15)],
)
def test_it_tells_wrong_cases_from_hard_ones_without_a_rate(form, outliers):
    settings, sending = FORMS[form]
    toy, session = Toy(outliers=outliers), adaptive(**settings)
    late = np.concatenate(toy.run(session, range(300), **sending)[150:])
    findings, base = session.findings(), session.settings.index_base
    wrong, hard = np.array(findings.wrong, int) - base, np.array(findings.hard) - base
    assert np.isin(toy.wrong, wrong).sum() >= 0.9 * len(toy.wrong)
    assert len(np.setdiff1d(wrong, toy.wrong)) <= 8
    assert np.isin(late, toy.wrong).mean() <= outliers / 5
    if "form" not in sending:
        misses = np.abs(toy.residuals(np.arange(400)).mean(axis=0))
        assert np.median(misses[hard]) > 1.5 * np.median(misses)
    assert toy.is_on_bump[late].mean() > 1.5 * toy.is_on_bump.mean()


@pytest.mark.parametrize("rate", [0, 0.1, 0.2])
@pytest.mark.parametrize("n_cases", [3, 400, 100_000])
def test_measuring_never_passes_its_share_and_the_savings_add_up(rate, n_cases):
    toy, session, told = Toy(n_cases), adaptive(n_cases, measure_rate=rate), 0
    for generation in range(150):
        (cases,) = toy.run(session, [generation])
        told += 60 * len(cases)
        assert len(set(cases)) == len(cases)
        assert toy.measured <= rate * (told + toy.measured)
    findings = session.findings()
    assert (findings.measured, findings.evaluations) == (toy.measured, told + toy.measured)
    assert findings.saved == max(150 * 60 * n_cases - findings.evaluations, 0)
    assert toy.measured or not rate or (n_cases, rate) == (100_000, 0.1)
    assert findings.history[-1].evaluations == findings.evaluations


def test_a_large_set_is_measured_part_by_part():
    toy, session = Toy(3000, size=300), adaptive(3000, 300)
    toy.run(session, range(250))
    wrong = session.findings().wrong
    assert np.isin(toy.wrong, wrong).mean() > 0.8
    assert np.isin(wrong, toy.wrong).mean() > 0.9


@pytest.mark.parametrize("outliers", [0.05, 0.1])
@pytest.mark.parametrize("transform", ["none", "squared"])
def test_without_signs_or_measuring_it_still_finds_gross_outliers(transform, outliers):
    toy, session = Toy(200, outliers), adaptive(200, transform=transform)
    toy.y[toy.wrong] *= 6
    form = np.square if transform == "none" else np.positive
    late = np.concatenate(toy.run(session, range(200), form, measures=False)[100:])
    assert session.findings().wrong == toy.wrong.tolist()
    assert np.isin(late, toy.wrong).mean() < outliers / 3


def test_with_an_outlier_rate_of_0_no_case_is_wrong():
    session = adaptive(outlier_rate=0)
    Toy().run(session, range(100))
    assert session.findings().wrong == []


def test_excluded_cases_whose_loss_grows_are_taken_back():
    rng, session = np.random.default_rng(0), adaptive(100, transform="none", size=50)
    counts = []
    for generation in range(120):
        cases = np.array(session.cases(generation))
        large = 100 * 1.03 ** max(generation - 20, 0)
        session.tell(generation, rng.random((20, 50)) + np.where(cases < 8, large, 0))
        counts.append(len(session.findings().wrong))
    assert (counts[20], counts[-1]) == (8, 0)


def test_subsets_grow_when_they_rank_badly_and_stay_small_when_they_rank_well():
    rng = np.random.default_rng(0)
    noise, skill = rng.random((200, 2000)), rng.random((200, 1))

    def last_point(values):
        session = roids.Session(n_cases=2000, seed=1)
        for generation in range(250):
            session.tell(generation, values[:, session.cases(generation)])
        return session.findings().history[-1]

    clear, close = last_point(noise + skill), last_point(noise + skill / 12)
    assert (clear.size, clear.reliability) == (16, pytest.approx(0.94, abs=0.03))
    # 200 members aim at a reliability of 0.48, where the noise's variance of 1 / size is 13/12 of
    # the skill's, 1 / 144. That is at 133 cases.
    assert 100 < close.size < 170


@pytest.mark.parametrize("is_told", [True, False])
def test_costly_cases_are_drawn_less_often_and_the_findings_show_the_cost(is_told):
    rng, prices = np.random.default_rng(0), np.repeat([1.0, 100.0], 100)

    def share_and_findings(costs):
        session, spent = roids.Session(n_cases=200, size=20, costs=costs, seed=1), 0
        for generation in range(100):
            own = prices[session.cases(generation)]
            values = rng.uniform(0.5, 1.5, (10, 20)) * (own if is_told else 1)
            session.tell(generation, values)
            spent += values.sum() if is_told else 10 * own.sum()
        return sum(session.case_counts().included[100:]) / 2000, session.findings().cost, spent

    share, cost, spent = share_and_findings("values" if is_told else prices)
    assert cost == pytest.approx(spent)
    assert share < 0.7 * share_and_findings(None)[0]


@pytest.mark.parametrize("measure_rate", [0, 0.2])
def test_a_case_that_every_program_fails_is_hard_and_not_wrong(measure_rate):
    rng = np.random.default_rng(0)
    session = adaptive(
        200,
        50,
        transform="none",
        direction="maximize",
        selection="lexicase",
        measure_rate=measure_rate,
    )

    def passes(members, cases):
        return (rng.random((len(members), len(cases))) < 0.97) & (np.array(cases) >= 4)

    seen = []
    for generation in range(150):
        seen.append(session.cases(generation))
        session.tell(generation, passes(range(50), seen[-1]), passes)
    assert session.findings().wrong == []
    assert sorted(session.findings().hard[:4]) == [0, 1, 2, 3]
    assert np.mean([min(cases) < 4 for cases in seen[100:]]) > 0.5


def test_cells_that_were_not_evaluated_are_neither_counted_nor_failures():
    rng, toy, session = np.random.default_rng(0), Toy(), adaptive()
    counted = []

    def form(residuals):
        mask = rng.random(residuals.shape) < 0.3
        counted.append((~mask).sum())
        return np.ma.masked_array(np.where(mask, 1e9, residuals), mask)

    toy.run(session, range(300), form)
    findings = session.findings()
    assert findings.evaluations == sum(counted)
    assert np.isin(toy.wrong, findings.wrong).mean() >= 0.9
    assert len(np.setdiff1d(findings.wrong, toy.wrong)) <= 8


def test_wild_and_failing_members_hide_no_outlier():
    def form(residuals):
        residuals[1::3] *= 1e200 * (np.arange(residuals.shape[1]) % 5 == 0) + 1
        residuals[2::7, ::2] = np.nan
        return residuals

    toy, session = Toy(), adaptive()
    toy.run(session, range(300), form)
    assert np.isin(toy.wrong, session.findings().wrong).mean() >= 0.9


@pytest.mark.parametrize("settings", [{}, {"measure_rate": 0}, {"keep_refreshes": 40}])
def test_pickling_and_rewinding_change_no_subset(settings):
    expected = Toy().run(adaptive(**settings), range(160))
    toy, session = Toy(), adaptive(**settings)
    subsets = []
    for generation in range(120):
        subsets += toy.run(session := pickle.loads(pickle.dumps(session)), [generation])
    saved = deepcopy(toy)
    toy.run(session, range(120, 140), np.negative)
    assert subsets + saved.run(session.rewind(120), range(120, 160)) == expected
    assert session.cases(130) == expected[130]


@pytest.mark.parametrize(("settings", "size"), [({"size": 25}, 25), ({"rate": 1}, 400)])
def test_a_given_size_is_kept(settings, size):
    subsets = Toy().run(adaptive(**settings), range(40))
    assert {(len(cases), len(set(cases))) for cases in subsets} == {(size, size)}


def test_a_steady_state_loop_learns_from_two_children_a_step():
    toy, session = Toy(200), adaptive(200)
    for step in range(1500):
        cases, rivals = session.cases(step), toy.rng.permutation(60)[:2]
        residuals = toy.residuals(cases, rivals)
        session.tell(step, residuals, lambda members, on, of=rivals: toy.residuals(on, of[members]))
        winner, loser = rivals[np.argsort((residuals**2).sum(axis=1))]
        toy.population[loser] = toy.population[winner] + toy.rng.normal(0, 0.1, 6)
    assert np.isin(toy.wrong, session.findings().wrong).mean() >= 0.9


def test_islands_with_a_session_each_draw_apart_and_agree_on_the_outliers():
    islands = [Toy(), Toy()]
    sessions = [adaptive(seed=f"7:{number}") for number in range(2)]
    for start in range(0, 200, 20):
        ours, theirs = (
            t.run(s, range(start, start + 20)) for t, s in zip(islands, sessions, strict=True)
        )
        islands[0].population[:5], islands[1].population[:5] = (
            t.population[:5].copy() for t in islands[::-1]
        )
    assert ours != theirs
    for session in sessions:
        assert np.isin(islands[0].wrong, session.findings().wrong).mean() >= 0.9


@pytest.mark.parametrize("n_strata", [1, 3, 30])
def test_neighbours_are_those_of_a_full_sort(n_strata):
    rng = np.random.default_rng(n_strata)
    points, strata = rng.integers(-63, 64, (16, 150), np.int8), rng.integers(0, n_strata, 150)
    for case, found in enumerate(nearest(points, strata)):
        distances = ((points.astype(int).T - points[:, case]) ** 2).sum(axis=1)
        others = [each for each in np.argsort(distances, kind="stable") if each != case]
        own = [each for each in others if strata[each] == strata[case]]
        assert found.tolist() == (own + [case] * 7)[:7]


@pytest.mark.parametrize("groups", [None, np.array([0, 0, 0, 1, 1, 1, 1, 1])])
def test_cases_are_drawn_with_the_chances_that_are_stated(groups):
    shares, sure = np.array([1, 0.5, 2, 30, 1, 0.5, 2, 1]), np.array([7])
    counts, totals = np.zeros((2, 8))
    for stream in np.random.default_rng(0).integers(0, 2**64, 4000, np.uint64):
        places, chances = drawn(shares, 4, stream, sure, groups)
        assert len(set(places)) == 4
        counts[places] += 1
        totals[places] += 1 / chances
    assert counts[[3, 7]].tolist() == [4000, 4000]
    assert totals / 4000 == pytest.approx(1, abs=0.07 if groups is None else 0.2)


@pytest.mark.parametrize("measure_rate", [0, 0.2])
def test_rounding_in_an_exact_formula_makes_no_case_wrong(measure_rate):
    rng, session = np.random.default_rng(0), adaptive(100, measure_rate=measure_rate)
    rounding = rng.choice([0, 0, 0, 1e-16, -4e-15], 100)
    for generation in range(60):
        cases = session.cases(generation)
        residuals = rounding + rng.normal(size=(60, 100)) * (generation == 0)
        session.tell(generation, residuals[:, cases], lambda m, on, r=residuals: r[m][:, on])
    assert session.findings().wrong == []


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize("seed", range(40))
def test_any_values_give_whole_subsets_that_survive_pickling(seed):
    rng = np.random.default_rng(seed)

    def any_of(*options):
        return options[rng.integers(len(options))]

    n_cases, n_members = any_of(1, 2, 5, 9, 40, 300), any_of(1, 2, 30, 30)
    strata = any_of(None, rng.integers(0, 3, n_cases), np.arange(n_cases) // 2)
    settings = {
        "transform": any_of("none", "absolute", "squared"),
        "direction": any_of("minimize", "maximize"),
        "metric": any_of("euclidean", "euclidean", "hamming"),
        "failure_threshold": any_of(None, None, 1.0),
        "rate": any_of(None, None, 1),
        "always": any_of(None, [0]),
        "costs": any_of(None, None, "values", rng.lognormal(0, 9, n_cases)),
        "selection": any_of("tournament", "lexicase"),
        "measure_rate": any_of(0, 0.5, 0.5),
        "first_generation": any_of(0, 2**53 - 100),
    }
    session = adaptive(n_cases, n_members, strata=strata, **settings)

    def values(members, cases):
        shape = len(members), len(cases)
        usual = any_of(rng.random(shape), rng.integers(0, 2, shape), np.zeros(shape))
        odd = rng.choice([np.nan, np.inf, 1.7e308, 5e-324, 1e200], shape)
        mixed = np.where(rng.random(shape) < any_of(0, 0, 0.1, 1), odd, usual)
        return np.ma.masked_array(mixed, rng.random(shape) < any_of(0, 0, 0.3, 1))

    for generation in range(session.first_generation, session.first_generation + 40):
        if rng.random() < 0.05:
            session.grow(session.n_cases + 3)
        twin = pickle.loads(pickle.dumps(session))
        cases = session.cases(generation)
        assert twin.cases(generation) == cases
        assert len(set(cases)) == len(cases) > 0
        assert set(settings["always"] or ()) <= set(cases) <= set(range(session.n_cases))
        if strata is not None:
            assert {strata[case] for case in cases if case < n_cases} == set(strata)
        told = values(range(n_members), cases)
        fitness = session.tell(generation, any_of(told, told, told[:, 0]), any_of(values, None))
        assert fitness.shape == (n_members,)
        assert not np.isnan(fitness).any()
    json.dumps(asdict(session.findings()), allow_nan=False)
