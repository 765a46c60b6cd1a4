# shellcheck shell=bash disable=SC2016
# timeout: 180
require nvim gcc strace
cat >shapes.c <<'END'
struct point { int x, y; };
struct shape { struct point *corner; };
int area(struct shape *shape, long scale) { return shape ? shape->corner->x * (int)scale : 0; }
int main(void) { return area(0, 1); }
END
gcc -g -o shapes shapes.c
HOME=$PWD run nvim --headless --clean -n -c "luafile $HERE/data/editor.lua" -c 'qa!'
check_output "Neovim's client" "parse: 1:6-7/1 2:6-7/1 expected literal string or number
meaning: 0:29-36/1 unresolved function nowhere
tapset: 0:22-23/1 unresolved function g
mended:  clean
points: profile profile.freq.hz profile.tick
aliases: openat openat.return openat2 openat2.return
suffixes: return
places: trigger
functions: execname
own: tally_all tally_here tally_up
variables: \$scale \$shape
members: x y
comments: nothing
own function: more:long(n:long) Adds one.
variable: \$scale:long int
global: names:string [long]
library: execname:string()
own definition: global a, total
library definition: function execname
alias definition: probe vfs.read
alive:  clean"

# message JSON
message() {
	printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1"
}
{
	message 'not JSON'
	message '{"id":1,"method":"unknown"}'
	message '{"id":2,"method":"textDocument/hover","params":7}'
	message '{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"file:///a.stp","text":"probe kernel.function(\"vfs_read\"), kernel.trace(\"sched:sched_switch\"), syscall.read, timer.profile { println(@cast(0, \"struct stat\", \"<sys/stat.h>\")->st_size, ubacktrace()) }"}}}'
	message '{"id":3,"method":"shutdown"}'
	message '{"method":"exit"}'
} >requests
HOME=$PWD ASAN_OPTIONS=detect_leaks=0 run strace -f -o calls -e trace=bpf,perf_event_open,mount,fsopen,connect,mkdir,openat,execve stap --language-server <requests
check_match "bad messages get errors, and the server goes on" "$STATUS $OUT" \
	'^0 .*"code":-32700.*"id":1,"error":\{"code":-32601.*"id":2,"result":null.*publishDiagnostics.*"id":3,"result":null'
check_equal "analysis changes nothing on the machine" "$(sed 1d calls | grep -v 'openat(.*O_RDONLY\|+++ exited')" ''
