#!/bin/sh
# Usage: compile-deferred.sh FILE
# Makes FILE a link to the library of that name, which this installation left to its first use.
# The loader waits for it, in the middle of the user's program.
unset LD_PRELOAD LD_AUDIT
prefix=${0%/lib/cuweld/*}
root=$prefix/share/cuweld
if [ -f "$root-root.txt" ]; then root=$(cat "$root-root.txt"); fi
cd "${1%/*}" || exit

log=$(mktemp log.XXXXXX) || exit
cmake "-Dfile=$1" -P "$root/cmake/scripts/link_deferred.cmake" </dev/null 2>&1 |
  tee "$log" | sed -un 's/^-- \(cuweld: compiling\)/\1/p' >&2

# The program may hide its standard error, or go on without the library.
if [ ! -e "$1" ]; then
  { echo "cuweld emulator: ${1##*/} could not be compiled" && sed 's/^/  /' "$log"; } |
    tee -a "$CUWELD_EMULATOR_FAULT_FILE" >&2
fi
