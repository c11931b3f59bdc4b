import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from roids.data.files import FileLimits, FileTooLargeError, read_table
from roids.data.files.formats.parquet_pages import page_sizes


def written(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def thrift(number, length=4):
    """A positive integer in as many bytes as one of some millions takes."""
    digits = [(2 * number >> 7 * place) & 127 for place in range(length)]
    return bytes([digit | 128 for digit in digits[:-1]] + digits[-1:])


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("use_dictionary", [True, False])
def test_the_pages_add_up_to_what_an_honest_footer_says(version, use_dictionary):
    table = pa.table({"x": range(40_000), "y": [f"row {row}" for row in range(40_000)]})
    options = {"data_page_size": 20_000, "row_group_size": 20_000, "write_page_checksum": True}
    content = written(table, data_page_version=version, use_dictionary=use_dictionary, **options)
    metadata = pq.read_metadata(pa.BufferReader(content))
    claimed = sum(metadata.row_group(group).total_byte_size for group in range(2))
    assert sum(page_sizes(content, metadata)) == pytest.approx(claimed, rel=0.02)


@pytest.mark.parametrize(
    "header", [b"\x1c" * 300, b"\x19\xf5\xff\xff\x7f", b"\x05\x84\x80\x08\x02"]
)
def test_a_page_header_with_no_end_a_list_or_a_wrapped_field_is_refused(header):
    content = written(pa.table({"x": range(1000)}), use_dictionary=False)
    damaged = content[:4] + header + content[4 + len(header) :]
    with pytest.raises(ValueError, match="unknown field, or no end"):
        list(page_sizes(damaged, pq.read_metadata(pa.BufferReader(damaged))))


def test_a_footer_that_understates_its_size_does_not_pass_the_limit():
    table = pa.table({"x": [1.0] * 200_000, "y": [2.0] * 200_000})
    content = written(table, use_dictionary=False, compression="zstd")
    size = pq.read_metadata(pa.BufferReader(content)).row_group(0).total_byte_size
    content = content.replace(thrift(size), thrift(100))
    assert pq.read_metadata(pa.BufferReader(content)).row_group(0).total_byte_size == 100
    with pytest.raises(FileTooLargeError, match="unpacks to"):
        read_table(content, limits=FileLimits(most_bytes=10**6))
