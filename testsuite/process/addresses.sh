# shellcheck shell=bash
# needs: root
# Points that name an address in a running process.
# shellcheck disable=SC2016 # the script has variables of its own
mkfifo input
callers wait <input &
target=$!
exec 3>input
wait_for grep -q libplugin "/proc/$target/maps"

# address_of NAME: in the program, or else in its library.
address_of() {
	local file offset
	for file in callers libplugin.so; do
		offset=$(nm --defined-only "$WORKLOADS/$file" | sed -n "s/ . $1\$//p")
		[[ -z $offset ]] || break
	done
	echo $((0x$(grep -m 1 "/$file\$" "/proc/$target/maps" | cut -d- -f1) + 0x$offset))
}

stap -g -e 'probe timer.ms(50) { warn("live") }
probe process($1).statement($2).absolute { println("call ", int_arg(1)) }
probe process($1).statement($2).absolute.return { returns++ }
probe process($1).data($3).length(4).write { stores++ }
probe process($1).end { printdln(" ", returns, stores); exit() }
global returns, stores' $target "$(address_of middle)" "$(address_of plugin_total)" \
	>output 2>errors 3>&- &
tracer=$!
wait_for grep -qsE 'live|failed' errors
exec 3>&-
wait $target $tracer
ERR=$(<errors) check_equal "a function and a variable" "$(<output)" $'call 10\ncall 20\n2 3'
