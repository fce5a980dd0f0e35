"""On recordings of real programs, names are perf's, and inlined calls are llvm-symbolizer's."""

import json
import os
import re
from pathlib import Path

import pytest
from names_support import SOURCES, build_id
from support import compile_program, fold, need, profmill, record, run, share

PYTHON = Path("/usr/bin/python3").resolve()
PYTHON_WORK = """
import json, re
for i in range(12000):
    text = json.dumps({str(k): [k * 1.5, i] for k in range(10)})
    sorted(re.findall(r"\\d+", text), key=int), json.loads(text)
"""
RUST_FLAGS = {
    "rust": [],
    "rust_v0": ["-Csymbol-mangling-version=v0", "-Csplit-debuginfo=packed", "-Zunstable-options"],
}


def python_command():
    identity = build_id(PYTHON) if PYTHON.exists() else "none"
    if not Path(f"/usr/lib/debug/.build-id/{identity[:2]}/{identity[2:]}.debug").exists():
        pytest.skip("python3-dbg is not installed")
    return [PYTHON, "-c", PYTHON_WORK]


@pytest.fixture(scope="module", params=["python", "cpp", *RUST_FLAGS])
def recording(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    command = [directory / "app"]
    if request.param == "python":
        command = python_command()
    elif request.param == "cpp":
        compile_program(*command, SOURCES / "containers.cc", "-O2", "-g", compiler="g++")
    else:
        need("rustc")
        flags = ["-O", "-g", *RUST_FLAGS[request.param], "-o", command[0]]
        # Debian 12's rustc calls split debug info unstable.
        run("env", "RUSTC_BOOTSTRAP=1", "rustc", SOURCES / "containers.rs", *flags)
    data = directory / "perf.data"
    return record(data, command, "-e", "cpu-clock:u", "-F", "9001"), command[0]


def comparable(chain):
    """Takes (name, file, line), leaf first. The outermost name is the symbol table's business."""

    def place(file, line):
        # llvm-symbolizer 14 repeats a relative compilation directory.
        return line and (os.path.normpath(file) if file[0] == "/" else Path(file).name, line)

    return [name for name, _, _ in chain[:-1]], [place(file, line) for _, file, line in chain]


def ask_llvm(module, addresses):
    options = ["--no-demangle", "--output-style=JSON", f"--obj={module}"]
    answers = run("llvm-symbolizer", *options, input="\n".join(addresses)).stdout.splitlines()
    for answer in answers:
        frames = json.loads(answer)["Symbol"]
        yield comparable([(one["FunctionName"], one["FileName"], one["Line"]) for one in frames])


def test_inlined_calls_and_lines_are_llvm_symbolizers(recording):
    need("llvm-symbolizer")
    data, program = recording
    chains = {}
    for line in profmill("script", "--json", "--no-demangle", data).stdout.splitlines():
        frames = json.loads(line)["frames"]
        if frames[0]["module"].startswith("/") and frames[0]["elf_address"]:
            chain = comparable([(one["name"], one["file"], one["line"] or 0) for one in frames])
            chains.setdefault(frames[0]["module"], {})[frames[0]["elf_address"]] = chain
    pairs = [
        (module, address, chain, expected)
        for module, ours in chains.items()
        for (address, chain), expected in zip(ours.items(), ask_llvm(module, ours))
    ]
    assert sum(bool(names) for names, _ in chains[str(program)].values()) > 30
    different = [pair for pair in pairs if pair[2] != pair[3]]
    assert len(different) <= len(pairs) / 1000, different[:3]


def symbols_in(script):
    return [re.search(r": +\w+ (.*) \(.*\)$", line)[1] for line in script.splitlines()]


def test_symbols_are_perfs(recording):
    data, _ = recording
    ours = symbols_in(profmill("script", "--no-inline", "--no-demangle", data).stdout)
    perfs = symbols_in(run("perf", "script", "--no-inline", "--no-demangle", "-i", data).stdout)
    assert len(ours) == len(perfs) > 100
    # perf names PLT stubs by their order, which is often wrong.
    pairs = [
        (our, re.sub(r"@@?[A-Z][\w.]*", "", their))
        for our, their in zip(ours, perfs)
        if their != "[unknown]" and "@plt" not in our
    ]
    different = [pair for pair in pairs if pair[0] != pair[1]]
    assert len(different) <= len(pairs) / 200, set(different)


def test_names_are_demangled(recording):
    mangled = re.compile(r"^_[ZR]|::h[0-9a-f]{16}|\.llvm\.|\.lto_priv|@@")
    assert share(fold(recording[0]), lambda stack: any(map(mangled.search, stack))) == 0


def test_threads_change_nothing(recording):
    one, many = (profmill("fold", "-j", jobs, recording[0]).stdout for jobs in (1, 4))
    assert one and one == many
