"""Packs a finished build as a wheel, which `pip wheel .` would compile anew."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORM = f"manylinux_2_35_{platform.machine()}"


def run(*command: str | Path) -> None:
    # auditwheel looks for patchelf on the path.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        command, check=True, stdout=sys.stderr, env=os.environ | {"PATH": path}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("destination", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        stage, module = Path(folder), (sys.executable, "-m")
        run(
            "cmake",
            "--install",
            arguments.build,
            "--component",
            "python",
            "--strip",
            "--prefix",
            stage,
        )
        settings = (
            "wheel.cmake=false",
            "wheel.platlib=true",
            f"wheel.packages={stage / 'kdsl'}",
        )
        run(
            *module,
            "pip",
            "wheel",
            "-q",
            "--no-deps",
            "--no-build-isolation",
            "--disable-pip-version-check",
            *(f"--config-settings={each}" for each in settings),
            "-w",
            stage,
            ROOT,
        )
        # This refuses a wheel that needs a newer system, and tags one that does not.
        run(
            *module,
            "auditwheel",
            "repair",
            "--only-plat",
            "--plat",
            PLATFORM,
            "-w",
            arguments.destination,
            *stage.glob("*.whl"),
        )


if __name__ == "__main__":
    main()
