# shellcheck shell=bash
# needs: root
# A process that is older than the run.
mkfifo input
callers wait <input &
target=$!
exec 3>input
wait_for grep -q libplugin "/proc/$target/maps"
stap -x $target -e 'probe begin { println("total ", @var("plugin_total", %( arch == "arm64" %? "libplugin.so" %: "callers" %))) }
probe timer.ms(50) { warn("live") }
probe process($1).begin { println("begin ", pid() == target()) }
probe process($1).function("middle") { println("middle ", $number) }
probe process("callers").end { println("end"); exit() }' $target >output 2>errors 3>&- &
tracer=$!
wait_for grep -qsE 'live|failed' errors
callers 3>&-
exec 3>&-
wait $target $tracer
ERR=$(<errors) check_equal "it begins once, and no other process counts" "$(<output)" "total 100
begin 1
middle 10
middle 20
end"
