"""Folded stacks and perf script text as inputs."""

import gzip

import pytest
from perfdata import CHAINS, PLAIN, USER, Event, Recording
from support import compile_program, fold, need_perf, profmill, profmill_json, record, run

NAMES = [
    b"my worker 2",
    b"1234",
    b"a [001] b",
    b"x;y",
    b"two\nlines",
    b"\xff\xfe",
    b"1 2.5: 3 x:",
    b"#hash",
    b"a",
    b"dd",
]


@pytest.mark.parametrize("fields", [CHAINS, PLAIN, (*CHAINS, "cpu")], ids=len)
def test_odd_thread_names_and_paths_lose_no_sample(fields, tmp_path):
    recording = Recording(Event(fields=fields))
    recording.comm("first")
    recording.mmap(0x1000, 0x1000, "/opt/my app (x86)/lib a.so")
    for number, name in enumerate(NAMES):
        recording.comm(name, tid=200 + number)
        recording.sample(
            0x1010, callchain=[USER, 0x1010, 0x1020], tid=200 + number, period=2**number
        )
    data = recording.write(tmp_path / "data")
    expected = fold(data)
    assert len(expected) == len(NAMES)
    profmill(
        "export",
        data,
        "-o",
        tmp_path / "ours.txt",
        "-o",
        tmp_path / "ours.pb.gz",
        "-o",
        tmp_path / "ours.folded",
    )
    need_perf()
    (tmp_path / "perf.txt").write_bytes(run("perf", "script", "-i", data, text=False).stdout)
    for name in ("ours.txt", "ours.pb.gz", "ours.folded", "perf.txt"):
        assert fold(tmp_path / name) == expected, name


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    program = compile_program(folder / "split", "split.c", "-O1", "-g", "-fno-omit-frame-pointer")
    return record(
        folder / "data",
        [program, 20],
        "-e",
        "cpu-clock:u",
        "--call-graph",
        "dwarf,1024",
        "--sample-cpu",
    )


CHOICES = [
    "",
    "--header",
    "--ns -F +pid",
    "-G",
    "-F comm,tid,time,ip,sym",
    "-F comm,pid,tid,cpu,time,period,event,ip,sym,dso",
    "-F ip,sym",
    "-F comm,ip,sym,dso",
    "-F tid,period,ip,sym -G",
    "-F +srcline",
    "--show-mmap-events --show-task-events",
    "-F comm,tid,event,ip,sym -G",
    "--inline",
]


@pytest.mark.parametrize("options", CHOICES)
def test_the_usual_choices_of_fields(options, recording, tmp_path):
    text = run("perf", "script", "--no-inline", *options.split(), "-i", recording).stdout
    result = profmill("top", "-", "--json", "--weight", "samples", input=text)
    assert "skipped" not in result.stderr
    ours, theirs = (
        profmill_json("top", path, "--weight", "samples", "--no-inline", input=text)
        for path in (recording, "-")
    )
    assert theirs["samples"] == ours["samples"]
    assert [(row["name"], row["self"]) for row in theirs["rows"][:3]] == [
        (row["name"], row["self"]) for row in ours["rows"][:3]
    ]


SCRIPT = "app 1 1.000001: 5 cycles: \n\t 10 leaf+0x1 (/app)\n\t 20 main+0x2 (/app)\n\n" * 2
FOLDED = "app;main;leaf 4\napp;main;leaf 6\n"
VARIATIONS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "blanks for tabs": lambda text: text.replace("\t", "    ").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("text", [SCRIPT, FOLDED], ids=["script", "folded"])
def test_ordinary_variation_changes_nothing(text, variation):
    result = profmill("fold", "-", "--strict", input=VARIATIONS[variation](text), text=False)
    assert result.stdout == b"app;main;leaf 10\n"


def test_a_line_that_cannot_be_read_is_reported():
    result = profmill("fold", "-", input=FOLDED + "app;main many\n")
    assert result.stdout == "app;main;leaf 10\n" and "line 3" in result.stderr
    result = profmill(
        "fold",
        "-",
        input=SCRIPT + "this is no header of a sample\n\t 30 other+0x1 (/app)\n\n" + SCRIPT,
    )
    assert result.stdout == "app;main;leaf 20\n" and "line 9" in result.stderr
    result = profmill("fold", "-", input=SCRIPT.replace("20 main", "zz main", 1))
    assert result.stdout == "app;[unknown];leaf 5\napp;main;leaf 5\n" and "line 3" in result.stderr
    result = profmill("fold", "-", input=SCRIPT[:-12])
    assert "app;[truncated];leaf 5\n" in result.stdout and "line 7" in result.stderr


def test_tracepoints_and_full_cpp_names():
    text = (
        "sh 7 [001] 1.5: sched:sched_switch: prev_comm=sh prev_pid=7 ==> next_comm=a 1.0: b\n"
        "\tffffffff81000010 schedule+0x1 ([kernel.kallsyms])\n"
        "\t 10 (anonymous namespace)::f(int, char const*) const+0x1 (/app (deleted))\n\n"
    )
    assert fold("-", "--marks", input=text) == {
        ("sh", "(anonymous namespace)::f", "schedule_[k]"): 1
    }
