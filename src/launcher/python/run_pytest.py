"""Runs pytest for cuweld_add_test."""

import gc
import importlib.util
import os
import runpy
import sys

if importlib.util.find_spec("pytest") is None:
    sys.exit(f'This test needs pytest. Fix: "{sys.executable}" -m pip install pytest')
# pytest takes a bracket anywhere in the path for a test's parameters.
if "[" in os.getcwd():
    sys.argv[1] = os.path.relpath(sys.argv[1])
# Without its cache plugin, pytest writes nothing into the source folder.
sys.argv[2:2] = ["-ra", "-p", "no:cacheprovider", "-p", "cuweld_pytest"]
# pytest's own objects live to the end, so no collection needs to walk them.
gc.disable()
importlib.import_module("pytest")
gc.freeze()
gc.enable()
runpy.run_module("pytest", run_name="__main__", alter_sys=True)
