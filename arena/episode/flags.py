"""The rows that an agent has flagged."""

from collections.abc import Mapping

from msgspec import Struct

from arena.wire.records import Flag

_ROWS_A_BLOCK = 4096


class Flags(Struct, frozen=True):
    """Immutable. Adding a flag or looking for one costs the same however many came before."""

    latest: Flag | None = None
    earlier: "Flags | None" = None
    # By table and block of rows: one bit for each row.
    bits: Mapping[tuple[str, int], int] = {}

    def has(self, table: str, row: int) -> bool:
        block, place = divmod(row, _ROWS_A_BLOCK)
        return bool(self.bits.get((table, block), 0) >> place & 1)

    def adding(self, flag: Flag) -> "Flags":
        block, place = divmod(flag.row_id, _ROWS_A_BLOCK)
        key = flag.table, block
        return Flags(flag, self, {**self.bits, key: self.bits.get(key, 0) | 1 << place})

    def in_order(self) -> list[Flag]:
        found, flags = [], self
        while flags.latest is not None and flags.earlier is not None:
            found.append(flags.latest)
            flags = flags.earlier
        return found[::-1]


NO_FLAGS = Flags()
