/* oddities KIND [ARGUMENT]: takes the kernel's less usual paths, for the probe aliases to see.
 *   packets        the sender's part on a small network: see tapsets/data/network-work
 *   batches        three datagrams by one sendmmsg() and one recvmmsg(), and a call that fails
 *   disk DEVICE    a read to be split, writes to be merged, a flush and a discard
 *   costs FILE     page faults, sleeps, reads and writes; prints what the kernel has counted */
// build oddities: -O2 -g -static -D_GNU_SOURCE
#include "../need.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
	PAGE = 4096,
	SECTOR = 512,
	PORT = 4000,
	CLOSED_PORT = 4001,
	DROPPED_PORT = 4002, /* by a rule */
};

static char data[256 << 10] __attribute__((aligned(PAGE)));

/* An address of either family. */
struct place {
	struct sockaddr_in6 address;
	int family;
};

static struct place place_of(const char *host, int port)
{
	struct place place = { .family = strchr(host, ':') ? AF_INET6 : AF_INET };
	place.address.sin6_family = (sa_family_t)place.family;
	place.address.sin6_port = htons(port);
	void *number = &((struct sockaddr_in *)&place.address)->sin_addr;
	NEED(inet_pton(place.family, host,
		       place.family == AF_INET ? number : &place.address.sin6_addr));
	return place;
}

static void set_option(int socket, int level, int name, int value)
{
	NEED(!setsockopt(socket, level, name, &value, sizeof value));
}

static int bound_socket(const char *host, int port, int type)
{
	struct place place = place_of(host, port);
	int bound = socket(place.family, type, 0);
	set_option(bound, SOL_SOCKET, SO_REUSEADDR, 1);
	NEED(!bind(bound, &place.address, sizeof place.address));
	return bound;
}

static int connect_from(int client, const char *host, int port)
{
	struct place place = place_of(host, port);
	(void)connect(client, &place.address, sizeof place.address);
	return client;
}

static int connect_to(const char *host, int port, int flags)
{
	return connect_from(socket(place_of(host, port).family, SOCK_STREAM | flags, 0), host,
			    port);
}

/* HOPS of 0 is the default.  What IS_WHOLE must not be fragmented. */
static void send_datagram(const char *host, size_t size, int hops, int is_whole)
{
	struct place place = place_of(host, PORT);
	int sender = socket(place.family, SOCK_DGRAM, 0), is_old = place.family == AF_INET;
	int level = is_old ? IPPROTO_IP : IPPROTO_IPV6;
	set_option(sender, SOL_SOCKET, SO_BROADCAST, 1);
	set_option(sender, level, is_old ? IP_TTL : IPV6_UNICAST_HOPS, hops ? hops : 64);
	set_option(sender, level, is_old ? IP_MTU_DISCOVER : IPV6_MTU_DISCOVER,
		   is_whole ? IP_PMTUDISC_PROBE : IP_PMTUDISC_DONT);
	NEED(sendto(sender, data, size, 0, &place.address, sizeof place.address) == (ssize_t)size);
	close(sender);
}

static void send_raw(const char *host, int protocol, int fragment)
{
	struct place place = place_of(host, 0);
	struct {
		struct iphdr header;
		char rest[16];
	} packet = { .header = {
			     .version = 4,
			     .ihl = 5,
			     .ttl = 9,
			     .id = htons(77),
			     .protocol = (uint8_t)protocol,
			     .frag_off = htons(fragment),
			     .daddr = ((struct sockaddr_in *)&place.address)->sin_addr.s_addr } };
	int sender = socket(AF_INET, SOCK_RAW, IPPROTO_RAW);
	NEED(sendto(sender, &packet, sizeof packet, 0, &place.address, sizeof place.address) > 0);
	close(sender);
}

static void use_connections(const char *host)
{
	int listener = bound_socket(host, PORT, SOCK_STREAM);
	NEED(!listen(listener, 0));

	/* Many segments at once; then the last acknowledgement comes from a closed connection. */
	int client = connect_to(host, PORT, 0), server = accept(listener, NULL, NULL);
	NEED(write(client, data, 9000) == 9000 && !close(client));
	NEED(recv(server, data, 9000, MSG_WAITALL) == 9000);
	usleep(100000);
	close(server);

	/* Refused; and given up after the first segment has been sent again. */
	close(connect_to(host, CLOSED_PORT, 0));
	int unanswered = connect_to(host, DROPPED_PORT, SOCK_NONBLOCK);

	/* One more than the listener has room for. */
	int waiting = connect_to(host, PORT, 0), surplus = connect_to(host, PORT, SOCK_NONBLOCK);
	usleep(1200000);
	close(unanswered);
	close(surplus);
	close(listener);
	close(waiting);
}

static void send_packets(void)
{
	static const char *const near[] = { "10.0.0.1", "fd00::1" }, *const far[] = { "10.0.1.2",
										      "fd01::2" };
	for (int family = 0; family < 2; family++) {
		send_datagram(near[family], 4000, 0, 0);
		send_datagram(far[family], 100, 0, 0);
		send_datagram(far[family], 100, 1, 0);
		send_datagram(far[family], 1400, 0, 0);
		send_datagram(far[family], 1400, 0, 1);
	}
	send_datagram("10.0.0.255", 10, 0, 0);
	send_datagram("224.0.0.1", 10, 0, 0);
	send_datagram("10.9.9.9", 10, 0, 0);
	send_datagram("10.0.0.77", 10, 0, 0); /* whose hardware address is nobody's */
	send_raw("10.0.0.1", 253, 0);
	send_raw("10.0.0.1", IPPROTO_UDP, 100); /* whose first part never comes */
	use_connections("127.0.0.1");
	use_connections("::1");
}

static void send_batches(void)
{
	struct place place = place_of("127.0.0.1", PORT);
	struct iovec parts[] = { { data, 10 }, { data, 20 }, { data, 30 } };
	struct mmsghdr batch[3];
	for (int index = 0; index < 3; index++)
		batch[index] =
			(struct mmsghdr){ .msg_hdr = { &place.address, sizeof(struct sockaddr_in),
						       &parts[index], 1 } };
	int both = bound_socket("127.0.0.1", PORT, SOCK_DGRAM);
	NEED(sendmmsg(both, batch, 3, 0) == 3 && recvmmsg(both, batch, 3, 0, NULL) == 3);
	NEED(recv(both, data, 40, MSG_DONTWAIT) == -1);
}

static void use_disk(const char *path)
{
	int direct = open(path, O_RDWR | O_DIRECT), cached = open(path, O_RDWR);
	NEED(pread(direct, data, sizeof data, (off_t)1000 * SECTOR) == sizeof data);
	NEED(pwrite(cached, data, (size_t)5 * PAGE, (off_t)2000 * SECTOR) == (ssize_t)5 * PAGE &&
	     !fsync(cached));
	NEED(pwritev2(direct, &(struct iovec){ data, PAGE }, 1, (off_t)3000 * SECTOR, RWF_DSYNC) ==
	     PAGE);
	NEED(!ioctl(direct, BLKDISCARD, (unsigned long[]){ 4096UL * SECTOR, 65536 }));
}

static long io_count(const char *name)
{
	char text[256] = "";
	int file = open("/proc/self/io", O_RDONLY);
	NEED(read(file, text, sizeof text - 1) > 0 && !close(file));
	return atol(strstr(text, name) + strlen(name));
}

/* The counts are of what lies between the two calls of getppid(). */
static void incur_costs(const char *path)
{
	int file = open(path, O_RDWR), null = open("/dev/null", O_WRONLY);
	volatile char *cold = mmap(NULL, (size_t)64 * PAGE, PROT_READ, MAP_SHARED, file, 0);
	volatile char *fresh = mmap(NULL, (size_t)64 * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct iovec parts[] = { { data, 100 }, { data, 200 } };
	struct rusage before, after;
	NEED(!madvise((void *)cold, (size_t)64 * PAGE, MADV_RANDOM) && !mlock(data, sizeof data));
	fresh[0] = 1;
	usleep(1);
	long written = io_count("wchar:");
	NEED(!getrusage(RUSAGE_SELF, &after) && !getrusage(RUSAGE_SELF, &before) && getppid());
	for (long page = 1; page < 8; page++) {
		fresh[page * PAGE] = cold[page * 8 * PAGE];
		usleep(1000);
	}
	NEED(write(null, data, 1000) == 1000 && pwrite(null, data, 50, 0) == 50);
	NEED(writev(null, parts, 2) == 300 && pwritev(null, parts, 2, 0) == 300);
	NEED(getppid() && !getrusage(RUSAGE_SELF, &after));
	printf("%ld minor, %ld major, %ld sleeps, %ld bytes\n", after.ru_minflt - before.ru_minflt,
	       after.ru_majflt - before.ru_majflt, after.ru_nvcsw - before.ru_nvcsw,
	       io_count("wchar:") - written);
}

int main(int count, char **arguments)
{
	if (count == 2)
		(strcmp(arguments[1], "packets") == 0 ? send_packets : send_batches)();
	else if (count == 3)
		(strcmp(arguments[1], "disk") == 0 ? use_disk : incur_costs)(arguments[2]);
	return count != 2 && count != 3;
}
