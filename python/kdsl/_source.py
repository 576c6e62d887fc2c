"""Finds the text of a Python function, and makes sure that it is the right one."""

import __future__

import ast
import collections
import dis
import functools
import itertools
import linecache
import sys
import types
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from ._errors import CompileError

Definition = ast.FunctionDef | ast.Lambda
Chain = tuple[str, ...]


class Source(NamedTuple):
    filename: str
    text: str
    # Bytes of the text, in UTF-8.
    begin: int
    end: int
    # For each name from outside, the chains of attributes that are read of it.
    reads: dict[str, set[Chain]]


# For each file, what it has held lately. It may be edited while the program runs.
versions: dict[str, collections.deque[str]] = {}
# The latest texts that `exec` and `compile` were given, once `watch_exec` has run.
executed: collections.deque[str] = collections.deque(maxlen=4096)


def remember(function: types.FunctionType) -> None:
    """Reads the function's file now, while it is likeliest to be unchanged."""
    filename = function.__code__.co_filename
    for _ in range(2):
        lines = linecache.getlines(filename, function.__globals__)
        known = versions.setdefault(filename, collections.deque(maxlen=4))
        if lines and (text := "".join(lines)) not in known:
            known.append(text)
        linecache.checkcache(filename)


@functools.cache
def watch_exec() -> None:
    """Numba works from bytecode, so its users make kernels with `exec`."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "compile" or not isinstance(arguments[0], bytes):
            return
        source, filename = arguments
        if (
            len(source) < 1 << 18
            and str(filename).startswith("<")
            and filename != OURS
            and (b"def " in source or b"lambda" in source)
        ):
            executed.append(source.decode(errors="replace").replace("\r\n", "\n"))

    sys.addaudithook(hook)


OURS = "<kdsl source>"


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


@functools.lru_cache(32)
def analyse(text: str, flags: int) -> tuple[list[Definition], list[types.CodeType]]:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = compile(
                text, OURS, "exec", flags | ast.PyCF_ONLY_AST, dont_inherit=True
            )
            code = compile(tree, OURS, "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], list(
        codes_in(code)
    )


def fingerprint(code: types.CodeType) -> list[Any]:
    """What a function does, less what depends on how much was compiled with it."""
    parts: list[Any] = []
    for inner in codes_in(code):
        parts += [inner.co_varnames, inner.co_freevars]
        for step in dis.get_instructions(inner):
            if step.opname not in ("PUSH_NULL", "EXTENDED_ARG", "NOP"):
                is_plain = step.opcode not in dis.hasjrel and not isinstance(
                    step.argval, types.CodeType
                )
                value = step.argval if is_plain else None
                shown = (
                    sorted(map(repr, value))
                    if isinstance(value, frozenset)
                    else repr(value)
                )
                parts += [step.opname.replace("METHOD", "ATTR"), shown]
    return parts


def is_same(code: types.CodeType, other: types.CodeType) -> bool:
    if (code.co_name, code.co_firstlineno) != (other.co_name, other.co_firstlineno):
        return False
    # pytest rewrites a function that has an `assert`.
    is_rewritten = any("@pytest_ar" in inner.co_names for inner in codes_in(code))
    return code == other or is_rewritten or fingerprint(code) == fingerprint(other)


def holds(node: Definition, code: types.CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first) == (code.co_name, code.co_firstlineno)
    if (code.co_name, code.co_firstlineno) != ("<lambda>", node.lineno):
        return False
    # One line may have several lambdas.
    body = node.body
    start, end = (
        (body.lineno, body.col_offset),
        (body.end_lineno or 0, body.end_col_offset or 0),
    )
    return all(
        start <= (line, column) and (last, after) <= end
        for line, last, column, after in code.co_positions()
        if line and last and column is not None and after
    )


def chains_in(node: ast.AST, chain: Chain = ()) -> Iterator[tuple[str, Chain]]:
    if isinstance(node, ast.Name):
        yield node.id, chain
    elif isinstance(node, ast.Attribute):
        yield from chains_in(node.value, (node.attr, *chain))
    else:
        for child in ast.iter_child_nodes(node):
            yield from chains_in(child)


def reads_of(node: Definition, code: types.CodeType) -> dict[str, set[Chain]]:
    body: list[Any] = node.body if isinstance(node.body, list) else [node.body]
    outer = set(code.co_freevars)
    for inner in codes_in(code):
        outer.update(
            s.argval
            for s in dis.get_instructions(inner)
            if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")
        )
    # Python does not evaluate these, but the language does.
    for each in itertools.chain.from_iterable(map(ast.walk, body)):
        if annotation := getattr(each, "annotation", None) or getattr(
            each, "returns", None
        ):
            outer.update(
                {name for name, _ in chains_in(annotation)}
                - {*code.co_varnames, *code.co_cellvars}
            )
    reads: dict[str, set[Chain]] = {}
    for name, chain in itertools.chain.from_iterable(map(chains_in, body)):
        if name in outer:
            reads.setdefault(name, set()).add(chain)
    return reads


def cut(filename: str, text: str, code: types.CodeType) -> Source | None:
    nodes, codes = analyse(text, code.co_flags & __future__.annotations.compiler_flag)
    found = [node for node in nodes if holds(node, code)]
    if not found or not any(is_same(code, other) for other in codes):
        return None
    if len(found) > 1 and not any(after for *_, after in code.co_positions()):
        raise CompileError(
            f"{filename}:{code.co_firstlineno}: error: put each lambda on a line of "
            "its own"
        )
    # A lambda comes after those round it.
    node = found[-1]
    starts = [
        0,
        *itertools.accumulate(len(line) + 1 for line in text.encode().split(b"\n")),
    ]
    begin = starts[node.lineno - 1] + (
        node.col_offset if isinstance(node, ast.Lambda) else 0
    )
    end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
    return Source(filename, text, begin, end, reads_of(node, code))


@functools.lru_cache(1024)
def find(
    code: types.CodeType, filename: str, lines: bytes, may_be_executed: bool
) -> Source:
    """Equal code objects may lie at other places, so the cache takes these too."""
    candidates = [(filename, text) for text in reversed(versions.get(filename, ()))]
    if may_be_executed and filename.startswith("<"):
        name = "lambda" if code.co_name == "<lambda>" else code.co_name
        texts = [text for text in reversed(executed.copy()) if name in text]
        candidates += [
            (f"{filename[:-1]} {hash(text) & 0xFFFFFF:x}>", text) for text in texts
        ]
    for name, text in candidates:
        if source := cut(name, text, code):
            return source
    why = (
        "the file has changed since it was run, so run it again"
        if versions.get(filename)
        else (
            "define it in a file or a notebook's cell, and not with exec or at the "
            "prompt"
        )
    )
    error = CompileError(
        f"{filename}:{code.co_firstlineno}: error: the function '{code.co_name}' has "
        f"no source text: {why}"
    )
    error.filename, error.lineno = filename, code.co_firstlineno
    raise error


def source_of(function: types.FunctionType, may_be_executed: bool) -> Source:
    code = function.__code__
    key = (code, code.co_filename, code.co_linetable, may_be_executed)
    try:
        return find(*key)
    except CompileError:
        remember(function)
    return find(*key)
