"""doctor, and --repair."""

import re

import pytest
from perfdata import PLAIN, Event, Recording
from support import compile_program, fold, need, profmill, profmill_json, record, run, share

DWARF = ("-e", "cpu-clock:u", "--call-graph", "dwarf", "-m", "8M")


def causes(*arguments):
    report = profmill_json("doctor", *arguments)
    return {one["cause"]: one for one in report["findings"]}, report


@pytest.fixture
def faults(tmp_path):
    library = compile_program(
        tmp_path / "libgone.so", "faults.c", "-O2", "-DLIBRARY", "-shared", "-fPIC"
    )
    return compile_program(tmp_path / "faults", "faults.c", "-O2", library), library


def test_three_planted_faults(faults, tmp_path):
    program, library = faults
    data = record(tmp_path / "data", [program], *DWARF)
    library.unlink()
    found, report = causes(data)
    assert set(found) == {"stack-copy-too-small", "missing-binary", "no-unwind-info"}
    for count in (report["complete"], *(one["samples"] for one in found.values())):
        assert count / report["samples"] == pytest.approx(0.25, abs=0.04)
    assert str(library) in found["missing-binary"]["advice"]
    assert "without_cfi" in found["no-unwind-info"]["advice"]
    warnings = profmill("fold", data).stderr.splitlines()
    assert len(warnings) == 1 and "doctor" in warnings[0]
    profmill("doctor", data, "--min-complete", 50, status=3)

    compile_program(library, "faults.c", "-O0", "-DLIBRARY", "-shared", "-fPIC")
    assert "build-id-mismatch" in causes(data)[0] and not any(
        "in_library" in stack for stack in fold(data)
    )
    size = re.search(r"dwarf,(\d+)", found["stack-copy-too-small"]["advice"])[1]
    again = record(
        tmp_path / "again", [program], *DWARF, "--call-graph", f"dwarf,{size}", "-F", 500
    )
    assert set(causes(again)[0]) == {"no-unwind-info"}


def test_a_healthy_recording_has_no_findings(faults, tmp_path):
    data = record(tmp_path / "data", [faults[0], "healthy"], *DWARF)
    assert causes(data)[0] == {} and profmill("fold", data).stderr == ""
    profmill("doctor", data, "--min-complete", 95)


def test_missing_frame_pointers_and_symbols(tmp_path):
    program = compile_program(tmp_path / "split", "split.c", "-O2", "-fomit-frame-pointer")
    found, _ = causes(record(tmp_path / "data", [program, 50], "-e", "cpu-clock:u", "-g"))
    assert "-fno-omit-frame-pointer" in found["no-frame-pointers"]["advice"]
    program = compile_program(tmp_path / "stripped", "split.c", "-O2", "-s")
    assert set(causes(record(tmp_path / "data", [program, 50], *DWARF))[0]) == {"no-symbols"}


@pytest.mark.parametrize("level, skipping", [("-O0", 0), ("-O1", 1)])
def test_a_leaf_without_a_frame_is_noted(level, skipping, tmp_path):
    flags = (level, "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer" if skipping else "-g")
    program = compile_program(tmp_path / "split", "split.c", *flags)
    data = record(tmp_path / "data", [program, 100], "-e", "cpu-clock:u", "-g")
    found, report = causes(data)
    assert found == {}
    assert report["skip_a_caller"] / report["samples"] == pytest.approx(skipping, abs=0.04)
    assert share(fold(data), lambda stack: "work" in stack) == pytest.approx(1 - skipping, abs=0.04)
    assert ("direct caller" in profmill("doctor", data).stdout) == bool(skipping)


def test_go_keeps_frames_that_its_tables_do_not_show(tmp_path):
    need("go")
    (tmp_path / "app.go").write_text(
        "package main\n"
        "func main() { n := 1; for i := 0; i < 1e8; i++ { n = n*n + i }; println(n) }\n"
    )
    run("go", "build", "app.go", cwd=tmp_path)
    _, report = causes(record(tmp_path / "data", [tmp_path / "app"], "-e", "cpu-clock:u", "-g"))
    assert report["skip_a_caller"] < 0.1 * report["samples"]


def test_faults_of_the_recording_itself(tmp_path):
    recording = Recording(Event(fields=PLAIN))
    recording.add(2, "QQ", 1, 42)
    for _ in range(3):
        recording.sample(0x1000)
    (tmp_path / "data").write_bytes(recording.encode(pipe=True)[:-5])
    found, _ = causes(tmp_path / "data")
    assert {"no-call-graph", "too-few-samples", "lost-samples", "truncated-file"} <= set(found)
    assert found["lost-samples"]["samples"] == 42


@pytest.fixture(scope="module")
def recursion(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("repair") / "recursion", "recursion.c", "-O2")


def test_repair_completes_deep_recursion(recursion, tmp_path):
    data = record(tmp_path / "data", [recursion], *DWARF)
    assert share(fold(data), lambda stack: "main" in stack) == pytest.approx(0.25, abs=0.06)
    stacks = fold(data, "--repair", "--marks")
    assert share(stacks, lambda stack: "main" in stack or "main_[r]" in stack) >= 0.95
    assert max(sum(name.startswith("descend") for name in stack) for stack in stacks) == 30
    report = profmill_json("doctor", data, "--repair")
    assert report["repaired"] / report["samples"] == pytest.approx(
        share(stacks, lambda stack: "main_[r]" in stack)
    )
    for name in ("out.data", "out.pb.gz", "out.txt"):
        profmill("export", data, "--repair", "-o", tmp_path / name)
        assert share(
            fold(tmp_path / name, "--marks"), lambda stack: "main_[r]" in stack
        ) == pytest.approx(report["repaired"] / report["samples"])


def test_repair_does_not_guess_between_two_callers(recursion, tmp_path):
    stacks = fold(record(tmp_path / "data", [recursion, "both"], *DWARF), "--repair")
    wrong = ({"left", "work_of_right"}, {"right", "work_of_left"})
    assert share(stacks, lambda stack: any(pair <= set(stack) for pair in wrong)) < 0.01
    assert share(stacks, lambda stack: ("main" in stack) == ("[truncated]" in stack)) < 0.01
