"""The paper's claims, each held against our results."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from roids.study.analysis.statistics import ALPHA, Summary
from roids.study.output.tables import Cell, Grid
from roids.study.paper.design import FRIEDMAN, GAMMA_DEFAULT, GAMMA_LOW, REAL, SYNTHETIC

_NOT_RUN = Summary({}, {}, {}, "")
# Given the problems that were run: whether the claim holds on them, and the evidence.
_Judge = Callable[[Summary, Sequence[str]], tuple[bool, str]]


def verdicts(summaries: Mapping[str, Summary]) -> Grid:
    """`summaries` is keyed like PARTS. A claim is judged on those of its problems that were run."""
    corrupted = [name for name in SYNTHETIC if name.endswith("-outliers")]
    clean = [name for name in SYNTHETIC if name not in corrupted]
    claims: list[tuple[str, str, Sequence[str], _Judge]] = [
        ("ROIDS is significantly better than IDS with outliers", "synthetic", corrupted, _better),
        ("ROIDS is never significantly worse than IDS without", "synthetic", clean, _never_worse),
        ("ROIDS has the best mean rank on the synthetic problems", "synthetic", SYNTHETIC, _first),
        ("ROIDS has the best mean rank on the real problems", "real", REAL, _first),
        ("ROIDS beats LOF+IDS on most real problems", "real", REAL, _beats_lof),
        (
            "A γ below the true share of outliers hurts",
            "ablation",
            [name for name in FRIEDMAN if name in corrupted],
            _low_gamma_hurts,
        ),
    ]
    rows = []
    for claim, part, problems, judge in claims:
        summary = summaries.get(part, _NOT_RUN)
        met = [p for p in problems if _is_complete(summary, p)]
        holds, evidence = judge(summary, met) if met else (False, "")
        verdict = ("holds" if holds else "does not hold") if met else "not run"
        notes = (
            [f"on {len(met)} of its {len(problems)} problems"]
            if 0 < len(met) < len(problems)
            else []
        )
        rows.append([Cell(claim), Cell(verdict, holds, notes), Cell(evidence)])
    caption = "The paper's claims. As in the paper, significant means an uncorrected p under 0.05."
    return Grid(caption, ["claim", "verdict", "evidence"], rows, n_text_columns=3)


def _is_complete(summary: Summary, problem: str) -> bool:
    return bool(summary.mean_ranks) and all(
        (problem, m) in summary.medians for m in summary.mean_ranks
    )


def _effect(summary: Summary, problem: str) -> float:
    """Of ROIDS against IDS, or that of a tie where the paper would not call it significant."""
    test = summary.comparisons[problem, "roids", "ids"]
    return test.effect if test.p < ALPHA else 0.5


def _better(summary: Summary, problems: Sequence[str]) -> tuple[bool, str]:
    better = [p for p in problems if _effect(summary, p) > 0.5]
    return len(better) == len(problems), _tally("significantly better", better, problems)


def _never_worse(summary: Summary, problems: Sequence[str]) -> tuple[bool, str]:
    worse = [p for p in problems if _effect(summary, p) < 0.5]
    return not worse, _tally("significantly worse", worse, problems)


def _first(summary: Summary, _problems: Sequence[str]) -> tuple[bool, str]:
    ranks = summary.mean_ranks
    evidence = ", ".join(f"{m} {ranks[m]:.2f}" for m in sorted(ranks, key=ranks.__getitem__))
    return all(ranks["roids"] < rank for m, rank in ranks.items() if m != "roids"), evidence


def _beats_lof(summary: Summary, problems: Sequence[str]) -> tuple[bool, str]:
    wins = _lower(summary, problems, "roids", "lof_ids")
    return 2 * len(wins) > len(problems), _tally("a lower median", wins, problems)


def _low_gamma_hurts(summary: Summary, problems: Sequence[str]) -> tuple[bool, str]:
    hurt = _lower(summary, problems, GAMMA_DEFAULT, GAMMA_LOW)
    what = f"a higher median with {GAMMA_LOW} than with {GAMMA_DEFAULT}"
    return len(hurt) == len(problems), _tally(what, hurt, problems)


def _lower(summary: Summary, problems: Iterable[str], method: str, rival: str) -> list[str]:
    medians = summary.medians
    return [p for p in problems if medians[p, method].median < medians[p, rival].median]


def _tally(what: str, found: Sequence[str], problems: Sequence[str]) -> str:
    text = f"{what} on {len(found)} of {len(problems)}"
    return f"{text}: {', '.join(found)}" if 0 < len(found) < len(problems) else text
