"""The columns of a Parquet file."""

import re
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from roids.data.files.cells.grid import Cells, duration_cells
from roids.data.files.cells.spelling import PADDING
from roids.data.files.formats.parquet_pages import page_sizes
from roids.data.files.limits import FileLimits, FileTooLargeError
from roids.data.files.messages import unreadable

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read_columns(content: bytes, limits: FileLimits) -> tuple[list[str], list[Cells]]:
    """Names and cells. The index of a pandas frame comes first, as it does in a CSV file."""
    try:
        return _read(content, limits)
    except FileTooLargeError:
        raise
    except Exception as error:
        # Damage surfaces as Arrow's exceptions, and as OSError, KeyError, UnicodeError and more.
        raise unreadable("a Parquet file") from error


def _read(content: bytes, limits: FileLimits) -> tuple[list[str], list[Cells]]:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    n_rows = max(metadata.num_rows, sum(abs(group.num_rows) for group in groups))
    limits.check_cells(n_rows * metadata.num_columns, metadata.num_columns)
    n_bytes = sum(abs(group.total_byte_size) for group in groups)
    limits.check_bytes(n_bytes, "unpacks to")
    for n_bytes in accumulate(page_sizes(content, metadata)):
        limits.check_bytes(n_bytes, "unpacks to at least")

    # As a dictionary, a long text that fills a column is held once until its size is known.
    file = pq.ParquetFile(
        pa.BufferReader(content), read_dictionary=list(range(metadata.num_columns))
    )
    schema = file.schema_arrow
    wanted = list(dict.fromkeys(field.name for field in schema if _is_readable(field.type)))
    table = file.read(wanted, use_threads=False)
    table.validate(full=True)
    limits.check_bytes(sum(map(_text_bytes, table.columns)), "unpacks to")

    pandas = schema.pandas_metadata or {}
    index = pandas.get("index_columns", [])
    # Parquet has no type for categories, so they are noted beside the columns.
    written = pq.read_schema(pa.BufferReader(content))
    categories = {
        each.get("field_name")
        for each in pandas.get("columns", [])
        if each.get("pandas_type") == "categorical"
    } | {each.name for each in written if pa.types.is_dictionary(each.type)}
    names, columns = [], []
    for each in index:
        # pandas stores only the ends of a range. They are stale once another tool has cut rows.
        if isinstance(each, dict) and each["name"] is not None:
            steps = range(each["start"], each["stop"], each["step"])
            if len(steps) == len(table):
                names.append(str(each["name"]).strip(PADDING))
                columns.append(_cells(pa.array(steps)))
    copies = {name: iter(table.schema.get_all_field_indices(name)) for name in wanted}
    for field in sorted(schema, key=lambda field: field.name not in index):
        names.append("" if _UNNAMED_INDEX.fullmatch(field.name) else field.name.strip(PADDING))
        if _is_readable(field.type):
            cells = _cells(table.column(next(copies[field.name])))
            columns.append(cells._replace(are_labels=names[-1] != "" and field.name in categories))
        else:
            columns.append(Cells(pa.repeat(str(field.type).split("<")[0][:12], n_rows)))
    if len({len(column.text) for column in columns}) > 1:
        raise ValueError("the columns differ in length")
    return names, columns


def _is_readable(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return _is_numeric(kind) or any(
        test(kind)
        for test in (
            pa.types.is_string,
            pa.types.is_large_string,
            pa.types.is_string_view,
            pa.types.is_boolean,
            pa.types.is_null,
            pa.types.is_date,
            pa.types.is_timestamp,
            pa.types.is_time,
            pa.types.is_duration,
        )
    )


def _is_numeric(kind: Any) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _text_bytes(column: Any) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary.cast(pa.string())).take(chunk.indices)).as_py()
        or 0
        for chunk in column.chunks
    )


def _cells(column: Any) -> Cells:
    if pa.types.is_duration(column.type):
        return duration_cells(column.to_numpy())
    if not _is_numeric(column.type):
        return Cells(column.cast(pa.string()))
    if pa.types.is_decimal(column.type):
        # Arrow rounds to the nearest float from text, but not always from a decimal.
        column = column.cast(pa.string())
    stored = np.asarray(column.cast(pa.float64(), safe=False).to_numpy(), np.float64)
    return Cells(pa.nulls(len(column), pa.string()), stored)
