# shellcheck shell=bash
# needs: root
# Generated programs print in uprobe handlers what the evaluator says.  Each kernel gets its own.
require python3
case $GUEST in
6.1) first=1220 count=40 ;;
6.12) first=1180 count=40 ;;
*) first=240 count=240 ;;
esac
run python3 -B "$HERE/compare.py" --place kernel --first $first --count $count --no-shrink
check_match "$count programs" "$STATUS $OUT" "^0 $count runs agree"
