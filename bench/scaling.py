"""Ten times the samples over the same stacks, from a file and from a compressed pipe."""

import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

import recordings
from harness import Bench, need

SAMPLE, FINISHED_ROUND, COMPRESSED, ATTR = 9, 68, 81, 64
TIME_OFFSET = 24  # in a sample that begins with its address and its ids


def record(kind: int, body: bytes = b"") -> bytes:
    return struct.pack("<IHH", kind, 0, 8 + len(body)) + body


def repeated(data: bytes, times: int) -> Iterator[bytes]:
    """The records, and then their samples again and again, each time later."""
    yield data
    again, offsets, at = bytearray(), [], 0
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        if kind == SAMPLE:
            offsets.append(len(again) + TIME_OFFSET)
        if kind in (SAMPLE, FINISHED_ROUND):
            again += data[at : at + size]
        at += size
    for _ in range(times - 1):
        for at in offsets:
            struct.pack_into("<Q", again, at, struct.unpack_from("<Q", again, at)[0] + 10**11)
        yield bytes(again)


def write_repeated(source: Path, path: Path, times: int, as_pipe: bool = False) -> Path:
    if path.exists():
        return path
    whole = source.read_bytes()
    attr_size, attrs, _, start, size = struct.unpack_from("<5Q", whole, 16)
    parts = repeated(whole[start : start + size], times)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        if as_pipe:
            file.write(b"PERFILE2" + struct.pack("<Q", 16))
            file.write(record(ATTR, whole[attrs : attrs + attr_size - 16]))
            packed = subprocess.check_output(["zstd", "-1"], input=b"".join(parts))
            file.writelines(
                record(COMPRESSED, packed[at : at + 60000]) for at in range(0, len(packed), 60000)
            )
        else:
            file.write(whole[:start])
            file.writelines(parts)
            growth = file.tell() - start - size
            count = int.from_bytes(whole[72:104], "little").bit_count()
            for offset, length in struct.iter_unpack("<QQ", whole[start + size :][: 16 * count]):
                file.write(struct.pack("<QQ", offset + growth, length))
            file.write(whole[start + size + 16 * count :])
            file.seek(48)
            file.write(struct.pack("<Q", size + growth))
    return partial.rename(path)


def run(bench: Bench) -> None:
    need("zstd")
    source = recordings.frame_pointers(bench)
    bench.heading("Ten times the samples of the -g recording, against once")
    for name, as_pipe in (("a file", False), ("a compressed pipe", True)):
        paths = [
            write_repeated(source, bench.work / f"times-{n}-{as_pipe:d}.data", n, as_pipe)
            for n in (1, 10)
        ]
        command = [str(bench.profmill), "fold", "--no-inline"]
        once, tenfold = (
            bench.measure([*command, "-"], path) if as_pipe else bench.measure([*command, path])
            for path in paths
        )
        bench.at_most(f"time of fold from {name}", tenfold.seconds, once.seconds, "s", 11)
        bench.at_most(f"memory of fold from {name}", tenfold.megabytes, once.megabytes, "MB", 1.5)
