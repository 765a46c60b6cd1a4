#include "runtime/symbols/file_search.h"
#include "common/base/descriptors.h"
#include "common/elf/debug_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MOST_ROOTS = 256,
	PROC_PATH_SIZE = 80,
};

struct file_identity identity_of_status(const struct stat *status)
{
	return (struct file_identity){ status->st_ino, status->st_size, status->st_mtim.tv_sec,
				       status->st_mtim.tv_nsec };
}

int open_regular_file(const char *root, const char *name, bool follow_links, struct stat *status)
{
	int place = locate_in_root(root, name, follow_links ? 0 : O_NOFOLLOW), descriptor = -1;
	if (place < 0)
		return -1;
	if (fstat(place, status) == 0 && S_ISREG(status->st_mode))
		descriptor = reopen(place, O_RDONLY | O_NONBLOCK);
	close(place);
	return descriptor;
}

/* What tells one view of the files from another. */
struct root_identity {
	uint64_t device, inode, mount;
};

static bool identify_root(int folder, const char *path, struct root_identity *identity)
{
	struct statx status;
	if (statx(folder, path, AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status) < 0)
		return false;
	*identity =
		(struct root_identity){ (uint64_t)status.stx_dev_major << 32 | status.stx_dev_minor,
					status.stx_ino, status.stx_mnt_id };
	return true;
}

const char *file_roots_of_process(struct file_roots *roots, int process)
{
	char path[PROC_PATH_SIZE];
	struct root_identity theirs, ours;
	snprintf(path, sizeof(path), "/proc/%d/root", process);
	int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return "";
	const char *root = "";
	if (identify_root(folder, "", &theirs) && identify_root(AT_FDCWD, "/", &ours) &&
	    memcmp(&theirs, &ours, sizeof(ours)) != 0)
		root = table_find(&roots->by_identity, &theirs, sizeof(theirs));
	if (root || roots->paths.count == MOST_ROOTS) {
		close(folder);
		return root ? root : "";
	}
	close_with_arena(roots->arena, folder);
	char *held = arena_printf(roots->arena, "/proc/self/fd/%d", folder);
	*table_insert(roots->arena, &roots->by_identity, &theirs, sizeof(theirs)) = held;
	VECTOR_PUSH(roots->arena, roots->paths, held);
	return held;
}

static bool try_name(const struct mapped_file *wanted, const char *root, const char *name,
		     struct found_file *found)
{
	const struct file_identity *known = &wanted->identity;
	struct stat status;
	int descriptor = open_regular_file(root, name, true, &status);
	if (descriptor < 0)
		return false;
	/* A file that overlayfs has copied up shows the number of its original. */
	struct file_identity identity = identity_of_status(&status);
	bool is_same = known->size ? identity.size == known->size &&
					     identity.seconds == known->seconds &&
					     identity.nanoseconds == known->nanoseconds
				   : (uint32_t)identity.inode == (uint32_t)known->inode;
	if (is_same)
		*found = (struct found_file){ descriptor, status, root, name };
	else
		close(descriptor);
	return is_same;
}

static bool try_root(const struct mapped_file *wanted, const char *root, struct found_file *found)
{
	for (const char *name = wanted->path; name; name = strchr(name + 1, '/'))
		if (*name == '/' && try_name(wanted, root, name, found))
			return true;
		else if (!*name)
			break;
	return false;
}

/* This alone reaches a deleted file, but needs the process, and CAP_SYS_ADMIN. */
static bool try_mapping(const struct mapped_file *wanted, const char *root,
			struct found_file *found)
{
	char path[PROC_PATH_SIZE];
	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, wanted->process,
		 wanted->start, wanted->end);
	if (!try_name(wanted, "", path, found))
		return false;
	found->root = root;
	found->name = wanted->path;
	return true;
}

/* A container outlives most of its processes. */
static void find_all_roots(struct file_roots *roots)
{
	DIR *processes = opendir("/proc");
	if (!processes)
		return;
	for (const struct dirent *entry; (entry = readdir(processes));) {
		long process = strtol(entry->d_name, NULL, 10);
		if (process > 0)
			file_roots_of_process(roots, (int)process);
	}
	closedir(processes);
}

bool file_search(struct file_roots *roots, const struct mapped_file *wanted,
		 struct found_file *found)
{
	const char *root = file_roots_of_process(roots, wanted->process);
	if (try_root(wanted, root, found) || try_mapping(wanted, root, found) ||
	    (*root && try_root(wanted, "", found)))
		return true;
	if (!wanted->identity.size)
		return false;
	find_all_roots(roots);
	return VECTOR_ANY(other, roots->paths, try_root(wanted, *other, found));
}
