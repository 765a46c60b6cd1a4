/* stap-exporter: serves the `prometheus` probes of a folder's scripts over HTTP, from one thread.
 */
#include "config.h"

#include "runtime/exporter/exposition.h"
#include "runtime/exporter/scripts.h"
#include "runtime/system/log.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	BUSY_MILLISECONDS = 10,
	IDLE_MILLISECONDS = 1000,
	CONNECTION_SECONDS = 120,
};

static const char usage[] =
	"Usage: stap-exporter [OPTION...]\n"
	"Serves the metrics of the script NAME.stp to Prometheus, at /NAME.stp.\n"
	"\n"
	"  -s, --scripts DIR        the scripts that may run (default /etc/stap-exporter)\n"
	"  -p, --port PORT          the port to listen on (default 9900)\n"
	"  -a, --address ADDRESS    the address to listen on (default 127.0.0.1)\n"
	"  -k, --keepalive SECONDS  stop a script so long after its last scrape (default 300)\n"
	"  -V, --version            print the version\n"
	"  -h, --help               print this text\n";

/* A connection that is suspended until its script has answered. */
struct waiter {
	struct MHD_Connection *connection;
	struct script *script;
};

struct exporter {
	struct log log;
	struct scripts scripts;
	const char *address, *port;
	VECTOR(struct waiter) waiters;
};

/* Takes over BODY. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
			       struct buffer *body)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(body->length, body->bytes, MHD_RESPMEM_MUST_FREE);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	MHD_add_response_header(response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
	enum MHD_Result result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result respond_with(struct MHD_Connection *connection, unsigned status,
				    const char *text)
{
	struct buffer body = { 0 };
	buffer_append_text(&body, text);
	return respond(connection, status, &body);
}

static enum MHD_Result respond_with_list(struct MHD_Connection *connection,
					 const struct scripts *scripts)
{
	struct arena *arena = arena_create();
	struct buffer body = { 0 };
	struct string_list names = scripts_list(scripts, arena);
	VECTOR_EACH (name, names)
		buffer_printf(&body, "/%s\n", *name);
	arena_destroy(arena);
	return respond(connection, MHD_HTTP_OK, &body);
}

static enum MHD_Result take_request(void *data, struct MHD_Connection *connection, const char *path,
				    const char *method, const char *version, const char *upload,
				    size_t *upload_size, void **has_headers)
{
	struct exporter *exporter = data;
	(void)version, (void)upload;
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return respond_with(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n");
	if (!*has_headers || *upload_size) {
		*has_headers = connection;
		*upload_size = 0;
		return MHD_YES;
	}
	if (strcmp(path, "/") == 0)
		return respond_with_list(connection, &exporter->scripts);
	struct script *script = *path == '/' ? scripts_find(&exporter->scripts, path + 1) : NULL;
	if (!script)
		return respond_with(connection, MHD_HTTP_NOT_FOUND,
				    "There is no such script; / lists them.\n");
	script_ask(script);
	VECTOR_PUSH(exporter->scripts.arena, exporter->waiters,
		    (struct waiter){ connection, script });
	MHD_suspend_connection(connection);
	return MHD_YES;
}

static void answer(const struct waiter *waiter)
{
	const struct script *script = waiter->script;
	struct buffer body = { 0 };
	if (script->scrape == SCRAPE_ANSWERED) {
		write_exposition(&body, &script->answer, script->name);
		respond(waiter->connection, MHD_HTTP_OK, &body);
	} else if (script->scrape == SCRAPE_LATE) {
		respond_with(waiter->connection, MHD_HTTP_GATEWAY_TIMEOUT,
			     "The script has not answered.  Has it a `prometheus` probe?\n");
	} else {
		respond_with(waiter->connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
			     "The script has ended.  The exporter's log says why.\n");
	}
	MHD_resume_connection(waiter->connection);
}

static void answer_waiters(struct exporter *exporter)
{
	size_t kept = 0;
	VECTOR_EACH (waiter, exporter->waiters) {
		if (waiter->script->scrape == SCRAPE_PENDING)
			exporter->waiters.items[kept++] = *waiter;
		else
			answer(waiter);
	}
	exporter->waiters.count = kept;
	VECTOR_EACH (script, exporter->scripts.known)
		if ((*script)->scrape != SCRAPE_PENDING)
			(*script)->scrape = SCRAPE_NONE;
}

static void serve(struct exporter *exporter, struct MHD_Daemon *daemon, int signals)
{
	struct pollfd watches[] = {
		{ signals, POLLIN, 0 },
		{ MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0 },
	};
	while (!watches[0].revents) {
		scripts_advance(&exporter->scripts);
		answer_waiters(exporter);
		MHD_run(daemon);
		unsigned long long wait =
			exporter->waiters.count ? BUSY_MILLISECONDS : IDLE_MILLISECONDS;
		unsigned long long most = wait;
		MHD_get_timeout(daemon, &most);
		poll(watches, ARRAY_LENGTH(watches), (int)MIN(most, wait));
	}
	scripts_stop(&exporter->scripts);
	answer_waiters(exporter);
}

static bool listen_and_serve(struct exporter *exporter)
{
	sigset_t endings;
	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, NULL);

	struct addrinfo *place, hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	int error = getaddrinfo(exporter->address, exporter->port, &hints, &place);
	if (error)
		return log_error(&exporter->log, "invalid address '%s': %s", exporter->address,
				 gai_strerror(error));
	unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME |
			 (place->ai_family == AF_INET6 ? MHD_USE_DUAL_STACK : 0);
	struct MHD_Daemon *daemon = MHD_start_daemon(
		flags, 0, NULL, NULL, take_request, exporter, MHD_OPTION_SOCK_ADDR, place->ai_addr,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)CONNECTION_SECONDS, MHD_OPTION_END);
	error = errno;
	freeaddrinfo(place);
	if (!daemon)
		return log_error(&exporter->log, "cannot listen on %s, port %s: %s",
				 exporter->address, exporter->port, strerror(error));
	log_note(&exporter->log, 0, "Listening on %s, port %u.", exporter->address,
		 MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
	serve(exporter, daemon, signalfd(-1, &endings, SFD_CLOEXEC));
	MHD_stop_daemon(daemon);
	return true;
}

static bool read_number(struct log *log, const char *what, long most, long *number)
{
	char *end;
	*number = strtol(optarg, &end, 10);
	return (end != optarg && !*end && *number >= 0 && *number <= most) ||
	       log_error(log, "invalid %s '%s': it must be a number from 0 to %ld", what, optarg,
			 most);
}

/* Returns whether to go on. */
static bool take_options(struct exporter *exporter, int count, char **words)
{
	static const struct option options[] = {
		{ "scripts", required_argument, NULL, 's' },
		{ "port", required_argument, NULL, 'p' },
		{ "address", required_argument, NULL, 'a' },
		{ "keepalive", required_argument, NULL, 'k' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	long number;
	for (int letter; (letter = getopt_long(count, words, "s:p:a:k:Vh", options, NULL)) >= 0;) {
		if (letter == 's') {
			exporter->scripts.folder = optarg;
		} else if (letter == 'a') {
			exporter->address = optarg;
		} else if (letter == 'p' &&
			   read_number(&exporter->log, "port", UINT16_MAX, &number)) {
			exporter->port = optarg;
		} else if (letter == 'k' && read_number(&exporter->log, "time", INT_MAX, &number)) {
			exporter->scripts.keepalive = (uint64_t)number * 1000 * MILLISECOND;
		} else if (letter == 'V' || letter == 'h') {
			fputs(letter == 'h' ? usage
					    : "stap-exporter (" PACKAGE_NAME ") " PACKAGE_VERSION
					      "\n",
			      stdout);
			return false;
		} else {
			return log_error(&exporter->log, "try 'stap-exporter --help'");
		}
	}
	return optind == count ||
	       log_error(&exporter->log, "unexpected argument '%s'", words[optind]);
}

/* Our own path without "-exporter", so that a program prefix carries over. */
static const char *translator_path(struct arena *arena)
{
	char path[PATH_MAX] = "";
	const char *cut =
		realpath("/proc/self/exe", path) ? strstr(basename(path), "-exporter") : NULL;
	return cut ? arena_printf(arena, "%.*s%s", (int)(cut - path), path,
				  cut + strlen("-exporter"))
		   : "/usr/bin/stap";
}

static bool check_folder(struct exporter *exporter)
{
	struct scripts *scripts = &exporter->scripts;
	char path[PATH_MAX];
	if (!realpath(arena_printf(scripts->arena, "%s/.", scripts->folder), path))
		return log_error(&exporter->log, "cannot use the folder '%s': %s", scripts->folder,
				 strerror(errno));
	scripts->folder = arena_string(scripts->arena, path);
	return true;
}

int main(int count, char **words)
{
	struct arena *arena = arena_create();
	struct exporter exporter = {
		.log.arena = arena,
		.scripts = { arena, "/etc/stap-exporter", translator_path(arena),
			     .keepalive = 300000 * MILLISECOND },
		.address = "127.0.0.1",
		.port = "9900",
	};
	if (take_options(&exporter, count, words) && check_folder(&exporter))
		listen_and_serve(&exporter);
	arena_destroy(arena);
	return exporter.log.has_failed;
}
