"""Runs the cmocka programs of tests/unit."""

import pytest
from support import BUILD, ROOT, run

NAMES = sorted(source.stem for source in ROOT.glob("tests/unit/*/test_*.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(name):
    program = BUILD / "tests" / name
    if not program.exists():
        pytest.skip("cmocka was not installed when the build was configured")
    result = run(program, status=None)
    assert result.returncode == 0, result.stdout + result.stderr
