"""Checks the format of the project's C++ and Python, and lints both.

Run it as `./dev lint`, which installs the tools. clang-tidy is the only slow
one, so its clean runs are remembered by content, whatever the checkout's path.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)


@functools.cache
def show_once(output: bytes) -> None:
    """A fault in a header is found again for each file that includes it."""
    sys.stdout.buffer.write(output)
    sys.stdout.flush()


def run(*command: str | Path) -> bool:
    """Runs a checker, and shows its output if it fails."""
    result = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if result.returncode:
        show_once(result.stdout)
    return result.returncode == 0


@functools.cache
def includes_of(file: Path, search: tuple[Path, ...]) -> list[Path]:
    """The project's headers that `file` names, in whichever `#if` they stand."""
    names = map(os.fsdecode, INCLUDE.findall(file.read_bytes()))
    paths = (folder / name for name in names for folder in (file.parent, *search))
    return [path.resolve() for path in paths if path.is_file()]


@dataclass
class Unit:
    """A source file, with the flags that the build gives it."""

    source: Path
    flags: list[str]

    @staticmethod
    def from_command(entry: dict[str, str]) -> "Unit":
        words = shlex.split(entry["command"])
        return Unit(Path(entry["file"]).resolve(), words[1 : words.index("-o")])

    @functools.cached_property
    def inputs(self) -> set[Path]:
        """The source and the headers that it reaches, generated ones included."""
        folders = (Path(flag.removeprefix("-I")).resolve() for flag in self.flags)
        search = tuple(f for f in folders if f.is_relative_to(ROOT) and f.is_dir())
        found, pending = set(), [self.source]
        while pending:
            if (file := pending.pop()) not in found:
                found.add(file)
                pending += includes_of(file, search)
        return found

    def key(self, configuration: bytes) -> str:
        parts = [configuration, shlex.join(self.flags).encode()]
        for file in sorted(self.inputs):
            parts += [bytes(file), file.read_bytes()]
        text = b"\0".join(parts).replace(bytes(ROOT), b"")
        return hashlib.sha256(text).hexdigest()

    def tidy_flags(self) -> list[str]:
        """Names the precompiled header if it is built, and else its source."""
        flags = self.flags
        if "-include-pch" not in flags:
            return flags
        built = Path(flags[flags.index("-include-pch") + 2]).exists()
        unused = flags.index("-include" if built else "-include-pch")
        return flags[: unused - 1] + flags[unused + 3 :]


def units_for(files: Sequence[Path]) -> tuple[list[Unit], list[Path]]:
    """The units that cover `files`, and the files that no unit reaches."""
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    units = {unit.source: unit for unit in map(Unit.from_command, entries)}
    chosen = [units[file] for file in files if file in units]
    unreached = []
    for file in files:
        if any(file in unit.inputs for unit in chosen):
            continue
        if users := [unit for unit in units.values() if file in unit.inputs]:
            chosen.append(min(users, key=lambda unit: len(unit.inputs)))
        else:
            unreached.append(file)
    return chosen, unreached


def clang_tidy(files: Sequence[Path], cache: Path) -> bool:
    version = subprocess.check_output(["clang-tidy-22", "--version"])
    configuration = re.sub(rb"Host CPU.*", b"", version)
    configuration += (ROOT / ".clang-tidy").read_bytes()
    units, unreached = units_for(files)
    for file in unreached:
        print(f"{file}: error: the build does not use this file", flush=True)

    cache.mkdir(parents=True, exist_ok=True)
    stamps = [(unit, cache / unit.key(configuration)) for unit in units]
    stale = [(unit, stamp) for unit, stamp in stamps if not stamp.exists()]
    print(f"lint: clang-tidy on {len(stale)} of {len(units)} files", flush=True)

    def check(unit: Unit, stamp: Path) -> bool:
        clean = run("clang-tidy-22", "--quiet", unit.source, "--", *unit.tidy_flags())
        if clean:
            stamp.touch()
        return clean

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda job: check(*job), stale))
    return all(results) and not unreached


def lint_cpp(files: Sequence[Path], cache: Path) -> bool:
    formatted = run("clang-format-22", "--dry-run", "--Werror", *files)
    # What lies in an Inputs folder is a test's data, which the build never sees.
    built = [file for file in files if "Inputs" not in file.relative_to(ROOT).parts]
    return clang_tidy(built, cache / "clang-tidy") and formatted


def lint_python(files: Sequence[Path], cache: Path) -> bool:
    tool = (sys.executable, "-m")
    results = [
        run(*tool, "ruff", "format", "--no-cache", "--diff", *files),
        run(*tool, "ruff", "check", "--no-cache", *files),
    ]
    # The package is checked where it is whole, with the stubs of its binding.
    os.environ["MYPYPATH"] = str(ROOT / "build/python")
    mypy = (*tool, "mypy", "--strict", "--cache-dir", cache / "mypy")
    folders = {file.relative_to(ROOT).parts[0] for file in files}
    if "python" in folders:
        results.append(run(*mypy, "--package", "kdsl"))
    if typed := [
        f for f in files if f.relative_to(ROOT).parts[0] not in ("python", "test")
    ]:
        results.append(run(*mypy, *typed))
    return all(results)


def project_files(paths: Sequence[Path]) -> list[Path]:
    """The files at or under `paths` that git tracks or would track."""
    command = ["git", "ls-files", "-zco", "--exclude-standard", "--", *map(str, paths)]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("paths", type=Path, nargs="*", help="files or folders")
    arguments = parser.parse_args()
    paths = [path.resolve() for path in arguments.paths]
    for path in paths:
        if not (path.exists() and path.is_relative_to(ROOT)):
            parser.error(f"{path} is not a file or folder of this project")

    files = project_files(paths)
    clean = True
    for suffixes, lint in ((".cpp", ".h"), lint_cpp), ((".py",), lint_python):
        if chosen := [file for file in files if file.suffix in suffixes]:
            clean &= lint(chosen, arguments.cache)
    print("lint: clean" if clean else "lint: failed")
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
