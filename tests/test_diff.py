"""diff: what it flags, what it leaves alone, and how it says so."""

import math
import random
import xml.etree.ElementTree as ElementTree

import pytest
from support import compile_program, profmill, profmill_json, record

PROFILE = dict(parse=20000, lex=10000, emit=8000, hash=7000, copy=5000)


def poisson(rng, mean):
    if mean > 500:
        return max(round(rng.gauss(mean, math.sqrt(mean))), 0)
    count, waited = 0, rng.expovariate(1)
    while waited < mean:
        count, waited = count + 1, waited + rng.expovariate(1)
    return count


def write_run(path, costs, rng=None):
    counts = {name: poisson(rng, cost) if rng else round(cost) for name, cost in costs.items()}
    stacks = (name if ";" in name else f"main;{name}" for name in counts)
    path.write_text("".join(f"{stack} {n}\n" for stack, n in zip(stacks, counts.values()) if n))
    return path


def runs(folder, bases, news, rng=None):
    sides = [("--base", costs) for costs in bases] + [("--new", costs) for costs in news]
    return [
        f"{flag}={write_run(folder / f'{n}.folded', costs, rng)}"
        for n, (flag, costs) in enumerate(sides)
    ]


def flagged(report):
    return {row["name"] for row in report["rows"] if row["significant"]}


def scaled(costs, factor, **changes):
    return {name: cost * factor * changes.get(name, 1) for name, cost in costs.items()}


def thousand_functions():
    weights = [1 / rank for rank in range(5, 1004)]
    others = {f"main;group{n % 30};f{n}": 40000 * w / sum(weights) for n, w in enumerate(weights)}
    return dict(others, hot=10000)


def test_equal_profiles_rarely_raise_an_alarm(tmp_path):
    rng, costs = random.Random(1), thousand_functions()
    reports = [profmill_json("diff", *runs(tmp_path, [costs], [costs], rng)) for _ in range(100)]
    assert sum(bool(flagged(report)) or report["overall"]["significant"] for report in reports) <= 5


def test_a_planted_slowdown_is_found(tmp_path):
    rng, costs = random.Random(2), thousand_functions()
    slower = scaled(costs, 1, hot=1.1)
    reports = [profmill_json("diff", *runs(tmp_path, [costs], [slower], rng)) for _ in range(100)]
    assert sum("hot" in flagged(report) for report in reports) >= 95
    assert (
        sum(
            report["rows"][0]["self"]["low"] < 1000 < report["rows"][0]["self"]["high"]
            for report in reports
        )
        >= 90
    )


@pytest.mark.parametrize("slowdown, least, most", [(1, 0, 3), (1.3, 57, 60)])
def test_runs_that_differ_in_speed_and_in_mix(slowdown, least, most, tmp_path):
    rng = random.Random(3)

    def side(**changes):
        jitter = ({name: rng.gauss(1, 0.02) for name in PROFILE} for _ in range(4))
        return [scaled(scaled(PROFILE, rng.gauss(1, 0.08), **mix), 1, **changes) for mix in jitter]

    found = [
        flagged(profmill_json("diff", *runs(tmp_path, side(), side(lex=slowdown), rng)))
        for _ in range(60)
    ]
    assert least <= sum(map(bool, found)) <= most
    assert sum(bool(names - {"lex", "main"}) for names in found) <= 3


def test_an_erratic_function_is_not_blamed(tmp_path):
    bases, news = (
        [scaled(PROFILE, 1, lex=f) for f in side] for side in ((0.6, 1, 1.3), (1.6, 0.9, 1.4))
    )
    assert not flagged(profmill_json("diff", *runs(tmp_path, bases, news)))


@pytest.mark.parametrize(
    "new, blamed, is_common",
    [
        (scaled(PROFILE, 1, parse=2), {"parse", "main"}, False),
        (scaled(PROFILE, 1, parse=1.3, lex=1.3, emit=1.3), {"parse", "lex", "emit", "main"}, False),
        (scaled(PROFILE, 1.2), set(), True),
        (scaled(PROFILE, 0.7), set(), True),
        (scaled(PROFILE, 1.2, lex=1.5), {"lex", "main"}, True),
    ],
)
def test_what_all_have_in_common_is_said_once(new, blamed, is_common, tmp_path):
    inputs = runs(tmp_path, [PROFILE], [new])
    report, text = profmill_json("diff", *inputs), profmill("diff", *inputs).stdout
    assert flagged(report) == blamed and report["overall"]["significant"]
    assert text.count("alike") == is_common and "run-to-run noise is unknown" in text


def test_normalize_compares_shares(tmp_path):
    report = profmill_json("diff", "--normalize", *runs(tmp_path, [PROFILE], [scaled(PROFILE, 3)]))
    assert not flagged(report) and all(
        row["base_self"] == row["new_self"] for row in report["rows"]
    )


def test_names_match_across_builds_and_recursion_counts_once(tmp_path):
    base = {
        "f.isra.0": 50,
        "g.llvm.123": 50,
        "a::b::h0123456789abcdef": 50,
        "0x7f01": 5,
        "r;r;r+0x10": 9,
        "old": 400,
    }
    new = {
        "f.constprop.2.cold": 50,
        "g": 50,
        "a::b::hfedcba9876543210": 50,
        "0x7e02": 5,
        "r;r": 9,
        "fresh": 3,
    }
    rows = profmill_json("diff", *runs(tmp_path, [base], [new]))["rows"]
    assert {
        row["name"]: (row["base_total"], row["new_total"]) for row in rows if row["name"] != "main"
    } == {
        "f": (50, 50),
        "g": (50, 50),
        "a::b": (50, 50),
        "[unknown]": (5, 5),
        "r": (9, 9),
        "old": (400, 0),
        "fresh": (0, 3),
    }
    assert [(row["name"], row["significant"]) for row in rows if row["status"] != "both"] == [
        ("old", True),
        ("fresh", False),
    ]


def script_text(path, period, event="cpu-clock", seconds=0.2):
    sample = "app 1 1.000000: {} {}: \n\t 10 {}+0x0 (/app)\n\n"
    count = round(seconds * 1e9 / period)
    path.write_text("".join(sample.format(period, event, "abcd"[n % 4]) for n in range(count)))
    return path


def test_error_comes_from_samples_and_not_from_periods(tmp_path):
    base = script_text(tmp_path / "base", 1_000_000)
    assert not flagged(profmill_json("diff", base, script_text(tmp_path / "faster-rate", 50_000)))
    longer = script_text(tmp_path / "longer", 1_000_000, seconds=0.22)
    profmill("diff", base, longer, "--fail-above", 1)
    for path in (base, longer):
        profmill("fold", path, "-o", path.with_suffix(".folded"))
    result = profmill(
        "diff", tmp_path / "base.folded", tmp_path / "longer.folded", "--fail-above", 1
    )
    assert "look like periods" in result.stderr
    refusal = profmill("diff", base, script_text(tmp_path / "cycles", 10**6, "cycles"), status=1)
    assert "nanoseconds" in refusal.stderr and "cycles" in refusal.stderr


def test_the_gate(tmp_path):
    inputs = runs(
        tmp_path, [PROFILE], [scaled(PROFILE, 1, lex=1.5, parse=0.75)]
    )  # the whole is unchanged
    assert "lex grew by 10.0%" in profmill("diff", *inputs, "--fail-above", 9, status=3).stderr
    profmill("diff", *inputs, "--fail-above", 11)
    profmill(
        "diff", *runs(tmp_path, [PROFILE], [scaled(PROFILE, 1.2)]), "--fail-above", 15, status=3
    )
    profmill("diff", *runs(tmp_path, [PROFILE], [scaled(PROFILE, 0.5)]), "--fail-above", 0)
    profmill("diff", inputs[0], status=2)


def test_graphs_and_markdown(tmp_path):
    hostile = "a|`<b>"
    inputs = runs(
        tmp_path, [{"gone": 900, hostile: 100, "same": 500}], [{hostile: 2000, "same": 501}]
    )
    outputs = (f"-o{tmp_path}/diff.{suffix}" for suffix in ("folded", "svg"))
    table = profmill("diff", *inputs, *outputs, "--markdown").stdout
    assert "| **slower** | `a\\x7c\\x60<b>` | 100 | 2,000 |" in table
    assert (
        tmp_path / "diff.folded"
    ).read_text() == f"main;{hostile} 100 2000\nmain;gone 900 0\nmain;same 500 501\n"
    boxes = ElementTree.parse(tmp_path / "diff.svg").findall(".//{*}g[@data-w]")
    fills = {box[0].text.split(" (")[0]: bytes.fromhex(box[1].get("fill")[1:]) for box in boxes}
    warmth = {name: (red > blue) - (red < blue) for name, (red, _, blue) in fills.items()}
    assert warmth == {"all": 1, "main": 1, hostile: 1, "gone": -1, "same": 0}


def test_two_builds_line_by_line(tmp_path):
    recordings = []
    for name, middle in (("before", 30), ("after", 120)):
        program = compile_program(
            tmp_path / name, "split.c", "-O2", "-g", f"-DMIDDLE_SHARE={middle}"
        )
        recordings.append(
            record(tmp_path / f"{name}.data", [program, 150], "--call-graph", "dwarf,1024")
        )
    report = profmill_json("diff", *recordings, "--no-inline")
    assert report["rows"][0]["name"] == "thirty" and {"thirty", "work"} <= flagged(report)
    lines = profmill_json("diff", *recordings, "--annotate", "spin")["lines"]
    hot = max(lines, key=lambda line: line["new"])
    assert "the hot line" in hot["text"] and hot["new"] > hot["base"] > 0
    assert "split.c:17" in profmill("diff", *recordings, "--annotate", "spin").stdout
