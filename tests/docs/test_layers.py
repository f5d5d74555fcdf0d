"""Dependencies inside the command run one way."""

import graphlib
import re

from support.process import ROOT

TOOL = ROOT / "src/tool"


def folders_included_by_each():
    uses = {}
    for path in TOOL.rglob("*.?pp"):
        folder, *inside = path.relative_to(TOOL).parts
        if inside:
            included = re.findall(r'#include "tool/(\w+)/', path.read_text())
            uses.setdefault(folder, set()).update(set(included) - {folder})
    return uses


def test_no_subcommand_is_included_but_by_the_command_line():
    subcommands = {path.parent.name for path in TOOL.glob("*/cli.hpp")}
    assert {"audit", "explain", "doctor"} <= subcommands
    uses = folders_included_by_each()
    for path in set(TOOL.glob("*.?pp")) - {TOOL / "command_line.cpp"}:
        uses[path.name] = set(re.findall(r'#include "tool/(\w+)/', path.read_text()))
    assert not {user: used & subcommands for user, used in uses.items() if used & subcommands}


def test_the_shared_folders_form_no_cycle():
    order = list(graphlib.TopologicalSorter(folders_included_by_each()).static_order())
    assert order.index("link") < order.index("logs") < order.index("explain")
