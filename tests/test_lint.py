"""The formatters, linters and type checkers, so that one command checks everything."""

import pytest
from support import ROOT, need, need_node_modules, run


@pytest.mark.parametrize(
    "tool", ["clang-format", "clang-tidy", "shellcheck", "black", "flake8", "mypy", "javascript"]
)
def test_lint(tool):
    if tool == "javascript":
        need_node_modules()
    else:
        need(tool)
    result = run(ROOT / "scripts/lint", tool, status=None, timeout=1800)
    assert result.returncode == 0, result.stdout + result.stderr[-3000:]
