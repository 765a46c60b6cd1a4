/* The far end of --remote.  A child does the work, while this process watches the connection. */
#include "translator/driver/passes.h"
#include "translator/driver/remote.h"
#include "translator/syntax/source.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct service {
	struct options *options;
	struct arena *arena;
	struct string_list words;
	const struct source *script;
	char *scratch; /* holds the tapsets that were sent; or NULL */
};

/* Returns NULL if the input ends first. */
static char *read_string(struct arena *arena)
{
	char *text = NULL;
	size_t capacity = 0;
	ssize_t length = getdelim(&text, &capacity, '\0', stdin);
	char *copy = length > 0 && !text[length - 1] ? arena_string(arena, text) : NULL;
	free(text);
	return copy;
}

static bool start_folder(struct service *service)
{
	struct string_list *folders = &service->options->settings.tapset_folders[FOLDER_GIVEN];
	if (!service->scratch) {
		const char *parent = getenv("TMPDIR");
		char *pattern = arena_printf(service->arena, "%s/stap-remote-XXXXXX",
					     parent && parent[0] ? parent : "/tmp");
		service->scratch = mkdtemp(pattern);
		if (!service->scratch)
			return complain("cannot make %s: %s", pattern, strerror(errno));
	}
	const char *path = arena_printf(service->arena, "%s/%zu", service->scratch, folders->count);
	VECTOR_PUSH(service->arena, *folders, path);
	return mkdir(path, 0700) == 0 || complain("cannot make %s: %s", path, strerror(errno));
}

static bool store_tapset(struct service *service, const char *name, const char *text)
{
	if (!service->scratch || name[0] == '.' || strstr(name, "/."))
		return complain("the request has a misplaced tapset");
	const char *folder = VECTOR_LAST(service->options->settings.tapset_folders[FOLDER_GIVEN]);
	char *path = arena_printf(service->arena, "%s/%s", folder, name);
	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	FILE *file = fopen(path, "wxe");
	bool is_written = file && fputs(text, file) >= 0;
	if (file && fclose(file) != 0)
		is_written = false;
	return is_written || complain("cannot write %s: %s", path, strerror(errno));
}

static bool take_record(struct service *service, const char *kind, const char *name,
			const char *text)
{
	struct settings *settings = &service->options->settings;
	const char *why;
	if (strcmp(kind, REQUEST_VERSION) == 0)
		return strcmp(name, PROTOCOL_NUMBER) == 0 ||
		       complain(
			       "this host has another release of bpftap, which cannot serve yours");
	if (strcmp(kind, REQUEST_FOLDER) == 0)
		return start_folder(service);
	if (strcmp(kind, REQUEST_TAPSET) == 0)
		return store_tapset(service, name, text);
	if (strcmp(kind, REQUEST_SCRIPT) == 0) {
		service->script = source_from_text(service->arena, name, text, strlen(text), &why);
		return service->script || complain("cannot read the script '%s': %s", name, why);
	}
	if (strcmp(kind, REQUEST_HOST) == 0) {
		settings->remote_id = (int)strtol(name, NULL, 10);
		settings->remote_uri = text;
	} else if (strcmp(kind, REQUEST_WORD) == 0) {
		VECTOR_PUSH(service->arena, service->words, text);
	}
	return true;
}

static bool read_request(struct service *service)
{
	for (;;) {
		const char *kind = read_string(service->arena);
		const char *name = read_string(service->arena);
		const char *text = read_string(service->arena);
		if (!kind || !name || !text)
			return complain("the request was cut short");
		if (strcmp(kind, REQUEST_END) == 0)
			return true;
		if (!take_record(service, kind, name, text))
			return false;
	}
}

static int do_work(struct service *service)
{
	struct options *options = service->options;
	options->task = TASK_SCRIPT;
	if (!freopen("/dev/null", "r", stdin) || !read_words(options, service->words))
		return 1;
	if (options->task == TASK_SCRIPT && service->script)
		options->subject = service->script->text;
	return complete_options(options) ? run_passes(options, service->script) : 1;
}

/* Waits for the worker, asking it to stop when the client does or goes away. */
static int watch(pid_t worker, int signals)
{
	struct pollfd watches[] = { { signals, POLLIN, 0 }, { STDIN_FILENO, POLLIN, 0 } };
	int status = 0;
	bool has_asked = false;
	while (waitpid(worker, &status, WNOHANG) == 0) {
		struct signalfd_siginfo signal = { .ssi_signo = SIGCHLD };
		if (poll(watches, has_asked ? 1 : 2, -1) < 0)
			continue;
		if (watches[0].revents && read(signals, &signal, sizeof(signal)) < 0)
			continue;
		if (!has_asked && (watches[1].revents || signal.ssi_signo != SIGCHLD)) {
			has_asked = true;
			kill(worker, SIGINT);
		}
	}
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	if (has_asked && WTERMSIG(status) == SIGINT)
		return 0; /* the run had not begun */
	return !complain("stap was killed: %s", strsignal(WTERMSIG(status)));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static void remove_scratch(const struct service *service)
{
	if (service->scratch)
		nftw(service->scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int serve_remote(struct options *options)
{
	struct service service = { .options = options, .arena = options->arena };
	if (!read_request(&service)) {
		remove_scratch(&service);
		return 1;
	}
	static const int caught[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP };
	sigset_t blocked;
	sigset_t original;
	sigemptyset(&blocked);
	for (size_t index = 0; index < ARRAY_LENGTH(caught); index++)
		sigaddset(&blocked, caught[index]);
	sigprocmask(SIG_BLOCK, &blocked, &original);
	for (size_t index = 0; index < ARRAY_LENGTH(caught); index++)
		signal(caught[index], SIG_DFL);

	int signals = signalfd(-1, &blocked, SFD_CLOEXEC);
	pid_t worker = signals < 0 ? -1 : fork();
	if (!worker) {
		/* Only this process may interrupt it: a second interrupt would cut the end probes.
		 */
		setsid();
		sigprocmask(SIG_SETMASK, &original, NULL);
		return do_work(&service);
	}
	int status = worker < 0 ? !complain("cannot start the script: %s", strerror(errno))
				: watch(worker, signals);
	remove_scratch(&service);
	return status;
}
