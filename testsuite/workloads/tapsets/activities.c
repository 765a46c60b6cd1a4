/* activities KIND...: does a known number of things of each kind, for the probe aliases to see.
 * The network ones happen in a namespace of their own, where the kernel's counters start at 0. */
// build activities: -O2 -g -static -D_GNU_SOURCE
#include "../need.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	SERVER_PORT = 4000,
	CLIENT_PORT = 5000,
	CLOSED_PORT = 4001
};

static void use_files(void)
{
	static char buffer[3 * PAGE];
	struct iovec parts[] = { { buffer, 10 }, { buffer, 20 } };
	int file = open("sample", O_RDWR | O_CREAT | O_TRUNC, 0666);
	NEED(write(file, buffer, 5000) == 5000);
	NEED(writev(file, parts, 2) == 30);
	NEED(lseek(file, 4000, SEEK_SET) == 4000);
	NEED(readv(file, parts, 2) == 30);
	NEED(read(file, buffer, 2000) == 1000);
	NEED(pread(file, NULL, 7, 0) == -1);
	NEED(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0) != MAP_FAILED);
	NEED(!fsync(file) && !ftruncate(file, 0) && !close(file));
}

static void use_memory(void)
{
	size_t size = 5 * (size_t)PAGE;
	volatile char *pages = mmap((void *)0x50000000, size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	NEED(pages != MAP_FAILED);
	pages[8] = 1;
	pages[PAGE] = (char)(pages[PAGE] + 1);
	NEED(!munmap((void *)pages, size));
	NEED(sbrk(77 * (intptr_t)PAGE) != (void *)-1);
}

static void ignore(int number)
{
	(void)number;
}

static void use_signals(void)
{
	struct sigaction action = { .sa_handler = ignore, .sa_flags = SA_RESTART };
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	action.sa_mask = set;
	NEED(!sigaction(SIGUSR1, &action, NULL) && signal(SIGUSR2, SIG_IGN) != SIG_ERR);
	NEED(!kill(getpid(), SIGUSR1) && !tgkill(getpid(), gettid(), SIGUSR2));
	NEED(!sigprocmask(SIG_BLOCK, &set, NULL) && !sigpending(&set));

	timer_t timer;
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGHUP };
	struct itimerspec soon = { .it_value.tv_nsec = 1 };
	NEED(!timer_create(CLOCK_MONOTONIC, &event, &timer) &&
	     !timer_settime(timer, 0, &soon, NULL));
	NEED(sigwaitinfo(&action.sa_mask, NULL) == SIGHUP);
}

/* Three children, one after the other: each sleeps, fails to run a program and runs another. */
static void use_processes(void)
{
	for (int round = 0; round < 3; round++) {
		pid_t child = fork();
		if (child == 0) {
			usleep(30000);
			/* On the stack they are resident, which a key needs before Linux 7. */
			char absent[] = "/absent", self[] = "/proc/self/exe";
			execl(absent, "absent", NULL);
			execl(self, "activities", "fail", NULL);
		}
		NEED(waitpid(child, NULL, 0) == child);
	}
}

/* Runs for 50 ms on each of the first two CPUs that it may use. */
static void use_cpus(void)
{
	cpu_set_t allowed;
	NEED(!sched_getaffinity(0, sizeof allowed, &allowed));
	for (int cpu = 0, used = 0; cpu < CPU_SETSIZE && used < 2; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		cpu_set_t one;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		NEED(!sched_setaffinity(0, sizeof one, &one));
		for (clock_t until = clock() + CLOCKS_PER_SEC / 20; clock() < until;)
			continue;
		used++;
	}
}

static void fail(void)
{
	_exit(3);
}

static void use_terminal(void)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	NEED(master >= 0 && !unlockpt(master));
	int slave = open(ptsname(master), O_RDWR | O_NOCTTY);
	struct winsize size = { .ws_row = 31, .ws_col = 97 };
	struct pollfd readable = { .fd = slave, .events = POLLIN };
	char line[9];
	NEED(!ioctl(slave, TIOCSWINSZ, &size) && write(master, "typed\n", 6) == 6);
	NEED(poll(&readable, 1, -1) == 1 && read(slave, line, sizeof line) == 6);
	NEED(!close(slave) && !close(master));
}

static struct sockaddr_in loopback(int host, int port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(port),
				     .sin_addr.s_addr = htonl(INADDR_LOOPBACK - 1 + host) };
}

static int bound_socket(int type, struct sockaddr_in address)
{
	int bound = socket(AF_INET, type, 0);
	NEED(!bind(bound, &address, sizeof address));
	return bound;
}

static void raise_loopback(void)
{
	NEED(!unshare(CLONE_NEWNET));
	int control = socket(AF_UNIX, SOCK_DGRAM, 0);
	struct ifreq flags = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_PROMISC };
	struct ifreq size = { .ifr_name = "lo", .ifr_mtu = 1500 };
	NEED(!ioctl(control, SIOCSIFFLAGS, &flags) && !ioctl(control, SIOCSIFMTU, &size));
	close(control);
}

/* 127.0.0.2:5000 sends 100 bytes to 127.0.0.1:4000, gets 40 back and resets the connection.
 * Another connection is refused. */
static void use_tcp(void)
{
	char buffer[200] = "";
	struct sockaddr_in server = loopback(1, SERVER_PORT);
	struct sockaddr_in closed = loopback(1, CLOSED_PORT);
	int listener = bound_socket(SOCK_STREAM, server);
	int client = bound_socket(SOCK_STREAM, loopback(2, CLIENT_PORT));
	NEED(!listen(listener, 1) && !connect(client, &server, sizeof server));
	int accepted = accept(listener, NULL, NULL);
	NEED(!setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	NEED(send(client, buffer, 100, 0) == 100 && recv(accepted, buffer, 200, 0) == 100);
	NEED(write(accepted, buffer, 40) == 40 && read(client, buffer, 150) == 40);
	struct linger abruptly = { .l_onoff = 1 };
	NEED(!setsockopt(client, SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly));
	NEED(!close(client) && read(accepted, buffer, 1) == -1);
	NEED(!close(accepted) && !close(listener));
	client = bound_socket(SOCK_STREAM, loopback(2, CLIENT_PORT + 1));
	NEED(connect(client, &closed, sizeof closed) == -1 && !close(client));
}

/* Two connections come to a listener that has room for one. */
static void overflow_listener(void)
{
	struct sockaddr_in server = loopback(1, SERVER_PORT);
	NEED(!listen(bound_socket(SOCK_STREAM, server), 0));
	NEED(!connect(socket(AF_INET, SOCK_STREAM, 0), &server, sizeof server));
	usleep(100000);
	NEED(connect(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), &server, sizeof server) ==
	     -1);
	usleep(100000);
}

/* The ends of use_tcp(), with one datagram of 2000 bytes, which takes two fragments. */
static void use_udp(void)
{
	static char buffer[3000];
	struct sockaddr_in server = loopback(1, SERVER_PORT);
	struct sockaddr_in peer;
	struct sockaddr nobody = { .sa_family = AF_UNSPEC };
	int receiver = bound_socket(SOCK_DGRAM, server);
	int sender = bound_socket(SOCK_DGRAM, loopback(2, CLIENT_PORT));
	NEED(sendto(sender, buffer, 2000, 0, &server, sizeof server) == 2000);
	NEED(recvfrom(receiver, buffer, 3000, 0, &peer, &(socklen_t){ sizeof peer }) == 2000);
	NEED(!connect(sender, &server, sizeof server) && !connect(sender, &nobody, sizeof nobody));
	NEED(!close(sender) && !close(receiver));
}

/* [::1]:5000 sends 7 bytes to [::1]:4000. */
static void use_ipv6(void)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6,
					.sin6_port = htons(CLIENT_PORT),
					.sin6_addr = IN6ADDR_LOOPBACK_INIT };
	int sender = socket(AF_INET6, SOCK_DGRAM, 0);
	int receiver = socket(AF_INET6, SOCK_DGRAM, 0);
	NEED(!bind(sender, &address, sizeof address));
	address.sin6_port = htons(SERVER_PORT);
	NEED(!bind(receiver, &address, sizeof address));
	NEED(sendto(sender, "example", 7, 0, &address, sizeof address) == 7);
	/* A busy kernel delivers it later, which must not be after the run. */
	NEED(poll(&(struct pollfd){ .fd = receiver, .events = POLLIN }, 1, -1) == 1);
}

/* Leaves the kernel's counters in the files snmp and dev. */
static void save_counters(void)
{
	static const char *const paths[] = { "/proc/self/net/snmp", "/proc/self/net/dev" };
	for (size_t index = 0; index < 2; index++) {
		char text[4 * PAGE];
		ssize_t length = read(open(paths[index], O_RDONLY), text, sizeof text);
		NEED(length > 0);
		NEED(write(creat(strrchr(paths[index], '/') + 1, 0666), text, length) == length);
	}
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {
		{ "files", use_files },
		{ "memory", use_memory },
		{ "signals", use_signals },
		{ "processes", use_processes },
		{ "cpus", use_cpus },
		{ "fail", fail },
		{ "terminal", use_terminal },
		{ "network", raise_loopback },
		{ "tcp", use_tcp },
		{ "overflow", overflow_listener },
		{ "udp", use_udp },
		{ "ipv6", use_ipv6 },
		{ "counters", save_counters },
	};
	for (int argument = 1; argument < count; argument++)
		for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
			if (strcmp(arguments[argument], kinds[kind].name) == 0)
				kinds[kind].run();
	return 0;
}
