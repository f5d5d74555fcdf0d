"""Times what a developer waits for, in this checkout's last commit and in release 0.1.0.

Usage: python bench/waits/run.py FOLDER [quickstart] [kernel] [tests]

Both are cloned into FOLDER, which keeps their packages and caches for the next run. "kernel" uses
the projects that "quickstart" leaves. Exits with 1 if a target is missed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "43d25f3"
PROJECT = "build/quickstart/my_ext"


def seconds(side: Path, script: str, **variables: Path) -> float:
    """Runs a shell script in the side's checkout, with its output in log.txt."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    with open(side / "log.txt", "a") as log:
        start = time.perf_counter()
        done = subprocess.run(
            ["bash", "-ec", script], cwd=side / "checkout", env=environment, stdout=log, stderr=log
        )
    if done.returncode:
        sys.exit(f"`{script}` failed; see {log.name}")
    return time.perf_counter() - start


def check_out(side: Path, revision: str) -> None:
    checkout = side / "checkout"
    side.mkdir(parents=True, exist_ok=True)
    if not checkout.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, checkout], check=True)
    seconds(side, f"git fetch --quiet origin HEAD && git checkout --quiet --detach {revision}")


def quickstart(side: Path) -> float:
    """With the packages installed and the pinned sources downloaded, but nothing compiled."""
    places = {"CUWELD_HOME": side / "home", "CUWELD_CACHE_DIR": side / "cache"}
    compiled = ("cache/v1/boost-probe", "cache/v1/precompiled-header")
    for folder in ("checkout/build/release", "checkout/build/quickstart", *compiled):
        shutil.rmtree(side / folder, ignore_errors=True)
    prepare = "source ci/setup/common.sh; source ci/setup/build.sh; cmake -S . -B build/downloads"
    seconds(side, prepare, CUWELD_DEV_DIR=side / "home", **places)
    return seconds(side, "ci/quickstart", **places)


def kernel(side: Path) -> float:
    """From an edit of the template's kernel to the result of its emulated test."""
    script = f"""
    source "$CUWELD_HOME/venv/bin/activate"
    cd {PROJECT}
    sed -i -E 's/x\\[i\\] \\*= factor[^;]*;/x[i] *= factor + 0 * '$RANDOM';/' src/kernels.cu
    grep -q 'factor + 0' src/kernels.cu
    cmake --build --preset default
    ctest --preset default -L emulated
    """
    places = {"CUWELD_HOME": side / "home", "CUWELD_CACHE_DIR": side / "cache"}
    return seconds(side, script, **places)


def tests(side: Path) -> float:
    """The second run of ci/test at this commit, and any after it."""
    places = {"CUWELD_DEV_DIR": side / "tools", "CCACHE_DIR": side / "ccache"}
    if not (side / "ccache").exists():
        cold = seconds(side, "ci/test", CUWELD_CACHE_DIR=side / "test-cache", **places)
        print(f"ci/test with nothing cached, {side.name}: {cold / 60:.1f} minutes", flush=True)
    return seconds(side, "ci/test", CUWELD_CACHE_DIR=side / "test-cache", **places)


TARGETS: dict[Callable[[Path], float], float] = {quickstart: 0.5, kernel: 0.4, tests: 1.0}
# The sides take turns, so that a slow spell of the machine meets both.
TURNS = {"quickstart": 3, "kernel": 15}


def main(folder: str, *chosen: str) -> int:
    old, new = (Path(folder, name).resolve() for name in ("release", "head"))
    check_out(old, RELEASE)
    check_out(new, "FETCH_HEAD")
    missed = False
    for measure, target in TARGETS.items():
        if chosen and measure.__name__ not in chosen:
            continue
        turns = [(measure(old), measure(new)) for _ in range(TURNS.get(measure.__name__, 1))]
        before, now = map(statistics.median, zip(*turns, strict=True))
        verdict = "met" if now <= target * before else "MISSED"
        missed |= verdict != "met"
        print(
            f"{measure.__name__:10} {now:6.2f} s against {before:6.2f} s: {now / before:.3f}, "
            f"target {target} {verdict}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
