"""What the speed of a build rests on. The figures themselves come from bench/build."""

import json
import re
import shutil
import socket
import subprocess

import pytest
from support.process import DEV_DIR, run
from support.project import KERNEL, QUICK, Project, boost_module, c_api_module, outcomes

pytestmark = pytest.mark.no_launcher

BODY = """cuweld_init()
    add_library(numeric STATIC numeric.cpp)
    cuweld_add_module(m m.cpp own_macro.cpp k.cu ${KEYWORDS})
    target_link_libraries(m PRIVATE numeric)"""
FILES = {
    "m.cpp": boost_module("m"),
    "own_macro.cpp": "#define BOOST_PYTHON_MAX_ARITY 20\n#include <boost/python.hpp>\n",
    "numeric.cpp": "",
    "k.cu": KERNEL,
}


def flags(project, source):
    return next(
        line for line in project.commands().splitlines() if f"source/{source} " in line + " "
    ).split()


def test_size_settings_and_the_header_reach_binding_code_only(project):
    project.write(BODY, FILES).configure(QUICK[0], "-DCMAKE_BUILD_TYPE=Release")
    assert {"-O1", "-Winvalid-pch"} <= set(flags(project, "m.cpp"))
    assert "-Winvalid-pch" not in flags(project, "own_macro.cpp")
    for source in ("k.cu", "numeric.cpp"):
        assert not {"-O1", "-Winvalid-pch", "-ffunction-sections"} & set(flags(project, source))

    for options, absent in [
        (["-DKEYWORDS=NO_SIZE_OPTIMIZATION"], "-O1"),
        (["-DKEYWORDS=NO_PRECOMPILED_HEADER"], "-Winvalid-pch"),
        (["-UKEYWORDS", "-DSKBUILD_STATE=wheel"], "-Winvalid-pch"),
        (["-USKBUILD_STATE", QUICK[1]], "-Winvalid-pch"),
        (["-DCMAKE_BUILD_TYPE=Debug"], "-O1"),
    ]:
        project.configure(*options)
        assert absent not in flags(project, "m.cpp")


def test_cuda_sources_leave_the_arrays_long_functions_to_one_file(project):
    kernels = """#include <cuweld/device_array.hpp>
    int compute(int x) {
      const cuweld::DeviceArray<float> first({x}), second({2});
      try {
        cuweld::require_same_shape(first, second);
      } catch (const std::invalid_argument&) {
        return -1;
      }
      return cudaDeviceSynchronize();
    }"""
    body = "cuweld_init(BINDING none)\ncuweld_add_module(m m.cpp k.cu ${KEYWORDS})\n"
    check = "import m; assert (m.compute(2), m.compute(3)) == (0, -1)"
    body += "enable_testing()\ncuweld_add_test(t MODULES m SCRIPT check.py)"
    bindings = "#include <cuweld/c_api.hpp>" + c_api_module("m")
    project.write(body, {"m.cpp": bindings, "k.cu": kernels, "check.py": check})
    for keywords, kind in (("", "U"), ("NO_PRECOMPILED_HEADER", "W")):
        project.configure(QUICK[0], f"-DKEYWORDS={keywords}")
        project.build()
        symbols = run("nm", "-C", project.binary / "CMakeFiles/m.dir/k.cu.o").stdout
        assert f"{kind} cuweld::detail::Allocation* cuweld::detail::allocate<" in symbols
        assert outcomes(project.ctest("-L", "emulated")) == {"t.emulated": "Passed"}


def test_that_file_is_added_only_where_the_cpp_compiler_already_has_binding_code(project):
    body = """cuweld_init(BINDING none)
    cuweld_add_module(both m.cpp k.cu)
    cuweld_add_module(cuda_alone k.cu)
    cuweld_add_module(plain_cpp plain.cpp k.cu)
    add_library(no_cuda_step MODULE m.cpp k.cu)
    target_compile_features(no_cuda_step PRIVATE cxx_std_17)
    cuweld_target_optimize(no_cuda_step)"""
    files = {"m.cpp": "#include <cuweld/c_api.hpp>", "k.cu": "#include <cuweld/array.hpp>"}
    project.write(body, files | {"plain.cpp": ""}).configure(*QUICK)
    plan = (project.binary / "build.ninja").read_text()
    assert set(re.findall(r"CMakeFiles/(\w+)\.dir/\S*instances\.cpp\.o", plan)) == {"both"}


def c_api_project(folder):
    files = {"m.cpp": c_api_module("m"), "k.cu": KERNEL}
    return Project(folder).write(
        "cuweld_init(BINDING none)\ncuweld_add_module(m m.cpp k.cu)", files
    )


@pytest.mark.parametrize(
    ("option", "threads"),
    [
        ("-DCMAKE_CUDA_FLAGS=", ["--threads=2"]),
        ("-DCMAKE_CUDA_FLAGS=-t 4", ["-t 4"]),
        ("-DCMAKE_CUDA_ARCHITECTURES=75;80", []),
    ],
)
def test_nvcc_gets_a_second_thread_for_one_architecture_unless_told(tmp_path, option, threads):
    project = c_api_project(tmp_path)
    project.configure(QUICK[0], option)
    assert re.findall(r"--threads=\d|-t \d", project.commands()) == threads


def launchers(name):
    return [f"-DCMAKE_{language}_COMPILER_LAUNCHER={name}" for language in ("CXX", "CUDA")]


def test_an_edit_recompiles_its_own_file_only_and_ccache_serves_both_languages(tmp_path):
    project = c_api_project(tmp_path)
    project.env["CCACHE_DIR"] = tmp_path / "ccache"
    project.configure(QUICK[0], *launchers("ccache"))
    project.build()
    for name in ("k.cu", "m.cpp"):
        (project.source / name).touch()
        (compiled,) = (line for line in project.build().splitlines() if "Building" in line)
        assert name in compiled
    counts = dict(
        line.split() for line in project.run("ccache", "--print-stats").stdout.splitlines()
    )
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) == 2


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.full
def test_a_second_build_is_served_by_sccache_from_redis(cuweld, tmp_path):
    sccache = DEV_DIR / "sccache/bin/sccache"
    port = free_port()
    project = Project(tmp_path)
    project.env |= {
        "SCCACHE_REDIS_ENDPOINT": f"redis://127.0.0.1:{port}",
        "SCCACHE_SERVER_PORT": free_port(),
    }
    cuweld("new", project.source, "--name", "demo", "--template", "library")
    server = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(server, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as redis:
        try:
            assert any("Ready to accept" in line for line in redis.stdout)
            for _ in range(2):
                shutil.rmtree(project.binary, ignore_errors=True)
                project.run(sccache, "--start-server")
                project.configure(QUICK[0], *launchers(sccache))
                project.run(sccache, "--zero-stats")
                project.build()
                report = project.run(sccache, "--show-stats", "--stats-format", "json").stdout
                project.run(sccache, "--stop-server")
            stored = int(run("redis-cli", "-h", "127.0.0.1", "-p", port, "dbsize").stdout)
        finally:
            project.run(sccache, "--stop-server", status=None)
            redis.kill()
    stats = json.loads(report)["stats"]
    hits = sum(stats["cache_hits"]["counts"].values())
    others = sum(stats["cache_misses"]["counts"].values()) + stats["requests_not_cacheable"]
    print(f"sccache: {hits} hits, {others} others, {stored} entries in Redis")
    assert stored >= 4
    assert hits >= 0.9 * (hits + others) > 0
