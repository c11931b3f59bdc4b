"""What a Parquet file really unpacks to.

The footer's sizes are only a claim. Arrow allocates what each page's own header says, and offers
no way to ask for that, so the headers are read here. They are in Thrift's compact protocol.
"""

from collections.abc import Iterator
from typing import Any

_LEAST_PAGE_BYTES = 256  # What a page counts as, to bound their number.
_MOST_HEADER_VALUES = 200
_UNPACKED_SIZE, _PACKED_SIZE = 2, 3  # Fields of a page's header.
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _STRUCT = (*range(1, 9), 12)


def page_sizes(content: bytes, metadata: Any) -> Iterator[int]:
    """Of all pages that the footer points to. Raises ValueError or IndexError for damage."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            position = chunk.data_page_offset
            if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < position:
                position = chunk.dictionary_page_offset
            end = position + chunk.total_compressed_size
            while 0 < position < end:
                header = _Header(content, position)
                fields = header.struct()
                unpacked, packed = fields[_UNPACKED_SIZE], fields[_PACKED_SIZE]
                if min(unpacked, packed) < 0:
                    raise ValueError("a page has a negative size")
                yield max(unpacked, _LEAST_PAGE_BYTES)
                position = header.position + packed


class _Header:
    def __init__(self, content: bytes, position: int) -> None:
        self._content = content
        self.position = position
        self._n_values = 0

    def struct(self) -> dict[int, int]:
        """Its 32-bit fields, by their numbers."""
        fields, number = {}, 0
        while tag := self._byte():
            self._n_values += 1
            if self._n_values > _MOST_HEADER_VALUES:
                raise ValueError("a page's header has no end")
            number = number + (tag >> 4) if tag >> 4 else self._signed()
            if not 0 < number < 100:  # Thrift would wrap it round, onto a field that counts.
                raise ValueError("a page's header has an unknown field")
            if tag & 15 == _I32:
                fields[number] = self._signed()
            else:
                self._skip(tag & 15)
        return fields

    def _skip(self, kind: int) -> None:
        if kind == _STRUCT:
            self.struct()
        elif kind in (_I16, _I64):
            self._unsigned()
        elif kind == _BINARY:
            length = self._unsigned()
            self.position += length
        elif kind in (_BYTE, _DOUBLE):
            self.position += 1 if kind == _BYTE else 8
        elif kind not in (_TRUE, _FALSE):
            raise ValueError("a page's header has a value of an unknown kind")

    def _signed(self) -> int:
        value = self._unsigned()
        return value >> 1 ^ -(value & 1)

    def _unsigned(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError("a number has no end")

    def _byte(self) -> int:
        self.position += 1
        return self._content[self.position - 1]
