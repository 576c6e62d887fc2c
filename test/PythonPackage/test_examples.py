"""The code of docs/python.md and docs/porting.md, and the Dask example."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["python.md", "porting.md"])
def test_the_docs(page, tmp_path):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S
    )
    program = tmp_path / "page.py"
    program.write_text("".join(blocks))
    assert "assert " in program.read_text()
    subprocess.run([sys.executable, program], cwd=ROOT, check=True)


def test_dask():
    text = subprocess.check_output(
        [sys.executable, ROOT / "examples/dask_pi.py"], text=True
    )
    found = re.fullmatch(r"pi is about ([\d.]+), from (\d) worker processes\n", text)
    assert float(found[1]) == pytest.approx(3.14159, abs=0.003)
    assert found[2] == "3"
