# shellcheck shell=bash
# needs: root
run stap -G greeting=hi -G scale=3 -c trigger "$HERE/data/stored-1.stp"
check_match "the source runs" "$STATUS$ERR $OUT" \
	'^0 hi, 6.exec of trigger.trig! 3.before 1.1 13 9.value .*division by 0$'
expected=$OUT
run stapbpf -c trigger "$HERE/data/stored-1.bo" greeting=hi scale=3
check_output "a module of format version 1 does the same" "$expected"
