"""CUWELD_QUICK_BUILD leaves the emulator's libraries and debugger to their first use."""

import shutil
import sys

import pytest
from emulator.debugger.script import printed_values
from support.emulator import compile_program, nvcc_command
from support.process import BUILD, ROOT, run
from support.project import QUICK, Project, outcomes

TRANSFORM = """
import ctypes, sys
runtime, data, plan = ctypes.CDLL("libcudart.so.13"), ctypes.c_void_p(), ctypes.c_int()
fft = ctypes.CDLL("libcufft.so.12")
assert fft.cufftPlan1d(ctypes.byref(plan), 2, 0x29, 1) == 0
runtime.cudaMalloc(ctypes.byref(data), int(sys.argv[1]))
numbers = (ctypes.c_float * 4)(3, 0, 1, 0)
runtime.cudaMemcpy(data, numbers, int(sys.argv[1]), 1)
fft.cufftExecC2C(plan, data, data, -1)
runtime.cudaMemcpy(numbers, data, 16, 2)
print(*numbers)
"""
SYNCHRONIZE = "import ctypes; ctypes.CDLL('libcudart.so.13').cudaDeviceSynchronize()"


def configure(folder):
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DCUWELD_QUICK_BUILD=ON")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Configured as such a build, with the usual build's programs for what it would compile."""
    folder = tmp_path_factory.mktemp("quick") / "my $prefix"
    configure(folder)
    (folder / "bin").mkdir(exist_ok=True)
    for file in (BUILD / "bin/cuweld", *(BUILD / "lib/cuweld").iterdir()):
        if not (folder / file.relative_to(BUILD)).exists():
            shutil.copy(file, folder / file.relative_to(BUILD))
    return folder


@pytest.fixture
def python(prefix, tmp_path):
    def emulated(*arguments, env=None, **how):
        (tmp_path / "my temp").mkdir(exist_ok=True)
        places = {"CUWELD_CACHE_DIR": tmp_path / "cache", "TMPDIR": tmp_path / "my temp"}
        command = (prefix / "bin/cuweld", "run", "--", sys.executable, "-c", *arguments)
        return run(*command, env=places | (env or {}), **how)

    return emulated


def compiled(folder):
    return sorted(path.name for path in folder.glob("cache/v1/*") if any(path.glob("*/lib")))


def test_neither_is_built_and_each_library_leaves_an_empty_file(prefix):
    commands = run("ninja", "-C", prefix, "-t", "commands").stdout
    assert "cuweld_emulator_device" in commands
    for absent in ("cublas_objects", "cufft_objects", "curand_objects", "cuweld_debugger"):
        assert absent not in commands
    files = list((prefix / "lib/cuweld").glob("lib*"))
    libraries = [file for file in files if file.name.startswith(("libcub", "libcuf", "libcur"))]
    assert len(libraries) == 7
    assert [file for file in files if file.stat().st_size == 0] == libraries


def test_the_usual_build_of_the_same_folder_links_the_libraries_again(tmp_path):
    configure(tmp_path)
    assert (tmp_path / "lib/cuweld/libcufft.so.12").exists()
    run("cmake", tmp_path, "-DCUWELD_QUICK_BUILD=OFF")
    assert not (tmp_path / "lib/cuweld/libcufft.so.12").exists()


def test_a_library_is_compiled_when_it_is_first_loaded_and_shares_the_device(python, tmp_path):
    assert python(SYNCHRONIZE).stderr == ""
    assert compiled(tmp_path) == []

    first = python(TRANSFORM, 16)
    assert first.stdout == "4.0 0.0 2.0 0.0\n"
    assert first.stderr.startswith("cuweld: compiling the cufft, once for this cache")
    assert first.stderr.count("\n") == 1
    assert compiled(tmp_path) == ["cufft"]

    short = python(TRANSFORM, 8, status=1)
    assert "out-of-bounds: cufftExecC2C reads" in short.stderr
    assert "compiling" not in short.stderr


def test_a_failed_compile_fails_a_run_that_would_go_on_without_the_library(python):
    code = f"{SYNCHRONIZE}\nimport os; os.close(2)\n"
    code += "try: ctypes.CDLL('libcublas.so.13')\nexcept OSError: print('went on')"
    done = python(code, env={"CXX": shutil.which("false")}, status=1)
    assert done.stdout == "went on\n"
    assert "libcublas.so.13 could not be compiled" in done.stderr
    assert "own-build-failed" in done.stderr


def test_a_project_compiles_what_it_links_before_a_test_s_clock_starts(prefix, tmp_path):
    lists = """cuweld_init(BINDING none)
    add_executable(program program.cu)
    target_link_libraries(program PRIVATE CUDA::cufft)
    enable_testing()
    cuweld_add_test(program COMMAND program ENVIRONMENT CXXFLAGS=-Wall PATH=/nowhere)"""
    program = """#include <cufft.h>
    int main() { cufftHandle plan; return cufftPlan1d(&plan, 8, CUFFT_C2C, 1); }"""
    env = {"CUWELD_PREBUILT": prefix, "CUWELD_CACHE_DIR": tmp_path / "other"}
    project = Project(tmp_path, env=env).write(lists, {"program.cu": program})
    assert "compiling the" not in project.configure(*QUICK, f"-DCUWELD_CACHE_DIR={tmp_path}/cache")
    project.build()
    output = project.ctest("-L", "emulated")
    tests = ("cuweld.compile_libraries_once", "program.emulated")
    assert outcomes(output) == dict.fromkeys(tests, "Passed")
    assert output.count("compiling the cufft") == 1
    assert output.index("compiling the cufft") < output.index("program.emulated")
    assert compiled(tmp_path) == ["cufft"]


@pytest.mark.full
def test_such_an_installation_runs_every_library_debugs_and_matches_the_gpu(tmp_path):
    configure(tmp_path / "build")
    run("cmake", "--build", tmp_path / "build")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")
    shutil.rmtree(tmp_path / "build")
    cuweld = tmp_path / "prefix/bin/cuweld"
    how = {"env": {"CUWELD_CACHE_DIR": tmp_path / "cache"}}

    flags = ("-g", "-lineinfo", "-lcublas", "-lcufft", "-lcurand")
    source = ROOT / "tests/emulator/libraries/cases.cu"
    cases = compile_program(*nvcc_command(), *flags, sources=(source,))
    assert run(cuweld, "run", "--", cases, **how).stdout.endswith("done\n")
    assert compiled(tmp_path) == ["cublas", "cufft", "curand"]

    source = tmp_path / "twice.cu"
    source.write_text(
        "__global__ void twice(int x) { x *= 2; }\n"
        "int main() { twice<<<1, 1>>>(21); return cudaDeviceSynchronize(); }\n"
    )
    run(*nvcc_command(), "-G", source, "-o", tmp_path / "twice")
    (tmp_path / "script").write_text("break twice\nrun\nprint x\ncontinue\n")
    done = run(cuweld, "debug", "-x", tmp_path / "script", "--", tmp_path / "twice", **how)
    assert printed_values(done.stdout) == ["21"]
    assert "debugger" in compiled(tmp_path)

    # Its compiler's options differ, and its results must not.
    tests = ROOT / "tests/emulator"
    run(
        *(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"),
        *(tests / name for name in ("recorded", "conformance", "faults")),
        env=how["env"] | {"CUWELD_EMULATOR_PREFIX": tmp_path / "prefix"},
    )
