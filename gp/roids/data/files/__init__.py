"""Tables from files, as people save them: delimited text, xlsx, Parquet and ARFF.

Arrow and openpyxl are slow to import, and most processes never read a file, so the modules that
need them are imported where they are used.
"""

from roids.data.files.limits import FileLimits, FileTooLargeError
from roids.data.files.messages import FileWarning
from roids.data.files.reading import FileTable, Preview, preview_columns, read_table

__all__ = [
    "FileLimits",
    "FileTable",
    "FileTooLargeError",
    "FileWarning",
    "Preview",
    "preview_columns",
    "read_table",
]
