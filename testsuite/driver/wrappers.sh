# shellcheck shell=bash disable=SC2016
# What wrappers and test harnesses rely on.
run stap -x 0 -e 'probe oneshot { println(target()) }'
check_output "-x 0 is no target" 0
run stap -V
check_match "-V has the two versions" "$OUT" '^Systemtap translator/driver \(version [0-9]+\.[0-9]+/0\.[0-9]+,'
run stap -E 'probe end {}' -E 'probe mine = never {}' -l mine
check_output "-l leaves out the probes of -E, but sees its aliases" mine
run stap -v -e 'probe procfs.read { $value = "x" } probe begin { exit() }'
check_equal "-v says only what the passes did" "$(grep -vc '^Pass [1-5]: ' <<<"$ERR") $(wc -l <<<"$ERR")" '0 6'
run stap -DMAXMAPENTRIES=0x2UL -DMAXACTION=1e6 -e 'global a
	probe oneshot { for (i = 0; i < 200000; i++) ; try { for (;;) a[n++] = 1 } catch { println(i, " ", n, a[0]) } }'
check_output "-D takes suffixes and exponents" '200000 31'
run stap -DSTP_MAXMEMORY=200 -e 'global small, big[20000]; probe oneshot { small = big[1]++ }'
check_error "STP_MAXMEMORY" "'big' allocation failed.* 313 kB"

run stap --rlimit-cpu 600 --rlimit-fsize=1048576 --rlimit-stack=4194304 --rlimit-nproc=999 \
	-e 'probe end { println("end") }' -c 'bash -c "ulimit -St; ulimit -Sf; ulimit -Ss; ulimit -Su"'
check_output "the command inherits the resource limits" $'600\n1024\n4096\n999\nend'
run stap --rlimit-fsize=1000 -o limited -e 'probe oneshot { printf("%999d%999d", 1, 2) }'
check_equal "a file's limit is an error, and no crash" "$STATUS $(wc -c <limited)" '1 1000'

run stap --semantic-keep-going -e 'probe begin { one() } probe end { two() }'
check_match "--semantic-keep-going" "$ERR" $'\nSEMANTIC_ERRORS: 2\nSEMANTIC_ERROR\t<input>\t1\t15\tone\tunresolved [^\n]*\nSEMANTIC_ERROR\t<input>\t1\t35\ttwo\t[^\n]*\nSEMANTIC_ERRORS_END\n'

which='probe oneshot { println(%( runtime == "kernel" %? "kernel" %: "other" %)) }'
check_equal "the runtime in conditions" "$(stap -e "$which") $(stap --bpf -e "$which")" 'kernel other'
which='probe oneshot { println(%( runtime == "bpf" %? "BPF" %: "other" %)) }'
check_equal "and for a script that knows of BPF" "$(stap -e "$which") $(stap --runtime=kernel -e "$which")" 'BPF other'

mkdir -p root/opt/bin "root/usr/lib/$(uname -m)-linux-gnu/plugins"
cp "$WORKLOADS/trigger" root/opt/bin/program
cp "$WORKLOADS/trigger" root/usr/lib/*/plugins/
mv root/usr/lib/*/plugins/trigger "root/usr/lib/$(uname -m)-linux-gnu/plugins/libmine.so.1"
run stap --sysroot root --sysenv PATH=/opt/bin -l 'process("program").function("main")'
check_match "--sysenv" "$OUT" '^process\("/opt/bin/program"\)'
for path in '/lib*/plugins/libmine.so*' /lib64/plugins/libmine.so.1 '/usr/lib64/*/libmine.so.?' /usr/lib/plugins/libmine.so.1; do
	run stap --sysroot root -l "process(\"$path\").function(\"main\")"
	check_match "$path is found in Debian's folder" "$OUT" $'^process\\("/usr/lib/[^/]*-linux-gnu/plugins/libmine.so.1"\\)[^\n]*$'
done

stap -p4 -m stored -e 'global word = "default"
	probe begin { printdln(" ", word, target() > 0); if (!target()) exit() }' >/dev/null
for name in stored.bo stored.ko stored "$PWD/stored.ko"; do
	run staprun "$name" word=given
	check_output "staprun ${name##*/}" 'given 0'
done
run staprun -u -R -w -T 100 -b 2 -C never -x 0 -o written -c true stored.ko
check_equal "staprun's options" "$STATUS $(<written)" '0 default 1'
run staprun -d stored
check_output "there is never a module to delete" ''
run staprun -L stored.ko
check_error "-L names what works" '-D -o FILE'
run staprun absent.ko
check_error "a missing module" 'absent.ko'
