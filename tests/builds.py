"""Further builds of this tree, made once for a whole run of the tests."""

import fcntl
import os

from support import BUILD, ROOT, need, run


def other_build(name, *options, targets=(), compiler="gcc", source=ROOT):
    need("meson", compiler)
    folder = BUILD / "other" / name
    folder.parent.mkdir(exist_ok=True)
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "build.ninja").exists():
            run(
                "meson",
                "setup",
                folder,
                source,
                "-Dwerror=true",
                *options,
                env=dict(os.environ, CC=compiler)
            )
        run("ninja", "-C", folder, *targets, timeout=1800)
    return folder


def release_build():
    """Without sanitizers, which rule out limits on memory and replacing malloc."""
    return other_build("release", "--buildtype=release", "--prefix=/usr", "--libdir=lib")
