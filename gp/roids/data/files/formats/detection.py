"""Which format a file has. Its content decides, and never its name."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass

from roids.data.files.cells.grid import Grid
from roids.data.files.formats import arff, delimited
from roids.data.files.limits import FileLimits
from roids.data.files.messages import FileWarning, quoted, unreadable
from roids.errors import InvalidInputError

_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an xls workbook, or has a password",
    rb"%PDF-": "a PDF",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{]|\[\s*-?[0-9.]+\s*,[^\n]*\]\s*$)': "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "packed, but not with gzip",
}
# They are for host names and source code, and the first two take quadratic time.
_NO_FILE_ENCODINGS = re.compile(r"(?i).*(punycode|idna|escape).*")


@dataclass(frozen=True)
class Source:
    """A file, and what its content can't say: the encoding of text, or a workbook's sheet."""

    content: bytes
    encoding: str | None = None
    sheet: str | None = None


def unpacked(content: bytes, limits: FileLimits) -> bytes:
    limits.check_bytes(len(content))
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.most_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise unreadable("a gzip file") from None
    limits.check_bytes(len(content), "unpacks to at least")
    return content


def is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content)


def read_grid(source: Source, limits: FileLimits) -> tuple[Grid, list[FileWarning]]:
    """Of any unpacked file but Parquet."""
    for start, name in _OTHER_FORMATS.items():
        if re.match(start, source.content[:1024]):
            raise InvalidInputError(
                "unreadable_file", f"The file is {name}. Save its table as CSV, xlsx or Parquet."
            )
    if source.content.startswith(b"PK\x03\x04"):
        from roids.data.files.formats import workbook  # openpyxl is slow to import.

        return workbook.read_grid(source.content, source.sheet, limits)
    if source.sheet is not None:
        raise InvalidInputError(
            "unknown_sheet", "The file is no workbook, so it has no sheets. Leave sheet out."
        )
    text = _decoded(source.content, source.encoding or "utf-8")
    return (arff if arff.is_arff(text) else delimited).read_grid(text, limits), []


def _decoded(content: bytes, encoding: str) -> bytes:
    """As UTF-8, with no byte-order mark."""
    way_out = (
        "Give its encoding with the option encoding (--encoding), such as windows-1252 or utf-16, "
        'or save it as "CSV UTF-8".'
    )
    try:
        if _NO_FILE_ENCODINGS.fullmatch(encoding):
            raise LookupError
        text = content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        row = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        name = "UTF-8" if encoding == "utf-8" else encoding
        raise InvalidInputError("not_utf8", f"Row {row} is not {name} text. {way_out}") from None
    except (LookupError, ValueError):
        raise InvalidInputError(
            "unknown_encoding",
            f"There is no encoding {quoted(encoding)}. Give one such as windows-1252 or utf-16.",
        ) from None
    if b"\0" in text:
        row = text.count(b"\n", 0, text.index(b"\0")) + 1
        detail = f"The file is not plain text: row {row} has a NUL character. {way_out}"
        raise InvalidInputError("not_utf8", detail)
    return text
