# shellcheck shell=bash disable=SC2016
hello='probe oneshot { println("hello") }'

run stap -V
check_match "-V gives the language level first" "$STATUS $OUT" '^0 [^0-9]*version 5\.6/.*bpftap [0-9]'
run stap --help
check_match "--help" "$STATUS $OUT" '^0 Usage: stap'
while read -r option; do
	grep -qF -- "${option//-/\\-}" "$SOURCE/doc/stap.1" || missing+=" $option"
done < <(cut -c 1-29 <<<"$OUT" | grep -oE ' --?[a-zA-Z][a-z-]*')
check_equal "stap(1) has every option" "${missing:-}" ''

run stap -v -e "$hello"
took='in [0-9]+usr/[0-9]+sys/[0-9]+real ms\.'
check_match "-v" "$ERR" "^Pass 1: parsed user script and [0-9]+ library scripts using .* kb, $took
Pass 2: analyzed script: 1 probe, .* $took
Pass 3: .* $took
Pass 4: .* $took
Pass 5: starting run\.
.*Pass 5: run completed $took\$"
run stap --vp 01 -e "$hello"
check_match "--vp" "$ERR" "^Pass 2: [^:]*: [^:]*\$"

for pass in 1 2 3; do
	run stap "-p$pass" -e 'probe oneshot { println("hel", "lo") }'
	check_match "-p$pass prints its stage" "$STATUS $OUT" '^0 .*(oneshot|begin)'
	check_no_match "-p$pass runs nothing" "$OUT" $'(^|\n)hello($|\n)'
done
run stap -p4 -m greeter.bo -e "$hello"
check_output "-p4 names its module" greeter.bo
run stapbpf greeter.bo
check_output "which runs" hello
run stap -p4 -e "$hello"
check "-p4 makes up a name" test -s "$OUT"

echo 'global n = 1, s = "" probe oneshot { println(n, s, @1) }' >globals.stp
run stap globals.stp word -G n=7 -Gs='a b'
check_output "-G, after the script's name" '7a bword'
run stap -e 'probe begin { exit() }' -E 'probe end { println(1) }' -E 'probe end { println(2) }'
check_output "-E" $'1\n2'
filling='global a probe oneshot { for (i = 0; i < 4; i++) a[i] = i; println(a[3]) }'
run stap -DMAXMAPENTRIES=3 -e "$filling"
check_error "-D sets a limit" 'MAXMAPENTRIES.*Pass 5: run failed'
run stap -DMAXMAPENTRIES=0x4 -DSTP_NO_OVERLOAD -DOTHER=text -e "$filling"
check_output "-D takes C's numbers, and ignores other names" 3
run stap -T 0.05 -o 'out-%%' -e 'probe end { println("ended") }'
check_equal "-T and -o" "$STATUS $OUT$(<out-%)" '0 ended'

warning='probe oneshot { unused = 1 }'
run stap -w -e "$warning"
check_output "-w" ''
run stap -W -e "$warning"
check_error "-W" 'WARNING.*Pass 2: analysis failed'

run stap --bpf --runtime=bpf --privilege=stapdev -a x86_64 -d /bin/sh --ldd --all-modules -k -q \
	-B A=b -R /nowhere -r "$(uname -r)" --modinfo a=b --disable-cache --poison-cache --clean-cache \
	--check-version --save-uprobes --tmpdir=/nowhere --download-debuginfo=no \
	--sign-module --use-server-on-error=no -e "$hello"
check_output "options that change nothing" hello
run stap --clean-cache
check_output "--clean-cache needs no script" ''

for option in --runtime=dyninst --dyninst -b -F -aarm64 -i --monitor=1 \
	--use-server --list-servers --benchmark-sdt \
	--unprivileged --privilege=stapusr --build-as=nobody; do
	run stap "$option" -e "$hello"
	check_error "$option is refused with a reason" '^ERROR: [^:]*supported[^:]*: .{20}'
done
while IFS='|' read -r words message; do
	read -ra words <<<"$words"
	run stap -e "$hello" "${words[@]}"
	check_error "${words[*]}" "^ERROR: $message"
done <<'END'
-Z|unknown option '-Z'
--skip-badvar5|unknown option '--skip-badvar5' \(similar: --skip-badvars
-o|option -o needs an argument
--ldd=1|option --ldd takes no argument
-p6|invalid pass number
-x 12x|invalid process id
-x 1 -c true|-c and -x exclude
-T -1|invalid -T
-T nan|invalid -T
-s 0|invalid buffer size
-S 1|-S needs -o
-S 1,x -o f|invalid -S file count
-G n|invalid -G
-DMAXSTRINGLEN=65537|invalid MAXSTRINGLEN '65537': it must be a number from 2 to 65536
-DMAXACTION|invalid MAXACTION
-m ../escape|invalid module name
--vp 123456|invalid --vp
--color=often|invalid --color
--rlimit-as=lots|invalid --rlimit-as
--sysenv PATH|invalid --sysenv
--compatible 9.1|.*future version 9.1
--compatible new|invalid --compatible
--suppress-time-limits|.*needs guru mode
-l begin|only one of
-r 1.2.3|kernel 1.2.3 is not the running one
-r /nowhere|-r /nowhere is no kernel build tree
--sysroot /nowhere|--sysroot /nowhere: there is no such folder
END
run stap
check_error "no script" 'a script must be specified'
run stap absent.stp
check_error "a missing script" "'absent.stp': No such file"
run stap .
check_error "a folder" 'Is a directory'
run sh -c 'stap -p1 -e "$0" >/dev/full' "$hello"
check_error "a full disk" 'cannot write to standard output'

mkdir -p tree/include/config
echo 7.7.7-tree >tree/include/config/kernel.release
run stap -p1 -r "$PWD/tree" -e 'probe %( kernel_vr == "7.7.7-tree" %? yes %) {}'
check_match "-r with a build tree" "$OUT" 'probe yes'

mkdir -p root/boot
which_kernel='probe %( kernel_vr == "6.1.0-9" %? its %: running %) {}'
run stap -p1 --sysroot root -e "$which_kernel"
check_match "a root with no kernel" "$OUT" 'probe running'
touch root/boot/vmlinuz-6.1.0-9
run stap -p1 --sysroot root -e "$which_kernel"
check_match "a root with one" "$OUT" 'probe its'
touch root/boot/vmlinuz-6.2.0-1
run stap -p1 --sysroot root -e "$which_kernel"
check_error "a root with two" 'several kernels.*choose one with -r'

mkdir -p home/.systemtap
printf '%s\n' '# comment' '-G n=2  -G "s=a b"' >home/.systemtap/rc
run env -u SYSTEMTAP_DIR HOME="$PWD/home" stap -G n=3 globals.stp .
check_output "the rc file comes first" '3a b.'
echo -Z >rc
run env SYSTEMTAP_DIR=. stap -e "$hello"
check_error "a bad option in it" 'unknown option.*\./rc'
