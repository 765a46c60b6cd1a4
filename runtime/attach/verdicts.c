/* verdicts.c - programs whose result the kernel obeys. */
#include "common/kernel/kernel_files.h"
#include "runtime/attach/kinds.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	ATTACH_TYPE_NETFILTER = 45, /* Debian 12's headers are too old for it */
	MOST_NEIGHBOURS = 1024,
	KERNEL_NOT_SUPPORTED = 524,
};

static bool attach_to_function(struct attachments *attachments,
			       const struct module_attachment *site, enum bpf_attach_type type)
{
	int program = load_for_function(attachments, site, type);
	int link = program < 0 ? program : bpf_link_create(program, 0, type, NULL);
	if (link == -KERNEL_NOT_SUPPORTED || link == -EOPNOTSUPP)
		return log_error(attachments->programs->log,
				 "cannot attach probe %s: this kernel has no BPF trampolines, "
				 "which arm64 has from Linux 6.4",
				 site->point);
	return attachments_settle(attachments, site, link);
}

bool attach_override(struct attachments *attachments, const struct module_attachment *site)
{
	return attach_to_function(attachments, site, BPF_MODIFY_RETURN);
}

bool attach_security_hook(struct attachments *attachments, const struct module_attachment *site)
{
	return attach_to_function(attachments, site, BPF_LSM_MAC);
}

/* It goes before the rules.  No two programs on a hook may have the same priority. */
static int link_packet_hook(int program, const struct module_attachment *site)
{
	struct {
		uint32_t program, target, type, flags, family, hook;
		int32_t priority;
		uint32_t hook_flags;
	} request = { (uint32_t)program, .type = ATTACH_TYPE_NETFILTER, .family = site->mode,
		      .hook = (uint32_t)site->offset, .priority = INT32_MIN };
	long link;
	do {
		request.priority++;
		link = syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
	} while (link < 0 && errno == EBUSY && request.priority < INT32_MIN + MOST_NEIGHBOURS);
	return link < 0 ? -errno : (int)link;
}

bool attach_packet_hook(struct attachments *attachments, const struct module_attachment *site)
{
	int program = attachments_load(attachments, site, ATTACH_TYPE_NETFILTER);
	return attachments_settle(attachments, site,
				  program < 0 ? program : link_packet_hook(program, site));
}
