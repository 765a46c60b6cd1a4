# shellcheck shell=bash
# needs: stock
awk -f "$HERE/data/uses.awk" "$SOURCE"/tapsets/c/*.h "$SOURCE/tapsets/$(uname -m | sed s/aarch64/arm64/)/prelude.h" >uses.stp
check "most names are used" test "$(grep -c ^function uses.stp)" -gt 900
run stap -g -w -p2 uses.stp
check_equal "each suits this kernel's types" "$STATUS $ERR" "0 "
