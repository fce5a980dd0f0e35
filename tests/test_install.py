"""The installed program and library, and the package."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from builds import other_build, release_build
from support import (
    BUILD,
    PROGRAMS,
    ROOT,
    compile_program,
    fold,
    need,
    profmill,
    profmill_json,
    record,
    run,
)

RELEASED_SYMBOLS = """
    pm_error_free pm_error_get_code pm_error_get_message pm_perf_close pm_perf_get_build_id
    pm_perf_get_event pm_perf_get_info pm_perf_get_totals pm_perf_next pm_perf_open pm_perf_probe
    pm_samples_close pm_samples_next pm_samples_open pm_version
""".split()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    run("meson", "install", "-C", release_build(), "--no-rebuild", "--destdir", root)
    return root / "usr"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    program = compile_program(folder / "split", "split.c", "-O2", "-g")
    return record(folder / "data", [program, 30], "--call-graph", "dwarf")


def build_against(prefix, source, output, *options, compiler="gcc", static=False):
    env = dict(os.environ, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    query = ("pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", "profmill")
    flags = run(*query, *["--static"] * static, env=env).stdout
    flags = (
        flags.replace("-lprofmill", "-l:libprofmill.a")
        if static
        else f"{flags} -Wl,-rpath,{prefix}/lib"
    )
    run(compiler, "-Wall", "-Werror", *options, source, "-o", output, *flags.split())
    return output


@pytest.mark.parametrize("compiler, language", [("gcc", "-xc"), ("g++", "-xc++")])
def test_examples(compiler, language, prefix, data, tmp_path):
    records, stacks = (
        build_against(
            prefix,
            ROOT / f"examples/{name}.c",
            tmp_path / name,
            language,
            "-pedantic",
            compiler=compiler,
        )
        for name in ("records", "stacks")
    )
    assert f"\nsample {profmill_json('info', data)['samples']}\n" in run(records, data).stdout
    totals = Counter()
    for stack, weight in (line.rsplit(" ", 1) for line in run(stacks, data).stdout.splitlines()):
        totals[tuple(stack.split(";"))] += int(weight)
    expected = {
        stack: weight
        for stack, weight in fold(data).items()
        if "work" in stack and "[" not in "".join(stack)
    }
    assert expected and totals.items() >= expected.items()
    assert "/no/such" in run(stacks, "/no/such", status=1).stderr


def expected_counts(data):
    lines = profmill_json("top", data, "--by", "line", "--weight", "samples")
    return f"{lines['samples']} {lines['rows'][0]['self']}\n"


@pytest.mark.parametrize("static", [False, True])
def test_library(static, prefix, data, tmp_path):
    user = build_against(prefix, PROGRAMS / "library_user.c", tmp_path / "user", static=static)
    assert run(user, data).stdout == expected_counts(data)


def test_only_the_released_symbols_are_exported(prefix):
    shared = run("nm", "-D", "--defined-only", prefix / "lib/libprofmill.so.0").stdout
    static = run("nm", "-g", "--defined-only", prefix / "lib/libprofmill.a").stdout
    assert sorted(re.findall(r" [B-Z] (\S+)", shared)) == [
        f"{name}@@PROFMILL_0.1" for name in RELEASED_SYMBOLS
    ]
    assert sorted(re.findall(r" [B-Z] (\S+)", static)) == RELEASED_SYMBOLS


def test_the_library_has_no_mutable_globals_and_never_prints_or_exits(prefix):
    sections = run("objdump", "-t", prefix / "lib/libprofmill.a").stdout
    assert not re.findall(r" O \.(?:bss|data|data\.rel|data\.rel\.local)\t.*", sections)
    used = set(re.findall(r"\*UND\*.* (\w+)", sections))
    assert "malloc" in used and not used & {
        "exit",
        "_exit",
        "abort",
        "printf",
        "puts",
        "fprintf",
        "stderr",
        "sigaction",
        "system",
        "popen",
    }


def test_manual_page_and_completions(prefix):
    need("mandoc", "zsh")
    page = run("mandoc", "-Tascii", "-Werror", prefix / "share/man/man1/profmill.1").stdout
    assert {"--fail-above", "--symfs", "--gdb"} <= set(re.sub(".\b", "", page).split())
    run("zsh", "-n", prefix / "share/zsh/vendor-completions/_profmill")

    def complete(*words):
        script = (
            '. "$0"; COMP_WORDS=(profmill "$@"); COMP_CWORD=$#; _profmill profmill "${@: -1}"'
            ' "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
        )
        return run(
            "bash", "-c", script, prefix / "share/bash-completion/completions/profmill.bash", *words
        ).stdout.split()

    assert complete("d") == ["diff", "doctor"] and complete("top", "x", "--tr") == ["--tree"]
    assert complete("sample", "--unwind", "") == ["dwarf", "fp", "pc"]


def test_package(data, tmp_path):
    need("dpkg-deb", "dpkg-shlibdeps")
    package = run(ROOT / "scripts/package", release_build(), tmp_path).stdout.split()[-1]
    assert {"libc6", "libzstd1", "libdeflate0", "libexpat1"} <= set(
        run("dpkg-deb", "-f", package, "Depends").stdout.split()
    )
    run("dpkg-deb", "-x", package, tmp_path / "root")
    assert (
        run(tmp_path / "root/usr/bin/profmill", "flame", data, "-o-").stdout
        == profmill("flame", data, "-o-").stdout
    )


def test_an_archive_builds_with_clang_and_runs_without_its_source(data, tmp_path):
    need("git", "clang")
    if run("git", "-C", ROOT, "rev-parse", status=None).returncode:
        pytest.skip("this is not a git clone")
    build = release_build()
    run("meson", "dist", "-C", build, "--no-tests", "--allow-dirty", "--formats=gztar")
    shutil.unpack_archive(next(build.glob("meson-dist/*.tar.gz")), tmp_path / "source")
    (source,) = (tmp_path / "source").iterdir()
    options = ("-Dwerror=true", "--buildtype=plain", f"--prefix={tmp_path}/usr")
    run("meson", "setup", "build", *options, cwd=source, env=dict(os.environ, CC="clang"))
    run("meson", "install", "-C", "build", cwd=source, timeout=1800)
    shutil.rmtree(source)
    assert (
        run(tmp_path / "usr/bin/profmill", "flame", data, "-o-").stdout
        == profmill("flame", data, "-o-").stdout
    )


def test_threads_under_tsan(data, tmp_path):
    options = ("--buildtype=plain", "-Db_sanitize=thread", "-Dc_args=-g")
    build = other_build("tsan", *options, targets=["profmill"])
    libraries = "-liberty -ldeflate -lexpat -llzma -lzstd -lz -lm".split()
    user = compile_program(
        tmp_path / "user",
        "library_user.c",
        "-fsanitize=thread",
        f"-I{ROOT}/include",
        "-Dinput_open=a",
        "-Djob_create=b",
        "-Dsymbolize=c",
        build / "src/libprofmill-core.a",
        *libraries,
    )
    # TSan's layout of memory does not allow for every kernel's randomness.
    steady = ("setarch", "--addr-no-randomize", "env", "TSAN_OPTIONS=halt_on_error=1")
    assert run(*steady, user, data).stdout == expected_counts(data)
    for form in ("folded", "script", "pprof", "firefox-gzip"):
        words = ("export", data, "-j4", "-o-", "--to", form)
        assert (
            run(*steady, build / "profmill", *words, text=False).stdout
            == profmill(*words, text=False).stdout
        )


def test_a_cross_build_for_aarch64_gives_the_same_stacks(data):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64", "apt-get")
    if "ID=debian" not in Path("/etc/os-release").read_text():
        pytest.skip("only Debian serves AArch64 packages from the usual mirror")
    build = BUILD / "other/aarch64"
    assert (
        "function"
        in run(ROOT / "scripts/cross-aarch64", build, "--buildtype=plain", timeout=1800).stdout
    )
    emulated = run(
        "qemu-aarch64",
        "-L",
        "/usr/aarch64-linux-gnu",
        build / "profmill",
        "fold",
        data,
        "--focus",
        "spin$",
        "--ignore",
        "^asm_",
    )
    assert (
        emulated.stdout
        and emulated.stdout
        == profmill("fold", data, "--focus", "spin$", "--ignore", "^asm_").stdout
    )
