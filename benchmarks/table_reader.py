"""Reading a CSV file of a million rows, beside the bare library call."""

import io

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measure import interleaved, isolated, ratios, spread, table
from roids.data.files import read_table

_ROWS = 1_000_000
_COLUMNS = 6
_ROUNDS = 5


def run() -> str:
    return table(
        [
            f"{_ROWS:,} rows × {_COLUMNS} columns, one core",
            "`pyarrow.csv.read_csv`, s",
            "`read_table`, s",
            "ratio",
        ],
        isolated(_rows),
    )


def _rows() -> list[list[str]]:
    values = np.random.default_rng(0).normal(0, 100, (_COLUMNS, _ROWS))
    return [_row("full precision", _csv(values)), _row("three decimals", _csv(values.round(3)))]


def _csv(columns: np.typing.NDArray[np.float64]) -> bytes:
    file = io.BytesIO()
    csv.write_csv(pa.table({f"x{index}": column for index, column in enumerate(columns)}), file)
    return file.getvalue()


def _row(label: str, content: bytes) -> list[str]:
    rivals = {
        "bare": lambda: csv.read_csv(pa.BufferReader(content)),
        "ours": lambda: read_table(content),
    }
    interleaved(rivals, 1)
    bare, ours = interleaved(rivals, _ROUNDS).values()
    label = f"{label}, {len(content) / 1e6:.0f} MB"
    return [label, spread(bare), spread(ours), f"**{ratios(ours, bare)}**"]
