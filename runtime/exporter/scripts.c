#include "runtime/exporter/scripts.h"

#include "common/base/text.h"
#include "common/kernel/kernel_files.h"
#include "runtime/events/text_probes.h"
#include "runtime/system/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_SCRAPE (60000 * MILLISECOND)
#define RESTART_PAUSE (5000 * MILLISECOND)

struct string_list scripts_list(const struct scripts *scripts, struct arena *arena)
{
	struct string_list names = { 0 };
	struct dirent **entries = NULL;
	int count = scandir(scripts->folder, &entries, NULL, alphasort);
	for (int index = 0; index < count; index++) {
		const char *name = arena_string(arena, entries[index]->d_name);
		struct stat status;
		if (fnmatch("*.stp", name, FNM_PERIOD) == 0 && !strpbrk(name, "\\\n") &&
		    stat(arena_printf(arena, "%s/%s", scripts->folder, name), &status) == 0 &&
		    S_ISREG(status.st_mode))
			VECTOR_PUSH(arena, names, name);
		free(entries[index]);
	}
	free(entries);
	return names;
}

/* A name from a request is only ever compared, so it cannot lead out of the folder. */
static bool is_listed(const struct scripts *scripts, const char *name)
{
	struct arena *arena = arena_create();
	struct string_list names = scripts_list(scripts, arena);
	bool is_found = false;
	VECTOR_EACH (listed, names)
		is_found |= strcmp(*listed, name) == 0;
	arena_destroy(arena);
	return is_found;
}

struct script *scripts_find(struct scripts *scripts, const char *name)
{
	if (!is_listed(scripts, name))
		return NULL;
	VECTOR_EACH (script, scripts->known)
		if (strcmp((*script)->name, name) == 0)
			return *script;
	struct script *script = ARENA_NEW(scripts->arena, struct script);
	*script = (struct script){ .name = arena_string(scripts->arena, name), .fifo = -1 };
	VECTOR_PUSH(scripts->arena, scripts->known, script);
	return script;
}

void script_ask(struct script *script)
{
	if (script->scrape == SCRAPE_PENDING)
		return;
	script->scrape = SCRAPE_PENDING;
	script->asked = now();
	buffer_release(&script->answer);
}

/* An executable file with another interpreter is a wrapper, which passes its arguments on to stap.
 * All else is for our own stap, whichever one its first line names, with the options there. */
static struct string_list command_for(struct arena *arena, const struct scripts *scripts,
				      const struct script *script)
{
	struct string_list words = { 0 };
	const char *path = arena_printf(arena, "%s/%s", scripts->folder, script->name);
	char *line = read_whole_file(arena, AT_FDCWD, path, NULL), *rest = NULL;
	bool has_interpreter = line && starts_with(line, "#!");
	if (has_interpreter)
		line[strcspn(line, "\r\n")] = '\0';
	for (char *word = has_interpreter ? strtok_r(line + 2, " \t", &rest) : NULL; word;
	     word = strtok_r(NULL, " \t", &rest))
		if (words.count || strstr(basename(word), "stap"))
			VECTOR_PUSH(arena, words, words.count ? word : scripts->translator);
	if (!words.count && !(has_interpreter && access(path, X_OK) == 0))
		VECTOR_PUSH(arena, words, scripts->translator);
	VECTOR_PUSH(arena, words, path);
	VECTOR_PUSH(arena, words, "-m");
	VECTOR_PUSH(arena, words, script->module);
	VECTOR_PUSH(arena, words, NULL);
	return words;
}

static _Noreturn void become_script(const struct scripts *scripts, const struct script *script)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	setpgid(0, 0);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	struct string_list words = command_for(scripts->arena, scripts, script);
	execv(words.items[0], (char **)words.items);
	fprintf(stderr, "ERROR: cannot run %s: %s\n", words.items[0], strerror(errno));
	_exit(127);
}

static void start(struct scripts *scripts, struct script *script)
{
	snprintf(script->module, sizeof(script->module), "exporter_%d_%u", (int)getpid(),
		 scripts->start_count++);
	script->started = now();
	script->is_stopping = false;
	int pid = fork();
	if (pid == 0)
		become_script(scripts, script);
	if (pid > 0)
		setpgid(pid, pid);
	script->pid = MAX(pid, 0);
}

/* The whole group, since a wrapper may not pass the signal on. */
static void stop(struct script *script)
{
	if (script->pid && !script->is_stopping)
		kill(-script->pid, SIGTERM);
	script->is_stopping = true;
}

static void end_scrape(struct script *script, enum scrape outcome)
{
	if (script->fifo >= 0)
		close(script->fifo);
	script->fifo = -1;
	script->scrape = outcome;
	script->asked = now();
}

/* The FIFO is missing until the script has been translated, and again once it is ending. */
static void read_answer(struct script *script, const char *path)
{
	if (script->fifo < 0)
		script->fifo = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	if (script->fifo < 0 || poll(&(struct pollfd){ script->fifo, POLLIN, 0 }, 1, 0) <= 0)
		return;
	char bytes[1 << 16];
	ssize_t count;
	while ((count = read(script->fifo, bytes, sizeof(bytes))) > 0)
		buffer_append(&script->answer, bytes, (size_t)count);
	if (count == 0)
		end_scrape(script, access(path, F_OK) == 0 ? SCRAPE_ANSWERED : SCRAPE_FAILED);
}

static void advance(struct scripts *scripts, struct script *script, struct arena *arena)
{
	bool is_kept = strstr(script->name, "autostart") && is_listed(scripts, script->name);
	bool is_asked = script->scrape == SCRAPE_PENDING;
	int status;
	if (script->pid && waitpid(script->pid, &status, WNOHANG) == script->pid) {
		script->pid = 0;
		if (!script->is_stopping)
			fprintf(stderr, "WARNING: %s has ended.\n", script->name);
		if (is_asked && !script->is_stopping) {
			end_scrape(script, SCRAPE_FAILED);
			return;
		}
	}
	if (!script->pid && (is_asked || (is_kept && (!script->started ||
						      now() > script->started + RESTART_PAUSE))))
		start(scripts, script);
	if (is_asked && now() > script->asked + LONGEST_SCRAPE)
		end_scrape(script, SCRAPE_LATE);
	else if (is_asked && !script->is_stopping)
		read_answer(script, arena_printf(arena, "%s/__prometheus",
						 procfs_folder(arena, script->module)));
	else if (!is_kept && now() > script->asked + scripts->keepalive)
		stop(script);
}

void scripts_advance(struct scripts *scripts)
{
	struct arena *arena = arena_create();
	struct string_list names = scripts_list(scripts, arena);
	VECTOR_EACH (name, names)
		if (strstr(*name, "autostart"))
			scripts_find(scripts, *name);
	VECTOR_EACH (script, scripts->known)
		advance(scripts, *script, arena);
	arena_destroy(arena);
}

void scripts_stop(struct scripts *scripts)
{
	VECTOR_EACH (script, scripts->known)
		stop(*script);
	VECTOR_EACH (script, scripts->known) {
		end_scrape(*script, SCRAPE_FAILED);
		buffer_release(&(*script)->answer);
		if ((*script)->pid)
			waitpid((*script)->pid, NULL, 0);
	}
}
