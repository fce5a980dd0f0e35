"""Writes perf.data in each of its forms, for what no real recording covers.

    recording = Recording()                       # or Recording(Event(...), ..., arch="aarch64")
    recording.comm("app")
    recording.mmap(0x400000, 0x1000, "/bin/app")  # or recording.map_elf(path)
    recording.sample(0x400010, callchain=[USER, 0x400010, 0x400120])
    recording.write(path, pipe=True, order=">", compress=81)

Records are encoded when written, so one recording can be had in every form. Each gets the next
time unless `time=` is given, and pid and tid 100 unless told.
"""

import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

KERNEL, USER, DEFERRED, HYPERVISOR, GUEST_KERNEL = (2**64 - n for n in (128, 512, 640, 32, 2176))
IN_KERNEL, IN_USER = 1, 2  # misc

# A sample's fields with their bits, in the order in which they are stored.
FIELD_BITS = dict(
    identifier=16, ip=0, tid=1, time=2, addr=3, id=6, stream_id=9, cpu=7, period=8, read=4,
    callchain=5, raw=10, branches=11, regs=12, stack=13, weight=14, weight_struct=24, data_src=15,
    transaction=17, regs_intr=18, phys_addr=19, cgroup=21, data_page_size=22, code_page_size=23,
    aux=20,
)  # fmt: skip
TRAILER = ("tid", "time", "id", "stream_id", "cpu", "identifier")
PLAIN = ("ip", "tid", "time", "period")
CHAINS = (*PLAIN, "callchain")
DWARF = (*CHAINS, "regs", "stack")

INHERIT, FREQ, SAMPLE_ID_ALL, EXCLUDE_CALLCHAIN_USER, WRITE_BACKWARD = (
    1 << bit for bit in (1, 10, 18, 22, 27)
)
STRING_FEATURES = dict(hostname=3, release=4, version=5, arch=6, cpu_description=8, cpu_id=9)


def padded(data, multiple=8):
    return data + bytes(-len(data) % multiple)


def c_string(text):
    return padded((text if isinstance(text, bytes) else str(text).encode()) + b"\0")


@dataclass
class Event:
    name: str = "cpu-clock"
    fields: tuple = CHAINS
    type: int = 1
    config: int = 0
    period: int = 1000
    flags: int = SAMPLE_ID_ALL
    read_format: int = 0
    branch_type: int = 0
    regs_mask: int = 0
    regs_intr_mask: int = 0
    stack_size: int = 8192
    max_stack: int = 0
    ids: list = field(default_factory=list)  # given by the recording if empty


class Encoder:
    """The layouts, in one byte order."""

    def __init__(self, order, attr_size):
        self.order, self.attr_size = order, attr_size

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        data = padded(c_string(text), 64)
        return self.pack("I", len(data)) + data

    def strings(self, texts):
        return self.pack("I", len(texts)) + b"".join(map(self.string, texts))

    def record(self, kind, misc, body):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def attr(self, event):
        sample_type = sum(1 << FIELD_BITS[name] for name in event.fields)
        # A big-endian compiler fills a word of bit fields from the top.
        flags = event.flags if self.order == "<" else int(f"{event.flags:064b}"[::-1], 2)
        data = self.pack("II", event.type, self.attr_size)
        data += self.words([event.config, event.period, sample_type, event.read_format, flags])
        data += self.words([0, 0, 0, event.branch_type, event.regs_mask])
        data += self.pack("IiQIH", event.stack_size, 0, event.regs_intr_mask, 0, event.max_stack)
        return data.ljust(self.attr_size, b"\0")[: self.attr_size]

    def field(self, name, event, values):
        value = values.get(name)
        if name == "tid":
            return self.pack("ii", values["pid"], value)
        if name == "cpu":
            return self.pack("II", value or 0, 0)
        if name in ("id", "identifier"):
            return self.words([values.get("id", event.ids[0])])
        if name == "period":
            return self.words([event.period if value is None else value])
        if name == "read":  # the words, as read_format lays them out
            return self.words(value)
        if name == "callchain":
            return self.words([len(value or ()), *(value or ())])
        if name == "raw":
            data = padded(bytes(4) + (value or b""))[4:]
            return self.pack("I", len(data)) + data
        if name == "branches":  # (from, to) pairs
            pairs = value or ()
            index = [0] * (event.branch_type >> 17 & 1)
            counters = [0] * len(pairs) * (event.branch_type >> 19 & 1)
            entries = [word for pair in pairs for word in (*pair, 0)]
            return self.words([len(pairs), *index, *entries, *counters])
        if name in ("regs", "regs_intr"):  # one value for each bit of the mask
            return self.words([values.get("abi", 2), *value] if value else [0])
        if name == "stack":
            if not value:
                return self.words([0])
            data = padded(value).ljust(event.stack_size, b"\0")
            return self.words([len(data)]) + data + self.words([len(value)])
        if name == "aux":
            return self.words([len(padded(value or b""))]) + padded(value or b"")
        return self.words([value or 0])

    def fields(self, names, event, values):
        return b"".join(self.field(name, event, values) for name in names if name in event.fields)


class Recording:
    def __init__(self, *events, arch="x86_64", **strings):
        """STRINGS are those of STRING_FEATURES."""
        self.events = list(events) or [Event()]
        for number, event in enumerate(self.events):
            event.ids = event.ids or [number + 1]
        self.strings = dict(strings, arch=arch) if arch else strings
        self.records = []  # functions from an Encoder to bytes
        self.features = {}  # by number, likewise
        self.build_ids = []
        self.time = 1_000_000_000

    def context(self, pid=100, tid=None, time=None, event=0, **others):
        if time is None:
            time = self.time = self.time + 1000
        return self.events[event], dict(others, pid=pid, tid=pid if tid is None else tid, time=time)

    def sample(self, ip, misc=IN_USER, **values):
        """VALUES are named as in FIELD_BITS, besides pid, event (an index) and abi."""
        event, values = self.context(ip=ip, **values)
        self.records.append(lambda to: to.record(9, misc, to.fields(FIELD_BITS, event, values)))

    def add(self, kind, layout, *items, tail=b"", misc=0, **values):
        """Any other record of the kernel's. A string among ITEMS names one of the trailer."""
        event, values = self.context(**values)
        items = [values[item] if isinstance(item, str) else item for item in items]
        trailer = TRAILER if event.flags & SAMPLE_ID_ALL else ()
        self.records.append(
            lambda to: to.record(
                kind, misc, to.pack(layout, *items) + tail + to.fields(trailer, event, values)
            )
        )

    def add_bare(self, kind, layout="", *items, tail=b"", payload=b"", misc=0):
        """A record of the recorder's own, without trailer. PAYLOAD lies outside its size."""
        self.records.append(
            lambda to: to.record(kind, misc, to.pack(layout, *items) + tail) + payload
        )

    def comm(self, name, is_exec=False, **values):
        self.add(3, "ii", "pid", "tid", tail=c_string(name), misc=is_exec << 13, **values)

    def fork(self, parent=100, parent_tid=None, kind=7, **values):
        items = ("pid", parent, "tid", parent_tid or parent, "time")
        self.add(kind, "iiiiQ", *items, **values)

    def exit(self, parent=1, **values):
        self.fork(parent, kind=4, **values)

    def mmap(self, start, size, path, offset=0, build_id=None, prot=5, misc=IN_USER, **values):
        layout, identity = "iiQQQ24sII", bytes(24)
        if build_id:
            identity, misc = bytes([len(build_id), 0, 0, 0]) + build_id, misc | 1 << 14
        items = ("pid", "tid", start, size, offset, identity, prot, 2)
        self.add(10, layout, *items, tail=c_string(path), misc=misc, **values)

    def kernel_mmap(self, start, size, path="[kernel.kallsyms]_text", offset=None, **values):
        items = (-1, 0, start, size, start if offset is None else offset)
        values.setdefault("time", 0)
        self.add(1, "iiQQQ", *items, tail=c_string(path), misc=IN_KERNEL, pid=-1, tid=0, **values)

    def map_elf(self, path, bias=0, recorded_as=None, **values):
        """Maps the executable segments of an ELF file at their own addresses plus BIAS."""
        listing = subprocess.run(["readelf", "-lW", path], capture_output=True, text=True).stdout
        for words in map(str.split, listing.splitlines()):
            if words[:1] == ["LOAD"] and "E" in "".join(words[6:-1]):
                offset, start, size = (int(words[i], 16) for i in (1, 2, 5))
                self.mmap(bias + start, size, recorded_as or path, offset, **values)

    def build_id(self, path, identity, misc=IN_USER):
        self.build_ids.append((path, identity, misc))

    def round(self):
        self.add_bare(68)

    def encoded_features(self, to, names):
        features = {STRING_FEATURES[name]: to.string(text) for name, text in self.strings.items()}
        if names:
            features[12] = to.pack("II", len(self.events), to.attr_size) + b"".join(
                to.attr(e) + to.pack("I", len(e.ids)) + to.string(e.name) + to.words(e.ids)
                for e in self.events
            )
        for path, identity, misc in self.build_ids:
            body = to.pack("i20sB3x", -1, identity, len(identity)) + c_string(path)
            features[2] = features.get(2, b"") + to.record(67, misc | 1 << 15, body)
        features.update({number: body(to) for number, body in self.features.items()})
        return dict(sorted(features.items()))

    def encode(self, pipe=False, order="<", compress=None, attr_size=128, names=True, killed=False):
        """COMPRESS is the type of the compressed records, 81 or 83."""
        to = Encoder(order, attr_size)
        data = b"".join(record(to) for record in self.records)
        if compress:
            data = compressed(to, data, compress)
        features = self.encoded_features(to, names)
        magic = b"PERFILE2" if order == "<" else b"2ELIFREP"
        if not pipe:
            return magic + self.file_body(to, data, features, killed)
        attrs = (to.record(64, 0, to.attr(event) + to.words(event.ids)) for event in self.events)
        build_ids = features.pop(2, b"")
        sections = (to.record(80, 0, to.words([n]) + body) for n, body in features.items())
        return b"".join([magic, to.words([16]), *attrs, *sections, build_ids, data])

    def file_body(self, to, data, features, killed):
        ids = attrs = b""
        for event in self.events:
            attrs += to.attr(event) + to.words([104 + len(ids), 8 * len(event.ids)])
            ids += to.words(event.ids)
        start = 104 + len(ids) + len(attrs)
        bits = sum(1 << number for number in features)
        head = [104, to.attr_size + 16, 104 + len(ids), len(attrs), start]
        head += [
            0 if killed else len(data),
            0,
            0,
            *(bits >> 64 * i & 2**64 - 1 for i in range(4)),
        ]
        table, offset = [], start + len(data) + 16 * len(features)
        for body in features.values():
            table += [offset, len(body)]
            offset += len(body)
        tail = b"" if killed else to.words(table) + b"".join(features.values())
        return to.words(head) + ids + attrs + data + tail

    def write(self, path, **form):
        Path(path).write_bytes(self.encode(**form))
        return path


def compressed(to, data, kind, chunk_size=333):
    """One zstd stream, cut without regard for the records in it."""
    stream = subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout
    chunks = (stream[at : at + chunk_size] for at in range(0, len(stream), chunk_size))
    if kind == 83:
        chunks = (to.words([len(chunk)]) + padded(chunk) for chunk in chunks)
    return b"".join(to.record(kind, 0, chunk) for chunk in chunks)
