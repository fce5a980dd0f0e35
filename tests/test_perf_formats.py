"""Every form of perf.data, from the writer in perfdata.py."""

import gzip
import json
import random
import struct

import pytest
from perfdata import CHAINS, DEFERRED, FIELD_BITS, IN_KERNEL, KERNEL, PLAIN, USER, Event, Recording
from support import fold, need, profmill, profmill_json, run


def small_recording(*events):
    recording = Recording(*events, hostname="host", release="6.1")
    recording.comm("app")
    for number, name in enumerate("abc"):
        recording.mmap(0x1000 * (number + 1), 0x1000, f"/nowhere/{name}")
    return recording


def busy_recording():
    rng, recording = random.Random(1), small_recording()
    for number in range(60):
        chain = [rng.randrange(0x1001, 0x4000) for _ in range(rng.randrange(1, 6))]
        recording.sample(chain[0], callchain=[USER, *chain], period=rng.randrange(1, 1000))
        if number % 7 == 0:
            recording.round()
    return recording


def records(path, *options, **run_options):
    result = profmill("events", "--json", path, *options, **run_options)
    return [json.loads(line) for line in result.stdout.splitlines()]


FORMS = [
    dict(pipe=True),
    dict(order=">"),
    dict(compress=81),
    dict(compress=83),
    dict(pipe=True, order=">", compress=83),
    dict(attr_size=64),
    dict(attr_size=200),
]


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_every_form_gives_identical_output(form, tmp_path):
    need("zstd")
    plain = busy_recording().write(tmp_path / "plain")
    other = busy_recording().write(tmp_path / "other", **form)
    for command in ("script", "fold"):
        expected = profmill(command, plain, text=False).stdout
        assert expected and profmill(command, other, text=False).stdout == expected
        for data in (other.read_bytes(), gzip.compress(other.read_bytes())):
            assert profmill(command, "-", input=data, text=False).stdout == expected


@pytest.mark.parametrize("form", [{}, dict(pipe=True), dict(killed=True)], ids=str)
def test_every_prefix_gives_a_prefix_of_the_samples(form, tmp_path):
    data, path = busy_recording().encode(**form), tmp_path / "cut"
    path.write_bytes(data)
    whole = [record for record in records(path) if record["type"] == "sample"]
    assert len(whole) == 60
    counts = []
    for size in range(0, len(data), 97):
        path.write_bytes(data[:size])
        result = profmill("events", "--json", path, status=None)
        assert result.returncode == 0 or (result.returncode == 1 and str(path) in result.stderr)
        samples = [
            one for one in map(json.loads, result.stdout.splitlines()) if one["type"] == "sample"
        ]
        assert [one["callchain"] for one in samples] == [
            one["callchain"] for one in whole[: len(samples)]
        ]
        assert "byte" in result.stderr or size % 8 == 0 or result.returncode
        counts.append(len(samples))
    assert counts == sorted(counts) and len(set(counts)) > 40


def test_every_sample_field_is_stepped_over(tmp_path):
    fields = tuple(name for name in FIELD_BITS if name != "weight_struct")
    event = Event(
        fields=fields,
        read_format=3,
        branch_type=1 << 17,
        regs_mask=3,
        regs_intr_mask=1,
        stack_size=16,
    )
    recording = small_recording(event)
    values = dict(
        read=[7, 8, 9],
        raw=b"abcde",
        branches=[(1, 2)],
        regs=[3, 4],
        stack=bytes(8),
        regs_intr=[5],
        aux=b"x",
    )
    recording.sample(
        0x1010, callchain=[USER, 0x1010], cpu=3, weight=11, code_page_size=4096, **values
    )
    for order in "<>":
        sample = records(recording.write(tmp_path / "all", order=order))[-1]
        assert (sample["cpu"], sample["weight"], sample["code_page_size"]) == (3, 11, 4096)


def test_time_order_forks_execs_and_remapped_ranges(tmp_path):
    recording = small_recording()
    start = recording.time

    def sample(after, pid=100, **others):
        recording.sample(
            0x1010, callchain=[USER, 0x1010], time=start + after, pid=pid, period=after, **others
        )

    # Each CPU's records are in order, but not those of all CPUs together.
    sample(1), sample(16, pid=200), sample(64, pid=200), sample(128, tid=101)
    recording.fork(100, pid=200, time=start + 2)
    recording.fork(100, pid=100, tid=101, time=start + 3)
    recording.mmap(0x1000, 0x100, "/nowhere/later", time=start + 4)
    sample(8)
    recording.comm("child", is_exec=True, pid=200, time=start + 20)
    recording.mmap(0x1000, 0x1000, "/nowhere/child", pid=200, time=start + 21)
    assert fold(recording.write(tmp_path / "data")) == {
        ("app", "[a]"): 1 + 16,
        ("app", "[later]"): 8 + 128,
        ("child", "[child]"): 64,
    }


def test_events_are_never_added_up_except_on_a_hybrid_cpu(tmp_path):
    names = ["cpu_core/cycles/", "cpu_atom/cycles/", "instructions"]
    events = [
        Event(name, ("identifier", *fields), type=0)
        for name, fields in zip(names, (CHAINS, CHAINS, PLAIN))
    ]
    recording = small_recording(*events)
    for event in (0, 0, 1, 1, 2, 2, 2):
        recording.sample(0x1010, event=event, period=10**event, callchain=[USER, 0x1010])
    path = recording.write(tmp_path / "data")
    result = profmill("fold", path)
    assert (
        result.stdout == "app;[a] 22\n"
        and "hybrid" in result.stderr
        and "instructions" in result.stderr
    )
    assert fold(path, "--event", "instructions") == {("app", "[a]"): 300}
    assert fold(path, "--event", "cpu_atom/cycles/") == {("app", "[a]"): 20}
    assert "instructions" in profmill("fold", path, "--event", "absent", status=1).stderr


def test_deferred_chains_join_their_samples(tmp_path):
    recording = small_recording()
    recording.kernel_mmap(0xFFFF000000000000, 1 << 30)
    for _ in range(2):
        recording.sample(
            0xFFFF000000000100, IN_KERNEL, callchain=[KERNEL, 0xFFFF000000000100, DEFERRED, 77]
        )
    recording.add(22, "QQQQ", 77, 2, 0x1010, 0x2010)
    ((stack, weight),) = fold(recording.write(tmp_path / "data")).items()
    assert stack[:3] == ("app", "[b]", "[a]") and len(stack) == 4 and weight == 2000


def test_lbr_call_stacks(tmp_path):
    recording = small_recording(Event(fields=(*CHAINS, "branches"), branch_type=1 << 11))
    recording.sample(
        0x1010, callchain=[USER, 0x1010], branches=[(0x2010, 0x1000), (0x3010, 0x2000)]
    )
    assert fold(recording.write(tmp_path / "data")) == {("app", "[c]", "[b]", "[a]"): 1000}


def test_payloads_and_unknown_records_are_skipped_and_counted(tmp_path):
    recording = small_recording()
    decoy = struct.pack("<IHH", 9, 2, 8) * 4
    recording.add_bare(71, "QQQIIII", len(decoy), 0, 0, 0, 0, 0, 0, payload=decoy)
    recording.add_bare(66, "II", len(decoy), 0, payload=decoy)
    recording.add_bare(250, "Q", 1)
    recording.add(2, "QQ", 1, 42)
    recording.add(5, "QQQ", 0, 1, 1)
    recording.features[77] = lambda to: bytes(8)
    recording.sample(0x1010, callchain=[USER, 0x1010])
    info = profmill_json("info", recording.write(tmp_path / "data"))
    keys = (
        "samples",
        "unknown_records",
        "unknown_features",
        "lost_samples",
        "throttlings",
        "hostname",
    )
    assert [info[key] for key in keys] == [1, 1, 1, 42, 1, "host"]
    assert "42" in profmill("fold", tmp_path / "data", "--strict", status=1).stderr


def test_header_only_reads_no_records(tmp_path):
    recording = small_recording()
    recording.records.append(lambda to: bytes(64))
    result = profmill("info", "--header-only", "--strict", recording.write(tmp_path / "data"))
    assert "host" in result.stdout and profmill("info", tmp_path / "data").stderr


def test_filters(tmp_path):
    recording = small_recording(Event(fields=(*CHAINS, "cpu")))
    recording.comm("worker", tid=101)
    recording.sample(0x1010, callchain=[USER, 0x1010, 0x2010], period=1, cpu=0, time=2 * 10**9)
    recording.sample(0x3010, callchain=[USER, 0x3010], period=2, cpu=1, tid=101, time=3 * 10**9)
    path = recording.write(tmp_path / "data")
    chosen = {
        "--tid=101": 2,
        "--pid=100": 3,
        "--comm=app": 1,
        "--cpu=1": 2,
        "--time=,2.5": 1,
        "--time=2.5,": 2,
    }
    chosen.update({"--focus=\\[b": 1, "--ignore=b|x": 2, "--weight=samples": 2})
    assert {option: sum(fold(path, option).values()) for option in chosen} == chosen
    assert [row["self"] for row in profmill_json("top", path, "--by", "cpu")["rows"]] == [2, 1]
    need("zstd")
    assert fold(path, run("zstd", "-q", path).args[-1] + ".zst") == fold(path) + fold(path)
