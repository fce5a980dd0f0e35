"""annotate on a real recording."""

import os
import re
import shutil

import pytest
from support import PROGRAMS, compile_program, need, profmill, profmill_json, record, run


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotate")
    shutil.copy(PROGRAMS / "split.c", folder)
    program = compile_program(folder / "my app", folder / "split.c", "-O2", "-g")
    (folder / "moved").mkdir()
    (folder / "split.c").rename(folder / "moved/split.c")
    return record(folder / "data", [program, 100], "-e", "cpu-clock:u")


def counts(data, *options):
    (function,) = profmill_json("annotate", data, "sixty", "--weight", "samples", *options)[
        "functions"
    ]
    assert all(row["text"] for row in function["instructions"])
    return {int(row["address"], 16): row["self"] for row in function["instructions"]}


def test_counts_agree_with_perf_annotate(data):
    text = run("perf", "annotate", "-i", data, "--stdio", "-n", "-s", "sixty").stdout
    theirs = {
        int(address, 16): int(count)
        for count, address in re.findall(r"(?m)^ +(\d+) +: +(\w+): +[a-z]", text)
    }
    assert sum(theirs.values()) > 50 and counts(data) == theirs


def test_counts_add_up_to_the_self_of_top(data):
    functions = profmill_json("annotate", data, "-n", 0)["functions"]
    sums = {one["name"]: sum(row["self"] for row in one["instructions"]) for one in functions}
    assert sums == {
        row["name"]: row["self"] for row in profmill_json("top", data, "--no-inline")["rows"]
    }
    assert [one["name"] for one in profmill_json("annotate", data, "spin")["functions"]] == [
        "sixty",
        "thirty",
        "ten",
    ]


def test_other_disassemblers_and_listings(data):
    need("llvm-objdump")
    assert counts(data, "--objdump", "llvm-objdump") == counts(data)
    for command in (
        ["objdump", "-d"],
        ["objdump", "-d", "--no-show-raw-insn"],
        ["llvm-objdump", "-d"],
    ):
        (data.parent / "listing").write_text(run(*command, data.parent / "my app").stdout)
        assert counts(data, "--listing", data.parent / "listing") == counts(data)


def test_source_is_found_through_a_map(data):
    moved = ("--source-map", f"{data.parent}={data.parent}/moved")
    assert "the hot line" not in profmill("annotate", data).stdout
    assert re.search(
        r"% +\d+ +split.c:17 .*the hot line", profmill("annotate", data, *moved).stdout
    )
    profmill("annotate", data, *moved, "-o", data.parent / "page.html")
    assert "value &gt;&gt; 7" in (data.parent / "page.html").read_text()


def test_what_is_missing_is_named(data):
    assert (
        "binutils"
        in profmill("annotate", data, env=dict(os.environ, PATH="/nowhere"), status=1).stderr
    )
    assert "did you mean sixty" in profmill("annotate", data, "sixt", status=1).stderr
    assert "false failed" in profmill("annotate", data, "--objdump", "false", status=1).stderr
    assert "addresses" in profmill("annotate", "-", input="a;b 1\n", status=1).stderr
