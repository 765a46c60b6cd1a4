# shellcheck shell=bash
# needs: root host
# Where names come from when the file itself has none.
require objcopy xz
fold() {
	run stap -e "probe process(\"$WORKLOADS/scenes\").function(\"mark\") {
		println(folded_ubacktrace()) }" -c "scenes $*"
}
plugin=$WORKLOADS/libplugin-one.so
mkdir served
objcopy --only-keep-debug "$plugin" served/plugin.debug
strip -o stripped.so "$plugin"

fold plugin ./stripped.so 1
check_match 'nowhere' "$OUT$ERR" ';main;plugin_call;\[stripped.so\];mark$'

cp served/plugin.debug .
objcopy --add-gnu-debuglink=plugin.debug stripped.so linked.so
fold plugin ./linked.so 1
check_match 'a separate debug file' "$OUT$ERR" ';main;plugin_call;inner_one;mark$'

objcopy -S -K inner_one plugin.debug mini && xz mini
objcopy --add-section .gnu_debugdata=mini.xz stripped.so mini.so
fold plugin ./mini.so 1
check_match 'MiniDebugInfo' "$OUT$ERR" ';main;plugin_call;inner_one;mark$'

# The client reads a server's layout from a folder just as well.
id=$(readelf -n "$plugin" | sed -n 's/.*Build ID: //p')
mkdir -p "served/buildid/$id" && mv served/plugin.debug "served/buildid/$id/debuginfo"
DEBUGINFOD_URLS=file://$PWD/served DEBUGINFOD_CACHE_PATH=$PWD/cache fold plugin ./stripped.so 1
check_match 'debuginfod' "$OUT$ERR" ';main;plugin_call;inner_one;mark$'

fold jit
rm -f "$(grep '^/tmp/perf-' <<<"$OUT")"
check_match 'JIT code and its perf map' "$OUT$ERR" $'\n_start;.*;main;run_jit;jit:hot: %s loop;mark$'
fold jit link
rm -f "$(grep '^/tmp/perf-' <<<"$OUT")"
check_match 'a perf map that is a link is not read' "$OUT$ERR" ';main;run_jit;\[unknown\];mark$'
