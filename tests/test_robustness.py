"""Damage, limits, and a machine that lets us down."""

import gzip
import os
import random
import re
import resource
import signal
import subprocess
import sys

import pytest
from builds import release_build
from perfdata import USER, Recording
from support import BUILD, PROFMILL, ROOT, compile_program, fold, need, profmill, record, run
from test_perf_formats import busy_recording

SOURCES = "perf script folded pprof redox harvey oprofile core".split()
TARGETS = [*SOURCES, *"dwarf elf gdb jitdump listing perf_map symbols unwind".split()]


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    need("arm-none-eabi-gcc", "riscv64-unknown-elf-gcc", "clang", "zstd")
    folder = tmp_path_factory.mktemp("seeds")
    run(sys.executable, ROOT / "fuzz/seeds.py", folder)
    return folder


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(len(data))
        data[at : at + 4] = rng.choice(
            [b"\xff" * 4, bytes(4), b"\xff\xff\xff\x7f", rng.randbytes(4), b"9" * 30]
        )
    return data


@pytest.mark.parametrize("target", TARGETS)
def test_replay(target, seeds, tmp_path):
    """The seeds, what fuzzing has found, and some seeded damage."""
    if not (BUILD / "fuzz" / target).exists():
        pytest.skip("the fuzz targets are built only with sanitizers")
    rng, inputs = random.Random(1), sorted((seeds / target).iterdir())
    for number in range(100):
        (tmp_path / str(number)).write_bytes(damaged(rng, rng.choice(inputs).read_bytes()))
    inputs += [*ROOT.glob(f"fuzz/findings/{target}-*"), *tmp_path.iterdir()]
    assert len(run(BUILD / "fuzz" / target, *inputs).stdout.splitlines()) == len(inputs)


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def run_capped(*words, **options):
    program = release_build() / "profmill"
    result = run(
        program,
        *words,
        status=None,
        timeout=60,
        preexec_fn=lambda: (limit(resource.RLIMIT_AS, 1 << 30)(), limit(resource.RLIMIT_CPU, 5)()),
        **options,
    )
    assert result.returncode in (0, 1) and "out of memory" not in result.stderr, (
        words,
        result.stderr[-500:],
    )
    return result


@pytest.mark.parametrize("source", SOURCES)
def test_damage_under_a_cap_on_memory_and_time(source, seeds, tmp_path):
    rng, inputs = random.Random(2), sorted((seeds / source).iterdir())
    for _ in range(20):
        (tmp_path / "input").write_bytes(damaged(rng, rng.choice(inputs).read_bytes()))
        run_capped("flame", tmp_path / "input", "--from", source, "-o", tmp_path / "out.html")


def test_limits(tmp_path):
    path = tmp_path / "input"
    path.write_bytes(gzip.compress(b"a;b 1\n" * 40 + b"x" * (17 << 20) + b" 1\nc;d 2\n"))
    result = run_capped("fold", path)
    assert (
        result.stdout == "a;b 40\nc;d 2\n"
        and "line 41" in result.stderr
        and "limit" in result.stderr
    )
    path.write_text("f;" * 150_000 + "leaf 1\n")
    stack = run_capped("fold", path).stdout.split(";")
    assert (stack[0], len(stack)) == ("[truncated]", 100_001)
    run_capped(
        "export", path, *(f"-o{tmp_path}/deep.{name}" for name in ("html", "svg", "json", "pb.gz"))
    )
    need("zstd")
    run("sh", "-c", 'head -c 1G /dev/zero | zstd -qf -o "$0"', path)
    for source in ("folded", "pprof", "core"):
        assert "limit" in run_capped("fold", path, "--from", source).stderr


def test_any_failed_allocation_is_an_error_or_harmless(tmp_path):
    shim = compile_program(tmp_path / "shim.so", "failing_malloc.c", "-shared", "-fPIC")
    program = compile_program(tmp_path / "split", "split.c", "-O2", "-g")
    data = record(tmp_path / "data", [program, 3], "-e", "cpu-clock:u", "--call-graph", "dwarf")
    (tmp_path / "text").write_text(profmill("script", data).stdout)
    profmill("export", data, "-o", tmp_path / "in.pb.gz")
    (tmp_path / "out").mkdir()
    jobs = [
        [
            "export",
            data,
            *(f"-oout/x.{name}" for name in ("html", "json.gz", "pb.gz", "data", "svg")),
        ]
    ]
    jobs += [
        ["top", "text", "in.pb.gz", "-oout/x"],
        ["diff", "text", "text", "-oout/x.html"],
        ["doctor", data, "-oout/x"],
    ]
    for words in jobs:

        def attempt(number):
            env = dict(os.environ, LD_PRELOAD=str(shim), FAIL_AT=str(number))
            result = run(
                release_build() / "profmill", *words, "-j1", cwd=tmp_path, env=env, status=None
            )
            outputs = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
            for name in outputs:
                (tmp_path / "out" / name).unlink()
            return result, outputs

        result, expected = attempt(0)
        count = int(re.search(r"allocations: (\d+)", result.stderr)[1])
        for number in sorted(
            random.Random(3).sample(
                range(1, count), min(count - 1, int(os.environ.get("ALLOCATIONS", 40)))
            )
        ):
            result, outputs = attempt(number)
            assert result.returncode in (0, 1), (words, number)
            if result.returncode:
                assert "memory" in result.stderr and outputs.items() <= expected.items(), (
                    words,
                    number,
                )
            else:
                assert outputs == expected or "warning" in result.stderr, (words, number)


@pytest.fixture
def data(tmp_path):
    return busy_recording().write(tmp_path / "data")


def test_a_full_disk_leaves_the_old_output(data, tmp_path):
    assert "No space" in profmill("fold", data, "-o", "/dev/full", status=1).stderr
    output = tmp_path / "flame.html"
    output.write_text("old")
    result = profmill(
        "export",
        data,
        "-o",
        tmp_path / "small.folded",
        "-o",
        output,
        status=1,
        preexec_fn=limit(resource.RLIMIT_FSIZE, 9000),
    )
    assert str(output) in result.stderr and output.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "flame.html"]


def test_a_closed_pipe(data):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([PROFMILL, "script", data], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.returncode in (1, -signal.SIGPIPE)


def test_ctrl_c_leaves_nothing(tmp_path):
    command = [PROFMILL, "flame", "-", "-o", tmp_path / "flame.html"]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=default
    ) as job:
        job.stdin.write(b"a;b 1\n" * 100_000)
        job.stdin.flush()
        job.send_signal(signal.SIGINT)
        assert job.wait() == -signal.SIGINT and b"interrupted" in job.stderr.read()
    assert not list(tmp_path.iterdir())


def test_an_input_that_shrinks(tmp_path):
    recording = busy_recording()
    recording.records += recording.records[-60:] * 2000
    path = recording.write(tmp_path / "data")
    with subprocess.Popen(
        [PROFMILL, "script", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as job:
        job.stdout.read(1)
        os.truncate(path, 0)
        message = job.communicate()[1].decode()
    assert job.returncode == 1 and f"{path}: it shrank" in message


def test_recorded_paths_are_only_ever_read_if_regular(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    recording = Recording()
    recording.comm("\x1b[2J$(touch x)")
    for number, path in enumerate(
        [tmp_path / "fifo", "/dev/null", tmp_path, "`touch y`", "@args"], 1
    ):
        recording.mmap(number << 12, 0x1000, path)
        recording.sample(number << 12, callchain=[USER, number << 12])
    path = recording.write(tmp_path / "data")
    assert len(fold(path, cwd=tmp_path)) == 5
    for command in ("script", "top --by thread", "annotate", "doctor", "events", "info"):
        result = profmill(*command.split(), path, cwd=tmp_path)
        assert "\x1b" not in result.stdout + result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "fifo"]
