"""Other people's data, which the benchmarks read from the folder that ROIDS_PROBLEMS_DIR names.

No benchmark downloads it. `python -m benchmarks.inputs` does, from pinned commits on GitHub:

    NAME.csv           the paper's six real tables, as credited in `roids.data.problems.sources`
    laws/fastsrb.yaml  FastSRB's laws (Martinek 2025, MIT)
    races/NAME.csv     six scenarios of ASlib (Bischl et al. 2016, GPLv3)
"""

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import arff
import httpx
import numpy as np

from roids.data.problems import catalog, real
from roids.data.problems.sources import SOURCES
from roids.data.table import Table

_FASTSRB = "viktmar/FastSRB/37e875830c621efd86b906bca44892dbc71ae534/src/expressions.yaml"
_ASLIB = "coseal/aslib_data/551b22beef8df17de59286b4822ef720e0aa4d6f"
_SCENARIOS = "IPC2018 MAXSAT-PMS-2016 OPENML-WEKA-2017 QBF-2016 SAT12-INDU SAT18-EXP"


def input_file(name: str) -> Path:
    """Ends the program if it is not there."""
    folder = os.environ.get("ROIDS_PROBLEMS_DIR")
    if folder and (path := Path(folder, name).expanduser()).is_file():
        return path
    raise SystemExit(
        f"This benchmark needs {name} in the folder that ROIDS_PROBLEMS_DIR names. Set that "
        "variable, and run `python -m benchmarks.inputs` to download the data into it."
    )


def problem_table(name: str, seed: int | str) -> Table:
    """As the library's, which would download a real problem."""
    if catalog.find_problem(name).kind == "real":
        input_file(f"{name}.csv")
    return catalog.problem_table(name, seed)


def download(folder: Path) -> None:
    """Whatever the folder lacks."""
    files: dict[str, tuple[str, Callable[[str], str]]] = {"laws/fastsrb.yaml": (_FASTSRB, str)}
    for source in SOURCES:
        files[f"{source.name}.csv"] = source.path, partial(_table, source)
    for name in _SCENARIOS.split():
        files[f"races/{name}.csv"] = f"{_ASLIB}/{name}/algorithm_runs.arff", _matrix
    for name, (origin, converted) in files.items():
        if not (path := folder / name).exists():
            print(url := f"{real.DOWNLOAD_ROOT}/{origin}", flush=True)
            text = converted(httpx.get(url, timeout=60).raise_for_status().text)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


def _table(source: real.Source, text: str) -> str:
    rows = [(*source.features, "target"), *filter(None, map(str.split, text.splitlines()))]
    return "".join(",".join(row) + "\n" for row in rows)


def _matrix(text: str) -> str:
    """A row for each algorithm and a column for each instance, with inf where a run failed."""
    runs = arff.loads(text)["data"]  # Instance, repetition, algorithm, result, …, status.
    _, rows = np.unique([run[2] for run in runs], return_inverse=True)
    _, columns = np.unique([run[0] for run in runs], return_inverse=True)
    matrix = np.full((rows.max() + 1, columns.max() + 1), np.inf)
    matrix[rows, columns] = [run[3] if run[-1] == "ok" else np.inf for run in runs]
    np.savetxt(written := io.StringIO(), matrix, "%.5g", ",")
    return written.getvalue()


if __name__ == "__main__":
    if not os.environ.get("ROIDS_PROBLEMS_DIR"):
        raise SystemExit("Set ROIDS_PROBLEMS_DIR to the folder that is to hold the data.")
    try:
        download(Path(os.environ["ROIDS_PROBLEMS_DIR"]).expanduser())
    except httpx.HTTPError as error:
        raise SystemExit(f"That file could not be fetched: {error}") from None
