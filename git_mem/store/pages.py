"""Reading rows straight from the pages of a damaged SQLite file.

SQLite gives up on a table at its first bad page, and on the whole file if that is page 1. This
follows https://www.sqlite.org/fileformat2.html, and passes over whatever does not parse.
"""

import struct
from collections.abc import Iterator
from mmap import mmap

Value = int | float | str | bytes | None
# A row's id, which a WITHOUT ROWID table lacks, and its values in the order of the columns.
StoredRow = tuple[int | None, list[Value]]

_MAGIC = b"SQLite format 3\0"
_USUAL_PAGE_BYTES = 4096
_FILE_HEADER_BYTES = 100
_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_BYTES_OF_SERIAL_TYPE = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
_MALFORMED = (ValueError, IndexError, struct.error)


class PageReader:
    def __init__(self, data: mmap) -> None:
        self._data = data
        self._size = _USUAL_PAGE_BYTES
        self.format: int | None = None  # the file's `user_version`, if its header is there
        if len(data) > _FILE_HEADER_BYTES and data[: len(_MAGIC)] == _MAGIC:
            self._size = max(512, int.from_bytes(data[16:18]))
            self.format = int.from_bytes(data[60:64])
        self._seen: set[int] = set()
        self.faults = 0  # pages and rows that could not be read so far

    def tree(self, root: int) -> Iterator[StoredRow]:
        """The readable rows of the table that begins at the page `root`."""
        waiting = [root]
        while waiting:
            number = waiting.pop()
            try:
                if number in self._seen:
                    raise ValueError("two pages lead to the same one")
                self._seen.add(number)
                rows, children = self._page(number)
            except _MALFORMED:
                self.faults += 1
                continue
            yield from rows
            waiting += reversed(children)

    def strays(self) -> Iterator[StoredRow]:
        """The rows on the pages that `tree` has not reached, as those above them are lost."""
        for number in range(2, len(self._data) // self._size + 1):
            if number not in self._seen and self._data[(number - 1) * self._size] == _TABLE_LEAF:
                try:
                    yield from self._page(number)[0]
                except _MALFORMED:
                    continue

    def _bytes(self, number: int) -> bytes:
        page = self._data[(number - 1) * self._size : number * self._size]
        if number < 1 or len(page) < self._size:
            raise ValueError("the page is not in the file")
        return page

    def _page(self, number: int) -> tuple[list[StoredRow], list[int]]:
        """A page's rows, and the pages below it."""
        page = self._bytes(number)
        start = _FILE_HEADER_BYTES if number == 1 else 0
        kind, _, cells, _, _, last_child = struct.unpack_from(">BHHHBI", page, start)
        if kind not in (_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF):
            raise ValueError("the page is not part of a table")
        is_branch = kind in (_INDEX_BRANCH, _TABLE_BRANCH)
        rows = []
        children = []
        for offset in struct.unpack_from(f">{cells}H", page, start + (12 if is_branch else 8)):
            at = offset
            if is_branch:
                children.append(int.from_bytes(page[at : at + 4]))
                at += 4
            if kind != _TABLE_BRANCH:
                try:
                    rows.append(self._row(page, at, has_id=kind == _TABLE_LEAF))
                except _MALFORMED:
                    self.faults += 1
        if is_branch:
            children.append(last_child)
        return rows, children

    def _row(self, page: bytes, at: int, *, has_id: bool) -> StoredRow:
        length, at = _varint(page, at)
        row_id = None
        if has_id:
            row_id, at = _varint(page, at)
        if length > len(self._data) or (row_id or 0) >> 63:
            raise ValueError("no row is that long, or has such an id")
        here = self._bytes_on_the_page(length, has_id)
        record = bytearray(page[at : at + here])
        following = int.from_bytes(page[at + here : at + here + 4])
        while len(record) < length:
            overflow = self._bytes(following)
            record += overflow[4:]
            following = int.from_bytes(overflow[:4])
        return row_id, _values(bytes(record[:length]))

    def _bytes_on_the_page(self, length: int, has_id: bool) -> int:
        """The rest of a long row is on a chain of overflow pages."""
        most = self._size - 35 if has_id else (self._size - 12) * 64 // 255 - 23
        if length <= most:
            return length
        least = (self._size - 12) * 32 // 255 - 23
        fitting = least + (length - least) % (self._size - 4)
        return fitting if fitting <= most else least


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    start = header_end
    values = []
    while at < header_end:
        serial_type, at = _varint(record, at)
        size = (serial_type - 12) // 2 if serial_type >= 12 else _BYTES_OF_SERIAL_TYPE[serial_type]
        values.append(_value(serial_type, record[start : start + size]))
        start += size
    if start != len(record) or not values:
        raise ValueError("the values do not fill the row")
    return values


def _value(serial_type: int, data: bytes) -> Value:
    if serial_type == 0:
        return None
    if serial_type <= 6:
        return int.from_bytes(data, signed=True)
    if serial_type == 7:
        return float(struct.unpack(">d", data)[0])
    if serial_type <= 9:
        return serial_type - 8
    if serial_type % 2 == 0:
        return data
    if b"\0" in data:
        raise ValueError("no text is stored with a NUL, so its end has been zeroed")
    return data.decode()


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number at `at`, and where the next thing begins."""
    number = 0
    for end in range(at, at + 8):
        number = number << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return number, end + 1
    return number << 8 | data[at + 8], at + 9
