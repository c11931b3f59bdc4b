"""Cross-validated R² on tables whose target is a number."""

from benchmarks.tables.contest import Source, results

TUNING = (
    Source("palmerpenguins", "penguins", "body_mass_g"),
    Source("carData", "Salaries", "salary"),
    Source("datasets", "airquality", "Ozone"),
    Source("ggplot2", "mpg", "hwy", ("cty",)),
    Source("AER", "HousePrices", "price"),
)
KEPT = (
    Source("ISLR", "Carseats", "Sales"),
    Source("ISLR", "Credit", "Balance", ("ID",)),
    Source("ISLR", "Wage", "wage", ("logwage",)),
    Source("carData", "Prestige", "prestige"),
    Source("datasets", "ChickWeight", "weight", labels=("Chick", "Diet")),
)


def run() -> str:
    return results({"development tables": TUNING, "held-out tables": KEPT}, "R²")
