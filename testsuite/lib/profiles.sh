# shellcheck shell=bash
# check_profile NAME LEAF CHAIN COMMAND: at least 85% of the target's samples in the thread that spins
# are whole and match the expression CHAIN, and none has LEAF anywhere else.  Samples count from the
# first to the last that has LEAF.
check_profile() {
	run stap -w -c "$4" -e 'probe timer.profile { if (pid() == target()) println(tid(), " ", folded_ubacktrace()) }'
	local figures
	figures=$(LEAF=$2 CHAIN=$3 awk '
		{ stack = substr($0, length($1) + 2) ";" }
		index(stack, ENVIRON["LEAF"] ";") { thread = $1; all += between + 1; between = 0
			if (stack ~ ENVIRON["CHAIN"] && stack !~ /^\[cut/) whole++; else if (stack !~ /^\[cut/) wrong++
			next }
		$1 == thread { between++ }
		END { print all + 0, int(100 * whole / (all ? all : 1)), wrong + 0 }' <<<"$OUT")
	read -r samples share wrong <<<"$figures"
	check "$1: $share% of $samples samples are whole, $wrong wrong" test "$samples" -ge 20 -a "$share" -ge 85 -a "$wrong" = 0
}
