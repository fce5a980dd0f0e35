"""Code that a JIT compiled, named from its perf map or its jitdump."""

import struct
from pathlib import Path

import pytest
from names_support import BASE, PID, SOURCES, Recording
from support import fold, need, record, run, share


def jit_recording(directory):
    return Recording(directory / "perf.data").map("//anon", BASE, 1 << 20)


def test_a_perf_map_keeps_its_names_whole(tmp_path):
    lines = [f"{BASE:x} 100 old", f"{BASE + 16:x} 10 int a.B.cold(long)@V2"]
    (tmp_path / f"perf-{PID}.map").write_text("\n".join(lines) + "\n")
    names = jit_recording(tmp_path).sample(BASE + 16, BASE + 32).names("--debug-dir", tmp_path)
    assert names == [["int a.B.cold(long)@V2"], ["old"]]


def test_a_jitdump_is_resolved_by_time(tmp_path):
    dump = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
    for time, name in ((100, b"early\0"), (200, b"late\0")):
        load = struct.pack("<2I4Q", PID, PID, BASE, BASE, 16, time) + name + bytes(16)
        dump += struct.pack("<2IQ", 0, 16 + len(load), time) + load
    path = tmp_path / f"jit-{PID}.dump"
    path.write_bytes(dump)
    recording = jit_recording(tmp_path).map(path, BASE - 4096, 4096)
    assert recording.sample(BASE, time=150).sample(BASE, time=250).names() == [["early"], ["late"]]


@pytest.fixture
def record_jit(tmp_path):
    """Records a command, and afterwards removes the map that it left in the shared directory."""
    pid_file = tmp_path / "pid"

    def record_command(*command):
        wrapped = ["sh", "-c", f'echo $$ > "{pid_file}" && exec "$@"', "sh", *command]
        return record(tmp_path / "perf.data", wrapped, "-k", "mono", cwd=tmp_path)

    yield record_command
    if pid_file.exists():
        Path(f"/tmp/perf-{pid_file.read_text().strip()}.map").unlink(missing_ok=True)


@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
def test_node(record_jit, flag):
    need("node")
    stacks = fold(record_jit("node", flag, "--no-turbo-inlining", SOURCES / "hot.js"))
    assert share(stacks, lambda stack: "hotLoop" in stack[-1]) > 0.3


def test_java(record_jit, tmp_path):
    need("java", "javac")
    run("javac", "-d", tmp_path, SOURCES / "Hot.java")
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:-Inline"]
    stacks = fold(record_jit("java", *flags, "-cp", tmp_path, "Hot"))
    assert share(stacks, lambda stack: stack[-1] == "int Hot.hotLoop(int)") > 0.3
