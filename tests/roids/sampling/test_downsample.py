import numpy as np
import pytest

import roids

ERRORS = np.random.default_rng(0).random((5, 100))


def picks(errors=ERRORS, **options):
    reply = roids.downsample(errors, **{"seed": 7, "outlier_rate": 0.05, **options})
    return reply.subsets[0].cases, reply.excluded


def warning_codes(errors, **options):
    return [
        warning.code for warning in roids.downsample(errors, outlier_rate=0.05, **options).warnings
    ]


def test_rates_are_read_as_decimals():
    cases, excluded = picks(rate=0.29, outlier_rate=0.57)
    assert (len(cases), len(excluded)) == (29, 57)


@pytest.mark.parametrize(("n_cases", "rate"), [(1, 0.1), (2, 0.1), (50, 0.001)])
def test_a_subset_has_at_least_one_case(n_cases, rate):
    assert len(picks(ERRORS[:, :n_cases], rate=rate)[0]) == 1


def test_a_converged_population_gets_distinct_cases_with_no_lean():
    reply = roids.downsample(np.ones((5, 100)), method="ids", seed=1, count=2000)
    subsets = [tuple(subset.cases) for subset in reply.subsets]
    assert all(len(set(subset)) == 10 for subset in subsets)
    assert len(set(subsets)) == 2000
    counts = np.bincount(np.ravel(subsets))
    assert 150 < counts.min() <= counts.max() < 250


def test_ties_at_the_cut_follow_the_seed_with_a_warning():
    assert warning_codes(np.ones((2, 100))) == ["tie_at_cut"]
    assert np.mean([picks(np.ones((2, 100)), seed=seed)[1] for seed in range(200)]) == (
        pytest.approx(49.5, abs=3)
    )


def test_one_individuals_penalties_do_not_hide_the_true_outliers():
    errors = ERRORS.copy()
    errors[:, [3, 20, 50, 70, 99]] += 9
    errors[0, 5:11] = 1e6
    assert picks(errors, failure_threshold=1e6)[1] == [3, 20, 50, 70, 99]
    assert warning_codes(errors, failure_threshold=1e6) == ["failed_cases"]


@pytest.mark.parametrize("exponent", [1023, -990])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("transform", ["none", "squared"])
def test_scaling_by_a_power_of_two_changes_nothing(exponent, metric, transform):
    errors = np.where(ERRORS < 0.02, np.nan, ERRORS)
    options = {"metric": metric, "transform": transform}
    assert picks(np.ldexp(errors, exponent), **options) == picks(errors, **options)


def test_a_huge_outlier_does_not_flatten_the_rest():
    tame, wild = ERRORS.copy(), np.ldexp(ERRORS, -900)
    tame[:, 4], wild[:, 4] = 10, 1.7e308
    assert picks(wild) == picks(tame)


def test_a_residual_too_small_to_square_is_still_unsolved():
    solved_or_not = (ERRORS > 0.5) * 1.0
    options = {"method": "ids", "metric": "hamming", "transform": "squared"}
    assert picks(solved_or_not * 1e-200, **options) == picks(solved_or_not, **options)


def test_with_no_usable_individual_the_subset_is_random():
    nothing = [[None] * 100] * 2
    assert picks(nothing) == picks(None, method="rds", n_cases=100)
    assert warning_codes(nothing) == ["failed_cases", "no_usable_errors"]
    assert picks([*ERRORS, nothing[0]]) == picks()
    assert warning_codes([*ERRORS, nothing[0]]) == ["failed_cases", "dropped_individuals"]


def test_the_same_call_in_other_words_gives_the_same_subset():
    cases, excluded = picks()
    assert picks(seed="7") == picks(seed=np.int64(7)) == (cases, excluded)
    assert picks(ERRORS.T, layout="cases_by_individuals") == (cases, excluded)
    assert picks(-ERRORS, direction="maximize") == (cases, excluded)
    assert picks(index_base=1) == ([c + 1 for c in cases], [c + 1 for c in excluded])
    assert picks(outlier_rate=0) == picks(method="ids")


def test_count_gives_what_single_calls_give():
    subsets = roids.downsample(ERRORS, seed=7, outlier_rate=0.05, generation=3, count=4).subsets
    assert [(s.generation, s.cases) for s in subsets] == [
        (generation, picks(generation=generation)[0]) for generation in (3, 4, 5, 6)
    ]


def test_a_drawn_seed_is_echoed_and_repeats_the_subset():
    reply = roids.downsample(ERRORS)
    assert roids.downsample(ERRORS, **reply.settings.model_dump()) == reply


def test_the_callers_matrix_is_left_alone():
    errors = np.where(ERRORS < 0.1, np.nan, ERRORS)
    errors.setflags(write=False)
    assert picks(errors) == picks(errors.tolist())


@pytest.mark.parametrize(
    ("errors", "options", "code", "cause"),
    [
        ([[1, 2], [3]], {}, "invalid_errors", "row 1 has 1 values"),
        ([[1, 2], [3, "4"]], {}, "invalid_errors", "row 1 holds a value of type str"),
        ([1, 2], {}, "invalid_errors", "row 0 is not a list"),
        ([], {}, "invalid_errors", "empty"),
        ([[]], {}, "invalid_errors", "empty"),
        (np.ones((2, 2, 2)), {}, "invalid_errors", "3 dimensions"),
        (np.ones((2, 2), complex), {}, "invalid_errors", "complex"),
        ([[1, -2]], {}, "negative_errors", "individual 0 on case 1"),
        (ERRORS.T, {"n_cases": 100}, "shape_mismatch", "cases_by_individuals"),
        (ERRORS, {"size": 96, "outlier_rate": 0.05}, "subset_too_large", "only 95 of 100"),
        (None, {"n_cases": 5}, "errors_missing", "errors is missing"),
        (None, {"method": "rds"}, "n_cases_missing", "n_cases"),
        (ERRORS, {"size": 2, "rate": 0.1}, "invalid_request", "only one"),
        (ERRORS, {"rat": 0.1}, "invalid_request", "rat: there is no such setting"),
        (ERRORS, {"outlier_rate": 1}, "invalid_request", "outlier_rate"),
        (ERRORS, {"rate": float("nan")}, "invalid_request", "rate"),
        (ERRORS, {"seed": 2**53}, "invalid_request", "seed"),
        (ERRORS, {"seed": "\ud800"}, "invalid_request", "seed"),
        (ERRORS, {"generation": -1}, "invalid_request", "generation"),
    ],
)
def test_bad_input_is_refused_with_its_cause(errors, options, code, cause):
    with pytest.raises(roids.InvalidInputError, match=cause) as refusal:
        roids.downsample(errors, **options)
    assert refusal.value.code == code
