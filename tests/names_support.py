"""For the tests of names: recordings that are made up, to hit exact addresses."""

import json
import re
import struct

from support import PROGRAMS, compile_program, need, profmill, run

SOURCES = PROGRAMS / "names"
CHAIN = [SOURCES / "chain_main.c", SOURCES / "chain_work.c"]
HEAVY = ["heavy", "triple", "spin"]
# Above the largest pid that Linux hands out, so that no running process is ever looked into.
PID = 5_000_000
BASE = 0x7F0000000000
KERNEL, USER, HAS_BUILD_ID = 1, 2, 1 << 14


class Recording:
    """A perf.data file whose samples have an address, a thread, a time and a period."""

    def __init__(self, path, pid=PID):
        self.path, self.records, self.time, self.pid = path, [], 0, pid

    def add(self, kind, misc, body):
        body += bytes(-len(body) % 8)
        self.records.append(struct.pack("<IHH", kind, misc, 8 + len(body)) + body)

    def map(self, name, start, size, offset=0, build_id="", inode=0, mode=USER):
        pid = -1 if mode == KERNEL else self.pid
        identity = struct.pack("<8xQ8x", inode)
        if build_id:
            identity = struct.pack("<B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
        body = struct.pack("<iiQQQ24sII", pid, pid, start, size, offset, identity, 5, 2)
        self.add(10, mode | (HAS_BUILD_ID if build_id else 0), body + bytes(f"{name}\0", "utf-8"))
        return self

    def sample(self, *addresses, mode=USER, time=None):
        for address in addresses:
            self.time = time or self.time + 1
            self.add(9, mode, struct.pack("<QiiQQ", address, self.pid, self.pid, self.time, 1))
        return self

    def write(self):
        data = b"".join(self.records)
        attribute = struct.pack("<IIQQQ", 1, 128, 0, 1, 0x107).ljust(128 + 16, b"\0")
        start = 104 + len(attribute)
        sizes = (104, len(attribute), 104, len(attribute), start, len(data))
        self.path.write_bytes(b"PERFILE2" + struct.pack("<6Q48x", *sizes) + attribute + data)
        return self.path

    def look_up(self, *options, **run_options):
        """The frames of each sample, outermost first, and the warnings about files."""
        result = profmill("script", "--json", self.write(), *options, **run_options)
        frames = [json.loads(line)["frames"][::-1] for line in result.stdout.splitlines()]
        return frames, [line for line in result.stderr.splitlines() if "was not used" in line]

    def names(self, *options, **run_options):
        """The same, as names alone and without the warnings."""
        return names_of(self.look_up(*options, **run_options)[0])


def names_of(samples):
    return [[frame["name"] for frame in frames] for frames in samples]


def build_id(elf):
    need("readelf")
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", elf).stdout)
    return found[1] if found else ""


def symbols(elf):
    """Start and size by name, without any Thumb bit."""
    need("llvm-nm")
    rows = [line.split() for line in run("llvm-nm", "-PS", elf).stdout.splitlines()]
    return {row[0]: (int(row[2], 16), int(row[3], 16)) for row in rows}


def addresses_in(elf, function):
    start, size = symbols(elf)[function]
    return range(start, start + size)


def recording_of(elf, addresses, name=None, pid=PID, **identity):
    """Maps a file's code as the kernel would, and has a sample at each link-time address."""
    need("readelf")
    pattern = r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) R.E"
    segment = re.search(pattern, run("readelf", "-lW", elf).stdout)
    offset, start, size = (int(number, 16) for number in segment.groups())
    slack = offset % 4096
    identity.setdefault("build_id", build_id(elf))
    recording = Recording(elf.parent / "perf.data", pid)
    length = (slack + size + 4095) // 4096 * 4096
    recording.map(name or elf, BASE, length, offset - slack, **identity)
    return recording.sample(*(BASE + slack + address - start for address in addresses))


def build_chain(output, *flags, compiler="gcc"):
    return compile_program(output, CHAIN[0], CHAIN[1], "-O2", "-g", *flags, compiler=compiler)


def split_off_debug_file(elf, debug, *options):
    need("objcopy")
    debug.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", elf, debug)
    run("objcopy", "--strip-all", *options, elf)


def path_by_id(directory, identity, suffix=""):
    path = directory / ".build-id" / identity[:2] / (identity[2:] + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def line_of(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)
