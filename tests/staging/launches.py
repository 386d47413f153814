"""What each sample launches."""
import struct

OUT, FIRST, SECOND = 0x7F3000000000, 0x7F3000200000, 0x7F3000400000


def packed(kind, values):
    return b"".join(struct.pack("<" + kind, *v if isinstance(v, tuple) else (v,)) for v in values)


def ints_but(count, index, value):
    return packed("i", (value if i == index else i for i in range(count)))


# Blocks, threads, parameters and memory, as each sample's main() sets them up.
LAUNCHES = {
    "bad_address": (3, 32, struct.pack("<QQiiQf", OUT, FIRST, 8, 32, SECOND, 1.5),
                    {OUT: bytes(384), FIRST: packed("f", (i / 2 for i in range(256))),
                     SECOND: ints_but(3, 1, 123456789)}),
    "misaligned": (1, 32, struct.pack("<QQi", OUT, FIRST, 12), {OUT: bytes(256), FIRST: b"abcdefghijkl" * 32}),
    "shared_overflow": (1, 32, struct.pack("<QQ", OUT, FIRST), {OUT: bytes(128), FIRST: ints_but(32, 9, 100000)}),
    "assert": (1, 32, struct.pack("<QQi", OUT, FIRST, 32), {OUT: bytes(128), FIRST: ints_but(32, 5, 4242)}),
    "trap": (1, 32, struct.pack("<QQ", OUT, FIRST), {OUT: bytes(128), FIRST: packed("I", [0xDEADBEEF])}),
    "hang": (2, 96, struct.pack("<QQi", OUT, FIRST, 7), {OUT: bytes(384), FIRST: packed("i", [6])}),
    "deep_stack": (1, 1, struct.pack("<QQ", OUT, FIRST), {OUT: bytes(8), FIRST: packed(
        "Qi4x", ((FIRST + 16 * (i + 1) if i < 11 else 0, 100 + i) for i in range(12)))}),
}
LATE_STOP = (1, 32, struct.pack("<3Q", OUT, FIRST, SECOND),
             {OUT: bytes(128), FIRST: bytes(128), SECOND: ints_but(32, 9, 123456789)})
PLANTED = (1, 1, struct.pack("<QQi3f", OUT, 0x10, 7, 0.5, -2.25, 1.5), {OUT: bytes(8)})
