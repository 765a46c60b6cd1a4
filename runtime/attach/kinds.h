/* kinds.h - the function that attaches each kind of event, and what those share.
 * What returns a bool says whether the run can go on, and has reported why not. */
#ifndef BPFTAP_ATTACH_KINDS_H
#define BPFTAP_ATTACH_KINDS_H
#include "runtime/attach/attachments.h"

#define AS_ATTACH_PROTOTYPE(tag, traits, attach) \
	bool attach(struct attachments *attachments, const struct module_attachment *site);
KERNEL_ATTACHMENTS(AS_ATTACH_PROTOTYPE)

/* Loads SITE's program, unless another site has.  Returns as programs_load() does. */
int attachments_load(struct attachments *attachments, const struct module_attachment *site,
		     uint32_t attach_type);
/* The same for the trampoline of SITE's function, which takes a copy of its own. */
int load_for_function(struct attachments *attachments, const struct module_attachment *site,
		      uint32_t attach_type);

/* Lasts until all is attached.  NULL if the kernel has none. */
struct btf_file *attachments_kernel_types(struct attachments *attachments);
void attachments_keep(struct attachments *attachments, const struct module_attachment *site,
		      int link);
void attachments_count(struct attachments *attachments, size_t count);
bool attachments_refuse(struct attachments *attachments, const struct module_attachment *site,
			int error);
/* Keeps and counts LINK; or refuses SITE, if that is a negative errno value. */
bool attachments_settle(struct attachments *attachments, const struct module_attachment *site,
			int link);

/* A way to probe code: by one perf event for each site, or by one multi-link for many. */
struct probe_mechanism {
	const char *name; /* of its type of perf event */
	uint32_t multi_attach_type;
	size_t fewest_together;
	bool (*can_link_together)(const struct module_attachment *first);
	int (*link_together)(int program, const struct module_attachment *const *sites,
			     size_t count);
	bool counts_misses; /* see count_missed_hits() */
};

/* Puts SITE off until attach_groups().  Sites of different rounds never share a link. */
void group_site(struct attachments *attachments, const struct probe_mechanism *mechanism,
		const struct module_attachment *site, size_t round);
bool attach_groups(struct attachments *attachments);

/* Comes before that, so as to run last; see return_shortcut.h.  A run is right without them. */
void attach_return_shortcuts(struct attachments *attachments);
#endif
