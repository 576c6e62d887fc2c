"""examples/gemm.kdsl and examples/attention.kdsl in Triton, with the same tiles."""

# Triton need not be installed, and has no types.
# mypy: ignore-errors

import math

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

ROWS, COLUMNS, DEPTH = tl.constexpr(128), tl.constexpr(256), tl.constexpr(64)
TILE = tl.constexpr(128)


@triton.jit
def gemm_by_pointers(a, b, c, rows, inner, columns):
    across = tl.cdiv(columns, COLUMNS)
    count = tl.cdiv(rows, ROWS) * across
    for tile in range(tl.program_id(0), count, tl.num_programs(0)):
        i = tile // across * ROWS + tl.arange(0, ROWS)[:, None]
        j = tile % across * COLUMNS + tl.arange(0, COLUMNS)[None, :]
        total = tl.zeros((ROWS, COLUMNS), tl.float32)
        for start in range(0, inner, DEPTH):
            k = start + tl.arange(0, DEPTH)
            x = tl.load(
                a + i * inner + k[None, :], (i < rows) & (k[None, :] < inner), 0
            )
            y = tl.load(
                b + j * inner + k[:, None], (j < columns) & (k[:, None] < inner), 0
            )
            total = tl.dot(x, y, total)
        tl.store(c + i * columns + j, total, (i < rows) & (j < columns))


@triton.jit
def gemm_by_tma(a, b, c, rows, inner, columns):
    across = tl.cdiv(columns, COLUMNS)
    count = tl.cdiv(rows, ROWS) * across
    for tile in tl.range(tl.program_id(0), count, tl.num_programs(0), flatten=True):
        i, j = tile // across * ROWS, tile % across * COLUMNS
        total = tl.zeros((ROWS, COLUMNS), tl.float32)
        for k in range(0, inner, DEPTH):
            total = tl.dot(a.load([i, k]), b.load([j, k]).T, total)
        c.store([i, j], total.to(tl.bfloat16))


def gemm(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor, uses_tma: bool):
    groups = torch.cuda.get_device_properties().multi_processor_count
    sizes = len(a), a.shape[1], len(b)
    if uses_tma:
        boxes = [128, 64], [256, 64], [128, 256]
        maps = map(TensorDescriptor.from_tensor, (a, b, c), boxes)
        gemm_by_tma[groups,](*maps, *sizes, num_warps=8, num_stages=3)
    else:
        gemm_by_pointers[groups,](a, b, c, *sizes, num_warps=8, num_stages=4)
    return c


@triton.jit
def attend(q, k, v, out, length, scale):
    """Unlike ours, it has no mask, and so needs a length of whole tiles."""
    start = tl.program_id(1) * length
    queries = q.load([start + tl.program_id(0) * TILE, 0])
    greatest = tl.full((TILE,), -math.inf, tl.float32)
    total_weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for key in range(start, start + length, TILE):
        scores = tl.dot(queries, k.load([key, 0]).T)
        new_greatest = tl.maximum(greatest, tl.max(scores, 1) * scale)
        weights = tl.exp2(scores * scale - new_greatest[:, None])
        decay = tl.exp2(greatest - new_greatest)
        greatest = new_greatest
        total_weight = total_weight * decay + tl.sum(weights, 1)
        values = v.load([key, 0])
        total = tl.dot(weights.to(tl.bfloat16), values, total * decay[:, None])
    result = total / total_weight[:, None]
    out.store([start + tl.program_id(0) * TILE, 0], result.to(tl.bfloat16))


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, out: torch.Tensor):
    heads, length, size = q.shape
    if length % 128:
        raise ValueError("it takes lengths that are multiples of 128")
    maps = (
        TensorDescriptor.from_tensor(x.view(-1, size), [128, 128])
        for x in (q, k, v, out)
    )
    scale = math.log2(math.e) / math.sqrt(size)
    attend[length // 128, heads](*maps, length, scale, num_warps=8, num_stages=3)
    return out
