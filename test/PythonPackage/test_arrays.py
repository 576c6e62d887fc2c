"""Arrays on a device, against NumPy's."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kdsl


def random_view(rng, shape):
    """Gives a function of an array of either kind."""
    choice = rng.integers(4)
    if choice == 0:
        order = tuple(rng.permutation(len(shape)).tolist())
        return lambda a: a.transpose(order)

    def part(n):
        if n and rng.random() < 0.2:
            return int(rng.integers(-n, n))
        start, stop = (
            None if rng.random() < 0.6 else int(rng.integers(-n - 1, n + 2))
            for _ in "ab"
        )
        return slice(start, stop, int(rng.choice([1, 1, 2, -1, -2])))

    key = (*map(part, shape), ...) if choice < 3 else (None, ...)
    return lambda a: a[key]


@pytest.mark.parametrize("seed", range(40))
def test_views_read_and_write_what_numpys_do(seed):
    rng = np.random.default_rng(seed)
    whole = np.asarray(
        rng.integers(99, size=(4, 5, 6), dtype="i2"), order="CF"[seed % 2]
    )
    host, device = whole, kdsl.asarray(whole)
    root = device
    for _ in range(3):
        change = random_view(rng, host.shape)
        if change(host).ndim:
            host, device = change(host), change(device)
    assert_array_equal(device.numpy(), host, strict=True)
    host[...] = device[...] = rng.integers(99, size=host.shape)
    assert_array_equal(root.numpy(), whole)


def test_making_and_copying():
    a = kdsl.full((2, 3), 7, kdsl.int32)
    b = a.copy()
    b[0] = a[1].view(np.int32)
    b[1, 1:].fill(-1)
    assert (a.dtype, a.shape, a.strides, len(a), a.nbytes) == (
        np.int32,
        (2, 3),
        (12, 4),
        2,
        24,
    )
    assert np.asarray(b).tolist() == [[7, 7, 7], [7, -1, -1]]
    assert kdsl.zeros(()).item() == 0
    assert_array_equal(pickle.loads(pickle.dumps(b)), b)
    assert kdsl.asarray(a) is a


def test_records_keep_their_values_in_any_layout():
    packed = np.array([(1, 2.5, [3, 4])], [("a", "u1"), ("b", ">f8"), ("c", "i2", 2)])
    array = kdsl.asarray(packed)
    assert (array["a"][0], array["b"][0], array["c"].numpy().tolist()) == (
        1,
        2.5,
        [[3, 4]],
    )


def test_what_needs_a_copy_is_refused():
    a = kdsl.zeros((3, 4))
    for wrong in lambda: a[[0, 1]], lambda: a[3], lambda: a[True]:
        with pytest.raises(IndexError):
            wrong()
    with pytest.raises(ValueError, match="copy"):
        a.T.reshape(12)
    with pytest.raises(kdsl.ArgumentError, match="read-only"):
        a.read_only()[0] = 1
    with pytest.raises(kdsl.ArgumentError, match="dtype object"):
        kdsl.empty(1, object)


def test_dlpack_shares_memory_both_ways():
    host = np.arange(12.0).reshape(3, 4)[:, ::2]
    array = kdsl.from_dlpack(host)
    array[1, 1] = -1
    back = np.from_dlpack(array)
    assert host[1, 1] == -1
    assert np.shares_memory(back, host)
    assert not np.from_dlpack(array.read_only()).flags.writeable

    alive = weakref.ref(host)
    del host
    assert alive() is not None
    del array, back
    gc.collect()
    assert alive() is None


def test_pinned_memory_and_streams():
    host = kdsl.pinned(100, np.float32)
    host[:] = np.arange(100)
    stream = kdsl.default_device().create_stream()
    start = stream.record()
    total = kdsl.sum(kdsl.asarray(host), stream=stream)
    assert stream.record().milliseconds_since(start) >= 0
    assert total.item() == 4950
