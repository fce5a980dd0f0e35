"""Runs the commands that the docs show, and checks their links."""

import os
import re
import shutil
import struct

import pytest
from boards import BOARDS
from builds import release_build
from dumps import probe_rs_dump
from support import BUILD, ROOT, compile_program, need, need_perf, record, run
from test_kernel_traces import LISTING, REPORT, harvey_record

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks_of(page):
    return re.findall(r"(?s)```sh\n(.*?)```", page.read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has a file for each name that the docs use."""
    folder = tmp_path_factory.mktemp("docs")
    for name in ("app", "app-new", "kernel", "harvey"):
        compile_program(folder / name, "split.c", "-O2", "-g", "-fno-omit-frame-pointer")
    record(folder / "perf.data", [folder / "app", 100], "--call-graph", "dwarf")
    for name in ("before.data", "after.data"):
        shutil.copy(folder / "perf.data", folder / name)
    firmware = BOARDS["m3"].build(folder / "firmware.elf")
    (entry,) = struct.unpack_from("<I", firmware.read_bytes(), 24)
    files = {
        "kprof.txt": b"/bin/sh 1 77359400 ffffffff80001000 1010\n",
        "syms.txt": b"ffffffff80001000 T kmain\n",
        "sh.txt": b"1000 T main\n",
        "trace": harvey_record(0, 1, 1 << 63),
        "opreport.txt": REPORT.encode(),
        "app.dis": LISTING.encode(),
        "sel_ldr.log": b"mem start addr: 0x6000\n",
        "crash.coredump": probe_rs_dump({13: 8, 15: entry}, {}),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for name in ("target-root", "debug-files"):
        (folder / name).mkdir()
    (folder / "examples").symlink_to(ROOT / "examples")
    run("meson", "install", "-C", release_build(), "--no-rebuild", "--destdir", folder)
    return folder


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.stem)
def test_commands(page, folder):
    need("go")
    env = dict(
        os.environ, PATH=f"{BUILD}:{os.environ['PATH']}", PERF_BUILDID_DIR=str(folder / "cache")
    )
    env.update(
        PKG_CONFIG_PATH=str(folder / "usr/lib/pkgconfig"), PKG_CONFIG_SYSROOT_DIR=str(folder)
    )
    script = "".join(blocks_of(page)).replace("perf record", "perf record -N")
    with BOARDS["m3"].running(folder / "firmware.elf") as address:
        # A busy machine can make the gate's example fail, which is a proper answer too.
        allowed = run(
            "bash",
            "-eo",
            "pipefail",
            "-c",
            script.replace("localhost:3333", address),
            cwd=folder,
            env=env,
            status=None,
        )
    assert allowed.returncode == 0 or (
        allowed.returncode == 3 and "--fail-above allows" in allowed.stderr
    ), allowed.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()


def test_the_demo_with_and_without_perf(tmp_path):
    need_perf()
    tree = shutil.copytree(
        ROOT,
        tmp_path / "tree",
        ignore=shutil.ignore_patterns("build*", "node_modules", ".git", "flame.html"),
    )
    shutil.copy(ROOT / "scripts/build", tree / "scripts")
    # Building is what takes the time, and other tests cover it.
    (tree / "scripts/build").write_text(f"#!/bin/sh\nmkdir -p build && cp {BUILD}/profmill build\n")
    (tmp_path / "perf").symlink_to(shutil.which("false"))
    for path, says in (
        (os.environ["PATH"], "samples of"),
        (f"{tmp_path}:{os.environ['PATH']}", "perf_event_paranoid"),
    ):
        printed = run(tree / "scripts/demo", env=dict(os.environ, PATH=path)).stdout
        assert says in printed and "escape_time" in printed
        assert "render_fractal" in (tree / "flame.html").read_text()
        (tree / "flame.html").unlink()
