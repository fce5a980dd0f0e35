"""Includes point one way."""

import re

from support import ROOT

LAYERS = [
    ["base"],
    ["arch", "model", "format"],
    ["object"],
    ["unwind", "symbolize"],
    ["source", "output"],
    ["pipeline", "compat"],
    ["api", "cli"],
]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def test_a_folder_includes_only_itself_and_lower_layers():
    includes = {
        (path.relative_to(ROOT / "src").parts[0], included, path.name)
        for path in ROOT.glob("src/**/*.[ch]")
        for included in re.findall(r'#include "(\w+)/', path.read_text())
    }
    assert len(includes) > 300
    assert [one for one in includes if one[0] != one[1] and LEVEL[one[1]] >= LEVEL[one[0]]] == []
