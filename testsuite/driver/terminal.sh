# shellcheck shell=bash
require script
red=$'\e\\[01;31m'
# on_terminal VARIABLE=VALUE OPTION
on_terminal() {
	run env -u NO_COLOR -u SYSTEMTAP_COLORS TERM=xterm "$1" \
		script -qc "stap $2 -e 'probe'" /dev/null </dev/null
}
on_terminal A=b -w
check_match "colour on a terminal" "$OUT" "${red}parse error:"
on_terminal NO_COLOR=1 --color
check_match "--color outweighs NO_COLOR" "$OUT" "${red}parse error:"
for setting in NO_COLOR=1 SYSTEMTAP_COLORS= TERM=dumb; do
	on_terminal "$setting" -w
	check_match "no colour with $setting" "$OUT" '^parse error:'
done
on_terminal A=b --colour=never
check_match "--colour=never" "$OUT" '^parse error:'
run env TERM=xterm stap -e probe
check_match "no colour in a file" "$ERR" '^parse error:'
