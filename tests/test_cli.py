"""The command line's contract: statuses, messages, help and JSON keys."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios

import pytest
from dumps import probe_rs_dump
from support import PROFMILL, profmill, profmill_json
from test_perf_formats import busy_recording

COMMANDS = (
    "flame top fold script export annotate diff doctor info events sample backtrace compat".split()
)


@pytest.fixture
def data(tmp_path):
    return busy_recording().write(tmp_path / "perf.data")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert re.search(rf"Examples:\n.*profmill {command}", profmill(command, "--help").stdout)
    assert f"  {command} " in profmill("--help").stdout


@pytest.mark.parametrize(
    "words, message",
    [
        ("flmae", "did you mean flame"),
        ("top --no-inlin", "--no-inline"),
        ("top --by colour", "function, module"),
        ("top -n", "-n"),
        ("fold --time 2,1", "START,END"),
        ("fold --focus (", "--focus"),
        ("export -o x.png", ".json.gz"),
        ("sample --gdb nowhere --elf x", "HOST:PORT"),
    ],
)
def test_wrong_usage(words, message, data):
    assert message in profmill(*words.split(), cwd=data.parent, status=2).stderr


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"Dear reader,\n", "not a profile"),
        (b"\x7fELF" + bytes(60), "--elf"),
        (b"PERFILE2\0", "header"),
    ],
)
def test_bad_input_is_named_with_its_cause(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "input").write_bytes(content)
    result = profmill("flame", "input", cwd=tmp_path, status=1)
    assert (
        "input: " in result.stderr
        and cause in result.stderr
        and not (tmp_path / "flame.html").exists()
    )


def test_defaults_quiet_and_strict(data):
    assert (
        "doctor" in profmill("flame", cwd=data.parent).stderr
        and (data.parent / "flame.html").exists()
    )
    assert profmill("fold", data, "-q").stderr == ""
    profmill("fold", data, "--strict", status=1)
    assert "it is an input" in profmill("export", data, "-o", data, status=1).stderr


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_only_on_a_terminal(no_colour, data):
    main, terminal = pty.openpty()
    subprocess.run(
        [PROFMILL, "top", data],
        stdout=terminal,
        env=dict(os.environ, NO_COLOR=no_colour, TERM="xterm"),
    )
    assert (b"\x1b[" in os.read(main, 9999)) == (not no_colour) and "\x1b" not in profmill(
        "top", data
    ).stdout
    os.close(main), os.close(terminal)


def test_long_names_are_cut_only_on_a_terminal(tmp_path):
    name = f"space::Type<{'é' * 200}>::method"
    (tmp_path / "stacks").write_text(f"main;{name} 1\n")
    main, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    environment = dict(os.environ, NO_COLOR="1")
    subprocess.run([PROFMILL, "top", tmp_path / "stacks"], stdout=terminal, env=environment)
    (line,) = (line for line in os.read(main, 9999).decode().splitlines() if "Type" in line)
    os.close(main), os.close(terminal)
    assert len(line) == 80 and re.search(r"  space::Type<é+\.\.\.é+>::method$", line)
    assert name in profmill("top", tmp_path / "stacks").stdout


def keys_of(value, path=""):
    if isinstance(value, list):
        return {path}.union(*(keys_of(item, path) for item in value))
    items = value.items() if isinstance(value, dict) else ()
    return set().union({path}, *(keys_of(item, f"{path}.{key}".lstrip(".")) for key, item in items))


# Keys may be added to these, and never removed.
RELEASED_KEYS = {
    "info": (
        "format samples start_ns end_ns events.name events.samples events.period modules.path"
        " modules.build_id hostname os_release perf_version arch command_line truncated"
    ),
    "top": (
        "samples weight event unit rows.name rows.module rows.self rows.total rows.self_samples"
        " rows.total_samples"
    ),
    "annotate": (
        "functions.name functions.self functions.lines functions.instructions.address"
        " functions.instructions.text functions.instructions.self functions.instructions.file"
        " functions.instructions.line"
    ),
    "doctor": "samples complete repaired findings.cause findings.samples findings.advice",
    "diff perf.data perf.data": (
        "overall.significant overall.low overall.high common_ratio rows.name rows.base_self"
        " rows.new_self rows.base_total rows.new_total rows.significant rows.status rows.self.low"
        " rows.total.high"
    ),
    "backtrace core": (
        "threads.complete threads.frames.address threads.frames.name threads.frames.file"
        " threads.frames.line threads.frames.inlined"
    ),
}


@pytest.mark.parametrize("words", RELEASED_KEYS)
def test_json_keys(words, data):
    (data.parent / "core").write_bytes(probe_rs_dump({13: 8, 15: 4}, {}))
    assert keys_of(profmill_json(*words.split(), cwd=data.parent)) >= set(
        RELEASED_KEYS[words].split()
    )


def test_json_keys_of_events(data):
    records = {
        one["type"]: one
        for one in map(json.loads, profmill("events", "--json", data).stdout.splitlines())
    }
    assert set(records["sample"]) >= {
        "event",
        "comm",
        "pid",
        "tid",
        "time_ns",
        "period",
        "ip",
        "callchain",
    }
    assert (
        set(records) >= {"mmap", "comm", "finished_round"}
        and records["sample"]["callchain"][0] == "0xfffffffffffffe00"
    )
