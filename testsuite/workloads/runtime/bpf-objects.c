/* bpf-objects: prints the name of each BPF map and program in the kernel. */
// build bpf-objects: -O2 -static
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int bpf(enum bpf_cmd command, union bpf_attr *request)
{
	return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}

static void list(const char *kind, enum bpf_cmd next, enum bpf_cmd open)
{
	for (union bpf_attr walk = { 0 }; bpf(next, &walk) == 0; walk.start_id = walk.next_id) {
		int object = bpf(open, &(union bpf_attr){ .start_id = walk.next_id });
		struct bpf_map_info map = { 0 };
		struct bpf_prog_info program = { 0 };
		union bpf_attr request = { .info = { object, sizeof(map), (uintptr_t)&map } };
		if (next == BPF_PROG_GET_NEXT_ID) {
			request.info.info_len = sizeof(program);
			request.info.info = (uintptr_t)&program;
		}
		if (object >= 0 && bpf(BPF_OBJ_GET_INFO_BY_FD, &request) == 0)
			printf("%s %s%s\n", kind, map.name, program.name);
		close(object);
	}
}

int main(void)
{
	list("map", BPF_MAP_GET_NEXT_ID, BPF_MAP_GET_FD_BY_ID);
	list("program", BPF_PROG_GET_NEXT_ID, BPF_PROG_GET_FD_BY_ID);
	return 0;
}
