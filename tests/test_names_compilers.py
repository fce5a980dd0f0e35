"""One program has the same named, inlined stacks however it was built."""

import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from names_support import CHAIN, SOURCES, line_of, split_off_debug_file
from support import fold, need, profmill, record, run, share

PACK = "llvm-dwp *.dwo -o $0.dwp && rm *.dwo"
DWZ = "cp $0 twin && dwz {} -m common $0 twin && readelf -S $0 | grep -q {}"
MINI_DEBUG_INFO = (
    "objcopy --only-keep-debug $0 part && strip -g part && xz part && "
    "objcopy --strip-all --add-section .gnu_debugdata=part.xz $0"
)

# The compiler and its flags, the tools needed besides, and what is done to the program afterwards.
BUILDS = {
    "gcc2": ("gcc -gdwarf-2", "", ""),
    "gcc3": ("gcc -gdwarf-3", "", ""),
    "gcc4": ("gcc -gdwarf-4 -no-pie", "", ""),
    "gcc5": ("gcc -gdwarf-5", "", ""),
    "gcc64": ("gcc -gdwarf64", "", ""),
    "gcc_gold": ("gcc -fuse-ld=gold -ffunction-sections", "ld.gold", ""),
    "gcc_lto": ("gcc -flto", "", ""),
    "gcc_static": ("gcc -static", "", ""),
    "gcc_frame": ("gcc -fno-asynchronous-unwind-tables", "", ""),
    "gcc_zlib": ("gcc -gz=zlib", "", ""),
    "gcc_zdebug": ("gcc", "", "objcopy --compress-debug-sections=zlib-gnu $0"),
    "gcc_zstd": ("gcc", "", "objcopy --compress-debug-sections=zstd $0"),
    "gcc_dwo4": ("gcc -gdwarf-4 -gsplit-dwarf", "", ""),
    "gcc_dwo5": ("gcc -gdwarf-5 -gsplit-dwarf", "", ""),
    "gcc_dwp4": ("gcc -gdwarf-4 -gsplit-dwarf", "llvm-dwp", PACK),
    "gcc_dwz": ("gcc", "dwz", DWZ.format("", "debugaltlink")),
    "gcc_sup": ("gcc", "dwz", DWZ.format("--dwarf-5", "debug_sup")),
    "gcc_link": ("gcc -Wl,--build-id=none", "", "link"),
    "clang2": ("clang -gdwarf-2", "", ""),
    "clang4": ("clang -gdwarf-4 -fuse-ld=lld -no-pie", "ld.lld", ""),
    "clang5": ("clang -gdwarf-5 -fuse-ld=lld -ffunction-sections", "ld.lld", ""),
    "clang_lto": ("clang -flto -fuse-ld=lld", "ld.lld", ""),
    "clang_thin": ("clang -flto=thin -fuse-ld=lld", "ld.lld", ""),
    "clang_dwo4": ("clang -gdwarf-4 -gsplit-dwarf", "", ""),
    "clang_dwo5": ("clang -gdwarf-5 -gsplit-dwarf", "", ""),
    "clang_dwp5": ("clang -gdwarf-5 -gsplit-dwarf", "llvm-dwp", PACK),
    "mini": ("gcc", "xz", MINI_DEBUG_INFO),
}


def tools_of(name):
    return [BUILDS[name][0].split()[0], "objcopy", *BUILDS[name][1].split()]


def build(directory):
    name = directory.name
    compiler, _, afterwards = BUILDS[name]
    directory.mkdir()
    run(*compiler.split(), "-O2", "-g", "-c", *CHAIN, cwd=directory)
    run(*compiler.split(), "-O2", "-g", *directory.glob("*.o"), "-o", name, cwd=directory)
    if afterwards == "link":
        debug = directory / ".debug" / "linked"
        split_off_debug_file(directory / name, debug, f"--add-gnu-debuglink={debug}")
    elif afterwards:
        run("sh", "-c", afterwards, name, cwd=directory)
    return directory / name


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The stacks from main down, by build, of one recording that runs them all."""
    root = tmp_path_factory.mktemp("builds")
    possible = [root / name for name in BUILDS if all(map(shutil.which, tools_of(name)))]
    with ThreadPoolExecutor(2) as pool:
        programs = list(pool.map(build, possible))
    command = ["sh", "-c", 'for program; do "$program"; done', "sh", *programs]
    data = record(root / "perf.data", command, "-F", "3001", "--call-graph", "dwarf,1024")
    stacks = {name: [] for name in BUILDS}
    for line in profmill("script", "--json", data).stdout.splitlines():
        frames = json.loads(line)["frames"][::-1]
        build_name = Path(frames[-1]["module"]).name
        if build_name in BUILDS:
            names = [frame["name"] for frame in frames]
            stacks[build_name].append(frames[names.index("main") if "main" in names else 0 :])
    return stacks


def place(name, source, text):
    return name, source, line_of(source, text)


STEP = place("main", "chain_main.c", "step();")
SPIN = place("spin", "chain.h", "do {")
HEAVY = (
    STEP,
    place("step", "chain_main.c", "heavy("),
    place("heavy", "chain_work.c", "triple(rounds)"),
    place("triple", "chain_work.c", "spin(3"),
    SPIN,
)
LIGHT = (
    STEP,
    place("step", "chain_main.c", "light("),
    place("light", "chain_work.c", "spin(rounds)"),
    SPIN,
)


@pytest.mark.parametrize("name", [name for name in BUILDS if name != "mini"])
def test_every_build_has_the_same_stacks(samples, name):
    need(*tools_of(name))
    stacks = Counter(
        tuple((frame["name"], Path(frame["file"] or "").name, frame["line"]) for frame in frames)
        for frames in samples[name]
    )
    assert share(stacks, lambda stack: stack in (HEAVY, LIGHT)) > 0.85, stacks
    assert 0.55 < share(stacks, lambda stack: stack == HEAVY) < 0.9, stacks


def test_mini_debug_info_names_a_stripped_program(samples):
    need(*tools_of("mini"))
    stacks = Counter(tuple(frame["name"] for frame in frames) for frames in samples["mini"])
    assert share(stacks, lambda stack: stack in (("main", "heavy"), ("main", "light"))) > 0.85


def test_go(tmp_path):
    need("go")
    run("go", "build", "-o", tmp_path / "app", SOURCES / "chain.go", cwd=tmp_path)
    stacks = fold(record(tmp_path / "perf.data", [tmp_path / "app"]))
    assert share(stacks, lambda stack: stack[-2:] == ("main.cold", "main.mix")) > 0.5
