"""The arrays of PyTorch, CuPy and JAX. Each test is skipped without its library."""

import numpy as np
import pytest

import kdsl
from kdsl import cuda


@kdsl.kernel
def saxpy(a: kdsl.float32, x, y):
    i = kdsl.global_id(0)
    if i < y.size:
        y[i] += a * x[i]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def gpu():
    if not kdsl.default_device().is_gpu:
        pytest.skip("this needs a GPU")
    return "cuda"


def test_torch_on_the_cpu(torch):
    x, y = torch.arange(6.0, requires_grad=True), torch.ones(12, dtype=torch.bfloat16)
    saxpy[1, 32](2, x, y[::2])
    assert y[::2].tolist() == [1, 3, 5, 7, 9, 11]
    assert torch.from_dlpack(kdsl.sort(-x)).tolist() == [-5, -4, -3, -2, -1, 0]


def test_torch_on_its_current_stream(gpu, torch):
    n = 1 << 20
    own = kdsl.full(n, 1, np.float32)
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            x, y = torch.zeros(2, n, device=gpu)
            torch.cuda._sleep(20_000_000)
            x += 3
            saxpy.forall(n)(2, x, y)
            saxpy.forall(n)(1, own, y)
            total = torch.from_dlpack(kdsl.sum(y))
            assert (y.min().item(), total.item()) == (7, 7 * n)


def test_torchs_lazy_conjugate(gpu, torch):
    x = torch.full((4,), 1j, device=gpu)
    for _ in range(2):
        y = torch.zeros_like(x)
        saxpy[1, 4](1, x.conj(), y)
        assert y.tolist() == [-1j] * 4
    with pytest.raises(kdsl.ArgumentError, match="read-only"):
        saxpy[1, 4](1, x, y.conj())


def test_a_torch_graph_captures_a_launch(gpu, torch):
    x, y, graph = (
        torch.ones(8, device=gpu),
        torch.zeros(8, device=gpu),
        torch.cuda.CUDAGraph(),
    )
    saxpy[1, 8](1, x, y)
    with torch.cuda.graph(graph):
        saxpy[1, 8](1, x, y)
    graph.replay()
    graph.replay()
    assert y.tolist() == [3] * 8


def test_cupy_on_its_current_stream(gpu):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.arange(1 << 22, dtype=np.float32) % 4
        y = cupy.zeros_like(x)
        saxpy.forall(x.size)(2, x[::-1], y)
        assert y[:4].tolist() == [6, 4, 2, 0]
        assert cupy.asarray(kdsl.cumsum(y[:4])).tolist() == [6, 10, 12, 12]
        assert cuda.as_cuda_array(y)[1] == 4
    assert cupy.asarray(cuda.to_device(np.arange(3))).tolist() == [0, 1, 2]


def test_jax_arrays_are_read_only():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.arange(4.0)
    assert jnp.from_dlpack(kdsl.cumsum(x)).tolist() == [0, 1, 3, 6]
    with pytest.raises(kdsl.ArgumentError, match="read-only"):
        saxpy[1, 4](1, x, x)
