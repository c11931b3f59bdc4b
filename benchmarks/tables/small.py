"""Cross-validated R² on small tables with categories, beside a linear model."""

from functools import partial

from benchmarks.kept import on_all_cores
from benchmarks.measure import table
from benchmarks.tables.contest import Source, scores

TUNING = (
    Source("MASS", "UScereal", "calories"),
    Source("carData", "States", "SATM", ("SATV",)),
    Source("MASS", "Cars93", "Price", ("Min.Price", "Max.Price", "Model", "Make")),
    Source("MASS", "birthwt", "bwt", ("low",), ("race",)),
    Source("datasets", "mtcars", "mpg", labels=("cyl", "gear")),
    Source("MASS", "cabbages", "VitC"),
    Source("carData", "Duncan", "prestige"),
    Source("MASS", "whiteside", "Gas"),
    Source("MASS", "survey", "Height"),
    Source("carData", "Leinhardt", "infant"),
    Source("MASS", "painters", "Expression"),
    Source("MASS", "anorexia", "Postwt"),
    Source("MASS", "crabs", "BD", ("index",)),
    Source("MASS", "quine", "Days"),
    Source("MASS", "UScrime", "y", labels=("So",)),
    Source("carData", "Angell", "moral"),
    Source("carData", "Moore", "conformity"),
    Source("datasets", "ToothGrowth", "len"),
    Source("datasets", "iris", "Sepal.Length"),
    Source("boot", "nuclear", "cost", labels=("pr", "ne", "ct", "bw", "pt")),
    Source("ISLR", "Hitters", "Salary"),
    Source("AER", "CASchools", "math", ("district", "school", "read")),
    Source("MASS", "cats", "Hwt"),
    Source("MASS", "cpus", "perf", ("name", "estperf")),
    Source("MASS", "genotype", "Wt"),
    Source("MASS", "oats", "Y"),
    Source("MASS", "Insurance", "Claims"),
    Source("carData", "Ornstein", "interlocks"),
    Source("carData", "Baumann", "post.test.3"),
    Source("carData", "Highway1", "rate"),
    Source("carData", "Ericksen", "undercount"),
    Source("DAAG", "possum", "totlngth", ("case",), ("site",)),
    Source("DAAG", "ais", "pcBfat"),
    Source("ISLR", "Auto", "mpg", ("name",), ("origin",)),
)
KEPT = (
    Source("MASS", "minn38", "f"),
    Source("MASS", "petrol", "Y", ("SG", "VP", "V10")),
    Source("MASS", "leuk", "time"),
    Source("MASS", "Pima.tr", "glu"),
    Source("carData", "Davis", "weight"),
    Source("carData", "Soils", "pH", ("Group", "Gp")),
    Source("carData", "UN", "lifeExpF"),
    Source("carData", "Wool", "cycles"),
    Source("datasets", "warpbreaks", "breaks"),
    Source("AER", "Journals", "subs", ("title", "publisher")),
    Source("Stat2Data", "Pulse", "Active", labels=("Smoke", "Sex")),
    Source("DAAG", "allbacks", "weight"),
)


def run() -> str:
    found = on_all_cores(partial(scores, names=["linear"]), KEPT)
    rows = [
        [source.name, "{} × {}".format(*source.load()[0].shape), f"{own:.3f}", f"{linear:.3f}"]
        for source, (own, linear, _) in zip(KEPT, found, strict=True)
    ]
    return table(["R²", "rows × columns", "ours", "linear"], rows)
