"""Makes clang pass over one record of a precompiled header.

The format is LLVM's "bitstream". Such a file names its own records, so no number here depends on clang's version.
"""

import mmap
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional, Tuple

MAGIC = b"CPCH"
END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, UNABBREVIATED = range(4)
LITERAL, FIXED, VARIABLE, ARRAY, CHARACTER, BLOB = range(6)
BLOCK_OF_NAMES, SET_BLOCK, SET_RECORD_NAME = 0, 1, 3
# The codes from 32 to 1023 take two chunks of six bits. clang has no record of the last, and ignores what it lacks.
TWO_CHUNKS, UNKNOWN_CODE, CODE_BITS = range(32, 1024), 0b011111_111111, 12

# An encoding, with its width or its value.
Operand = Tuple[int, int]


class Record(NamedTuple):
    code_bit: int
    code: int
    values: List[int]


class Reader:
    def __init__(self, data: mmap.mmap) -> None:
        self.data, self.bit = data, 8 * len(MAGIC)

    def fixed(self, width: int) -> int:
        byte, shift = divmod(self.bit, 8)
        if self.bit + width > 8 * len(self.data):
            raise IndexError("the file ends early")
        self.bit += width
        return int.from_bytes(self.data[byte : byte + 9], "little") >> shift & (1 << width) - 1

    def variable(self, width: int) -> int:
        value, shift, goes_on = 0, 0, 1 << width - 1
        while True:
            chunk = self.fixed(width)
            value, shift = value | (chunk & goes_on - 1) << shift, shift + width - 1
            if not chunk & goes_on:
                return value

    def align(self) -> None:
        self.bit += -self.bit % 32

    def block_header(self) -> Tuple[int, int, int]:
        """The block's id, the width of its entries' ids, and the bit after its end."""
        block, width = self.variable(8), self.variable(4)
        self.align()
        words = self.fixed(32)
        return block, width, self.bit + 32 * words

    def operand(self) -> Operand:
        if self.fixed(1):
            return LITERAL, self.variable(8)
        encoding = self.fixed(3)
        return encoding, self.variable(5) if encoding in (FIXED, VARIABLE) else 0

    def skip(self, operands: List[Operand]) -> None:
        for at, (encoding, width) in enumerate(operands):
            if encoding == ARRAY:
                for _ in range(self.variable(6)):
                    self.skip(operands[at + 1 :])
                return
            if encoding == BLOB:
                length = self.variable(6)
                self.align()
                self.bit += 8 * length
                self.align()
            elif encoding == VARIABLE and width:
                self.variable(width)
            else:
                self.bit += {FIXED: width, CHARACTER: 6}.get(encoding, 0)

    def records(self, width: int) -> Iterator[Record]:
        """The unabbreviated ones of the block at hand, without those of the blocks inside it."""
        abbreviations: List[List[Operand]] = []
        for entry in iter(lambda: self.fixed(width), END_BLOCK):
            if entry == ENTER_BLOCK:
                self.bit = self.block_header()[2]
            elif entry == DEFINE_ABBREVIATION:
                abbreviations.append([self.operand() for _ in range(self.variable(5))])
            elif entry == UNABBREVIATED:
                yield Record(
                    self.bit, self.variable(6), [self.variable(6) for _ in range(self.variable(6))]
                )
            else:
                self.skip(abbreviations[entry - UNABBREVIATED - 1])

    def top_blocks(self) -> Iterator[Tuple[int, Iterator[Record]]]:
        while self.bit + 32 <= 8 * len(self.data) and self.fixed(2) == ENTER_BLOCK:
            block, width, end = self.block_header()
            yield block, self.records(width)
            self.bit = end


def place_of(name: str, names: Iterator[Record]) -> Optional[Tuple[int, int]]:
    """The block and the code of the record with that name."""
    block = 0
    for record in names:
        if record.code == SET_BLOCK:
            block = record.values[0]
        elif record.code == SET_RECORD_NAME and record.values[1:] == list(name.encode()):
            return block, record.values[0]
    return None


def find(name: str, reader: Reader) -> Optional[Record]:
    place = None
    for block, records in reader.top_blocks():
        if block == BLOCK_OF_NAMES:
            place = place_of(name, records)
        elif place and block == place[0]:
            return next((record for record in records if record.code == place[1]), None)
    return None


def disable_record(path: Path, name: str) -> bool:
    """False, and the file is untouched, if it has no such record or is of another format."""
    with open(path, "r+b") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            try:
                record = find(name, Reader(data)) if data[: len(MAGIC)] == MAGIC else None
            except IndexError:
                return False
            if not record or record.code not in TWO_CHUNKS:
                return False
            byte, shift = divmod(record.code_bit, 8)
            around = int.from_bytes(data[byte : byte + 3], "little") & ~(
                (1 << CODE_BITS) - 1 << shift
            )
        file.seek(byte)
        file.write((around | UNKNOWN_CODE << shift).to_bytes(3, "little"))
    return True
