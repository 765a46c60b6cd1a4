# shellcheck shell=bash
# needs: root
# timeout: 300
# Generated scripts of several handlers and timers mean what they would one handler at a time.  Each
# kernel gets its own.
require python3
case $GUEST in
'') first=0 count=200 ;;
6.1) first=200 count=20 ;;
6.12) first=220 count=20 ;;
*) first=240 count=20 ;;
esac
run python3 -B "$HERE/whole/check.py" --first $first --count $count --without names stacks
check_output "$count scripts" "$count scripts, 0 faults"
