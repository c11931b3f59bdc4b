import csv
import io
import math
from dataclasses import replace

import numpy as np
import pytest

from roids.study.analysis.results import StudyResults, Trial
from roids.study.analysis.statistics import holm, summarize
from roids.study.analysis.verdicts import overall_verdict
from roids.study.output import exports
from roids.study.output.tables import grids
from roids.study.paper.claims import verdicts
from roids.study.paper.design import PARTS


def study_of(errors):
    """From {(problem, method): test errors}."""
    trials = [
        Trial(problem, method, number, number, "id", "succeeded", test_mse=error, formula="-x0")
        for (problem, method), each in errors.items()
        for number, error in enumerate(each)
    ]
    problems, methods = (list(dict.fromkeys(names)) for names in zip(*errors, strict=True))
    return StudyResults("study", problems, methods, max(map(len, errors.values())), trials)


def test_separate_samples_of_five_get_the_exact_p_value():
    summary = summarize(study_of({("a", "ids"): [6, 7, 8, 9, 10], ("a", "roids"): [1, 2, 3, 4, 5]}))
    test = summary.comparisons["a", "roids", "ids"]
    assert (test.effect, test.better) == (1, "roids")
    assert test.p == pytest.approx(2 / math.comb(10, 5))


def test_the_effect_is_the_share_of_pairs_won_with_ties_as_half():
    summary = summarize(study_of({("a", "first"): [1, 3, 5], ("a", "second"): [3, 4]}))
    assert summary.comparisons["a", "first", "second"].effect == pytest.approx(3.5 / 6)


def test_equal_errors_are_no_evidence():
    (test,) = summarize(study_of({("a", "x"): [0] * 9, ("a", "y"): [0] * 9})).comparisons.values()
    assert (test.p, test.effect) == (1, 0.5)


def test_holm_steps_down_and_never_falls():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]) == [1, 1]


def test_every_pair_is_tested_and_better_follows_the_correction_for_all_tests():
    errors = {(p, "roids"): [1, 2, 3, 4, 5] for p in "abc"}
    errors |= {(p, m): [6, 7, 8, 9, 10] for p in "abc" for m in ("ids", "rds")}
    study = study_of(errors)
    tests = summarize(study).comparisons
    assert {key[1:] for key in tests} == {("roids", "ids"), ("roids", "rds"), ("ids", "rds")}
    test = tests["b", "roids", "rds"]
    assert (test.p_holm, test.p_corrected) == pytest.approx((3 * 2 / 252, 9 * 2 / 252))
    assert test.better is None
    text = exports.markdown(grids(study, summarize(study)))
    assert "| b | roids against rds | not significant | 0.0079 | 0.071 | 1.00 |" in text


LOW, MIDDLE, HIGH = (np.arange(10.0) + start for start in (0, 20, 40))


@pytest.mark.parametrize(
    ("roids", "ids", "rds", "words"),
    [
        (HIGH, MIDDLE, LOW, "The winner is rds: it is significantly better than roids and ids."),
        (HIGH, LOW + 1, LOW, "rds has the lowest median, and is significantly better than roids, "),
        (LOW, LOW, HIGH, "No winner: roids and ids share the lowest median."),
        ([1, 2], [3, 4], [5, 6], "With so few runs, no difference can be significant."),
        ([None], [None], [None], "every method failed"),
    ],
)
def test_the_verdict_names_a_winner_only_if_it_beats_all_others(roids, ids, rds, words):
    study = study_of({("a", "roids"): roids, ("a", "ids"): ids, ("a", "rds"): rds})
    assert words in overall_verdict(study, summarize(study))


def test_the_verdict_on_several_problems_counts_the_wins():
    errors = {(p, "x"): LOW for p in "abc"} | {(p, "y"): HIGH for p in "ab"} | {("c", "y"): LOW + 1}
    study = study_of(errors)
    assert overall_verdict(study, summarize(study)) == (
        "Of 3 problems, x wins 2 and 1 has no clear winner. The best mean rank is that of x: 1.00."
    )


def test_exports_say_which_runs_are_missing_or_failed():
    study = replace(study_of({("a", "x"): [1, 2], ("a", "y"): [3, 4, None]}), repetitions=30)
    summary = summarize(study)
    tables = [write(grids(study, summary)) for write in (exports.markdown, exports.latex)]
    sheets = [exports.summary_csv([(study, summary)]), exports.pairs_csv(study, summary)]
    for text in tables + sheets:
        assert "unfinished: the figures rest on 5 of its 60 runs. 1 of 5 runs failed" in text
    for text in tables:
        assert "2 of 30 runs" in text
        assert "1 of 3 failed" in text
    rows = csv.DictReader(io.StringIO(sheets[0]))
    counts = [(row["runs"], row["planned_runs"], row["failed_runs"]) for row in rows]
    assert counts == [("2", "30", "0"), ("3", "30", "1")]


def test_the_interval_of_a_median_is_near_the_binomial_one():
    # Of 101 distinct values, the order statistics 41 and 61 bound the median with 95%.
    median = summarize(study_of({("a", "m"): np.arange(1.0, 102)})).medians["a", "m"]
    assert (median.runs, median.median) == (101, 51)
    assert (median.low, median.high) == pytest.approx((41, 61), abs=1)


def test_a_failed_run_counts_as_the_worst():
    summary = summarize(study_of({("a", "x"): [1, None, None], ("a", "y"): [7, 8, None]}))
    assert [summary.medians["a", m].median for m in "xy"] == [math.inf, 8]
    assert summary.mean_ranks == {"x": 2, "y": 1}


def test_mean_ranks_share_ties_and_skip_a_problem_that_a_method_has_not_met():
    errors = {("a", "x"): [1], ("a", "y"): [2], ("b", "x"): [3], ("b", "y"): [3], ("c", "y"): [0]}
    assert summarize(study_of(errors)).mean_ranks == {"x": 1.25, "y": 1.75}


def as_published(part):
    return {
        (problem, method): float(median.rstrip("*")) + np.linspace(-1e-4, 1e-4, 9)
        for problem in PARTS[part].problems
        for method, median in PARTS[part].published[problem].items()
    }


def test_the_papers_medians_give_its_mean_ranks_on_the_real_problems():
    ranks = summarize(study_of(as_published("real"))).mean_ranks
    assert [round(rank, 1) for rank in ranks.values()] == [2.5, 3, 2.8, 1.7]


def test_verdicts_follow_the_results():
    def judged(errors):
        summaries = {part: summarize(study_of(each)) for part, each in errors.items()}
        return [(row[1].text, row[2].text) for row in verdicts(summaries).rows]

    errors = {part: as_published(part) for part in ("synthetic", "real")}
    assert judged(errors) == [
        ("holds", "significantly better on 5 of 5"),
        ("does not hold", "significantly worse on 2 of 5: friedman2, friedman3"),
        ("holds", "roids 1.75, rds 1.90, ids 2.35"),
        ("holds", "roids 1.67, rds 2.50, lof_ids 2.83, ids 3.00"),
        ("holds", "a lower median on 5 of 6: airfoil, concrete, enh, redwine, yacht"),
        ("not run", ""),
    ]
    inverted = {
        part: {key: -values for key, values in each.items()} for part, each in errors.items()
    }
    assert {verdict for verdict, _ in judged(inverted)[:5]} == {"does not hold"}


def test_names_stay_text_in_every_export():
    study = study_of({("=1+1", r"<b>|a_b$\x"): [1, 2], ("=1+1", "@b"): [3, 4]})
    summary = summarize(study)
    for text in (exports.runs_csv(study.trials), exports.summary_csv([(study, summary)])):
        rows = list(csv.DictReader(io.StringIO(text)))
        assert {(row["problem"], row["method"]) for row in rows} == {
            ("'=1+1", r"<b>|a_b$\x"),
            ("'=1+1", "'@b"),
        }
    assert ",(-x0)" in exports.runs_csv(study.trials)
    assert r"| problem | \<b\>\|a_b\$\\x | @b |" in exports.markdown(grids(study, summary))
    assert r"\textless{}b\textgreater{}\textbar{}a\_b\$\textbackslash{}x & @b" in exports.latex(
        grids(study, summary)
    )
