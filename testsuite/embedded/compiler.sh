# shellcheck shell=bash
# needs: root host
require python3 gcc
run python3 -B "$SOURCE/testsuite/generated/embedded_c.py" --count 40 --compiler gcc
check_equal "generated C gives what gcc's does" "$OUT" "40 programs, 0 scripts differ"
