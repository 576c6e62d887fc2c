"""examples/project, built by an outsider. KDSL_BUILD names kdsl's build folder."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["KDSL_BUILD"])
ROOT = Path(__file__).resolve().parents[2]
FULL = bool(os.environ.get("KDSL_FULL_TESTS"))
STRICT = "-Wall -Wextra -Wpedantic -Werror"
SAXPY = "12\n24\n36\n"


class Outsider(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.root / "my project"
        self.build = self.root / "my build"
        shutil.copytree(ROOT / "examples/project", self.project)

    def run_(self, *command, status=0, **variables):
        result = subprocess.run(
            command,
            cwd=self.project,
            env=os.environ | {"KDSL_CACHE_SIZE": "0"} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def install_and_move(self):
        self.run_("cmake", "--install", BUILD, "--prefix", self.root / "first")
        return (self.root / "first").rename(self.root / "moved é")

    def pack(self, kind):
        config = BUILD / "CPackConfig.cmake"
        self.run_("cpack", "--config", config, "-G", kind, "-B", self.project)

    def build_and_run(self, prefix, compiler="g++", generator="Ninja"):
        self.run_(
            *("cmake", "-B", self.build, "-G", generator),
            f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DCMAKE_CXX_COMPILER={compiler}",
            f"-DCMAKE_CXX_FLAGS={STRICT}",
            # Warnings in an imported target's headers are hidden otherwise.
            "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON",
        )
        self.run_("cmake", "--build", self.build)
        for program in "saxpy-jit", "saxpy-aot":
            for device in "auto", "emu:gfx942", "emu:gfx1100":
                self.assertEqual(self.run_(self.build / program, device), SAXPY)

    def check_rebuilds(self):
        self.assertNotIn("Compiling", self.run_("cmake", "--build", self.build))
        imported = self.project / "arithmetic.kdsl"
        imported.write_text(imported.read_text().replace("+ y", "- y"))
        log = self.run_("cmake", "--build", self.build)
        self.assertEqual(self.run_(self.build / "saxpy-aot"), "-8\n-16\n-24\n")
        self.assertNotIn("aot.cpp", log)

    def check_stands_alone(self, prefix):
        needed = self.run_("ldd", prefix / "bin/kdsl", self.build / "saxpy-jit")
        self.assertNotRegex(needed, "LLVM|MLIR|not found")
        self.assertNotIn(f"{BUILD}/lib", needed)
        for file in prefix.glob("lib/cmake/kdsl/*"):
            self.assertNotIn(f"{ROOT}/", file.read_text())
        self.assertIn("Apache", next(prefix.rglob("LLVM.txt")).read_text())

    def check_tests_itself(self, prefix):
        report = self.run_(prefix / "bin/kdsl", "selftest", "--device", "emu:gfx1100")
        self.assertRegex(report, r"[1-9]\d+ passed, 0 failed, 0 skipped")

    def check_has_amds_math(self, prefix):
        (self.project / "exp.kdsl").write_text(
            "import kdsl, math\n@kdsl.kernel\ndef k(x):\n    x[0] = math.exp(x[0])\n"
        )
        command = [prefix / "bin/kdsl", "run", "exp.kdsl", "x=zeros:float32:1"]
        command += ["--grid", "1", "--block", "1", "--device", "emu"]
        self.assertEqual(self.run_(*command), "x = [1.0]\n")
        # Our own copy comes before a good one of ROCm's.
        own = prefix / "lib/kdsl/ocml.bc"
        shutil.copy(own, self.root)
        own.write_text("spoilt, to see who reads it")
        refusal = self.run_(*command, status=1, HIP_DEVICE_LIB_PATH=self.root)
        self.assertIn("kdsl/ocml.bc", refusal)

    def check_needs_only_the_runtime(self, prefix):
        (runtime,) = prefix.glob("lib/libkdsl-runtime.*")
        self.assertLess(runtime.stat().st_size, 1_000_000)
        next(prefix.glob("lib/libkdsl.so.*")).unlink()
        self.assertEqual(self.run_(self.build / "saxpy-aot"), "-8\n-16\n-24\n")
        refusal = self.run_(self.build / "saxpy-aot", "emu", status=1)
        self.assertIn("device 'emu' is not available: libkdsl.so", refusal)

    def test_moved_tree(self):
        prefix = self.install_and_move()
        self.build_and_run(prefix)
        # Without CMake, one flag links both libraries.
        (jit,) = self.build.rglob("jit.cpp.o")
        self.run_("g++", jit, f"-L{prefix}/lib", "-lkdsl", f"-Wl,-rpath,{prefix}/lib")
        self.assertEqual(self.run_("./a.out"), SAXPY)
        self.check_stands_alone(prefix)
        self.check_rebuilds()
        self.check_tests_itself(prefix)
        self.check_has_amds_math(prefix)
        self.check_needs_only_the_runtime(prefix)

    @unittest.skipUnless(FULL, "needs KDSL_FULL_TESTS")
    def test_archive_with_clang_and_make(self):
        self.pack("TGZ")
        shutil.unpack_archive(next(self.project.glob("*.tar.gz")), self.root / "tar")
        (prefix,) = (self.root / "tar").iterdir()
        self.build_and_run(prefix, "clang++-22", "Unix Makefiles")
        self.check_stands_alone(prefix)
        self.check_rebuilds()

    @unittest.skipUnless(FULL, "needs KDSL_FULL_TESTS")
    def test_deb(self):
        self.pack("DEB")
        (package,) = self.project.glob("*.deb")
        depends = self.run_("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libstdc++6", depends)
        self.assertNotRegex(depends, "llvm|mlir|rocm")
        self.run_("dpkg-deb", "--extract", package, self.root / "deb")
        self.build_and_run(self.root / "deb/usr")
        self.check_stands_alone(self.root / "deb/usr")

    @unittest.skipUnless(FULL, "needs KDSL_FULL_TESTS; it builds kdsl again")
    def test_fetch_content(self):
        commit = self.run_("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        fetch = f"""include(FetchContent)
FetchContent_Declare(kdsl GIT_REPOSITORY "{ROOT.as_uri()}" GIT_TAG {commit})
FetchContent_MakeAvailable(kdsl)"""
        lists = self.project / "CMakeLists.txt"
        find = "find_package(kdsl 0.1 REQUIRED)"
        lists.write_text(lists.read_text().replace(find, fetch))
        self.build_and_run(prefix="")
        self.check_rebuilds()


if __name__ == "__main__":
    unittest.main()
