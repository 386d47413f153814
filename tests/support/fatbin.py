"""Writes fatbins, as format/fatbin.md describes them. tests/peers has nvcc's own."""
import struct

from .cubin import Cubin

PTX, CUBIN = 1, 2


def lz4_block(data):
    """One run of literals."""
    return b"\xf0" + b"\xff" * ((len(data) - 15) // 255) + bytes([(len(data) - 15) % 255]) + data


def zstd_frame(data):
    """One raw block."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + (len(data) << 3 | 1).to_bytes(3, "little") + data


PACKINGS = {"plain": (0, bytes), "lz4": (0x2000, lz4_block), "zstd": (0x8000, zstd_frame)}


def entry(data, packing="plain", kind=CUBIN, sm=None, unpacked_size=None):
    flag, pack = PACKINGS[packing]
    payload = pack(bytes(data))
    padded = payload + bytes(-len(payload) % 8)
    return struct.pack("<HHIQ6I3Q8x", kind, 0x101, 72, len(padded), len(payload) if flag else 0, 0, 0x10008,
                       sm or Cubin(data).sm, 0, 0, 0x11 | flag, 0, unpacked_size or (len(data) if flag else 0)) + padded


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)
