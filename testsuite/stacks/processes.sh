# shellcheck shell=bash
# needs: root
# Names are those of the moment, whatever becomes of the process and its files.
# The library is a copy, so that no other process gets a breakpoint.
libc=$PWD/libc.so.6
cp "$(ldd "$WORKLOADS/scenes" | sed -n 's/.*libc.so.6 => \([^ ]*\).*/\1/p')" "$libc"
script='
global stacks
probe process("'$libc'").function("getppid") { if (execname() != "sh") stacks[execname(), ubacktrace()]++ }
probe end { foreach ([command, stack] in stacks) println(command, " ", fold_ustack(stack)) }'
stack_of() { sed -n "s/^$1 //p" <<<"$OUT"; }

# The two fixed programs have different names at the same addresses.
cp "$WORKLOADS/scenes" brief
cp "$WORKLOADS/scenes-fixed" rewritten
mkdir inside
cat >commands <<END
export LD_LIBRARY_PATH="$PWD"
./brief parent
./rewritten parent
sleep 1
cp "$WORKLOADS/scenes-renamed" rewritten
./rewritten parent
unshare -m sh -c 'mount -t tmpfs none inside && cp brief inside/contained && inside/contained parent && sleep 1'
END
run stap -e "$script" -c 'sh commands'
check_equal 'no warning' "$STATUS$ERR" 0
check_match 'a process that lives a moment' "$(stack_of brief)" '^_start;.*;main;ask_parent;getppid$'
check_equal 'a program that is overwritten' "$(stack_of rewritten | grep -o 'main;ask.*' | sort)" \
	$'main;ask_elders;getppid\nmain;ask_parent;getppid'
check_match 'a program in a container that has gone' "$(stack_of contained)" \
	'^_start;.*;main;ask_parent;getppid$'

[[ -z $GUEST ]] || exit 0
cp "$WORKLOADS/scenes" deleted
./deleted wait go &
target=$!
wait_for grep -q deleted "/proc/$target/maps"
ln deleted probed
rm deleted
run stap -x "$target" -e '
probe begin { system("touch go") }
probe process("probed").function("mark") { println(usymname(ustack(3))); exit() }'
touch go
wait
check_output '-x, of a deleted program' __libc_start_call_main
