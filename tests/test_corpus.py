"""The public recordings, against the figures in their manifest."""

import csv
import hashlib
import json

import pytest
from support import SHARED, fold, profmill, profmill_json, shared

MANIFEST = SHARED / "corpus/perf/MANIFEST.tsv"
ROWS = (
    list(csv.DictReader(MANIFEST.read_text().splitlines(), delimiter="\t"))
    if MANIFEST.exists()
    else []
)


def core_lines(samples):
    """perf turns a group read into a line for each member, whose period is what it gained."""
    last = {}
    for sample in samples:
        periods = [sample["period"]]
        if len(sample.get("counters", ())) > 1:
            periods = [one["value"] - last.get(one["id"], 0) for one in sample["counters"]]
            last.update({one["id"]: one["value"] for one in sample["counters"]})
        seconds, rest = divmod(sample["time_ns"], 10**9)
        for period in periods:
            yield (
                f"{sample['pid']}/{sample['tid']} {seconds}.{rest:09}:"
                f" {period} {sample['ip'][2:]}\n"
            )


@pytest.mark.parametrize("row", ROWS or [dict(file="absent")], ids=lambda row: row["file"])
def test_recording(row, tmp_path):
    path = shared(f"corpus/perf/{row['file']}")
    records = map(json.loads, profmill("events", "--json", path).stdout.splitlines())
    samples = [record for record in records if record["type"] == "sample"]
    assert len(samples) == int(row["samples"])
    assert sum(sample["period"] for sample in samples) == int(row["period_sum"])
    assert sum(len(sample.get("callchain", ())) for sample in samples) == int(row["chain_words"])
    assert (
        hashlib.sha256("".join(sorted(core_lines(samples))).encode()).hexdigest()
        == row["core_sha256"]
    )

    count = profmill_json("top", path)["samples"]
    outputs = [tmp_path / name for name in ("copy.txt", "copy.data", "copy.pb.gz")]
    profmill("export", path, *(f"-o{output}" for output in outputs))
    for copy in (path, *outputs):
        assert sum(fold(copy, "--weight", "samples").values()) == count or not samples
        if not samples:
            break


def test_android_files_bring_their_own_names():
    for row in (
        row
        for row in ROWS or [shared("corpus")]
        if "callgraph" in row["file"] and "simpleperf" in row["file"]
    ):
        hottest = profmill_json("top", shared(f"corpus/perf/{row['file']}"))["rows"][0]
        assert not hottest["name"].startswith("[")
