# shellcheck shell=bash disable=SC2016
# check_remotes FIRST SECOND: what must hold for any two working hosts.
check_remotes() {
	local hosts=(--remote "$1" --remote "$2") client
	run stap --remote "$1" -e 'probe oneshot { printf("%s %d", remote_uri(), remote_id()) }'
	check_output "one host" "$1 0"
	run stap "${hosts[@]}" --remote-prefix -e 'probe oneshot { printf("id %d\nunfinished", remote_id()) }'
	check_equal "two hosts, with prefixes" "$STATUS $(sort <<<"$OUT")" \
		$'0 0: id 0\n0: unfinished\n1: id 1\n1: unfinished'

	mkdir -p 'my tapsets/linux' more
	echo 'function sent() { return @sent_too }' >'my tapsets/linux/a b.stp'
	echo '@define sent_too %( "sent" %)' >more/macros.stpm
	echo 'global g = "" probe oneshot { printdln("|", sent(), g, @1, @2, @3) }' >'the script.stp'
	local text=$'$(echo a) `echo b`; \'c\' "d" * \\ \n~'
	run stap --remote "$1" -I 'my tapsets' -I more -G 'g=$HOME' 'the script.stp' -- "$text" '' -v
	check_output "tapsets travel, and no shell sees the arguments" "sent|\$HOME|$text||-v"
	run stap --remote "$1" -o 'out' - <<<'probe oneshot { println("from standard input") }'
	check_equal "-o writes here" "$OUT$(<out)" 'from standard input'
	run stap --remote "$1" -l 'onesho*'
	check_output "-l" oneshot

	run stap "${hosts[@]}" -DMAXACTION=1000000 -e 'probe oneshot { for (i = 0; i < 3000; i++) {
		for (j = 0; j < 5; j++) printf("%d%020d", remote_id(), 0); println() } }'
	check_equal "lines stay whole" "$(sort <<<"$OUT" | uniq -c | awk '{ print $1, length($2) }')" \
		$'3000 105\n3000 105'

	run stap "${hosts[@]}" -e 'probe begin { if (remote_id() == 0) error("broken") }
		probe timer.ms(100) { println("carried on"); exit() }'
	check_error "a failing script names its host" "broken.*ERROR: $1: the script failed"
	check_equal "and the other carries on" "$OUT" 'carried on'

	# As on a terminal, the signal goes to the whole process group.
	touch interrupted
	set -m
	stap "${hosts[@]}" -e 'probe begin { println("begun") } probe end { println("ended") }' \
		>interrupted 2>&1 </dev/null &
	client=$!
	set +m
	wait_for awk 'END { exit NR != 2 }' interrupted
	kill -INT -- "-$client"
	wait "$client"
	check_equal "Ctrl-C runs every end probe" "$? $(xargs <interrupted)" '0 begun begun ended ended'

	stap --remote "$1" -I more -e 'probe begin { println(stp_pid()) } probe end { println() }' >pid &
	client=$!
	wait_for test -s pid
	disown "$client"
	kill -KILL "$client"
	check "a lost client ends the script" wait_for test ! -e "/proc/$(<pid)"
	check "and its tapsets are removed" wait_for rmdir scratch 2>/dev/null
}
