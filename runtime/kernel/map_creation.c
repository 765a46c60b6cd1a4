#include "runtime/kernel/map_creation.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int make_here(const struct map *map, uint32_t flags)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = flags);
	char name[BPF_OBJ_NAME_LEN];
	kernel_object_name(map->definition->name, name);
	return bpf_map_create(map->type, name, map->definition->key_size,
			      map->definition->value_size, map->entries, &options);
}

/* Carries the result of make_here(), with the descriptor if it is one. */
struct parcel {
	struct msghdr message;
	struct iovec part;
	int result;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *prepare_parcel(struct parcel *parcel, int result)
{
	*parcel = (struct parcel){
		.message = { .msg_iov = &parcel->part,
			     .msg_iovlen = 1,
			     .msg_control = parcel->control,
			     .msg_controllen = sizeof(parcel->control) },
		.part = { &parcel->result, sizeof(parcel->result) },
		.result = result,
	};
	return (struct cmsghdr *)parcel->control;
}

static _Noreturn void make_and_send(const struct map *map, uint32_t flags, int socket)
{
	/* Whoever reads our output must not wait for this process. */
	close_range(0, (unsigned)socket - 1, 0);
	close_range((unsigned)socket + 1, ~0U, 0);
	struct parcel parcel;
	struct cmsghdr *rights = prepare_parcel(&parcel, make_here(map, flags));
	*rights = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &parcel.result, sizeof(int));
	if (parcel.result < 0)
		parcel.message.msg_controllen = 0;
	_exit(sendmsg(socket, &parcel.message, MSG_NOSIGNAL) < 0);
}

/* A process that ends without an answer was killed for want of memory. */
static int receive_map(int socket)
{
	struct parcel parcel;
	struct cmsghdr *rights = prepare_parcel(&parcel, -ENOMEM);
	if (recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) < 0)
		return -errno;
	if (parcel.result >= 0 && !parcel.message.msg_controllen)
		return -EMFILE;
	if (parcel.result >= 0)
		memcpy(&parcel.result, CMSG_DATA(rights), sizeof(int));
	return parcel.result;
}

int make_map(const struct map *map, uint32_t flags, bool is_slow)
{
	int ends[2];
	if (!is_slow || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return make_here(map, flags);
	pid_t maker = _Fork();
	if (maker == 0)
		make_and_send(map, flags, ends[1]);
	close(ends[1]);
	int result = maker < 0 ? make_here(map, flags) : receive_map(ends[0]);
	close(ends[0]);
	if (maker > 0)
		waitpid(maker, NULL, 0);
	return result;
}
