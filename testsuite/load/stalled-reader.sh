# shellcheck shell=bash
# needs: root
calls=20000
[[ -z $GUEST ]] || calls=4000
padding=$(printf '%0100d' 0)

# Reads nothing until the workload has ended.
read_late() {
	wait_for test -e ended
	cat
}

stap -s 1 -c "swarm 4 $calls; touch ended" -DMAXSTRINGLEN=512 -G padding="$padding$padding" -e '
global padding = ""
probe process("swarm").function("hit") { printf("%d %s\n", long_arg(2), padding) }
probe end { println("end") }' 2>errors | read_late >lines
status=${PIPESTATUS[0]}
read_file ERR errors
check_match "the loss is reported, with the remedy" "$status $ERR" \
	'^0 WARNING: [0-9]+ messages lost.* -s'
lost=${ERR#WARNING: }
check_equal "printed and lost make up what was produced" \
	"$(($(grep -cE "^[0-9]+ $padding$padding\$" lines) + ${lost%% *}))" $((4 * calls))
check_equal "end comes last" "$(tail -n 1 lines)" end

rm ended
stap -s 1 -c "swarm 1 $((4 * calls)); touch ended" -DMAXSTRINGLEN=512 -G padding="$padding$padding" -e "
global padding = \"\"
probe process(\"swarm\").function(\"hit\") {
	printf(\"%s\n\", padding)
	if (long_arg(2) == $((4 * calls - 1))) error(\"the last call\")
	if (long_arg(2) == $((4 * calls - 2))) if (usymname(uaddr()) == \"hit\") println(\"split 7\")
}" 2>errors | read_late >lines
status=${PIPESTATUS[0]}
read_file ERR errors
check_match "an error gets past a full ring" "$status $ERR" '^1 ERROR: the last call.*messages lost'
check_equal "so does a split handler" "$(grep -c '^split 7$' lines)" 1

[[ -z $GUEST ]] || exit 0
rm ended
calls=100000
splitting='probe process("swarm").function("hit") { printf("%100d\n", strlen(usymname(uaddr()))) }
probe end { warn("end") }
probe error { warn("error") }'
stap -DMAXSKIPPED=$calls -c "swarm 1 $calls; touch ended" -e "$splitting" 2>errors | read_late >lines
read_file ERR errors
check_equal "split handlers that find no room are counted" "$ERR" "WARNING: end
WARNING: Number of errors: 0, skipped probes: $((calls - $(wc -l <lines)))"

rm ended
stap -c "swarm 1 $calls; touch ended" -e "$splitting" 2>errors | read_late >lines
status=${PIPESTATUS[0]}
read_file ERR errors
check_match "and beyond MAXSKIPPED fail the run" "$status $ERR" \
	'^1 ERROR: Skipped too many probes, check MAXSKIPPED[^'$'\n'']*.WARNING: error.WARNING: Number'
