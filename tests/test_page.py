"""Runs the tests of the flame graph page, which drive Chromium."""

import os

import pytest
from support import PROFMILL, ROOT, need, need_node_modules, run


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("tests/browser/*.test.js")))
def test_in_chromium(name):
    need("chromium")
    need_node_modules()
    result = run(
        "node",
        "--test",
        ROOT / "tests/browser" / name,
        env=dict(os.environ, PROFMILL=str(PROFMILL)),
        status=None,
        timeout=900,
    )
    assert result.returncode == 0, result.stdout[-6000:]
