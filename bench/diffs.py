"""How often diff is wrong on real recordings, with four runs a side."""

import json

from harness import Bench, output_of

TRIALS, RUNS = 20, 4


def flagged(bench: Bench, base: list[str], new: list[str]) -> set[str]:
    sides = [*(f"--base={path}" for path in base), *(f"--new={path}" for path in new)]
    report = json.loads(output_of([bench.profmill, "diff", "--json", *sides]))
    names = {row["name"] for row in report["rows"] if row["significant"]}
    return names | ({"the whole"} if report["overall"]["significant"] else set())


def run(bench: Bench) -> None:
    program = bench.build(
        "stages.c", "-O2", "-g", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"
    )
    alarms = detections = 0
    for _ in range(TRIALS):
        paths: dict[str, list[str]] = {"base": [], "again": [], "slower": []}
        for number in range(RUNS):
            for side, recorded in paths.items():
                name = f"{side}-{number}.data"
                (bench.work / name).unlink(missing_ok=True)
                command = [str(program), "130" if side == "slower" else "100"]
                recorded.append(str(bench.record(name, command, "-g", "-F", "10000")))
        alarms += bool(flagged(bench, paths["base"], paths["again"]))
        detections += {"transform", "process"} <= flagged(bench, paths["base"], paths["slower"])
    bench.heading(f"diff on real recordings: {TRIALS} trials of {RUNS} runs a side")
    bench.row(
        "reruns that flag anything",
        f"{alarms} of {TRIALS}",
        f"{alarms / TRIALS:.0%}",
        "at most 5%",
        alarms <= 0.05 * TRIALS,
    )
    label = "a 30% slowdown flagged, with its caller"
    bench.row(
        label,
        f"{detections} of {TRIALS}",
        f"{detections / TRIALS:.0%}",
        "at least 95%",
        detections >= 0.95 * TRIALS,
    )
