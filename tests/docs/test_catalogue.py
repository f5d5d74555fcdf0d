"""data/diagnostics/ and all that comes from it, or names it, are in step."""

import json
import re

import pytest
from support.process import ROOT, run

ENTRIES = {path.stem: json.loads(path.read_text()) for path in ROOT.glob("data/diagnostics/*.json")}
NODES = {
    **ENTRIES,
    **{
        f"{id}/{name}": {"fix": entry.get("fix", ""), **case}
        for id, entry in ENTRIES.items()
        for name, case in entry.get("cases", {}).items()
    },
}
KEY = r"[a-z][a-z0-9-]+(?:/[a-z0-9-]+)?"
CMAKE_CALL = re.compile(
    rf'_cuweld_(?:fail\(|diagnose\(\s*\S+\s)\s*({KEY})\s((?:"(?:\\.|[^"\\])*"|[^")])*)\)'
)


def text_of(*patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


def cmake_calls():
    return CMAKE_CALL.findall(text_of("cmake/**/*.cmake", "src/*.cmake", "packaging/*.*"))


def test_the_docs_and_the_hints_are_what_the_catalogue_gives(tmp_path):
    run("cmake", f"-DOUTPUT={tmp_path}", "-P", ROOT / "ci/catalogue.cmake")
    for name in ["docs/diagnostics.md", "include/cuweld/detail/hint_texts.hpp"]:
        assert (tmp_path / name).read_text() == (ROOT / name).read_text(), "run ci/catalogue.cmake"


def test_cmake_uses_only_keys_and_blanks_of_the_catalogue():
    calls = cmake_calls()
    assert len(calls) > 60
    chosen = re.findall(rf"set\(key ([a-z]+-{KEY})\)", text_of("cmake/**/*.cmake"))
    assert chosen and not set(chosen) - set(NODES)
    for key, arguments in calls:
        assert key in NODES
        assert not re.search(r"\sFIX\s", arguments), "the cure belongs in the catalogue"
        words = re.findall(r'"(?:\\.|[^"\\])*"|\S+', arguments)
        for blank in words[words.index("WITH") + 1 :: 2] if "WITH" in words else []:
            assert "<" + blank.strip('"') + ">" in NODES[key]["fix"], key


def test_scripts_use_only_ids_of_the_catalogue():
    scripts = text_of("cmake/**/*.py", "cmake/**/*.sh", "src/**/*.py")
    assert not set(re.findall(rf"cuweld \[({KEY})\]", scripts)) - set(ENTRIES)


def test_the_command_uses_only_keys_of_the_catalogue():
    calls = r"(?:diagnose|fix_for|cause_of|blame)\([^;\"]*|return (?:Clue\{)?\{|key == |id == "
    sources = text_of("src/tool/**/*.?pp", "src/launcher/**/*.?pp")
    keys = set(re.findall(rf'(?:{calls})"({KEY})"(?: : "({KEY})")?[,;)}}]', sources))
    keys = {key for pair in keys for key in pair if "-" in key}
    # Anything else that has the looks of a case of an id.
    keys |= {key for key in re.findall(rf'"({KEY})"', sources) if key.split("/")[0] in ENTRIES}
    assert len(keys) > 100
    assert not keys - set(NODES)
    # A diagnostic that is put together by hand would have a cure of its own.
    assert not re.findall(r'Severity::\w+,\s*"[a-z-]+",', sources)


def test_the_emulator_uses_only_ids_of_the_catalogue():
    uses = r'(?:FaultKind(?: \w+)?\s*\{|refusal\(\s*[\w:]+,)\s*"([a-z-]+)"'
    ids = set(re.findall(uses, text_of("src/emulator/**/*.?pp")))
    assert {"out-of-bounds", "no-ptx", "stream-race"} <= ids <= set(ENTRIES)


def test_entries_are_well_formed():
    lists = {"symptoms", "errors", "symbols", "headers", "libraries", "codes", "by", "when"}
    lists |= {"messages", "names", "fallbacks", "unless", "ahead", "otherwise", "hides"}
    scalars = {"topic", "cause", "fix", "severity", "vague", "cites", "kind"}
    for key, node in NODES.items():
        assert set(node) <= {"cases", *scalars, *lists}, key
        assert all(isinstance(node[field], list) for field in lists & set(node)), key
        assert set(node.get("hides", [])) <= set(NODES) - {key}, key
        assert set(node.get("by", [])) <= {"gnu", "msvc", "loader"}, key
        assert "/" in key or node["cause"], key


def test_a_loose_rule_asserts_no_cause():
    for key, node in NODES.items():
        if {"messages", "names", "fallbacks", "vague", "ahead"} & set(node):
            assert "kind" in node or key == "crash/bare", key  # That one names none.


def test_lists_of_causes_name_real_causes_and_evidence_and_fit_in_an_answer():
    kinds = json.loads((ROOT / "data/log-kinds.json").read_text())
    evidence = json.loads((ROOT / "data/log-evidence.json").read_text())
    asked = set()
    for key, node in [*NODES.items(), *kinds.items()]:
        entries = [entry.split() for entry in [*node.get("ahead", []), *node.get("otherwise", [])]]
        for cause, *condition in entries:
            assert cause in NODES and (cause != key or key in kinds), key
            assert not condition or condition[:-1] in (["if"], ["unless"]), key
            asked.update(condition[1:])
        assert sum(len(entry) == 1 for entry in entries) <= (7 if key in kinds else 6), key
    assert asked == set(evidence)
    assert {node["kind"] for node in NODES.values() if "kind" in node} <= set(kinds)


def test_released_ids_stay():
    released = (ROOT / "tests/docs/released_ids.txt").read_text().split()
    assert not set(released) - set(ENTRIES)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            'numpy-missing "No " "a;b." WITH python "C:/a;b [x]/python"',
            'cuweld [numpy-missing]: No a;b.\n   Fix: "C:/a;b [x]/python" -m pip install numpy',
        ),
        ('init-scope/project "Early."', "cuweld [init-scope]: Early.\n   Fix: Call project("),
        ('kernel-fault/assert "Found."', "Fix: CUDA is unusable"),
        ('cache-damaged "Found."', "cuweld [cache-damaged]: Found.\nCall Stack"),
    ],
)
def test_a_cmake_message_takes_its_cure_from_the_catalogue(tmp_path, call, message):
    script = tmp_path / "script.cmake"
    script.write_text(
        "cmake_minimum_required(VERSION 3.25)\n"
        f'include("{ROOT}/cmake/detail/base.cmake")\n_cuweld_diagnose(WARNING {call})\n'
    )
    assert message in run("cmake", "-P", script).output
    ignoring = f"-DCUWELD_IGNORE={re.split('[ /]', call)[0]}"
    assert run("cmake", ignoring, "-P", script).output == ""
