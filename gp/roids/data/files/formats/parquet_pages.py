"""What a Parquet file really unpacks to.

The footer's sizes are only a claim. Arrow allocates what each page's own header says, and offers
no way to ask for that, so the headers are read here. They are in Thrift's compact protocol.
"""

import io
from collections.abc import Iterator
from typing import Any

from thrift.protocol.TCompactProtocol import TCompactProtocol, readVarint
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

_LEAST_PAGE_BYTES = 256  # What a page counts as, to bound their number.
_MOST_HEADER_VALUES = 200
_UNPACKED_SIZE, _PACKED_SIZE = 2, 3  # Fields of a page's header.


def page_sizes(content: bytes, metadata: Any) -> Iterator[int]:
    """Of all pages that the footer points to. Damage raises one of many exceptions."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            position = chunk.data_page_offset
            if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < position:
                position = chunk.dictionary_page_offset
            end = position + chunk.total_compressed_size
            while 0 < position < end:
                rest = TMemoryBuffer(content, position)
                fields = _integers(TCompactProtocol(rest), iter(range(_MOST_HEADER_VALUES)))
                unpacked, packed = fields[_UNPACKED_SIZE], fields[_PACKED_SIZE]
                if min(unpacked, packed) < 0:
                    raise ValueError("a page has a negative size")
                yield max(unpacked, _LEAST_PAGE_BYTES)
                position = rest.cstringio_buf.tell() + packed


def _integers(protocol: Any, budget: Iterator[int]) -> dict[int, int]:
    """A struct's 32-bit fields, by their numbers. Thrift's own `skip` has no limit on values."""
    fields: dict[int, int] = {}
    protocol.readStructBegin()
    for _ in budget:
        _name, kind, number = protocol.readFieldBegin()
        if kind == TType.STOP:
            protocol.readStructEnd()
            return fields
        # Arrow would wrap a large number round, onto a field that counts.
        if not 0 < number < 100 or kind in (TType.LIST, TType.SET, TType.MAP):
            break
        if kind == TType.I32:
            fields[number] = protocol.readI32()
        elif kind == TType.STRUCT:
            _integers(protocol, budget)
        elif kind == TType.STRING:  # Skipped unread, since it may be long.
            protocol.trans.cstringio_buf.seek(readVarint(protocol.trans), io.SEEK_CUR)
        else:
            protocol.skip(kind)
        protocol.readFieldEnd()
    raise ValueError("a page's header has an unknown field, or no end")
