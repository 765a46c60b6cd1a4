# shellcheck shell=bash
# needs: root
run stap -G greeting=hi -G scale=3 -c trigger "$HERE/data/stored-1.stp"
check_match "the source runs" "$STATUS$ERR $OUT" \
	'^0 hi, 6.exec of trigger.trig! 3.before 1.1 13 9.value .*division by 0$'
expected=$OUT
run stapbpf -c trigger "$HERE/data/stored-1.bo" greeting=hi scale=3
if [[ $HOSTTYPE != x86_64 ]]; then
	check_error "a module of another architecture is refused" 'made for the architecture x86_64'
	exit 0
fi
check_output "a module of format version 1 does the same" "$expected"

run stapbpf -w -c trigger "$HERE/data/stack-counts-1.bo"
check_output "so does one that prints and counts by stacks and names" $'first\n1111'
for refusal in 'deferring out of order' 'late-flag after its event' 'name-keys one name for several'; do
	run stapbpf -c trigger "$HERE/data/${refusal%% *}-1.bo"
	check_error "${refusal%% *} has a wrong answer compiled in" "${refusal#* }: translate the script again"
done
