#!/bin/sh
# Usage: compile-deferred.sh FILE
# Makes FILE a link to the library of that name, which this installation left to its first use.
# The loader waits for it in the middle of the user's program, whose streams it gets.
exec </dev/null >/dev/null
true >&2 || exec 2>/dev/null
unset LD_PRELOAD LD_AUDIT
prefix=${0%/lib/cuweld/*}
PATH=$prefix/bin:$PATH:/usr/bin:/bin
export PATH
root=$prefix/share/cuweld
if [ -f "$root-root.txt" ]; then root=$(cat "$root-root.txt"); fi
script=${CUWELD_RUN_DEFERRED_SCRIPT:-$root/cmake/scripts/compile_deferred.cmake}

log=$1.$$.log
cd "${1%/*}" && cmake "-Dfile=$1" -P "$script" 2>&1 |
  tee "$log" | sed -un 's/^-- \(cuweld: compiling\)/\1/p' >&2

# The program may go on without the library, but its run must not pass.
if [ ! -e "$1" ]; then
  report=$(echo "cuweld emulator: ${1##*/} could not be compiled" && sed 's/^/  /' "$log")
  printf '%s\n' "$report" >>"$CUWELD_EMULATOR_FAULT_FILE"
  printf '%s\n' "$report" >&2
fi
