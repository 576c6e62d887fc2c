"""Installs the wheel in a clean environment, and runs the README's example."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import kdsl

ROOT = Path(__file__).resolve().parents[2]


def test_the_wheel(tmp_path):
    build = Path(kdsl.__file__).parents[2]
    subprocess.run(
        [sys.executable, ROOT / "utils/make_wheel.py", build, tmp_path], check=True
    )
    [wheel] = tmp_path.glob("kdsl-*-cp311-abi3-manylinux_2_35_*.whl")
    assert wheel.stat().st_size < 60e6
    assert {"kdsl/_core.pyi", "kdsl/py.typed"} <= set(zipfile.ZipFile(wheel).namelist())

    def run(program, *arguments):
        environment = {
            name: value for name, value in os.environ.items() if name != "PYTHONPATH"
        }
        return subprocess.check_output(
            [tmp_path / "venv/bin" / program, *arguments],
            cwd=tmp_path,
            env=environment,
            text=True,
        )

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    run("pip", "install", "-q", wheel)
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    (tmp_path / "readme.py").write_text(example[1])
    assert run("python", "readme.py") == "[1. 3. 5. 7.] [3 2 1 0]\n"
    assert "cpu" in run("kdsl", "devices")
    assert "s_endpgm" in run(
        "kdsl",
        "compile",
        ROOT / "examples/pricer.kdsl",
        "--target",
        "gfx942",
        "--emit",
        "asm",
    )
