"""With no settings, a sampler keeps every case that it has no evidence against."""

from functools import partial

import numpy as np
import pytest

import roids
from tests.support.toy import Toy

pytestmark = pytest.mark.filterwarnings("error")
METHODS = pytest.mark.parametrize("method", ["adaptive", "roids"])


def picks(session, values, n_members, generations, flat=False):
    """How often each case was picked, in the second half of the run."""
    counts = np.zeros(session.n_cases, int)
    for generation in range(generations):
        cases = np.array(session.cases(generation))
        told = values(np.arange(n_members), cases)
        session.tell(generation, told.mean(axis=1) if flat else told, values)
        counts[cases] += 2 * generation >= generations
    return counts


def run_times(n_cases, n_slow, limit=np.inf):
    rng, scales = np.random.default_rng(0), np.where(np.arange(n_cases) < n_slow, 100.0, 1.0)

    def times(members, cases):
        seconds = scales[cases] * rng.lognormal(0, 0.3, (len(members), len(cases)))
        return np.where(seconds < limit, seconds, 1e6)

    return times


@METHODS
@pytest.mark.parametrize(("n_cases", "n_slow"), [(24, 4), (100, 5)])
def test_slow_instances_are_kept_and_adaptive_favours_them(method, n_cases, n_slow):
    session = roids.Session(n_cases=n_cases, method=method, seed=1)
    counts = picks(session, run_times(n_cases, n_slow), 20, 200)
    assert session.findings().wrong == []
    assert counts[:n_slow].mean() > (2 if method == "adaptive" else 0.8) * counts[n_slow:].mean()


def test_where_only_fitness_is_told_subsets_are_random_tenths():
    counts = picks(roids.Session(n_cases=1000, seed=1), run_times(1000, 50), 20, 200, flat=True)
    assert (counts.sum(), counts[:50].mean()) == (10_000, pytest.approx(10, abs=1.5))


def softmax_run(create, form, takes_fitness):
    """An evolution strategy on three classes that overlap. Gives the final log-loss."""
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=1500)
    X, centre = rng.normal(size=(1500, 12)) + 0.7 * rng.normal(size=(3, 12))[y], np.zeros((3, 12))

    def log_losses(weights, cases):
        logits = weights @ X[cases].T
        return np.log(np.exp(logits).sum(axis=1)) - logits[:, y[cases], np.arange(len(cases))]

    session, generation, spent = create(n_cases=1500, seed=1), 0, 0

    def measure(members, cases):
        nonlocal spent
        spent += len(members) * len(cases)
        return form(log_losses(population[members], cases))

    while spent < 900_000:
        population = centre + rng.normal(0, 0.1, (40, 3, 12))
        values = measure(np.arange(40), session.cases(generation))
        fitness = session.tell(generation, values, measure)
        ranks = (fitness if takes_fitness else values.mean(axis=1)).argsort()
        centre = population[ranks[:10] if form is np.positive else ranks[-10:]].mean(axis=0)
        generation += 1
    assert session.findings().wrong == [] or session.settings.method == "roids"
    return log_losses(centre[None], np.arange(1500)).mean()


@pytest.mark.parametrize(
    ("form", "settings", "takes_fitness"),
    [
        (np.positive, {}, True),
        (np.positive, {}, False),
        (np.positive, {"method": "roids"}, False),
        (lambda loss: np.exp(-loss), {}, True),  # Probabilities, with `direction` forgotten.
        (lambda loss: np.exp(-loss), {"method": "roids", "direction": "maximize"}, False),
    ],
)
def test_a_classifier_does_no_worse_than_with_random_tenths(form, settings, takes_fitness):
    ours = softmax_run(partial(roids.Session, **settings), form, takes_fitness)
    assert ours < 1.15 * softmax_run(partial(roids.Session, method="rds"), form, False)


@pytest.mark.parametrize("are_whole", [True, False])
def test_one_huge_case_leaves_the_other_picks_as_they_are(are_whole):
    errors = np.random.default_rng(0).uniform(0, 99, (5, 300))
    errors, replies = errors.round() if are_whole else errors, []
    for huge in 1e6, 1.5e308:
        errors[:, 7] = huge
        replies.append(roids.downsample(errors, seed=1, count=3))
    assert [each.cases for each in replies[0].subsets] == [
        each.cases for each in replies[1].subsets
    ]


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("adaptive", {"outlier_rate": 0.05, "metric": "hamming", "parents": 3}),
        ("rds", {"refresh_interval": 5}),
        ("ids", {"outlier_rate": 0.1, "measure_rate": 0}),
    ],
)
def test_a_setting_without_effect_is_named(method, settings, client):
    for create in roids.Session, client.sessions.create:
        with pytest.warns(UserWarning, match=", ".join(settings)):
            session = create(n_cases=50, method=method, population_size=9, **settings)
    assert [each.code for each in session.warnings] == ["setting_ignored"]


@METHODS
@pytest.mark.parametrize("limit", [10, 70])
def test_instances_that_time_out_are_kept(method, limit):
    session = roids.Session(n_cases=100, method=method, seed=1)
    counts = picks(session, run_times(100, 10, limit), 20, 400)
    assert session.findings().wrong == []
    assert counts[:10].all()


def test_wrong_labels_get_no_more_than_their_share():
    rng = np.random.default_rng(0)
    heights, is_flipped = rng.normal(size=300), np.arange(300) < 15
    heights[15:30] = heights[:15]  # The same cases, rightly labelled.

    def errors(members, cases):
        says_yes = heights[cases] + rng.normal(0, 0.2, (len(members), len(cases))) > 0
        return says_yes != (heights > 0)[cases] ^ is_flipped[cases]

    counts = picks(roids.Session(n_cases=300, seed=1), errors, 50, 200)
    is_close = np.abs(heights) < 0.2
    assert counts[is_close].mean() > 3 * counts[~is_close].mean()
    assert counts[:15].sum() < 1.15 * counts[15:30].sum()


@pytest.mark.parametrize("n_members", [1, 2, 20])
def test_the_learnable_cases_get_more_picks_than_the_hopeless_or_the_easy(n_members):
    rng, chances = np.random.default_rng(0), np.repeat([0.5, 0, 1], [10, 10, 40])
    session = roids.Session(n_cases=60, size=3, direction="maximize", measure_rate=0, seed=1)
    counts = picks(session, lambda m, c: rng.random((len(m), len(c))) < chances[c], n_members, 300)
    assert counts[:10].mean() > 2 * counts[10:].mean()
    assert counts[10:20].sum() > 20


@pytest.mark.parametrize("transform", ["squared", "none"])
def test_wild_evaluations_make_no_case_wrong(transform):
    rng, session = np.random.default_rng(0), roids.Session(n_cases=300, transform=transform, seed=1)

    def values(members, cases):
        noise = rng.standard_t(2, (len(members), len(cases)))
        return noise if transform == "squared" else np.abs(noise)

    picks(session, values, 50, 300)
    assert session.findings().wrong == []


@pytest.mark.parametrize("n_parents", [2, 3, 8])
@pytest.mark.parametrize("transform", ["squared", "none"])
def test_outliers_are_excluded_and_a_wild_parent_decides_nothing(n_parents, transform):
    rng = np.random.default_rng(0)
    clean = rng.normal(0, 1, (n_parents, 400))
    dirty = clean + 40 * (np.arange(400) < 60)
    for residuals, outliers in (clean, set()), (dirty, set(range(60))):
        if n_parents > 2 or transform == "squared":
            residuals[0, 300:320] = 1e6
        sent = residuals if transform == "squared" else residuals**2
        reply = roids.downsample(sent, transform=transform, seed=1)
        assert outliers <= set(reply.excluded)
        assert len(reply.excluded) <= len(outliers) + 4
        assert reply.warnings == []


def test_passes_and_failures_exclude_nothing_and_raise_no_warning():
    failures = np.arange(100) < 10
    for errors in np.tile(failures, (3, 1)), np.zeros((3, 100)):
        reply = roids.downsample(errors, seed=1)
        assert (reply.excluded, reply.warnings) == ([], [])


def test_under_hamming_a_score_of_one_is_solved():
    scores = (np.random.default_rng(0).random((20, 60)) < 0.8).astype(float)

    def counts(**settings):
        own = {"metric": "hamming", "direction": "maximize", "seed": 1, **settings}
        session = roids.Session(n_cases=60, method="ids", **own)
        return picks(session, lambda m, c: scores[m][:, c], 20, 30).tolist()

    assert counts() == counts(solved_threshold=1)


def test_a_session_is_adaptive_unless_it_is_given_the_papers_settings():
    assert roids.Session(n_cases=50).settings.method == "adaptive"
    for own in {"population_size": 9}, {"outlier_rate": 0.1}:
        assert roids.Session(n_cases=50, **own).settings.method == "roids"


def test_findings_say_how_many_cases_were_examined():
    session = roids.Session(n_cases=20_000, transform="squared", seed=1)
    assert session.findings().examined == 0
    Toy(20_000).run(session, range(40))
    findings = session.findings()
    assert 10 * len(findings.wrong) < findings.examined < 5000
    assert findings.wrong


def test_minibatches_of_one_member_claim_no_saving():
    session = roids.Session(n_cases=150, size=3, direction="maximize", seed=1)
    picks(session, lambda members, cases: np.ones((1, len(cases))), 1, 60)
    assert (session.findings().evaluations, session.findings().saved) == (180, 0)


def test_under_lexicase_the_default_does_not_chase_the_outliers_that_it_cannot_see():
    errors = np.random.default_rng(0).random((8, 200))
    errors[::2, :20] *= 50  # Half of the parents have specialised on the outliers.
    reply = roids.downsample(errors, selection="lexicase", count=50, seed=1)
    picks = np.array([subset.cases for subset in reply.subsets])
    assert np.mean(picks < 20) < 0.15
    passes = (errors > 0.5).astype(int)
    informed = roids.downsample(passes, method="ids", seed=1).subsets
    assert roids.downsample(passes, selection="lexicase", seed=1).subsets == informed
