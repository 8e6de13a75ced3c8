#!/usr/bin/python3
"""Writes the fixtures in this folder: .npy files by NumPy, and PNGs without libpng."""
import struct
import zlib

import numpy as np


def save(name, array, version=None):
    with open(name + ".npy", "wb") as file:
        np.lib.format.write_array(file, np.asanyarray(array), version)


table = np.arange(6).reshape(2, 3)
record = np.dtype([("id", "u1"), ("position", "<f4", (2,)), ("inner", [("mass", "<i4")])], True)
save("float32", table.astype("<f4"))
save("version2", table.astype("<f4"), (2, 0))
save("version3", table.astype("<f4"), (3, 0))
save("big_endian", table.astype(">i2") - 2)
save("fortran", np.asfortranarray(np.arange(12, dtype=">f8").reshape(2, 3, 2)))
save("scalar", np.int32(7))
save("empty", np.zeros((0, 3), "<f4"))
save("bool", [True, False, True])
save("float16", np.array([0.5, -65504, 2.0**-24, np.inf], "<f2"))
save("complex", np.asfortranarray(np.array([[1 + 2j, 3 + 4j], [5 + 6j, 7 + 8j]], ">c8")))
save("int64", np.array([[1, -2], [2**31, 2**53 + 1]], "<i8"))
save("float64", [0.5, 0.1, np.nan, 1e30])
save("records", np.array([(1, (2, 3), (4,)), (5, (6, 7), (8,))], record))
save("objects", np.array([{}], object))
save("text", ["ab"])


def png(name, width, height, depth, colour, rows, chunks=(), interlaced=0):
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    with open(name + ".png", "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for kind, body in [(b"IHDR", header), *chunks, (b"IDAT", data), (b"IEND", b"")]:
            file.write(struct.pack(">I", len(body)) + kind + body)
            file.write(struct.pack(">I", zlib.crc32(kind + body)))


linear = [(b"gAMA", struct.pack(">I", 100000))]
png("grey", 3, 2, 8, 0, [[0, 51, 102], [153, 204, 255]], linear)
png("grey2bit", 4, 1, 2, 0, [[0b00011011]])
png("grey16", 2, 1, 16, 0, [[0x12, 0x34, 0xFF, 0xFF]])
png("grey_alpha", 2, 1, 8, 4, [[10, 255, 20, 128]])
png("rgb", 2, 1, 8, 2, [[255, 0, 0, 10, 20, 30]], linear)
png("palette", 2, 1, 4, 3, [[0x10]], [(b"PLTE", bytes([1, 2, 3, 4, 5, 6])), (b"tRNS", b"\x07")])
# The pixels 0 to 8, in the order of Adam7's passes.
png("interlaced", 3, 3, 8, 0, [[0], [2], [6, 8], [1], [7], [3, 4, 5]], interlaced=1)
