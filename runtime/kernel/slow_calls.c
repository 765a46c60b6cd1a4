#include "runtime/kernel/slow_calls.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Carries the result, with the descriptor if it is one. */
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

static _Noreturn void make_and_send(descriptor_maker *make, const void *request, int socket)
{
	/* Whoever reads our output must not wait for this process. */
	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	struct parcel parcel;
	struct cmsghdr *rights = prepare_parcel(&parcel, make(request));
	*rights = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &parcel.result, sizeof(int));
	if (parcel.result < 0)
		parcel.message.msg_controllen = 0;
	_exit(sendmsg(socket, &parcel.message, MSG_NOSIGNAL) < 0);
}

/* A process that ends without an answer was killed for want of memory. */
static int receive(int socket, const volatile sig_atomic_t *cancelled)
{
	struct parcel parcel;
	struct cmsghdr *rights = prepare_parcel(&parcel, -ENOMEM);
	while (recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) < 0) {
		if (errno != EINTR)
			return -errno;
		if (cancelled && *cancelled)
			return -ECANCELED;
	}
	if (parcel.result >= 0 && !parcel.message.msg_controllen)
		return -EMFILE;
	if (parcel.result >= 0)
		memcpy(&parcel.result, CMSG_DATA(rights), sizeof(int));
	return parcel.result;
}

int make_elsewhere(descriptor_maker *make, const void *request,
		   const volatile sig_atomic_t *cancelled)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return make(request);
	pid_t maker = _Fork();
	if (maker == 0)
		make_and_send(make, request, ends[1]);
	close(ends[1]);
	int result = maker < 0 ? make(request) : receive(ends[0], cancelled);
	close(ends[0]);
	if (maker > 0 && result == -ECANCELED)
		kill(maker, SIGKILL);
	else if (maker > 0)
		waitpid(maker, NULL, 0);
	return result;
}
