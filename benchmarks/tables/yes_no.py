"""Cross-validated AUC on tables whose target has two classes."""

from benchmarks.tables.contest import Source, results

TUNING = (
    Source("carData", "TitanicSurvival", "survived"),
    Source("carData", "Mroz", "lfp", ("lwg",)),
    Source("MASS", "Pima.tr2", "type"),
)
KEPT = (
    Source("AER", "SwissLabor", "participation"),
    Source("AER", "HMDA", "deny"),
    Source("modeldata", "credit_data", "Status"),
)


def run() -> str:
    return results({"development tables": TUNING, "held-out tables": KEPT}, "AUC")
