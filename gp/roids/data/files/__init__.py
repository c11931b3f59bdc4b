"""Tables from files: delimited text, xlsx and Parquet, as people save them."""

from roids.data.files.limits import FileLimits, FileTooLargeError
from roids.data.files.messages import FileWarning
from roids.data.files.prediction import FileFeatures, read_features
from roids.data.files.preview import ColumnPreview, preview_columns
from roids.data.files.training import FileTable, read_table

__all__ = [
    "ColumnPreview",
    "FileFeatures",
    "FileLimits",
    "FileTable",
    "FileTooLargeError",
    "FileWarning",
    "preview_columns",
    "read_features",
    "read_table",
]
