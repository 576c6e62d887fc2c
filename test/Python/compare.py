"""Runs random programs in CPython and as device functions, and compares the results.

A program may be refused, for a literal that does not fit. It may differ only as
docs/language.md lists under "Differences from Python", so one for which that could
matter is passed over: see `watch`.
"""

import argparse
import ast
import contextlib
import itertools
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import ARRAYS, INTEGERS, LENGTH, Program

ITEMS, BATCH = 3, 20
CODES = {
    "uint8": "u1B",
    "int8": "i1b",
    "int16": "i2h",
    "uint16": "u2H",
    "int32": "i4i",
    "uint32": "u4I",
    "float16": "f2e",
}


class MayDiffer(Exception):
    pass


class Watcher(ast.NodeTransformer):
    """Passes the result of each arithmetic operator through `watch`."""

    def visit_BinOp(self, node):
        return ast.Call(ast.Name("watch", ast.Load()), [self.generic_visit(node)], [])

    def visit_UnaryOp(self, node):
        is_literal = isinstance(node.operand, ast.Constant)
        return node if is_literal else self.visit_BinOp(node)

    def visit_Call(self, node):
        return (
            self.visit_BinOp(node)
            if node.func.id == "sum"
            else self.generic_visit(node)
        )

    def visit_AugAssign(self, node):
        old = ast.Name(node.target.id, ast.Load())
        return ast.Assign(
            [node.target], self.visit(ast.BinOp(old, node.op, node.value))
        )


def run_in_python(program, rows):
    """Gives each item's results, and how large its floats became."""
    sizes = [1]

    def watch(value):
        if isinstance(value, float):
            sizes.append(abs(value))
        elif not (0 if program.is_unsigned else -(2**31)) <= value < 2**31:
            raise MayDiffer
        return value

    tree = ast.fix_missing_locations(Watcher().visit(ast.parse(program.text)))
    names = {"watch": watch}
    exec(compile(tree, program.name, "exec"), names)
    return [names[program.name](*row, LENGTH) for row in rows], max(sizes)


def save(path, dtype, rows):
    kind, code = CODES[dtype][:2], CODES[dtype][2]
    header = {"descr": "<" + kind, "fortran_order": False, "shape": (ITEMS, LENGTH)}
    data = struct.pack(f"<{ITEMS * LENGTH}{code}", *itertools.chain(*rows))
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + f"{header!s:117}\n".encode() + data)


def write_kernel(programs):
    lines = ["import kdsl"]
    for program in programs:
        lines += ["@kdsl.device", program.text]
    lines += ["@kdsl.kernel", f"def test({', '.join(ARRAYS)}, n, out):"]
    lines += ["    item = kdsl.global_id(0)"]
    arguments = "".join(f"{name}[item], " for name in ARRAYS)
    for k, program in enumerate(programs):
        lines += [
            f"    for place, result in enumerate({program.name}({arguments}n)):",
            f"        out[{k}, item, place] = result",
        ]
    return "\n".join(lines) + "\n"


def run_on_device(device, programs, folder, n):
    """Gives the programs that compile, and all their results in order."""
    (folder / "test.kdsl").write_text(write_kernel(programs))
    done = subprocess.run(
        [
            *("kdsl", "run", "test.kdsl", "--device", device, "--out", "results"),
            *("--grid", "1", "--block", str(ITEMS), f"n={n}:{LENGTH}"),
            *(f"{name}={name}.npy" for name in ARRAYS),
            f"out=zeros:float64:{len(programs)}x{ITEMS}x{INTEGERS + 1}",
        ],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    if done.returncode == 0:
        count = len(programs) * ITEMS * (INTEGERS + 1)
        data = (folder / "results/out.npy").read_bytes()[-8 * count :]
        return programs, struct.unpack(f"<{count}d", data)
    causes = set(re.findall(r"error: .*\[(.*)\]", done.stderr))
    refused = set(re.findall(r"in the call of '(p\d+)'", done.stderr))
    if causes != {"literal-does-not-fit"}:
        sys.exit(write_kernel(programs) + done.stderr)
    rest = [program for program in programs if program.name not in refused]
    return run_on_device(device, rest, folder, n)


def compare_batch(device, seeds, folder):
    """Gives how many programs agree, and how many are refused."""
    dice = random.Random(next(seeds))
    columns = [
        [dice.choices(values, k=LENGTH) for _ in range(ITEMS)]
        for _, values in ARRAYS.values()
    ]
    for (name, (dtype, _)), rows in zip(ARRAYS.items(), columns, strict=True):
        save(folder / f"{name}.npy", dtype, rows)
    expected = {}
    while len(expected) < BATCH:
        program = Program(next(seeds))
        with contextlib.suppress(MayDiffer):
            expected[program] = run_in_python(program, zip(*columns, strict=True))

    n = dice.choice(["int32", "int64"])
    compiled, results = run_on_device(device, list(expected), folder, n)
    results = iter(results)
    for program in compiled:
        items, size = expected[program]
        for item, wanted in enumerate(items):
            got = tuple(itertools.islice(results, INTEGERS + 1))
            # float32 rounds each of up to a few hundred additions.
            if got[:-1] != wanted[:-1] or not abs(got[-1] - wanted[-1]) <= 1e-5 * size:
                inputs = {
                    name: rows[item] for name, rows in zip(ARRAYS, columns, strict=True)
                }
                sys.exit(f"{program.text}gives {got}, not {wanted}, for {inputs}")
    return len(compiled), BATCH - len(compiled)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--seed", type=int, default=1)
    is_full = os.environ.get("KDSL_FULL_TESTS") == "1"
    parser.add_argument("--count", type=int, default=5000 if is_full else 100)
    options = parser.parse_args()
    seeds, agreed, refused = itertools.count(options.seed), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        while agreed < options.count:
            counts = compare_batch(options.device, seeds, Path(folder))
            agreed, refused = agreed + counts[0], refused + counts[1]
    print(f"{options.device}: {agreed} programs agree with CPython, {refused} refused")
    if refused > agreed / 10:
        sys.exit("too many are refused")


if __name__ == "__main__":
    main()
