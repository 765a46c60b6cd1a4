/* A handler takes its time stamp a moment before its messages appear, and may be preempted in
 * between, so not even one ring is in order.  Messages are therefore copied out, sorted, and held
 * for a while.  A handler may be held up for longer than that, so an unfinished line also makes us
 * wait until all have finished.  Nothing is copied while delivery is blocked, which bounds the
 * memory: the rings fill up instead, and the handlers count what they could not send. */
#include "runtime/messages/rings.h"

#include "common/kernel/features.h"
#include "runtime/system/machine.h"
#include "runtime/system/threads.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

#define HOLD_TIME (25 * MILLISECOND)
#define POLL_INTERVAL (40 * MILLISECOND)
/* Longer than a handler runs, unless it is preempted. */
#define HANDLER_TIME MILLISECOND

enum {
	DEFAULT_RING_SIZE = 4 << 20,
	SMALLEST_DEFAULT_RING_SIZE = 512 << 10,
	DEFAULT_TOTAL_SIZE = 64 << 20,
	SMALLEST_RING_SIZE = 128 << 10, /* holds the longest message */
};

/* A BPF ring buffer, which all CPUs write to. */
struct shared_ring {
	struct ring_buffer *buffer; /* NULL if the module has none */
	struct message_queue *queue;
	size_t size, taken;
	bool is_urgent;
};

/* The kernel takes a millisecond for every 4 MB of perf rings, so a thread makes them. */
struct making {
	pthread_t thread;
	bool has_thread;
	uint64_t size; /* of each; 0 if there are to be none */
	int error;
};

struct rings {
	struct maps *maps;
	struct perf_buffer *output;
	struct making making;
	struct shared_ring urgent, spare;
	const struct map *spare_map; /* or NULL */
	struct log *log;
	struct message_queue queue;
	uint64_t collection_time;
	uint64_t complete_time; /* every handler that began before this has finished */
	uint64_t clock_lag;     /* how far a time namespace puts our clock behind the kernel's */
	message_receiver *receive;
	void *data;
};

struct raw_sample {
	struct perf_event_header header;
	uint32_t size;
	char bytes[];
};

static enum bpf_perf_event_ret take_output(void *data, int cpu, struct perf_event_header *header)
{
	(void)cpu;
	struct rings *rings = data;
	const struct raw_sample *sample = (const struct raw_sample *)header;
	if (header->type == PERF_RECORD_SAMPLE)
		message_queue_add(&rings->queue, sample->bytes, sample->size, false);
	return LIBBPF_PERF_EVENT_CONT;
}

/* Stops after one ringful, since handlers may send as fast as we take. */
static int take_shared(void *data, void *message, size_t size)
{
	struct shared_ring *ring = data;
	message_queue_add(ring->queue, message, size, ring->is_urgent);
	ring->taken += size;
	return ring->taken < ring->size ? 0 : -EAGAIN;
}

static void consume_shared(struct shared_ring *ring)
{
	ring->taken = 0;
	if (ring->buffer)
		ring_buffer__consume(ring->buffer);
}

/* MAP may be NULL. */
static bool open_shared(struct rings *rings, struct shared_ring *ring, const struct map *map,
			struct log *log)
{
	if (!map || map->descriptor < 0)
		return true;
	ring->size = map->entries;
	ring->queue = &rings->queue;
	ring->buffer = ring_buffer__new(map->descriptor, take_shared, ring, NULL);
	return ring->buffer || log_kernel_error(log, errno, "map a ring for messages");
}

static const struct map *spare_ring(const struct maps *maps)
{
	for (size_t index = 0; index < maps->module->maps.count; index++)
		if (is_spare_ring(maps->items[index].definition) &&
		    maps->items[index].descriptor >= 0)
			return &maps->items[index];
	return NULL;
}

static void close_rings(void *data)
{
	struct rings *rings = data;
	perf_buffer__free(rings->output);
	ring_buffer__free(rings->urgent.buffer);
	ring_buffer__free(rings->spare.buffer);
	message_queue_release(&rings->queue);
}

static uint64_t choose_ring_size(uint64_t wanted, size_t cpu_count, uint64_t available)
{
	uint64_t size = SMALLEST_RING_SIZE;
	while (size < (wanted ? wanted : DEFAULT_RING_SIZE) && size <= UINT32_MAX / 2)
		size *= 2;
	while (!wanted && size * cpu_count > DEFAULT_TOTAL_SIZE &&
	       size > SMALLEST_DEFAULT_RING_SIZE)
		size /= 2;
	/* We hold a copy of what is in them, too. */
	while (!wanted && 3 * size * cpu_count > available && size > SMALLEST_RING_SIZE)
		size /= 2;
	return size;
}

static void *make_output(void *data)
{
	struct rings *rings = data;
	struct making *making = &rings->making;
	for (;; making->size /= 2) {
		struct perf_event_attr event = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(event),
			.config = PERF_COUNT_SW_BPF_OUTPUT,
			.sample_type = PERF_SAMPLE_RAW,
			.sample_period = 1,
			.watermark = true,
			.wakeup_watermark = (uint32_t)(making->size / 8),
		};
		rings->output = perf_buffer__new_raw(rings->maps->descriptors[MAP_OUTPUT],
						     making->size / (uint64_t)getpagesize(), &event,
						     take_output, rings, NULL);
		making->error = errno;
		/* Without CAP_IPC_LOCK, the rings count against RLIMIT_MEMLOCK. */
		if (rings->output || rings->maps->ring_size || making->size == SMALLEST_RING_SIZE ||
		    (errno != EPERM && errno != ENOMEM))
			return NULL;
	}
}

static bool open_output(struct rings *rings, struct maps *maps, struct log *log)
{
	if (rings->spare_map && !perf_events_are_allowed())
		return true;
	uint64_t wanted = maps->ring_size, available = maps->memory_left;
	size_t cpu_count = online_cpus(maps->arena).count;
	uint64_t size = choose_ring_size(wanted, cpu_count, available);
	if (wanted && size * cpu_count > available)
		return log_error(log, "there is not enough memory for the rings that -s asks for");
	rings->making.size = size;
	rings->making.has_thread = start_thread(&rings->making.thread, make_output, rings);
	if (!rings->making.has_thread)
		make_output(rings);
	return true;
}

bool rings_await(struct rings *rings)
{
	const struct making *making = &rings->making;
	if (making->has_thread)
		pthread_join(making->thread, NULL);
	if (making->size && !rings->output)
		return log_kernel_error(rings->log, making->error, "create output rings of %ju KiB",
					(uintmax_t)(making->size >> 10));
	if (rings->output)
		log_note(rings->log, 2, "Output rings take %ju KiB on each of %zu CPUs.",
			 (uintmax_t)(making->size >> 10), perf_buffer__buffer_cnt(rings->output));
	return true;
}

struct rings *rings_open(struct maps *maps, struct log *log, message_receiver *receive, void *data)
{
	struct rings *rings = ARENA_NEW(maps->arena, struct rings);
	rings->maps = maps;
	rings->receive = receive;
	rings->data = data;
	rings->collection_time = now();
	arena_defer(maps->arena, close_rings, rings);
	rings->urgent.is_urgent = true;
	rings->spare_map = spare_ring(maps);
	rings->log = log;
	bool is_open = open_shared(rings, &rings->urgent, &maps->items[MAP_URGENT], log) &&
		       (maps->descriptors[MAP_OUTPUT] < 0 || open_output(rings, maps, log));
	return is_open ? rings : NULL;
}

void rings_watch(const struct rings *rings, struct pollfd watches[RING_WATCHES])
{
	watches[0] = (struct pollfd){ rings->output ? perf_buffer__epoll_fd(rings->output) : -1,
				      POLLIN, 0 };
	struct ring_buffer *urgent = rings->urgent.buffer;
	watches[1] = (struct pollfd){ urgent ? ring_buffer__epoll_fd(urgent) : -1, POLLIN, 0 };
}

uint64_t rings_deadline(const struct rings *rings)
{
	return rings->collection_time + (rings->queue.count ? HOLD_TIME : POLL_INTERVAL);
}

/* Most runs never use the spare ring, so it is mapped once it has a message. */
static void consume_spare(struct rings *rings)
{
	if (rings->spare_map && !rings->spare.buffer &&
	    poll(&(struct pollfd){ rings->spare_map->descriptor, POLLIN, 0 }, 1, 0) != 0 &&
	    !open_shared(rings, &rings->spare, rings->spare_map, rings->log))
		rings->spare_map = NULL;
	consume_shared(&rings->spare);
}

/* Urgent messages are taken first, so that none is seen without what was printed before it. */
static void collect(struct rings *rings)
{
	consume_shared(&rings->urgent);
	if (rings->output)
		perf_buffer__consume(rings->output);
	consume_spare(rings);
	rings->collection_time = now();
	if (rings->queue.latest_time > rings->collection_time + rings->clock_lag)
		rings->clock_lag = rings->queue.latest_time - rings->collection_time;
}

void rings_deliver(struct rings *rings, enum delivery delivery)
{
	/* The clock is read first.  Whatever a thread sent before a message that is older than this
	 * is then in a ring already, so one thread's messages stay in order however late we are. */
	uint64_t horizon = now() + rings->clock_lag;
	collect(rings);
	if (delivery == DELIVER_ALL) {
		horizon = rings->complete_time = UINT64_MAX;
	} else if (delivery == DELIVER_SETTLED) {
		horizon -= HOLD_TIME;
	} else if (rings->queue.count && rings->queue.latest_time + HANDLER_TIME > horizon) {
		sleep_for(HANDLER_TIME); /* for the rest of what one has just begun to print */
		collect(rings);
	}
	while (!message_queue_deliver(&rings->queue, horizon, rings->complete_time, rings->receive,
				      rings->data)) {
		rings->complete_time = now() + rings->clock_lag;
		maps_wait_for_handlers(rings->maps);
		collect(rings);
	}
}

void rings_deliver_to_cut(struct rings *rings, struct message_cut cut)
{
	collect(rings);
	cut.time += rings->clock_lag;
	message_queue_deliver_to_cut(&rings->queue, cut, rings->receive, rings->data);
}
