"""Fails, and names them, if there are message ids that no test expects."""

import re
import sys
from pathlib import Path

ID = r"([a-z0-9]+(?:-[a-z0-9]+)*)"


def find(pattern: str, folder: Path, *globs: str) -> set[str]:
    files = (path for glob in globs for path in folder.rglob(glob))
    texts = (path.read_text(encoding="utf-8", errors="replace") for path in files)
    return {match for text in texts for match in re.findall(pattern, text)}


def main(root: Path) -> str | None:
    registered = find(
        rf'(?:Severity::|KDSL_\w+\()\w+,\s*"{ID}"', root / "lib", "Messages.h"
    )
    of_passes = find(rf'Severity::\w+,\s*"{ID}"', root / "include", "Messages.h")
    if not registered or not of_passes:
        return f"found no messages under {root}"
    expected = find(rf"\[{ID}\]", root / "test", "*.kdsl", "*.mlir", "*.test", "*.py")
    untested = sorted((registered | of_passes) - expected)
    return "no test expects: " + ", ".join(untested) if untested else None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
