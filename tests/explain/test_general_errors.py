# ruff: noqa: E501
"""Errors that no particular rule knows are judged by their kind, their place and the name cited."""

import pytest
from support.catalogue import text_of

GCC = "surf.cpp:9:3: error: "
NVCC = "surf.cu(9): error: "
CL = "surf.cpp(9,3): error "
CMAKE = "CMake Error at CMakeLists.txt:3 "

CASES = [
    ("source-error", GCC + "‘THREADS’ was not declared in this scope; did you mean ‘cudaFree’?"),
    ("source-error", CL + "C2065: “swell”: 未声明的标识符"),
    ("source-error/member", NVCC + 'class "Wave" has no member "height"'),
    ("source-error/call", GCC + "no matching function for call to ‘ride(at::Tensor&)’"),
    ("source-error/twice", NVCC + 'function "lerp(float, float, float)" has already been defined'),
    ("source-error/access", GCC + "‘int Wave::height’ is private within this context"),
    ("source-error/syntax", "Error\tC2143\tsyntax error: missing ';'\ttide\tsurf.cpp\t3"),
    ("source-error/assertion", GCC + "static assertion failed: only for floats"),
    ("library-version", NVCC + 'identifier "cudaStreamGetId" is undefined'),
    ("library-version/opencv", GCC + "‘CV_BGR2HSV’ was not declared in this scope"),
    ("library-version/tensorrt", CL + "C2039: 'destroy': is not a member of 'nvinfer1::IRuntime'"),
    ("library-version/torch", "error: no instance of overloaded function \"at::zeros\" matches the argument list"),
    ("library-version/python", GCC + "use of undeclared identifier '_PyList_Extend'"),
    ("library-version/standard", GCC + "‘lerp’ is not a member of ‘std’"),
    ("library-header/boost", "/usr/include/boost/math/tools/config.hpp:9:3: error: ‘cudaFree’ was not declared in this scope"),
    ("library-header/cccl", "/opt/cuda/include/thrust/pair.h(9): error: expected an identifier"),
    ("header-missing/standard", "a.cpp:1:1: fatal error: bits/c++config.h: No such file or directory"),
    ("script-error", CMAKE + "(message):\n  Choose a tide first."),
    ("script-error/arguments", CMAKE + "(list):\n  list GET given empty list"),
    ("script-error/command", CMAKE + '(add_tide):\n  Unknown CMake command "add_tide".'),
    ("nvcc-missing", CMAKE + "(message):\n  CUDA is required for the GPU build"),
    ("architecture-missing/trial", 'CUDA_ARCHITECTURES is empty for target "cmTC_1a2b3".'),
    ("build-script/none", 'File "setup.py", line 9\nTypeError: stat: path should be string, not NoneType'),
    ("build-script/program", "sh: 1: swig: not found"),
    ("build-script/denied", "error: [Errno 13] Permission denied: '/usr/lib/tide'"),
    ("python-error", "TypeError: ride() got an unexpected keyword argument 'wave'"),
    ("jit-compile", "cupy.cuda.nvrtc.NVRTCError: NVRTC_ERROR_COMPILATION (6)"),
    ("cuda-library-failed/unnamed", "RuntimeError: CUDA kernel failed : 4711"),
    ("conda-linker/system", "/e/compiler_compat/ld: cannot find -lpthread"),
    ("nvcc-host-flag/number", "nvcc fatal   : '-lineinfo': expected a number"),
    ("source-error/strict", NVCC + "a label is not allowed in this place"),
    ("source-error/override", "/e/pybind11/detail/init.h:9:3: error: invalid new-expression of abstract class type ‘Wave’"),
    ("python-api-removed/internals", 'pybind11/cast.h(9): error: pointer to incomplete class type "_frame" is not allowed'),
    ("undefined-symbol/behind", "ld: libtide.so: undefined reference to `cudaFree@libcudart.so.12'"),
    ("boost-python-not-linked/name", "g++: error: /opt/b/libboost_python311.a: No such file or directory"),
    ("torch-abi/nonsense", "RuntimeError: Unknown device: 113"),
    ("cuda-invalid-argument", "error in ride_kernel: invalid argument"),
    ("cuda-library-failed/unnamed", "RuntimeError:cudaMemset failed"),
    ("cuda-library-failed/unnamed", "mat.cu:9: error: (-217:Gpu API call) something new in function 'ride'"),
    ("cuda-disabled/option", "ValueError: tide was compiled without FFT"),
    ("launch-configuration", "RuntimeError: CUDA kernel failed : 9"),
    ("cuda-after-fork", "tide: ride() failed, CUDA error 3"),
    ("cuda-library-failed/unnamed", "tide: ride() failed, CUDA error 39"),
    ("undefined-symbol/loaded", "ImportError:\n/e/tide.so:\nundefined symbol: ride"),
    ("no-gpu", "RuntimeError: tide: no CUDA device was found"),
    ("gpu-unsupported/operation", "RuntimeError: tide needs compute capability 8.0 or higher"),
    ("array-argument", "RuntimeError: Expected wave.dtype() == kHalf to be true, but got false."),
    ("python-error/data", "RuntimeError: Unable to open tides.dat"),
    ("crash/stack", "Process finished with exit code -1073741571"),
    ("crash/exception", "OSError: Windows Error 0xe06d7363"),
    ("build-memory", "nvcc -c surf.cu -o surf.cu.o\nKilled"),
]  # fmt: skip


@pytest.mark.parametrize(("key", "log"), CASES, ids=[case[0] for case in CASES])
def test_kinds(explain, key, log):
    report = explain(log).json
    assert [found["message"] for found in report["diagnostics"]] == [text_of(key, "cause")]
    assert report["unexplained"] == []


@pytest.mark.parametrize(
    "log",
    [
        "surf.cpp:9:3: warning: invalid conversion from ‘long’ to ‘int’ [-fpermissive]",
        "surf.cpp(9): warning C4005: 'M_PI': macro redefinition",
        "-- Looking for SIGSEGV - not found",
        "-- Could not find ccache: Permission denied",
        "/usr/include/boost/system/error_code.hpp:9:3: note: declared here",
        "-- No CUDA support",
        "UserWarning: Error checking compiler version for cl: not found",
    ],
)
def test_the_same_words_outside_an_error_give_no_cause(explain, log):
    assert explain(log, status=0).ids == []


def test_a_general_cause_is_not_given_after_a_particular_one(explain):
    echo = NVCC + 'identifier "swell" is undefined'
    report = explain(f"{NVCC}texture is not a template\n{echo}")
    assert (report.ids, report.json["unexplained"]) == (["cuda-api-removed"], [f"line 2: {echo}"])


def test_a_general_cause_stays_before_a_particular_one(explain):
    report = explain(f'{NVCC}identifier "swell" is undefined\n{NVCC}texture is not a template')
    assert report.ids == ["source-error", "cuda-api-removed"]
    assert "may only follow from line 1" in report.json["diagnostics"][1]["details"][-1]


def test_a_cascade_gives_three_causes_and_lists_the_rest(explain):
    words = ["expected a type", "incomplete type", "x is ambiguous", "x is inaccessible"]
    report = explain("\n".join(NVCC + one for one in words)).json
    assert len(report["diagnostics"]) == 3
    assert report["unexplained"] == [f"line 4: {NVCC}x is inaccessible"]


def test_cmakes_heading_yields_to_the_message_below_it(explain):
    assert explain(CMAKE + "(message):\n  No CUDA toolset found.").ids == ["no-cuda-toolset"]


def test_an_error_in_a_librarys_header_is_not_hidden_by_its_echo(explain):
    first = "/e/torch/include/c10/util/Half.h(9): error: expected a declaration"
    echo = NVCC + 'identifier "uint32_t" is undefined'
    assert explain(f"{first}\n{echo}").ids == ["library-header", "include-missing"]
    assert explain(f"{echo}\n{first}").ids == ["include-missing"]


def test_a_link_without_the_driver_is_not_blamed_on_the_code(explain):
    log = """ld: warning: libcuda.so.1, needed by libtide.so, not found (try using -rpath or -rpath-link)
ld: libtide.so: undefined reference to `cuMemMap'"""
    assert explain(log).ids == ["cuda-library-not-found"]


@pytest.mark.parametrize(
    ("other", "log"),
    [
        ("undefined-symbol/other-build", "a.o: undefined reference to `boost::this_thread::yield()'"),
        ("submodule-missing/possible", GCC.replace("error", "fatal error") + "Eigen/Core: No such file or directory"),
        ("source-error/tools", NVCC + "type name is not allowed"),
        ("gpu-code-mismatch/stale", "CUDA error: initialization error"),
        ("driver-missing/container", "CUDA error: no CUDA-capable device is detected"),
        ("module-not-found/partial", "ModuleNotFoundError: No module named 'tide._core'"),
        ("torch-cuda-mismatch/isolated", "OSError: CUDA_HOME environment variable is not set."),
    ],
)  # fmt: skip
def test_an_error_with_several_causes_names_the_others(explain, other, log):
    (found,) = explain(log).json["diagnostics"]
    assert text_of(other, "cause") in [one["message"] for one in found["alternatives"]]


def test_the_loaders_remark_on_versions_is_only_a_warning(explain):
    log = "cmake: /e/lib/libz.so.1: no version information available (required by cmake)"
    assert [found["severity"] for found in explain(log).json["diagnostics"]] == ["warning"]


def test_a_library_that_tensorflow_does_without_hides_no_error(explain):
    log = (
        "W tensorflow/loader.cc:64] Could not load dynamic library 'libcufft.so.11'; dlerror: "
        "libcufft.so.11: cannot open shared object file: No such file or directory\n"
        "ImportError: cannot import name 'Tide' from 'sea.ops'"
    )
    found = {each["id"]: each["severity"] for each in explain(log).json["diagnostics"]}
    assert found == {"library-not-found": "warning", "module-not-found": "error"}


def test_an_error_quoted_without_its_class_is_an_error(explain):
    assert explain("No module named 'tide'").ids == ["module-not-found"]
