"""The right file is found wherever it is kept, and a wrong one is refused."""

import os
import shutil
import subprocess
import time

import pytest
from names_support import (
    HEAVY,
    SOURCES,
    addresses_in,
    build_chain,
    build_id,
    names_of,
    path_by_id,
    recording_of,
    split_off_debug_file,
)
from support import PROFMILL, need, profmill, run

ELSEWHERE = "/no/such/directory/app"


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    directory = tmp_path_factory.mktemp("builds")
    return build_chain(directory / "app"), build_chain(directory / "other", "-Dheavy=wrong")


@pytest.fixture
def app(builds, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PERF_BUILDID_DIR", raising=False)
    shutil.copy(builds[0], tmp_path / "app")
    return tmp_path / "app"


def heavy_recording(app, **options):
    return recording_of(app, addresses_in(app, "heavy"), **options)


def move(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def is_unnamed(names):
    return names and all(chain == ["[app]"] for chain in names)


@pytest.mark.parametrize("place", ["elf", "symfs", "by_id", "by_name", "cache", "old_cache"])
def test_a_moved_binary_is_found(app, tmp_path, place):
    recording, identity = heavy_recording(app, name=ELSEWHERE), build_id(app)
    assert is_unnamed(recording.names())
    kept, cache = tmp_path / "kept", tmp_path / "home" / ".debug"
    target, options = {
        "elf": (kept / "renamed", ["--elf", kept / "renamed"]),
        "symfs": (kept / ELSEWHERE[1:], ["--symfs", kept]),
        "by_id": (path_by_id(kept, identity), ["--debug-dir", kept]),
        "by_name": (kept / "app", ["--debug-dir", kept]),
        "cache": (path_by_id(cache, identity) / "elf", []),
        "old_cache": (path_by_id(cache, identity), []),
    }[place]
    move(app, target)
    assert HEAVY in recording.names(*options)


@pytest.mark.parametrize("place", ["elf", "by_id", "by_name", "symfs", "cache", "link"])
def test_a_debug_file_is_found(app, tmp_path, place):
    recording, identity = heavy_recording(app), build_id(app)
    kept, debug = tmp_path / "kept", tmp_path / "hidden" / "linked"
    split_off_debug_file(app, debug, f"--add-gnu-debuglink={debug}")
    assert is_unnamed(recording.names())
    target, options = {
        "elf": (kept / "renamed", ["--elf", kept / "renamed"]),
        "by_id": (path_by_id(kept, identity, ".debug"), ["--debug-dir", kept]),
        "by_name": (kept / "app.debug", ["--debug-dir", kept]),
        "symfs": (path_by_id(kept / "usr/lib/debug", identity, ".debug"), ["--symfs", kept]),
        "cache": (path_by_id(tmp_path / "home" / ".debug", identity) / "debug", []),
        "link": (tmp_path / "linked", []),
    }[place]
    move(debug, target)
    assert HEAVY in recording.names(*options)


def test_a_debug_file_stands_in_for_a_deleted_binary(app, tmp_path):
    recording = heavy_recording(app)
    split_off_debug_file(app, path_by_id(tmp_path / "kept", build_id(app), ".debug"))
    app.unlink()
    assert HEAVY in recording.names("--debug-dir", tmp_path / "kept")


def test_a_rebuilt_binary_is_refused_with_one_warning(app, builds):
    recording = heavy_recording(app)
    shutil.copy(builds[1], app)
    samples, (warning,) = recording.look_up()
    assert is_unnamed(names_of(samples))
    assert str(app) in warning and all(build_id(build) in warning for build in builds)


def test_a_rebuilt_binary_is_no_trouble_if_the_right_one_is_kept(app, builds):
    recording = heavy_recording(app)
    shutil.copy(builds[1], app)
    samples, warnings = recording.look_up("--debug-dir", builds[0].parent)
    assert HEAVY in names_of(samples) and not warnings


def test_a_debug_link_is_checked_by_its_checksum(tmp_path):
    app = build_chain(tmp_path / "app", "-Wl,--build-id=none")
    recording, debug = heavy_recording(app), tmp_path / "app.debug"
    split_off_debug_file(app, debug, f"--add-gnu-debuglink={debug}")
    assert HEAVY in recording.names()
    debug.write_bytes(debug.read_bytes() + b"changed")
    samples, (warning,) = recording.look_up()
    assert is_unnamed(names_of(samples)) and str(debug) in warning


@pytest.mark.parametrize("evidence", ["inode", "changed after", "deleted"])
def test_without_a_build_id_other_evidence_counts(app, evidence):
    inode = app.stat().st_ino
    assert HEAVY in heavy_recording(app, build_id="", inode=inode).names()
    name = f"{app} (deleted)" if evidence == "deleted" else app
    recording = heavy_recording(app, name=name, build_id="", inode=inode + (evidence == "inode"))
    if evidence == "changed after":
        os.utime(app, (time.time() + 3600,) * 2)
    samples, (warning,) = recording.look_up()
    assert is_unnamed(names_of(samples)) and evidence in warning
    assert HEAVY in recording.names("--elf", app)


def test_a_recorded_path_that_is_a_pipe_is_not_opened(app):
    recording = heavy_recording(app)
    app.unlink()
    os.mkfifo(app)
    assert is_unnamed(recording.names(timeout=30))


def test_a_bad_elf_option_is_an_error(app):
    data = heavy_recording(app).write()
    assert f"{data}: not an ELF file" in profmill("fold", data, "--elf", data, status=1).stderr


def test_a_file_is_found_in_a_running_container(app, tmp_path):
    need("unshare", "mount")
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("mount namespaces are not allowed here")
    private = tmp_path / "private"
    private.mkdir()
    script = f'mount -t tmpfs none "{private}" && cp "{app}" "{private}" && echo ready && cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script], **pipes) as container:
        if not container.stdout.readline():
            pytest.skip("mounting is not allowed here")
        recording = heavy_recording(app, name=private / "app", pid=container.pid)
        assert HEAVY in recording.names()
    assert is_unnamed(recording.names())


@pytest.mark.parametrize("is_allowed", [True, False])
def test_debuginfod_is_asked_only_if_allowed(app, tmp_path, is_allowed):
    need("debuginfod", "debuginfod-find", "unshare", "ip")
    if run("unshare", "-rn", "true", status=None).returncode:
        pytest.skip("network namespaces are not allowed here")
    data, identity, served = heavy_recording(app).write(), build_id(app), tmp_path / "served"
    split_off_debug_file(app, served / "debug")
    move(app, served / "binary")
    server = ["unshare", "-rn", SOURCES / "with-debuginfod", served, identity]
    folded = run(*server, PROFMILL, "fold", data, *["--debuginfod"] * is_allowed).stdout
    assert folded and (";".join(HEAVY) in folded) == is_allowed
