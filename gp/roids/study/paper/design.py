"""The study of the ROIDS paper (Geiger, Sobania, Briesch and Rothlauf): its design and results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from roids.data.problems.catalog import PROBLEMS
from roids.study.output.tables import MEAN_RANK, Published

SYNTHETIC = tuple(name for name, problem in PROBLEMS.items() if problem.kind == "synthetic")
REAL = tuple(name for name, problem in PROBLEMS.items() if problem.kind == "real")
FRIEDMAN = tuple(name for name in SYNTHETIC if name.startswith("friedman"))
GAMMA_LOW, GAMMA_DEFAULT = "γ = 0.025", "γ = 0.05"


@dataclass(frozen=True)
class Part:
    """One grid of problems and methods. `methods` has each one's sampling settings."""

    title: str
    problems: tuple[str, ...]
    methods: Mapping[str, Mapping[str, Any]]
    repetitions: int
    published: Published
    box_figures: str
    inclusion_figures: str | None


def _methods(*names: str) -> dict[str, dict[str, Any]]:
    return {name: {"method": name} for name in names}


def _table(methods: tuple[str, ...], rows: Mapping[str, str]) -> Published:
    return {name: dict(zip(methods, row.split(), strict=True)) for name, row in rows.items()}


_THREE, _FOUR = ("rds", "ids", "roids"), ("rds", "ids", "lof_ids", "roids")

# Medians as the paper prints them. A star marks a significant difference between ROIDS and IDS.
_TABLE_3 = {
    "nguyen6-even": "0.000 0.000 0.000",
    "nguyen6-even-outliers": "0.013 0.097 0.014*",
    "nguyen6-uneven": "0.001 0.000 0.000",
    "nguyen6-uneven-outliers": "0.059 0.160 0.058*",
    "friedman1": "4.625 5.824 5.558",
    "friedman1-outliers": "8.273 14.955 7.318*",
    "friedman2": "98.886 51.320 78.664",
    "friedman2-outliers": "209.587 994.823 261.759*",
    "friedman3": "0.051 0.030 0.047",
    "friedman3-outliers": "0.060 0.106 0.068*",
    MEAN_RANK: "1.8 2.2 1.6",
}
_TABLE_4 = {
    "airfoil": "36.599 34.462 32.412 31.132",
    "concrete": "63.467 60.646 64.826 60.531",
    "enh": "1.709 0.921 1.804 0.926",
    "housing": "44.202 50.183 46.105 47.080",
    "redwine": "0.424 0.426 0.421 0.420*",
    "yacht": "1.047 2.010 1.904 1.550*",
    MEAN_RANK: "2.5 3 2.8 1.7",
}

PARTS: Mapping[str, Part] = {
    "synthetic": Part(
        title="Synthetic problems (Table 3)",
        problems=SYNTHETIC,
        methods=_methods(*_THREE),
        repetitions=100,
        published=_table(_THREE, _TABLE_3),
        box_figures="Figures 3 and 4",
        inclusion_figures="Figures 1 and 2 (nguyen6), 10 to 12 (friedman with outliers)",
    ),
    "real": Part(
        title="Real problems (Table 4)",
        problems=REAL,
        methods=_methods(*_FOUR),
        repetitions=100,
        published=_table(_FOUR, _TABLE_4),
        box_figures="Figure 5",
        inclusion_figures="Figures 6 to 8 and 14 to 16",
    ),
    "ablation": Part(
        title="The outlier rate γ (Appendices A and B)",
        problems=FRIEDMAN + REAL,
        methods={f"γ = {rate}": {"outlier_rate": rate} for rate in (0.025, 0.05, 0.1)},
        repetitions=30,
        published={},
        box_figures="Figures 9 and 13",
        inclusion_figures=None,
    ),
}
