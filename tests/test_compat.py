"""The drop-in commands: the public cases, and the rules beyond them."""

import os
import shlex
import shutil
import struct

import pytest
from support import PROFMILL, SHARED, compile_program, profmill, run, shared

TOOLS = dict(redox="redox-kprofiling", harvey="harvey-profile", oprofile="nacl-oprofile")
CASES = sorted(f"{path.parent.name}/{path.name}" for path in SHARED.glob("cases/*/*"))


@pytest.mark.parametrize("name", CASES or ["absent"])
def test_case(name, tmp_path):
    case = shutil.copytree(shared(f"cases/{name}"), tmp_path / "case")
    case.chmod(0o755)
    status = int((case / "expected.rc").read_text()) if (case / "expected.rc").exists() else 0
    words = shlex.split((case / "cmd").read_text())
    result = profmill("compat", TOOLS[name.split("/")[0]], *words, cwd=case, status=status)
    assert result.stdout == (case / "expected.out").read_text()
    assert result.stderr or not status
    if (case / "expected.file").exists():
        assert (case / "annotated.txt").read_bytes() == (case / "expected.file").read_bytes()


SYMBOLS = """\
ffffffff80001100 0000000000000010 T second
ffffffff80001000 0000000000000100 T first<a b>
ffffffff80001200 t stub
ffffffff80001300 0000000000000010 T shadowed
ffffffff80001300 0000000000000010 T last
                 U undefined
"""


def redox(tmp_path, samples, letters="_", command=(PROFMILL, "compat", "redox-kprofiling")):
    (tmp_path / "samples").write_bytes(samples.encode())
    (tmp_path / "symbols").write_text(SYMBOLS)
    return run(*command, "samples", "symbols", letters, "2", cwd=tmp_path)


def test_redox_looks_up_callers_one_byte_back(tmp_path):
    result = redox(
        tmp_path, "1 ffffffff80001100 7736A8A0 ffffffff80001100 ffffffff80001305\r\n", "o"
    )
    assert result.stdout == (
        "kernel 1 1.000035:\n"
        "\tffffffff80001100 [second+0] ([kernel])\n"
        "\tffffffff80001100 [first<a b>+256] ([kernel])\n"
        "\tffffffff80001305 [last+5] ([kernel])\n\n"
    )


def test_redox_layouts_drop_frames_outside_symbols_differently(tmp_path):
    frames = "ffffffff80001150 ffffffff80001210"
    first = redox(tmp_path, f"0 ffffffff80001001 0 {frames}", "i").stdout
    second = redox(tmp_path, f"sh 0 0 ffffffff80001001 {frames}", "i").stdout
    assert ("[stub]" in first, "[stub]" in second, "[second]" in first + second) == (
        True,
        False,
        False,
    )


def test_a_link_acts_as_the_tool(tmp_path):
    os.symlink(PROFMILL, tmp_path / "redox-kprofiling")
    result = redox(
        tmp_path, "0 ffffffff80001001 0\nnonsense\n", "-", [tmp_path / "redox-kprofiling"]
    )
    assert result.stdout == "kernel 0 0.000000:\n\tffffffff80001001 [first<a b>] ([kernel])\n\n"
    assert "line 2" in result.stderr


def test_harvey_prints_what_precedes_the_damage(tmp_path):
    kernel = compile_program(tmp_path / "kernel", "split.c")
    record = struct.pack("<BBHHBBQQ", 1, 0, 3, 0, 1, 0xEE, 0x10, 0x1000)
    (tmp_path / "trace").write_bytes(record + record[:-1])
    result = profmill(
        "compat", "harvey-profile", "--kernel", kernel, "-d", f"-profile={tmp_path}/trace", status=1
    )
    assert result.stdout == "0x10: [0x1000, *** Not Found ***] \n"
    assert "0: {1 0 3 0 1 238 16}\n" in result.stderr and "record 1 at byte 24" in result.stderr
    profmill("compat", "harvey-profile", "-colour", status=2)


def test_nacl_takes_accumulated_columns_and_short_forms(tmp_path):
    (tmp_path / "report").write_text(
        "vma samples cum. samples % cum. % image name app name symbol name\n"
        "00000000 5 5 50 50 anon (tgid:1 range:0x1100-0x2000) chrome (no symbols)\n"
        "  ffffffffffffff02 5 5 100 100\n"
        "00000010 5 10 2.7e-04 100 vmlinux vmlinux idle loop\n"
    )
    (tmp_path / "listing").write_text("0000 <_Z1fi@plt>:\n 0:\t90\tnop\n 2:\tc3\tret  \n")
    result = profmill(
        "compat", "nacl-oprofile", "-lreport", "--ass=listing", "-fb0x1000", cwd=tmp_path
    )
    assert result.stdout.splitlines()[2:] == [
        "5\t\t100.00\t100.00\tf(int)@plt [0x0, 0x2]",
        "5 samples filtered (50.00% of all samples)",
        "0000 <_Z1fi@plt>:",
        "0:\t90\tnop",
        "2:\tc3\tret    #; EVENTS: 5",
    ]
