# shellcheck shell=bash
# needs: root
require unshare objcopy
script='probe process.function("leaf") { printdln(" ", $number, pid() == target()); exit() }'

# trace NAME COMMAND SCRIPT: COMMAND ends by becoming a `callers` that waits for its input to end.
trace() {
	local target tracer
	rm -f input errors && mkfifo input
	unshare --mount sh -ec "$2" <input &
	target=$!
	exec 3>input
	wait_for grep -q libplugin "/proc/$target/maps"
	stap -x $target -e "${3//PID/$target}"' probe timer.ms(50) { warn("live") }' >output 2>errors 3>&- &
	tracer=$!
	wait_for grep -qsE 'live|failed' errors
	exec 3>&-
	wait $target $tracer
	ERR=$(<errors) check_equal "$1" "$(<output)" "10 1"
}

mkdir inside
enter="mount -t tmpfs none inside; cp $WORKLOADS/libplugin.so inside"
objcopy --only-keep-debug "$WORKLOADS/callers" callers.debug
objcopy --strip-all --add-gnu-debuglink=callers.debug "$WORKLOADS/callers" stripped
mv callers.debug elsewhere

trace "a program and its debug file that only the container has" \
	"$enter; cp stripped inside/app; cp elsewhere inside/callers.debug; exec inside/app wait" \
	"$script"
cp "$WORKLOADS/trigger" inside/app
trace "a path means the container's file" \
	"$enter; cp $WORKLOADS/callers inside/app; exec inside/app wait" \
	"${script/process/process(\"$PWD/inside/app\")}"
trace "a program that has been deleted" \
	"$enter; cp $WORKLOADS/callers inside/app; exec 4<inside/app; rm inside/app
	 LD_LIBRARY_PATH=inside exec /proc/self/fd/4 wait" "${script/process/process(PID)}"
trace "a library in the container" \
	"$enter; cp $WORKLOADS/callers inside/app; exec inside/app wait" \
	'probe process.library("libplugin.so").function("plugin_add") {
		printdln(" ", $amount * 2, pid() == target()); exit() }'

run unshare --pid --fork --mount-proc stap -e "$script" -c callers
check_output "stap in a pid namespace" "10 1"
