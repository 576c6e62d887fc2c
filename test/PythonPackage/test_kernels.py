"""Kernels that are Python functions: their arguments, and what they capture."""

import collections
import enum
import math
import pickle
import types
from math import sqrt
from typing import NamedTuple

import numpy as np
import pytest
from kdsl.operations import add
from numpy.testing import assert_allclose, assert_array_equal

import kdsl
from kdsl import float32, group, int32, random

SCALE = 2
TABLE = np.arange(12, dtype=np.int16).reshape(3, 4)


@kdsl.kernel
def saxpy(a, x, y):
    i = kdsl.global_id(0)
    if i < y.size:
        y[i] += a * x[i]


@kdsl.device
def scaled(x, offset=1):
    return SCALE * x + offset


class Vec(NamedTuple):
    x: float32
    y: float32 = 0

    def __add__(self, other: "Vec") -> "Vec":
        return Vec(self.x + other.x, self.y + other.y)

    @property
    def length(self):
        return math.hypot(self.x, self.y)

    def only_for_the_host(self):
        with open(self) as file:  # noqa: PTH123
            return file.read()


class Color(enum.Enum):
    RED = "r"
    BLUE = "b"


class Level(enum.IntEnum):
    LOW = 3


def evaluate(function, *arguments, dtype=float):
    out = np.zeros(1, dtype)
    function[1, 1](out, *arguments)
    return out[0]


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1], np.s_[1::3]])
@pytest.mark.parametrize("dtype", ["f4", "f8", ">f8", "c8"])
def test_numpy_arrays_of_any_strides_and_byte_order(view, dtype):
    x, y = np.arange(20).astype(dtype), np.ones(20, dtype)
    expected = y.copy()
    expected[view] += 2 * x[view]
    saxpy[1, 32](2.0, x[view], y[view])
    assert_array_equal(y, expected)


def test_a_field_of_a_packed_record():
    table = np.zeros(5, [("tag", "u1"), ("value", "f8")])
    table["tag"] = 7
    saxpy[1, 8](3, np.arange(5.0), table["value"])
    assert table.tolist() == [(7, 3.0 * i) for i in range(5)]


def test_host_arrays_that_overlap_do_so_in_the_kernel():
    @kdsl.kernel
    def chain(first, second):
        for i in range(first.size):
            second[i] = first[i] + 1

    x = np.zeros(6)
    chain[1, 1](x[:-1], x[1:])
    assert_array_equal(x, np.arange(6))


def test_a_read_only_array_may_be_read_and_not_written():
    @kdsl.kernel
    def move(pair):
        pair[1][0] = pair[0][0]

    fixed, free = np.full(1, 5.0), np.zeros(1)
    fixed.flags.writeable = False
    move[1, 1]((fixed, free))
    assert free[0] == 5
    for locked in fixed, kdsl.asarray(fixed).read_only():
        with pytest.raises(kdsl.ArgumentError, match=r"'y' .* is read-only"):
            saxpy[1, 1](1.0, free, locked)
        assert locked[0] == 5


def test_a_changed_global_is_seen_through_a_device_function(monkeypatch):
    @kdsl.kernel
    def use(out):
        out[0] = scaled(10)

    out = kdsl.zeros(1)
    for value in 2, 3, 3.5, 2:
        monkeypatch.setitem(globals(), "SCALE", value)
        use[1, 1](out)
        assert out[0] == value * 10 + 1


def test_changed_cells_arrays_containers_and_attributes_are_seen():
    number, array, items, options = (
        0.0,
        np.array([1, 2]),
        [10],
        types.SimpleNamespace(n=100),
    )

    @kdsl.kernel
    def use(out):
        out[0] = math.copysign(1000, number) + array[1] + items[-1] + options.n

    out = kdsl.zeros(1)

    def result():
        use[1, 1](out)
        return out[0]

    assert result() == 1112
    number = -0.0
    assert result() == -888
    array[1] = 3
    assert result() == -887
    items.append(20)
    assert result() == -877
    options.n = 200
    assert result() == -777


def test_a_global_that_is_defined_later(monkeypatch):
    @kdsl.kernel
    def use(out):
        out[0] = LATER  # noqa: F821

    with pytest.raises(kdsl.CompileError, match="'LATER' is not defined"):
        evaluate(use)
    monkeypatch.setitem(globals(), "LATER", 4)
    assert evaluate(use) == 4


def test_numpy_constants_and_functions_by_any_name():
    @kdsl.kernel
    def use(out, i):
        out[0] = TABLE[i, 2] + sqrt(np.float32(16)) + np.maximum(i, 5) + TABLE.shape[1]

    assert evaluate(use, 1) == TABLE[1, 2] + 4 + 5 + 4


def test_factories_with_annotations_and_defaults():
    def make(dtype, factor):
        @kdsl.kernel(max_group_size=64)
        def scale(x: "dtype[::1]", by: dtype = factor):
            x[kdsl.global_id(0)] *= by

        return scale

    x = np.ones(3, np.int32)
    make(int32, 7)[1, 3](x)
    assert x.tolist() == [7] * 3
    with pytest.raises(kdsl.ArgumentError, match=r"must be float32\[::1\]"):
        make(float32, 2)[1, 3](x)


def test_records_with_methods():
    @kdsl.kernel
    def shift(points: Vec[:], by):
        points[0] = points[0] + by + Vec(1)

    @kdsl.kernel
    def measure(out, points):
        out[0] = points[0].length

    points = np.array([(1, 1)], kdsl.dtype(Vec))
    shift[1, 1](points, Vec(1, 3))
    assert points.tolist() == [(3, 4)]
    assert evaluate(measure, points) == evaluate(measure, kdsl.asarray(points)) == 5


def test_enums_untyped_records_and_none():
    Pair = collections.namedtuple("Pair", "a b")

    @kdsl.kernel
    def use(out, color, level, pair, bias):
        out[0] = (
            (color == Color.BLUE)
            + level * Pair(pair.b, 2).b
            + (0 if bias is None else bias)
        )

    assert evaluate(use, Color.BLUE, Level.LOW, Pair(1, 2.5), None) == 7
    assert evaluate(use, Color.RED, Level.LOW, Pair(1, 2.5), 10) == 16


def test_the_librarys_modules():
    @kdsl.kernel
    def use(out):
        out[0 if kdsl.local_id(0) == 0 else 1 + kdsl.local_id(0)] = group.all_reduce(
            kdsl.local_id(0), add
        )
        if kdsl.local_id(0) == 0:
            out[1] = random.philox((0, 0, 0, 0), (0, 0))[0]

    out = np.zeros(11, np.int64)
    use[1, 10](out)
    assert out[:2].tolist() == [45, 0x6627E8D5]


def test_lambdas_on_one_line():
    first, second = (
        kdsl.device(lambda x: x + 1),
        kdsl.device(lambda x: (lambda y: y * 3)(x)),
    )

    @kdsl.kernel
    def use(out):
        out[0] = first(1) * 100 + second(2)

    assert evaluate(use) == 206


def test_errors_point_at_the_line():
    @kdsl.device
    def inner(x):
        return x.missing

    @kdsl.kernel
    def use(out):
        out[0] = inner(1.0)

    with pytest.raises(kdsl.CompileError, match=r"return x.missing\n +\^") as caught:
        evaluate(use)
    line = inner.py_func.__code__.co_firstlineno + 2
    assert (caught.value.filename, caught.value.lineno) == (__file__, line)
    assert caught.traceback[-1].lineno + 1 == line


def test_what_cannot_be_captured_is_refused_where_it_is_read():
    thing, wanted = object(), False

    @kdsl.kernel
    def use(out):
        out[0] = thing if wanted else 1

    assert evaluate(use) == 1
    wanted = True
    with pytest.raises(kdsl.CompileError, match=r"'thing': .* class object") as caught:
        evaluate(use)
    assert "[unusable-capture]" in str(caught.value)


def test_a_function_with_no_source():
    scope = {}
    exec("def made(out): out[0] = 1", scope)
    with pytest.raises(kdsl.CompileError, match="'made' has no source text"):
        evaluate(kdsl.kernel(scope["made"]))


def test_failures_in_kernels():
    class TooLargeError(Exception):
        pass

    @kdsl.kernel(bounds_checks=True)
    def use(out, i):
        assert i != 1, f"it is {i}"
        if i == 2:
            raise TooLargeError("by", i)
        out[i] = 1

    for i, kind, text in (
        (1, AssertionError, "it is 1"),
        (2, TooLargeError, "by 2"),
        (3, IndexError, "index 3"),
    ):
        with pytest.raises(kind, match=text):
            evaluate(use, i)


def test_print_and_warnings(capsys):
    @kdsl.kernel
    def use(out, i):
        if i:
            value = 5
        print("got", value)

    with pytest.warns(kdsl.KernelWarning, match="'value' is not assigned"):
        evaluate(use, 1)
    assert capsys.readouterr().out == "got 5\n"


@pytest.mark.parametrize(
    "config",
    [
        1,
        (1,),
        (1.0, 1),
        ((), 1),
        (1, 1, 2.5),
        (1, 1, 0, -1),
        (2**70, 1),
        (1, 5000),
        (-1, 1),
    ],
)
def test_a_wrong_launch_is_refused(config):
    x = kdsl.zeros(1)
    with pytest.raises(kdsl.Error):
        saxpy[config](1.0, x, x)


@pytest.mark.parametrize(
    "value",
    [[1.0], "text", 2**64, np.array(["a"]), np.array([None]), np.zeros((1,) * 9)],
)
def test_a_wrong_argument_is_refused(value):
    with pytest.raises(kdsl.ArgumentError):
        saxpy[1, 1](1.0, value, np.zeros(1))


def test_kernels_pickle_by_value(monkeypatch):
    @kdsl.kernel(wave_size=32)
    def use(out):
        out[0] = scaled(kdsl.WAVE_SIZE) + TABLE[2, 3] + Vec(3, 4).length

    data = pickle.dumps(use)
    monkeypatch.setitem(globals(), "SCALE", 1000)
    assert evaluate(pickle.loads(pickle.dumps(pickle.loads(data)))) == 65 + 11 + 5


def test_the_largest_grid():
    @kdsl.kernel
    def rotate(x, y):
        i = kdsl.global_id(0)
        x[i] = i
        kdsl.grid_barrier()
        y[i] = x[i - 1]

    groups = min(4, rotate.max_groups(8, kdsl.zeros(1), kdsl.zeros(1)))
    x, y = np.zeros((2, 8 * groups))
    rotate[groups, 8](x, y)
    assert_array_equal(y, np.roll(np.arange(x.size), 1))


def test_code_for_any_chip():
    assert "v_fma" in saxpy.emit("asm", "gfx942", "float32, float32[::1], float32[::1]")
    assert (
        saxpy.resources("gfx1100", [float32, float32[:], float32[:]]).scratch_bytes == 0
    )


def test_a_file_and_its_device_functions(tmp_path):
    path = tmp_path / "k.kdsl"
    text = (
        "import kdsl\nN = {}\nhalf = kdsl.device(lambda x: x / N)\n@kdsl.kernel\ndef "
        "put(out):\n    out[0] = N\n"
    )

    @kdsl.kernel
    def use(out):
        out[0] = module.half(12)

    for n in 2, 4:
        path.write_text(text.format(n))
        module = kdsl.load(path)
        assert_allclose([evaluate(module.put), evaluate(use)], [n, 12 / n])
    assert (
        evaluate(pickle.loads(pickle.dumps(kdsl.load(path, definitions={"N": 9}).put)))
        == 9
    )
    with pytest.raises(AttributeError, match="its kernels are put"):
        _ = module.other
    with pytest.raises(kdsl.FileError, match="No such file"):
        kdsl.load(tmp_path / "absent.kdsl")
