import os
import subprocess
import sys
import textwrap

import pytest

import kdsl


def pytest_sessionstart():
    try:
        kdsl.default_device()
    except kdsl.NoDeviceError as error:
        pytest.exit(f"skipped: {error}", returncode=77)


@pytest.fixture
def script(tmp_path):
    """Starts a program in a process of its own."""

    def start(text, **environment):
        path = tmp_path / "program.py"
        path.write_text(textwrap.dedent(text))
        return subprocess.Popen(
            [sys.executable, path],
            cwd=tmp_path,
            env=os.environ | environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    return start
