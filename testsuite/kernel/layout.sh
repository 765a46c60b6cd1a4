# shellcheck shell=bash
# shellcheck disable=SC2016
# Types that the kernel shares with programs must be laid out as the compiler says.
require gcc

cat >layout.c <<'END'
#include <linux/perf_event.h>
#include <linux/stat.h>
#include <stddef.h>
#include <stdio.h>
int main(void)
{
	printf("%zu %zu %zu %zu %d\n", offsetof(struct statx, stx_mtime.tv_nsec),
	       offsetof(struct perf_event_attr, bp_len), offsetof(struct perf_event_mmap_page, data_head),
	       sizeof(struct statx), PERF_COUNT_SW_DUMMY);
}
END
gcc -o layout layout.c
run stap -g -e 'probe oneshot { printdln(" ", &@cast(0, "statx")->stx_mtime->tv_nsec,
	&@cast(0, "struct perf_event_attr", "kernel<linux/perf_event.h>")->bp_len,
	&@cast(0, "perf_event_mmap_page", "kernel")->data_head, &@cast(0, "statx")[1],
	@const("PERF_COUNT_SW_DUMMY")) }'
check_output "offsets, sizes and enumerators" "$(./layout)"

mkdir -p root/sys/kernel/btf
cp /sys/kernel/btf/vmlinux root/sys/kernel/btf/
script='probe kernel.function("vfs_read") { println($file->f_flags) }'
run stap --sysroot "$PWD/root" -p4 -m other -e "$script"
check_output "another kernel's BTF is enough" other.bo
head -c 100000 /sys/kernel/btf/vmlinux >root/sys/kernel/btf/vmlinux
run stap --sysroot "$PWD/root" -p4 -e "$script"
check_error "BTF that is cut short" 'the BTF of vmlinux is corrupt'
run stap -r 1.2.3 -p4 -e "$script"
check_error "a kernel that is not there" 'cannot find kernel 1.2.3'
