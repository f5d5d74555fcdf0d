"""`cuweld upgrade`, from 0.1.0 and from a release with a record."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from support.process import BUILD, ROOT, run, write_files
from support.project import assert_passed_emulated, path_without

# What `cuweld new` of 0.1.0 wrote for each template and binding, less its archive.
RELEASED = Path(__file__).with_name("projects-0.1.0.tar.xz")
OLD_ARCHIVE = "third_party/cuweld-0.1.0.tar.gz"
PIN, RECORD = "cmake/cuweld-source.txt", "cmake/cuweld-generated.json"
with tarfile.open(RELEASED) as released:
    KINDS = sorted({name.split("/")[0] for name in released.getnames()})


def tree(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def unpinned(folder):
    files = tree(folder)
    return {k: files[k] for k in files if k not in (PIN, RECORD) and "third_party" not in k}


def append(file, text):
    file.write_text(file.read_text() + text)


def diffed(report):
    return set(re.findall(r"^--- a/(.+)$", report, re.MULTILINE))


@pytest.fixture
def old(tmp_path):
    def unpack(kind="basic-boost"):
        run("tar", "-xf", RELEASED, "-C", tmp_path, kind)
        return write_files(tmp_path / kind, {OLD_ARCHIVE: "stands for the archive of 0.1.0"})

    return unpack


@pytest.mark.parametrize("kind", KINDS)
def test_an_untouched_project_becomes_a_new_one(cuweld, old, tmp_path, kind):
    project = old(kind)
    (package,) = project.glob("python/*")
    template, binding = kind.split("-")
    options = ("--template", template, "--binding", binding, "--name", package.name)
    cuweld("new", tmp_path / "new", *options)

    assert not diffed(cuweld("upgrade", cwd=project).stdout)
    assert unpinned(project) == unpinned(tmp_path / "new")
    pinned = project / (project / PIN).read_text().strip()
    assert pinned.read_bytes() == next(tmp_path.glob("new/third_party/*")).read_bytes()
    assert (project / "ci/linux.sh").stat().st_mode & 0o100

    before = tree(project)
    assert "is up to date" in cuweld("upgrade", project).stdout
    assert tree(project) == before


def test_an_edited_project_loses_nothing_and_still_passes(cuweld, old):
    project = old("basic-none")
    append(project / "CMakeLists.txt", "target_compile_definitions(_core PRIVATE MINE)\n")
    append(project / "src/kernels.cu", "#ifndef MINE\n#error My setting is lost.\n#endif\n")
    append(project / "python/x/_core.pyi", "def mine() -> None: ...\n")
    write_files(project, {".clangd": "# Mine.\n", "notes.txt": "Mine."})
    shutil.rmtree(project / ".github")
    (project / "README.md").unlink()
    mine = ["CMakeLists.txt", "src/kernels.cu", "python/x/_core.pyi", ".clangd", "notes.txt"]
    before = tree(project)

    planned = cuweld("upgrade", project, "--dry-run").stdout
    assert tree(project) == before
    report = cuweld("upgrade", project).stdout
    assert planned.startswith(report)
    after = tree(project)
    assert all(after[name] == before[name] for name in [*mine, OLD_ARCHIVE])
    assert "README.md" not in after and not (project / ".github").exists()
    assert "refreshed cmake/get_cuweld.cmake" in report
    assert "python/x/py.typed" in after
    # The kernels' template has not changed, so there is nothing to show for them.
    assert diffed(report) == {"CMakeLists.txt", ".clangd"}
    assert "\n+cuweld_add_stubs(_core)\n" in report
    assert diffed(cuweld("upgrade", project).stdout) == diffed(report)

    env = {"PATH": path_without("cuweld"), "CUDAARCHS": 75}
    output = run("cmake", "--workflow", "--preset", "default", cwd=project, env=env).output
    assert f"Using cuweld from {after[PIN].decode().strip()}\n" in output
    assert_passed_emulated(output, "tests")


def test_the_diff_applies_and_the_old_stub_stays_until_it_is_replaced(cuweld, old, tmp_path):
    project = old()
    lists = project / "CMakeLists.txt"
    lists.write_text("# Mine.\n" + lists.read_text() + "\n" * 9 + "# Mine too.\n")
    report = cuweld("upgrade", project).stdout
    assert "_core.pyi (no longer in the template, but CMakeLists.txt does not call" in report

    run("git", "apply", input=report, cwd=project)
    assert "removed   python/my_ext/_core.pyi" in cuweld("upgrade", project).stdout
    cuweld("new", tmp_path / "my_ext")
    assert unpinned(project) == unpinned(tmp_path / "my_ext")


def test_a_variable_that_ends_in_binding_does_not_name_the_binding(cuweld, old):
    project = old()
    lists = project / "CMakeLists.txt"
    lists.write_text("set(MY_BINDING none)\n" + lists.read_text())
    cuweld("upgrade", project)
    assert json.loads((project / RECORD).read_text())["binding"] == "boost"


def test_line_endings_and_byte_order_marks_are_no_edits(cuweld, old):
    project = old()
    for name, content in tree(project).items():
        (project / name).write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert not diffed(cuweld("upgrade", project).stdout)
    assert b"\r\ncuweld_add_stubs(_core)\r\n" in (project / "CMakeLists.txt").read_bytes()


def test_a_link_is_never_written_through(cuweld, old, tmp_path):
    project = old()
    shared = (project / "cmake/get_cuweld.cmake").rename(tmp_path / "shared.cmake")
    (project / "cmake/get_cuweld.cmake").symlink_to(shared)
    text = shared.read_text()
    assert diffed(cuweld("upgrade", project).stdout) == {"cmake/get_cuweld.cmake"}
    assert shared.read_text() == text and (project / "cmake/get_cuweld.cmake").is_symlink()


@pytest.fixture
def next_release(tmp_path):
    """The command, with the templates and the archive of a version 99."""
    root = tmp_path / "next/share/cuweld"
    shutil.copytree(ROOT / "templates", root / "templates")
    write_files(root, {"cmake/version.txt": "99.0.0\n", "cuweld-99.0.0.tar.gz": "archive"})
    for name in ("README.md", ".gitignore"):
        append(root / "templates/common" / name, "new line\n")
    (root / "templates/common/.clangd").rename(root / "templates/common/added.txt")
    (tmp_path / "next/bin").mkdir()
    return shutil.copy(BUILD / "bin/cuweld", tmp_path / "next/bin")


def test_the_record_serves_the_next_release(cuweld, next_release, tmp_path):
    project = tmp_path / "demo"
    cuweld("new", project, "--binding", "nanobind")
    append(project / ".gitignore", "/mine/\n")
    before = tree(project)
    assert diffed(run(next_release, "upgrade", project).stdout) == {".gitignore"}
    after = tree(project)
    assert set(before) - set(after) == {".clangd", before[PIN].decode().strip()}
    assert set(after) - set(before) == {"added.txt", "third_party/cuweld-99.0.0.tar.gz"}
    assert {k for k in after if before.get(k, after[k]) != after[k]} == {"README.md", PIN, RECORD}

    assert (
        "is from cuweld 99.0.0, and this is the older"
        in cuweld("upgrade", project, status=2).stderr
    )
    assert tree(project) == after


def test_a_patched_archive_is_kept_and_another_place_can_be_pinned(cuweld, tmp_path):
    cuweld("new", tmp_path / "demo")
    (archive,) = tmp_path.glob("demo/third_party/*")
    archive.write_text("patched")
    url = "https://example.org/cuweld.git@v2"
    assert (
        f"pinned    {url} (was "
        in cuweld("upgrade", "demo", "--cuweld-from", url, cwd=tmp_path).stdout
    )
    assert (tmp_path / "demo" / PIN).read_text() == f"{url}\n"
    assert archive.read_text() == "patched"


def test_the_archive_stays_while_it_is_pinned_by_another_path(cuweld, tmp_path):
    cuweld("new", tmp_path / "demo")
    (archive,) = tmp_path.glob("demo/third_party/*")
    cuweld("upgrade", tmp_path / "demo", "--cuweld-from", archive)
    assert (tmp_path / "demo" / PIN).read_text() == f"{archive}\n" and archive.exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda record: "<<<<<<< HEAD\n" + json.dumps(record), "cuweld-generated.json is damaged"),
        (
            lambda record: json.dumps(record | {"files": {"../a": ""}}),
            "'../a' is not in the project",
        ),
        (lambda record: json.dumps(record | {"binding": "swig"}), "has no binding 'swig'"),
    ],
)
def test_a_damaged_record_is_refused(cuweld, tmp_path, damage, message):
    cuweld("new", tmp_path / "demo")
    record = tmp_path / "demo" / RECORD
    record.write_text(damage(json.loads(record.read_text())))
    before = tree(tmp_path)
    assert message in cuweld("upgrade", tmp_path / "demo", status=2).stderr
    assert tree(tmp_path) == before


def test_another_folder_is_refused(cuweld, tmp_path):
    assert (
        "is not a project that `cuweld new` wrote" in cuweld("upgrade", tmp_path, status=2).stderr
    )
    assert not list(tmp_path.iterdir())


def test_a_failure_while_writing_changes_nothing(old):
    project = old()
    before = tree(project)
    limited = 'trap "" XFSZ; ulimit -f 20; exec "$0" upgrade'
    done = run("sh", "-c", limited, BUILD / "bin/cuweld", cwd=project, status=2)
    assert "File too large" in done.stderr
    assert tree(project) == before
