"""Sampling firmware that runs in QEMU."""

import gzip
import json
import re
import signal
import socket
import subprocess
import time

import pytest
from boards import BOARDS, free_port
from support import PROFMILL, fold, need, profmill, profmill_json, run, share


def sample(address, elf, *options, duration=2):
    output = elf.with_suffix(".folded")
    arguments = ("--gdb", address, "--elf", elf, "--duration", duration, "--rate", 1500)
    figures = profmill_json("sample", *arguments, "-o", output, *options)
    return fold(output), figures


def gather(address, elf, *options, samples=5000):
    """Enough for shares within 3 points to be over four standard errors, however busy the host."""
    stacks, figures = sample(address, elf, *options)
    while sum(stacks.values()) < samples:
        stacks += sample(address, elf, *options)[0]
    return stacks, figures


@pytest.mark.parametrize("name", ["m0", "m3", "m33", "rv64", "aarch64"])
def test_shares_are_the_known_ones(name, tmp_path):
    elf = BOARDS[name].build(tmp_path / "firmware.elf")
    with BOARDS[name].running(elf) as address:
        stacks, figures = gather(address, elf)
    assert {stack[:3] for stack in stacks} == {("core0", "reset", "main")}
    for function, known in dict(sixty=0.6, thirty=0.3, ten=0.1).items():
        assert share(stacks, lambda stack: function in stack) == pytest.approx(known, abs=0.03)
    assert figures["packets_per_sample"] < 3.1


def is_running(address):
    """QEMU reports a stop to a new client only if it has just halted the target."""
    host, port = address.split(":")
    with socket.create_connection((host, int(port)), timeout=5) as connection:
        return connection.recv(100).startswith(b"$T02")


GDB_HALT = """
import gdb, json, os, signal, threading
threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
gdb.execute("continue")
frames, frame = [], gdb.newest_frame()
while frame and (not frames or frames[-1][0] != "reset"):
    if frame.type() != gdb.SIGTRAMP_FRAME:
        frames.append([frame.name(), frame.pc()])
    frame = frame.older()
print("FRAMES", json.dumps(frames))
"""
HALTS = [
    *(
        (name, [], "dwarf")
        for name in ("m0", "m3", "m3-clang", "m33", "rv32", "rv64", "a32", "aarch64")
    ),
    ("m4f", ["-DINTERRUPTS"], "dwarf"),
    ("m0", ["-DINTERRUPTS"], "dwarf"),
    *((name, ["-fno-omit-frame-pointer"], "fp") for name in ("m3-clang", "rv32", "a32", "aarch64")),
]


@pytest.mark.parametrize("name, flags, method", HALTS, ids=lambda value: "".join(value))
def test_stacks_equal_gdb_at_the_same_halt(name, flags, method, tmp_path):
    need("gdb-multiarch")
    elf = BOARDS[name].build(tmp_path / "firmware.elf", *flags)
    (tmp_path / "halt.py").write_text(GDB_HALT)
    with BOARDS[name].running(elf) as address:
        for _ in range(3):
            commands = [
                "set backtrace past-main",
                "set backtrace past-entry",
                f"target remote {address}",
            ]
            commands += [f"source {tmp_path}/halt.py", "disconnect"]
            printed = run(
                "gdb-multiarch", "-nx", "-batch", elf, *(f"-ex={line}" for line in commands)
            )
            expected = json.loads(re.search("FRAMES (.*)", printed.stdout)[1])
            (thread,) = profmill_json(
                "backtrace", "--gdb", address, "--elf", elf, "--unwind", method
            )["threads"]
            assert [
                [frame["name"], int(frame["address"], 16)] for frame in thread["frames"]
            ] == expected
            assert thread["complete"]


@pytest.mark.parametrize("name, flags", [("m4f", []), ("m4f", ["-DPROCESS_STACK"]), ("m33", [])])
def test_nested_handlers_lead_back_to_main(name, flags, tmp_path):
    elf = BOARDS[name].build(tmp_path / "firmware.elf", "-DINTERRUPTS", *flags)
    with BOARDS[name].running(elf) as address:
        stacks, _ = gather(address, elf, samples=1000)
    assert share(stacks, lambda stack: stack[1:3] == ("reset", "main")) > 0.99
    assert share(stacks, lambda stack: stack[-3:] == ("on_tick", "on_call", "leaf")) > 0


def test_exidx_serves_without_debug_frame(tmp_path):
    stubs = [f"-Wl,--defsym=__aeabi_unwind_cpp_pr{number}=0" for number in (0, 1)]
    elf = BOARDS["m3"].build(tmp_path / "firmware.elf", "-g0", "-funwind-tables", *stubs)
    with BOARDS["m3"].running(elf) as address:
        stacks, _ = sample(address, elf, duration=1)
    assert {stack[:3] for stack in stacks} == {("core0", "reset", "main")}
    assert ("core0", "reset", "main", "thirty", "leaf") in stacks


def test_two_harts_take_turns(tmp_path):
    elf = BOARDS["rv32-two"].build(tmp_path / "firmware.elf")
    with BOARDS["rv32-two"].running(elf) as address:
        stacks, figures = sample(address, elf, "--cores", "0,1")
        threads = profmill_json("backtrace", "--gdb", address, "--elf", elf)["threads"]
        refusal = profmill("sample", "--gdb", address, "--elf", elf, "--cores", 2, status=1)
        assert is_running(address)
    assert {stack[:3] for stack in stacks} == {
        ("core0", "reset", "main"),
        ("core1", "reset", "other_core"),
    }
    assert share(stacks, lambda stack: stack[0] == "core1") == pytest.approx(0.5, abs=0.02)
    assert [thread["frames"][-2]["name"] for thread in threads] == ["main", "other_core"]
    assert figures["packets_per_sample"] <= 5 and "no core 2" in refusal.stderr


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return BOARDS["m3"].build(tmp_path_factory.mktemp("m3") / "firmware.elf")


def test_default_output_and_data_work_with_other_commands(firmware, tmp_path):
    with BOARDS["m3"].running(firmware) as address:
        target = ("sample", "--gdb", address, "--elf", firmware, "--duration", 1)
        table = profmill(*target, "--reset", cwd=tmp_path).stdout
        stacks, _ = sample(address, firmware, "-o", tmp_path / "live.data", duration=1)
        flat, figures = sample(address, firmware, "--unwind", "pc", duration=0.5)
    assert "leaf" in table and "stood still" in table
    profile = json.loads(gzip.decompress((tmp_path / "profile.json.gz").read_bytes()))
    assert profile["meta"]["interval"] == 10
    assert profile["meta"]["startTime"] / 1000 == pytest.approx(time.time(), abs=600)
    assert re.fullmatch("(?!0{32})[0-9A-F]{32}0", profile["libs"][0]["breakpadId"])
    assert fold(tmp_path / "live.data", cwd="/") == stacks
    hottest = profmill_json("annotate", tmp_path / "live.data")["functions"][0]
    assert hottest["name"] == "leaf" and any(
        "eor" in row["text"] for row in hottest["instructions"]
    )
    assert ("core0", "leaf") in flat and not figures["pcsr"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_the_samples(number, firmware, tmp_path):
    data = tmp_path / "live.data"
    with BOARDS["m3"].running(firmware) as address:
        command = [
            PROFMILL,
            "sample",
            "--gdb",
            address,
            "--elf",
            firmware,
            "--rate",
            "max",
            "-o",
            data,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as sampler:
            while sampler.poll() is None and not (data.exists() and data.stat().st_size > 20000):
                time.sleep(0.02)
            sampler.send_signal(number)
        assert number == signal.SIGKILL or (sampler.returncode == 0 and is_running(address))
    assert share(fold(data), lambda stack: stack[1:3] == ("reset", "main")) == 1


def test_wrong_programs_and_addresses_are_named(firmware, tmp_path):
    other_cpu = BOARDS["rv32"].build(tmp_path / "riscv.elf")
    other_build = BOARDS["m3"].build(tmp_path / "other.elf", "-O1")
    with BOARDS["m3"].running(firmware) as address:
        start = ("sample", "--gdb", address, "--duration", 0.2, "--elf")
        assert "differs" in profmill(*start, other_build, cwd=tmp_path).stderr
        refusal = profmill(*start, other_cpu, status=1, cwd=tmp_path).stderr
        assert "architecture is arm" in refusal and "riscv32" in refusal and is_running(address)
    nobody = f"127.0.0.1:{free_port()}"
    refusal = profmill("sample", "--gdb", nobody, "--elf", firmware, status=1).stderr
    assert nobody in refusal and "refused" in refusal
