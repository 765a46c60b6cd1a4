# shellcheck shell=bash
# needs: root host
# A stack that cannot be finished is marked and counted; damage costs one warning.
fold() {
	run stap "${@:2}" -e "probe process(\"$WORKLOADS/scenes\").function(\"mark\") {
		println(folded_ubacktrace()) }" -c "$1"
}
frames() { tr ';' '\n' <<<"$OUT" | wc -l; }

fold 'scenes depth 127 1'
check_equal '127 frames fit' "${OUT%%;*} $(frames)$ERR" '_start 127'
fold 'scenes depth 128 3'
check_match 'one more does not' "$OUT" '^\[cut at MAXBACKTRACE\];__libc_start_main;'
check_match 'and is counted' "$ERR" '^WARNING: [^0-9]*3 [^0-9]*MAXBACKTRACE'
fold 'scenes depth 1000 1' -DMAXBACKTRACE=1000
check_equal 'MAXBACKTRACE raises the limit' "${OUT%%;*} $(frames)$ERR" '_start 1000'

fold "scenes plugin $WORKLOADS/libplugin-debug-frame.so 1"
check_match '.debug_frame, compressed' "$OUT$ERR" '^_start;.*;main;plugin_call;inner_debug;mark$'
fold "scenes plugin $WORKLOADS/libplugin-pointers.so 1"
check_match 'frame pointers without tables' "$OUT$ERR" '^_start;.*;main;plugin_call;inner_pointers;mark$'
fold "scenes plugin $WORKLOADS/libplugin-bare.so 2"
check_equal 'neither: cut, not invented' "$OUT" $'[cut];inner_bare;mark\n[cut];inner_bare;mark'
check_match 'neither: counted' "$ERR" '^WARNING: [^0-9]*2 '
run stap -e "probe process(\"$WORKLOADS/libplugin-bare.so\").function(\"inner_bare\") {
	println(fold_ustack(ucallers(1))) }" -c "scenes plugin $WORKLOADS/libplugin-bare.so 1"
check_output 'neither: at its entry a function still has its caller' 'plugin_call;inner_bare'

# damage SECTION: fills it, past its first entry, with a byte that makes no sense there.
damage() {
	local offset size
	read -r offset size < <(readelf -SW "$WORKLOADS/libplugin-one.so" |
		sed -n "s/.* $1  *[A-Z_0-9]*  *[0-9a-f]* \([0-9a-f]*\) \([0-9a-f]*\) .*/\1 \2/p")
	cp "$WORKLOADS/libplugin-one.so" damaged.so
	head -c $((0x$size - 24)) /dev/zero | tr '\0' '\77' |
		dd of=damaged.so bs=1 seek=$((0x$offset + 24)) conv=notrunc status=none
	fold "scenes plugin $PWD/damaged.so 50; scenes inlined"
}
damage .eh_frame
check_equal 'damaged tables cut there' "$(head -n 50 <<<"$OUT" | uniq)" '[cut];inner_one;mark'
check_match 'other stacks are whole' "${OUT##*$'\n'}" '^_start;.*;has_inlined;.*mark$'
check_equal 'one warning' "$STATUS $(grep -c "unwind tables of '.*/damaged.so' are damaged" <<<"$ERR")" '0 1'
damage .symtab
check_match 'damaged symbols cost names' "${OUT%%$'\n'*}" '^_start;.*;main;plugin_call;\[damaged.so\];mark$'
check_match 'and one warning' "$ERR" "^WARNING: the symbol table of '[^']*/damaged.so' is damaged[a-z ,]*$"

# Too large for stap to keep a copy of.
cp "$WORKLOADS/libplugin-one.so" large.so && truncate -s 20M large.so
run stap -e "global stack
	probe process(\"$WORKLOADS/scenes\").function(\"mark\") { stack = ubacktrace() }
	probe end { println(fold_ustack(stack)) }" -c "scenes plugin ./large.so 1; sleep 0.5; : >large.so"
check_match 'a file that is emptied during the run costs its names' "$STATUS $OUT" \
	'^0 (_start;.*;main|\[cut\]);.*\[large.so\];mark$'
check_equal 'and one warning' "$(grep -c 'large.so' <<<"$ERR")" 1
