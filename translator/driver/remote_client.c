/* The near end of --remote: an ssh for each host, and their output merged line by line. */
#include "common/base/text.h"
#include "translator/driver/folders.h"
#include "translator/driver/locations.h"
#include "translator/driver/remote.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	STREAM_COUNT = 3, /* numbered as the standard descriptors */
	LONGEST_LINE = 16 << 20,
	SSH_FAILED = 255,
	COMMAND_NOT_FOUND = 127,
};

/* The first line of input is our own path, for a host that has no stap on its PATH. */
static const char remote_command[] =
	"sh -c 'IFS= read -r stap; command -v " PROGRAM_NAME " >/dev/null && stap=" PROGRAM_NAME
	"; exec \"$stap\" --serve-remote'";

/* This URL, which SystemTap has too, runs the script on this machine. */
static const char direct_url[] = "direct:";

struct host {
	const char *url;
	pid_t process;
	int pipes[STREAM_COUNT];             /* -1 once closed */
	struct buffer pending[STREAM_COUNT]; /* the request, and each output's unfinished line */
	size_t sent;
};

struct client {
	const struct options *options;
	struct host *hosts;
	size_t count;
	FILE *output;
	int write_error;
	int signals;
	sigset_t original_mask;
	bool is_stopping, has_failed;
};

/* Returns what ssh calls that host, or NULL after a message. */
static const char *destination_of(struct arena *arena, const char *url)
{
	bool has_scheme = starts_with(url, "ssh://");
	char *host = arena_string(arena, url + (has_scheme ? 6 : 0));
	if (has_scheme && host[0] && host[strlen(host) - 1] == '/')
		host[strlen(host) - 1] = '\0';
	const char *user = strrchr(host, '@');
	bool is_valid = host[0] && host[0] != '-' && host[strlen(host) - 1] != ':' &&
			!(user && (user[1] == '-' || !user[1]));
	for (const char *each = host; *each; each++)
		is_valid &= isalnum((unsigned char)*each) || strchr("._-@:[]%", *each);
	if (!is_valid) {
		complain("--remote '%s' is not supported: write [ssh://][USER@]HOST[:PORT]", url);
		return NULL;
	}
	/* ssh takes a port or brackets only in a URL, and a bare IPv6 address only outside one. */
	const char *colon = strchr(host, ':');
	bool needs_url = strchr(host, '[') || (colon && colon == strrchr(host, ':'));
	return needs_url ? arena_printf(arena, "ssh://%s", host) : host;
}

static _Noreturn void become_connection(const struct client *client, const struct host *host,
					int pipes[STREAM_COUNT][2])
{
	/* ssh stays on the terminal to ask for passwords, but must outlive Ctrl-C to bring back the
	 * output of the end probes.  It leaves an ignored signal ignored. */
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	sigprocmask(SIG_SETMASK, &client->original_mask, NULL);
	for (int stream = 0; stream < STREAM_COUNT; stream++)
		dup2(pipes[stream][stream != STDIN_FILENO], stream);
	if (strcmp(host->url, direct_url) == 0)
		execl("/proc/self/exe", PROGRAM_NAME, "--serve-remote", (char *)NULL);
	else
		execlp("ssh", "ssh", "-T", "--", destination_of(client->options->arena, host->url),
		       remote_command, (char *)NULL);
	complain("cannot run ssh: %s; install the OpenSSH client", strerror(errno));
	_exit(1);
}

static bool connect_host(struct client *client, size_t index, const struct source *script)
{
	struct host *host = &client->hosts[index];
	if (strcmp(host->url, direct_url) != 0) {
		const char *program = resolved_path(client->options->arena, "/proc/self/exe");
		buffer_printf(&host->pending[STDIN_FILENO], "%s\n",
			      program && !strchr(program, '\n') ? program : PROGRAM_NAME);
	}
	build_request(client->options, script, index, &host->pending[STDIN_FILENO]);

	int pipes[STREAM_COUNT][2];
	int made = 0;
	while (made < STREAM_COUNT && pipe2(pipes[made], O_CLOEXEC) == 0)
		made++;
	host->process = made == STREAM_COUNT ? fork() : -1;
	if (!host->process)
		become_connection(client, host, pipes);
	int error = errno;
	for (int stream = 0; stream < made; stream++) {
		int ours = pipes[stream][stream == STDIN_FILENO];
		close(pipes[stream][stream != STDIN_FILENO]);
		if (host->process < 0)
			close(ours);
		else
			fcntl(host->pipes[stream] = ours, F_SETFL, O_NONBLOCK);
	}
	return host->process > 0 ||
	       complain("cannot connect to %s: %s", host->url, strerror(error));
}

static void close_pipe(struct host *host, int stream)
{
	if (host->pipes[stream] >= 0)
		close(host->pipes[stream]);
	host->pipes[stream] = -1;
	buffer_release(&host->pending[stream]);
}

static bool is_sending(const struct host *host)
{
	return host->sent < host->pending[STDIN_FILENO].length;
}

static void send_request(struct host *host)
{
	const struct buffer *request = &host->pending[STDIN_FILENO];
	ssize_t size = write(host->pipes[STDIN_FILENO], request->bytes + host->sent,
			     request->length - host->sent);
	if (size >= 0)
		host->sent += (size_t)size;
	else if (errno != EAGAIN && errno != EINTR)
		close_pipe(host, STDIN_FILENO);
}

/* Passes on the finished lines, and with ALL the rest too. */
static void pass_on(struct client *client, struct host *host, int stream, bool all)
{
	FILE *file = stream == STDOUT_FILENO ? client->output : stderr;
	struct buffer *pending = &host->pending[stream];
	bool is_shared = client->count > 1 || client->options->prefix_remotes;
	struct buffer lines = { 0 };
	size_t done = 0;
	while (done < pending->length) {
		const char *start = pending->bytes + done;
		const char *newline = memchr(start, '\n', pending->length - done);
		size_t length = newline ? (size_t)(newline + 1 - start) : pending->length - done;
		if (!newline && is_shared && !all && length < LONGEST_LINE)
			break;
		if (client->options->prefix_remotes)
			buffer_printf(&lines, "%zu: ", (size_t)(host - client->hosts));
		buffer_append(&lines, start, length);
		buffer_append_text(&lines, !newline && is_shared ? "\n" : "");
		done += length;
	}
	if (!done)
		return;
	if ((fwrite(lines.bytes, 1, lines.length, file) < lines.length || fflush(file) != 0) &&
	    stream == STDOUT_FILENO)
		client->write_error = errno;
	buffer_release(&lines);
	memmove(pending->bytes, pending->bytes + done, pending->length - done);
	buffer_truncate(pending, pending->length - done);
}

static void finish_host(struct client *client, struct host *host)
{
	int status = 0;
	close_pipe(host, STDIN_FILENO);
	waitpid(host->process, &status, 0);
	host->process = 0;
	if (!status)
		return;
	client->has_failed = true;
	if (WIFSIGNALED(status))
		complain("%s: the connection was cut off", host->url);
	else if (WEXITSTATUS(status) == SSH_FAILED)
		complain("%s: ssh could not connect, or lost the connection", host->url);
	else if (WEXITSTATUS(status) == COMMAND_NOT_FOUND)
		complain("%s: " PROGRAM_NAME " is not on the PATH there; install bpftap",
			 host->url);
	else
		complain("%s: the script failed, with status %d", host->url, WEXITSTATUS(status));
}

static void receive(struct client *client, struct host *host, int stream)
{
	char block[65536];
	ssize_t size = read(host->pipes[stream], block, sizeof(block));
	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	if (size > 0)
		buffer_append(&host->pending[stream], block, (size_t)size);
	pass_on(client, host, stream, size <= 0);
	if (size > 0)
		return;
	close_pipe(host, stream);
	if (host->pipes[STDOUT_FILENO] < 0 && host->pipes[STDERR_FILENO] < 0)
		finish_host(client, host);
}

/* The first signal asks every script to stop; another gives up waiting for them. */
static void take_signal(struct client *client)
{
	struct signalfd_siginfo signal;
	if (read(client->signals, &signal, sizeof(signal)) < 0 || signal.ssi_signo == SIGPIPE)
		return;
	for (size_t index = 0; client->is_stopping && index < client->count; index++)
		if (client->hosts[index].process > 0)
			kill(client->hosts[index].process, SIGKILL);
	client->is_stopping = true;
}

/* Returns false when no host is left. */
static bool set_watches(struct client *client, struct pollfd *watches)
{
	bool any = false;
	for (struct host *host = client->hosts; host < client->hosts + client->count; host++) {
		if ((client->is_stopping || client->write_error) && !is_sending(host))
			close_pipe(host, STDIN_FILENO);
		*watches++ = (struct pollfd){ is_sending(host) ? host->pipes[STDIN_FILENO] : -1,
					      POLLOUT, 0 };
		*watches++ = (struct pollfd){ host->pipes[STDOUT_FILENO], POLLIN, 0 };
		*watches++ = (struct pollfd){ host->pipes[STDERR_FILENO], POLLIN, 0 };
		any |= host->process > 0;
	}
	*watches = (struct pollfd){ client->signals, POLLIN, 0 };
	return any;
}

static void relay(struct client *client)
{
	size_t last = client->count * STREAM_COUNT;
	struct pollfd *watches = arena_array(client->options->arena, last + 1, sizeof(*watches));
	while (set_watches(client, watches)) {
		if (poll(watches, last + 1, -1) < 0)
			continue;
		for (size_t index = 0; index < last; index++) {
			struct host *host = &client->hosts[index / STREAM_COUNT];
			int stream = (int)(index % STREAM_COUNT);
			if (watches[index].revents && stream == STDIN_FILENO)
				send_request(host);
			else if (watches[index].revents)
				receive(client, host, stream);
		}
		if (watches[last].revents)
			take_signal(client);
	}
}

static bool open_output(struct client *client)
{
	const char *pattern = client->options->run.output_path;
	char path[PATH_MAX];
	time_t now = time(NULL);
	struct tm local;
	if (pattern && !strftime(path, sizeof(path), pattern, localtime_r(&now, &local)))
		return complain("cannot make a file name of '%s'", pattern);
	client->output =
		pattern ? fopen(path, "we") : fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
	return client->output || complain("cannot write to %s: %s",
					  pattern ? path : "standard output", strerror(errno));
}

static bool catch_signals(struct client *client)
{
	sigset_t caught;
	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGPIPE);
	sigprocmask(SIG_BLOCK, &caught, &client->original_mask);
	signal(SIGCHLD, SIG_DFL);
	client->signals = signalfd(-1, &caught, SFD_CLOEXEC);
	return client->signals >= 0 || complain("cannot wait for signals: %s", strerror(errno));
}

int run_on_remotes(const struct options *options, const struct source *script)
{
	struct client client = { .options = options, .count = options->remotes.count };
	client.hosts = arena_array(options->arena, client.count, sizeof(struct host));
	for (size_t index = 0; index < client.count; index++) {
		const char *url = options->remotes.items[index];
		client.hosts[index] = (struct host){ .url = url, .pipes = { -1, -1, -1 } };
		if (strcmp(url, direct_url) != 0 && !destination_of(options->arena, url))
			return 1;
	}
	if (!catch_signals(&client) || !open_output(&client))
		return 1;
	for (size_t index = 0; index < client.count; index++) {
		if (!connect_host(&client, index, script)) {
			close_pipe(&client.hosts[index], STDIN_FILENO);
			client.has_failed = true;
		}
	}
	relay(&client);
	close(client.signals);

	/* As for a local run, a reader that has seen enough is no failure. */
	fclose(client.output);
	if (client.write_error && client.write_error != EPIPE)
		return !complain("cannot write the output: %s", strerror(client.write_error));
	return client.has_failed;
}
