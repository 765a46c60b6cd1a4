# shellcheck shell=bash disable=SC2016
# defines FILE NAME VALUE
defines() {
	mkdir -p "$(dirname "$1")"
	printf 'function %s() { return "%s" }\n' "$2" "$3" >>"$1"
}
release=$(uname -r)
series=$(cut -d . -f 1,2 <<<"$release")
number=0
for place in . linux bpf x86_64 "$series" "$release" "linux/$series/x86_64" PATH/usr/bin; do
	defines "one/$place/file$number.stp" "f$number" "$number"
	number=$((number + 1))
done
run stap -I one -e 'probe oneshot { println(f0(), f1(), f2(), f3(), f4(), f5(), f6(), f7()) }'
check_output "the searched subfolders" 01234567

for place in other arm64 dyninst "${series}9" linux/other; do
	defines "one/$place/file.stp" hidden "$place"
done
run stap -I one -e 'probe oneshot { println(hidden()) }'
check_error "other subfolders are not searched" 'unresolved function'

defines one/twin.stp twin first
defines two/twin.stp twin second
defines two/twin.stp only_second second
defines two/bpf/port.stp port bpf
defines two/linux/port.stp port linux
defines two/strings.stp mine mine
run stap -I one -I two -I two/ -e 'probe oneshot { printdln(" ", twin(), port(), mine()) }'
check_output "the first of one name wins, and built-in names hide no file" 'first bpf mine'
run stap -I one -I two -e 'probe oneshot { println(only_second()) }'
check_error "the later file is skipped whole" 'unresolved function'

mkdir faulty
echo 'function broken() { return 1 + }' >faulty/broken.stp
echo '@define unfinished %(' >faulty/broken.stpm
defines faulty/sound.stp sound sound
run stap -I faulty -e 'probe oneshot { println(sound()) }'
check_output "a broken tapset that is not used does no harm" sound
run stap -I faulty -e 'probe oneshot { println(broken()) }'
check_error "one that is wanted is shown" 'broken.stp:1:32.*has errors, and will be skipped'

mkdir forms
cat >forms/macros.stpm <<'END'
%( arch == "x86_64" %? @define word %( "here" %) %: @define word %( "elsewhere" %) %)
@define maker(name) %( function @name() { return @word } %)
END
echo '@maker(made)' >forms/made.stp
echo 'global g1 = 1, %( 1 == 1 %? g2 = 2, %) g3 = 3 private secret = 4' >forms/globals.stp
echo 'probe %( 1 == 1 %? mine.a %) = begin { v = 4 }' >forms/conditional.stp
echo 'probe {yours,ours}.b = theirs = begin { v = 5 }' >forms/names.stp
echo 'function brought() { return 6 } probe end { println("its own probe") }' >forms/whole.stp
run stap -I forms -e 'probe mine.a, our*.b, theirs { print(v) }
	probe oneshot { printdln(" ", "", made(), @word, g1 + g2 + g3, brought()) }'
check_output "definitions are found in every form" $'455 here here 6 6\nits own probe'
run stap -I forms -e 'probe oneshot { secret++; println(secret) }'
check_output "a private global stays private, and an unused file stays out" 1

echo 'function local() { return 7 } probe oneshot { println(local()) }' >forms/script.stp
run stap -I forms forms/script.stp
check_output "a script is not its own tapset" 7

defines data/systemtap/tapset/package.stp packaged yes
echo 'function strlen:long(s:string) %{ embedded C %}' >data/systemtap/tapset/string.stp
echo 'probe oneshot = begin { println("theirs") }' >data/systemtap/tapset/init.stp
echo 'global argc = 9' >data/systemtap/tapset/argv.stp
script='probe oneshot { println(packaged(), strlen("abc") + argc) }'
run env XDG_DATA_DIRS="/nonexistent:$PWD/data" stap -e "$script"
check_output "XDG_DATA_DIRS, where built-in names win" yes3
run env SYSTEMTAP_TAPSET="$PWD/data/systemtap/tapset" stap -e "$script"
check_output "SYSTEMTAP_TAPSET naming SystemTap's folder" yes3

echo 'probe syscall.getppid = begin { println("twice") } probe sysadmin.getppid = begin {}' \
	>data/systemtap/tapset/calls.stp
echo 'probe system.getppid = begin {}' >data/systemtap/tapset/other.stp
run env XDG_DATA_DIRS="$PWD/data" stap -p2 -e 'probe sys*.getppid { println(1) }'
check_equal "also under a wildcard" "$(grep -c twice <<<"$OUT") $(grep -c '<- system' <<<"$OUT")" '0 1'

mkdir large
{ echo 'function big1() { return 1 }'; yes '# padding' | head -n 30000; } >large/big.stp
touch -d '1 hour ago' large/big.stp
export XDG_CACHE_HOME=$PWD/cache
run stap --disable-cache -I large -e 'probe oneshot { println(big1()) }'
check "--disable-cache" test "$OUT" = 1 -a ! -e cache
run stap -I large -e 'probe oneshot { println(big1()) }'
check "a large folder is indexed" grep -rq big1 cache/bpftap
sed -i s/big1/big2/ large/big.stp
run stap -I large -e 'probe oneshot { println(big2()) }'
check_output "and a change to it is seen" 1

export SYSTEMTAP_TAPSET=$PWD/own
run stap -e 'probe begin { exit() }'
check_error "missing tapsets" "there are none in $PWD/own"

defines own/deep/er/a.stp aaa old
defines own/b.stp bbb old
stap --write-tapset-index own/.index
if command -v strace >/dev/null; then
	ASAN_OPTIONS=detect_leaks=0 strace -o trace -e trace=openat stap -p2 \
		-e 'probe begin { println(aaa()) }' >/dev/null
	check_equal "with an index, only the file in use is opened" "$(grep -o '[ab]\.stp' trace)" a.stp
fi
resolves() {
	run stap -p2 -e "probe begin { println($2()) }"
	check_match "$1" "$OUT" "$2:string"
}
sed -i s/bbb/ccc/ own/b.stp
resolves "a file changed since the index, at the same size" ccc
defines own/new.stp ddd new
resolves "a file added since" ddd
stap --write-tapset-index own/.index
truncate -s -8 own/.index
resolves "an index cut short" ddd

check_equal "no built-in tapset must be parsed to learn what it defines" \
	"$(grep -F ' ? ' "$BUILD/tapsets.index")" ''

# Long lists of aliases are parsed line by line, as they are named.
printf '%s\n' 'probe list.a = begin { v = 1 }' 'probe list.a.b = begin { v = 2 }' \
	'probe list.broken = {' 'probe list.ab = begin { v = 3 }' >own/list.aliases.stp
run stap -T 0.01 -e 'probe list.a, list.ab, list.a.b, list.a { print(v) }'
check_output "only the named lines of an alias list are parsed" 1321
