# shellcheck shell=bash
require gcc objcopy python3
finds_parameter() {
	run stap -L "process(\"./$1\").function(\"leaf\")"
	[[ $OUT == *'$number:int' ]]
}
objcopy --only-keep-debug "$WORKLOADS/callers" callers.debug
objcopy --strip-all --add-gnu-debuglink=callers.debug "$WORKLOADS/callers" linked
objcopy --strip-all "$WORKLOADS/callers" stripped
check "a debug link" finds_parameter linked
mkdir .debug && mv callers.debug .debug
check "a debug link into .debug" finds_parameter linked

objcopy --compress-debug-sections=zstd "$WORKLOADS/callers" packed
check "compressed with Zstandard" finds_parameter packed
echo 'int main(int count) { return count; }' >split.c
gcc -g -gsplit-dwarf -o split split.c && rm ./*.dwo
run stap -p2 -e 'probe process("./split").function("main") { println($count) }'
check_error "a split file that is gone" "\.dwo', which is missing"

run stap -L 'process("libc.so.6").function("malloc")'
check_match "by build id" "$OUT" 'malloc\.c:[0-9]+"\) \$bytes:size_t'

# A server with debuginfod's layout, on a port of the kernel's choosing.
id=$(readelf -n stripped | sed -n 's/.*Build ID: //p')
mkdir -p "served/buildid/$id"
cp .debug/callers.debug "served/buildid/$id/debuginfo"
python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >server.log 2>&1 &
server=$!
wait_for grep -qs 'port [0-9]' server.log
port=$(sed -n 's/.*port \([0-9]*\).*/\1/p' server.log)
export DEBUGINFOD_URLS=http://127.0.0.1:$port no_proxy=127.0.0.1 DEBUGINFOD_CACHE_PATH=$PWD/cache
check "from a debuginfod server" finds_parameter stripped

objcopy --only-keep-debug "$WORKLOADS/callers-O0" "served/buildid/$id/debuginfo"
DEBUGINFOD_CACHE_PATH=$PWD/other-cache run stap -p2 -e \
	'probe process("./stripped").function("leaf") { println($number) }'
check_error "a server's file of another build" "does not match"

# A server that is stopped still takes connections, and answers none.
cp .debug/callers.debug "served/buildid/$id/debuginfo"
export DEBUGINFOD_CACHE_PATH=$PWD/third-cache
kill -STOP $server
run stap -p2 -e 'probe process("./stripped").function("leaf") { println($number) }'
check_error "a silent server is given up" "servers in DEBUGINFOD_URLS do not answer"
kill -CONT $server
check "and is asked again by the next run" finds_parameter stripped
kill $server
