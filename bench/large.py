"""A recording of 5 GB."""

import recordings
from harness import Bench
from reading import against_perf_script, introduce
from scaling import write_repeated


def run(bench: Bench) -> None:
    path = write_repeated(recordings.cpython(bench), bench.work / "five-gigabytes.data", 10)
    introduce(bench, "The samples of the CPython recording ten times", path)
    ours, peer = against_perf_script(bench, path, 10)
    bench.at_most("memory of the same", ours.megabytes, peer.megabytes, "MB", 0.125)
    path.unlink()
