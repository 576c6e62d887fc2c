"""Signals, forks, threads, memory, notebooks and edited files."""

import linecache
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import kdsl

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = """
        import os, sys, numpy as np, kdsl
        @kdsl.kernel
        def spin(x, turns):
            state = x[kdsl.global_id(0)]
            for _ in range(turns):
                state = state * state + 1
            x[kdsl.global_id(0)] = state
        x = np.ones(4, np.int64)
"""


def output_of(process):
    text = process.communicate(timeout=120)[0]
    assert process.returncode == 0, text
    return text


@pytest.mark.parametrize("device", ["cpu", "cpu:check", "emu:gfx942"])
def test_ctrl_c_ends_an_endless_launch(script, device):
    process = script(
        PRELUDE
        + """
        spin[4, 1](x, 3)
        try:
            print("running", flush=True)
            spin[4, 1](x, 2**62 + 3)
        except KeyboardInterrupt:
            x[:] = 1
            spin[4, 1](x, 3)
            print(x)
        """,
        KDSL_DEVICE=device,
        KDSL_CPU_THREADS="3",
    )
    assert process.stdout.readline() == "running\n"
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    assert output_of(process) == "[26 26 26 26]\n"


def test_a_forked_child_works_on_the_cpu(script):
    text = output_of(
        script(
            PRELUDE
            + """
        spin[4, 1](x, 1)
        if not os.fork():
            spin[4, 1](x, 1)
            print(x, kdsl.sum(x))
            sys.exit()
        sys.exit(os.wait()[1])
        """,
            KDSL_CPU_THREADS="3",
            PYTHONWARNINGS="ignore",
        )
    )
    assert text == "[5 5 5 5] 20\n"


def test_a_forked_child_is_refused_a_gpu(script):
    stand_in = Path(kdsl.__file__).parents[2] / "test/Runtime/Drivers/HIP/lib"
    text = output_of(
        script(
            PRELUDE
            + """
        y = kdsl.asarray(x)
        if not os.fork():
            try:
                spin[4, 1](y, 1)
            except kdsl.NoDeviceError as error:
                print(error)
            sys.exit()
        sys.exit(os.wait()[1])
        """,
            KDSL_DEVICE="hip",
            LD_LIBRARY_PATH=str(stand_in),
        )
    )
    assert "a forked child cannot use a GPU" in text


def test_other_threads_run_during_a_launch():
    @kdsl.kernel
    def wait_for(flags):
        kdsl.atomic.store(flags, 0, 1)
        for _ in range(2**36):
            if kdsl.atomic.load(flags, 1):
                flags[2] = 1
                break

    flags = np.zeros(3, np.int32)
    thread = threading.Thread(target=wait_for[1, 1], args=(flags,))
    thread.start()
    while not flags[0] and thread.is_alive():
        time.sleep(0.01)
    flags[1] = 1
    thread.join()
    assert flags[2] == 1


def test_calls_leave_memory_flat(script):
    text = output_of(
        script(
            PRELUDE
            + """
        def work(count):
            for i in range(count):
                spin[4, 1](x, 1)
                if i % 20 == 0:
                    y = kdsl.asarray(x)[::-1]
                    spin[4, 1](kdsl.from_dlpack(x), 1)
                    kdsl.reduce(y, lambda a, b: a ^ b, 0).item()
            return int(open("/proc/self/statm").read().split()[1])
        before = work(10_000)
        print((work(100_000) - before) * 4096)
        """
        )
    )
    assert int(text) < 1 << 20


def test_a_file_that_was_edited_after_it_ran(script):
    text = output_of(
        script("""
        import importlib, pathlib, numpy as np, kdsl
        source = "import kdsl\\n{}def put(x):\\n    x[0] = {}\\n"
        x = np.zeros(1)
        pathlib.Path("early.py").write_text(source.format("@kdsl.kernel\\n", 1))
        pathlib.Path("late.py").write_text(source.format("", 1))
        import early, late
        pathlib.Path("early.py").write_text(source.format("@kdsl.kernel\\n", 22))
        pathlib.Path("late.py").write_text(source.format("", 22))
        early.put[1, 1](x)
        print(x)
        importlib.reload(early).put[1, 1](x)
        print(x)
        try:
            kdsl.kernel(late.put)[1, 1](x)
        except kdsl.CompileError as error:
            print(error)
        """)
    )
    assert text.startswith("[1.]\n[22.]\n")
    assert "the file has changed" in text


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
    ],
)
def test_a_file_as_users_save_it(tmp_path, encode):
    text = (
        "import kdsl, numpy as np\nif True:\n    größe, f = 'é', lambda v: v + 1\n"
        "    @kdsl.kernel\n    def put(x):\n        '''Größe\n.'''\n# é\n        x[0] "
        "= f(1)\n"
        "x = np.zeros(1)\nput[1, 1](x)\nprint(x)\n"
    )
    path = tmp_path / "mein Modül.py"
    path.write_bytes(encode(text))
    assert subprocess.check_output([sys.executable, path], text=True) == "[2.]\n"


def test_a_notebooks_cells():
    """IPython gives each cell a name, and puts its lines in `linecache`."""
    scope = {"kdsl": kdsl, "x": np.zeros(1)}
    cells = [
        "@kdsl.device\ndef f(): return 1\n",
        "@kdsl.kernel\ndef k(x):\n    x[0] += f()\nk[1, 1](x)\n",
        "@kdsl.device\ndef f(): return 10\n",
        "k[1, 1](x)\n",
    ]
    for number, cell in enumerate(cells):
        name = f"<ipython-input-{number}>"
        linecache.cache[name] = (len(cell), None, cell.splitlines(True), name)
        exec(compile(cell, name, "exec"), scope)
    assert scope["x"][0] == 11


def test_the_checker_names_both_lines():
    @kdsl.kernel
    def race(x):
        x[0] = kdsl.global_id(0)

    with pytest.raises(kdsl.CheckError, match="race") as caught:
        race[1, 2, "cpu:check"](np.zeros(1))
    assert caught.value.lineno == race.py_func.__code__.co_firstlineno + 2


def test_a_bundle(tmp_path):
    bundle = tmp_path / "saxpy.bin"
    command = [
        "compile",
        ROOT / "examples/saxpy.kdsl",
        "--target",
        "cpu",
        "--emit",
        "bundle",
        "-o",
        bundle,
    ]
    subprocess.run([sys.executable, "-m", "kdsl", *command], check=True)
    y = np.ones(3, np.float32)
    kdsl.load(bundle).forall(3)(2.0, np.arange(3, dtype=np.float32), y)
    assert y.tolist() == [1, 3, 5]
