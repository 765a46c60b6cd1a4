/* many_syscalls: makes about a hundred different system calls in the current folder, between two
 * calls of getppid().  Its buffers are at a fixed address, so every run passes the same ones. */
// build many_syscalls on x86_64: -O2 -g -static -D_GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name, ...) syscall(SYS_##name, ##__VA_ARGS__)

static const long buffer = 0x50000000, spare = 0x60000000;

static void use_files(void)
{
	long file = CALL(open, "first \"file\"", O_RDWR | O_CREAT | O_TRUNC, 0640);
	CALL(write, file, "line\n\0end", 9L);
	CALL(pwrite64, file, "far", 3L, 1L << 33);
	CALL(ftruncate, file, 9L);
	CALL(lseek, file, -4L, SEEK_END);
	CALL(read, file, buffer, 100L);
	CALL(pread64, file, buffer, 2L, 1L);
	CALL(fstat, file, buffer);
	CALL(fchmod, file, 0600);
	CALL(fchown, file, -1, -1);
	CALL(fsync, file);
	CALL(fdatasync, file);
	CALL(flock, file, LOCK_EX | LOCK_NB);
	CALL(fadvise64, file, 0L, 9L, POSIX_FADV_WILLNEED);
	CALL(fcntl, file, F_DUPFD_CLOEXEC, 20L);
	CALL(dup, file);
	CALL(dup2, file, 21);
	CALL(dup3, file, 22, O_CLOEXEC);
	CALL(close, file);
	CALL(close, -1);
	CALL(openat, AT_FDCWD,
	     "/a/name/that/is/longer/than/the/sixty-four/bytes/which/a/string/holds",
	     O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	CALL(open, 8L, O_WRONLY);
	CALL(creat, "second", 0644);
}

static void use_names(void)
{
	CALL(umask, 027);
	CALL(mkdir, "folder", 0755);
	CALL(mkdirat, AT_FDCWD, "folder", 0700);
	long folder = CALL(open, "folder", O_RDONLY | O_DIRECTORY);
	CALL(access, "second", R_OK | W_OK);
	CALL(faccessat, folder, "nothing", F_OK);
	CALL(stat, "second", buffer);
	CALL(lstat, "nothing", buffer);
	CALL(newfstatat, folder, "", buffer, AT_EMPTY_PATH);
	CALL(statfs, ".", buffer);
	CALL(link, "second", "third");
	CALL(linkat, AT_FDCWD, "second", folder, "fourth", 0);
	CALL(symlink, "second", "pointer");
	CALL(symlinkat, "second", folder, "pointer");
	CALL(readlink, "pointer", buffer, 64);
	CALL(readlinkat, folder, "pointer", buffer, 3);
	CALL(rename, "third", "fifth");
	CALL(renameat, folder, "fourth", AT_FDCWD, "sixth");
	CALL(chmod, "second", 0600);
	CALL(fchmodat, AT_FDCWD, "second", 0400);
	CALL(chown, "nothing", 12, 34);
	CALL(truncate, "nothing", 5L);
	CALL(mknod, "pipe", S_IFIFO | 0600, 0);
	CALL(unlink, "fifth");
	CALL(unlinkat, AT_FDCWD, "folder", AT_REMOVEDIR);
	CALL(rmdir, "nothing");
	CALL(getdents64, -1, buffer, 1024);
	CALL(chdir, "folder");
	CALL(fchdir, folder);
	CALL(getcwd, buffer, 1L);
}

static void use_memory(void)
{
	CALL(mmap, spare, 8192L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
	     -1, 0L);
	CALL(mprotect, spare, 4096L, PROT_NONE);
	CALL(madvise, spare, 4096L, MADV_DONTNEED);
	CALL(msync, spare, 4096L, MS_ASYNC);
	CALL(munmap, spare, 8192L);
	CALL(mmap, 0L, 4096L, PROT_READ, MAP_SHARED, 99, 0L);
	CALL(memfd_create, "memory", MFD_CLOEXEC);
}

static void use_sockets(void)
{
	struct sockaddr_un path = { AF_UNIX, "socket" };
	struct sockaddr_in host = { AF_INET, htons(8080), { htonl(INADDR_LOOPBACK) }, { 0 } };
	long server = CALL(socket, AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	long client = CALL(socket, AF_UNIX, SOCK_STREAM, 0);
	CALL(bind, server, &path, (int)sizeof(path));
	CALL(listen, server, 5);
	CALL(accept, server, 0L, 0L);
	CALL(connect, client, &path, (int)sizeof(path));
	long accepted = CALL(accept4, server, 0L, 0L, SOCK_CLOEXEC);
	CALL(sendto, client, "hello", 5L, MSG_NOSIGNAL | MSG_DONTWAIT, 0L, 0);
	CALL(recvfrom, accepted, buffer, 16L, MSG_PEEK, 0L, 0L);
	CALL(setsockopt, client, SOL_SOCKET, SO_KEEPALIVE, buffer, 4);
	CALL(shutdown, client, SHUT_WR);
	CALL(socketpair, AF_UNIX, SOCK_DGRAM, 0, buffer);
	CALL(socket, AF_INET, SOCK_DGRAM, IPPROTO_UDP);
	CALL(connect, -1, &host, (int)sizeof(host));
}

static void use_events(void)
{
	CALL(pipe, buffer);
	CALL(pipe2, buffer, O_NONBLOCK | O_CLOEXEC);
	long counter = CALL(eventfd2, 3, EFD_SEMAPHORE);
	long waiter = CALL(epoll_create1, EPOLL_CLOEXEC);
	CALL(epoll_ctl, waiter, EPOLL_CTL_DEL, counter, 0L);
	CALL(epoll_wait, waiter, buffer, 4, 0);
	CALL(poll, 0L, 0, 1);
	CALL(timerfd_create, CLOCK_MONOTONIC, TFD_NONBLOCK);
	long watcher = CALL(inotify_init1, IN_CLOEXEC);
	CALL(inotify_add_watch, watcher, ".", IN_CREATE | IN_DELETE);
	CALL(futex, buffer, FUTEX_WAKE_PRIVATE, 1);
}

static void use_signals_and_time(void)
{
	unsigned long set = 1UL << (SIGUSR1 - 1) | 1UL << (SIGTERM - 1);
	struct timespec moment = { 0, 1500 };
	CALL(rt_sigprocmask, SIG_BLOCK, &set, 0L, 8L);
	CALL(rt_sigaction, SIGHUP, 0L, buffer, 8L);
	CALL(kill, 0x7fffffff, SIGTERM);
	CALL(tgkill, 0x7fffffff, 0x7fffffff, SIGUSR2);
	CALL(wait4, -1, buffer, WNOHANG, 0L);
	CALL(alarm, 0);
	CALL(nanosleep, &moment, 0L);
	CALL(clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &moment, 0L);
	CALL(clock_gettime, CLOCK_BOOTTIME, buffer);
	CALL(gettimeofday, buffer, 0L);
}

static void use_process(void)
{
	struct rlimit limit = { 0, 1000 };
	CALL(prlimit64, 0x7fffffff, RLIMIT_CORE, &limit, 0L);
	CALL(getrlimit, RLIMIT_NOFILE, buffer);
	CALL(getrusage, RUSAGE_CHILDREN, buffer);
	CALL(setpriority, PRIO_PROCESS, 0x7fffffff, -3);
	CALL(sched_yield);
	CALL(getuid);
	CALL(getegid);
	CALL(setpgid, -1, 0);
	CALL(uname, buffer);
	CALL(getrandom, buffer, 8L, GRND_NONBLOCK);
	CALL(execve, "./nothing", (const char *[]){ "nothing", "two words", NULL },
	     (const char *[]){ "A=1", "B=2", NULL });
}

int main(void)
{
	CALL(mmap, buffer, 8192L, PROT_READ | PROT_WRITE,
	     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0L);
	CALL(close_range, 3, 1000, 0);
	CALL(umask, 022);
	CALL(getppid);
	use_files();
	use_names();
	use_memory();
	use_sockets();
	use_events();
	use_signals_and_time();
	use_process();
	CALL(getppid);
	return 0;
}
