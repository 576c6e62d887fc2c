"""Runs the `kdsl` command, which the package carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin/kdsl", ["kdsl", *sys.argv[1:]])


if __name__ == "__main__":
    main()
