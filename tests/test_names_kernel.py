"""Kernels, their loadable modules and the vDSO."""

import gzip
import lzma
import sys
from pathlib import Path

import pytest
from names_support import (
    CHAIN,
    HEAVY,
    KERNEL,
    Recording,
    addresses_in,
    build_chain,
    build_id,
    names_of,
    path_by_id,
    symbols,
)
from support import compile_program, fold, need, record, run, share

LINKED, SLIDE, MODULE = 0xFFFFFFFF81000000, 0x1E00000, 0xFFFFFFFFC0123000
IDENTITY = "12" * 20
UNNAMED = ["[kernel.kallsyms]"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def kallsyms(text=LINKED):
    return (
        f"{text:x} T _text\n{text + 0x100:x} t schedule\n{text + 0x200:x} T _etext\n"
        f"{MODULE:x} t probe\t[usb_storage]\n"
    )


def kernel_recording(directory, text=LINKED + SLIDE, identity=IDENTITY):
    recording = Recording(directory / "perf.data")
    return recording.map("[kernel.kallsyms]_text", text, 1 << 24, text, identity, mode=KERNEL)


def keep_in_cache(cache, text):
    path_by_id(cache, IDENTITY).mkdir()
    (path_by_id(cache, IDENTITY) / "kallsyms").write_text(text)


def test_another_kernels_kallsyms_is_refused(tmp_path):
    recording = kernel_recording(tmp_path).sample(LINKED + SLIDE + 0x1000, mode=KERNEL)
    samples, (warning,) = recording.look_up()
    assert names_of(samples) == [UNNAMED]
    assert "/proc/kallsyms" in warning and IDENTITY in warning


def test_listed_symbols_move_with_the_kernel(tmp_path, cache):
    recording = kernel_recording(tmp_path)
    recording.sample(LINKED + SLIDE + 0x1FF, LINKED + SLIDE + 0x200, mode=KERNEL)
    (tmp_path / "map.gz").write_bytes(gzip.compress(kallsyms().encode()))
    assert recording.names("--symbols", tmp_path / "map.gz") == [["schedule"], UNNAMED]
    keep_in_cache(cache, kallsyms())
    assert recording.names() == [["schedule"], UNNAMED]


def test_hidden_addresses_name_nothing(tmp_path, cache):
    keep_in_cache(cache, f"{0:016} T _text\n{0:016} t schedule\n")
    recording = kernel_recording(tmp_path).sample(LINKED + SLIDE + 0x100, mode=KERNEL)
    assert recording.names() == [UNNAMED]


@pytest.mark.parametrize("is_same_boot", [True, False])
def test_kallsyms_names_a_module_only_for_the_same_boot(tmp_path, cache, is_same_boot):
    keep_in_cache(cache, kallsyms(LINKED + SLIDE * is_same_boot))
    recording = kernel_recording(tmp_path)
    recording.map("/no/such/usb-storage.ko.xz", MODULE, 0x4000, mode=KERNEL)
    ((name,),) = recording.sample(MODULE + 8, mode=KERNEL).names()
    assert name == "probe" if is_same_boot else name.startswith("[usb")


def test_vmlinux_gives_inlined_calls_despite_kaslr(tmp_path):
    vmlinux = build_chain(tmp_path / "vmlinux", "-Wl,--defsym=_text=main")
    linked = symbols(vmlinux)["_text"][0]
    recording = kernel_recording(tmp_path, LINKED + linked, build_id(vmlinux))
    recording.sample(*(LINKED + at for at in addresses_in(vmlinux, "heavy")), mode=KERNEL)
    assert HEAVY in recording.names("--elf", vmlinux)
    assert HEAVY in recording.names("--debug-dir", tmp_path)


def test_a_compressed_module_file_names_its_code(tmp_path):
    need("ld")
    code = compile_program(tmp_path / "work.o", CHAIN[1], "-c", "-O2", "-ffunction-sections")
    run("ld", "-r", "--build-id", code, "-o", tmp_path / "work.ko")
    packed = tmp_path / "work.ko.xz"
    packed.write_bytes(lzma.compress((tmp_path / "work.ko").read_bytes()))
    recording = kernel_recording(tmp_path)
    recording.map(packed, MODULE, 0x4000, build_id=build_id(tmp_path / "work.ko"), mode=KERNEL)
    sizes = symbols(code)
    recording.sample(MODULE, MODULE + sizes["heavy"][1] + sizes["light"][1] - 1, mode=KERNEL)
    assert recording.names() == [["heavy"], ["light"]]


def test_the_running_kernel_is_named_as_perf_names_it(tmp_path):
    command = ["dd", "if=/dev/urandom", "of=/dev/null", "bs=256", "count=100000"]
    data = record(tmp_path / "perf.data", command)
    lines = run("perf", "script", "-F", "ip,sym,dso", "-i", data).stdout.splitlines()
    expected = {line.split()[1] for line in lines if line.endswith("([kernel.kallsyms])")}
    if len(expected) < 2:
        pytest.skip("the kernel's addresses are hidden from this user")
    assert expected - {"[unknown]"} <= {stack[-1] for stack in fold(data)}


def test_the_vdso_is_named(tmp_path):
    if "[vdso]" not in Path("/proc/self/maps").read_text():
        pytest.skip("this system has no vDSO")
    work = "import time\nfor _ in range(1000000): time.clock_getres(1)"
    stacks = fold(record(tmp_path / "perf.data", [sys.executable, "-c", work], "-F", "9001"))
    assert share(stacks, lambda stack: stack[-1].endswith("vdso_clock_getres")) > 0
