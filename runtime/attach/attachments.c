#include "runtime/attach/attachments.h"

#include "runtime/attach/kinds.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

enum {
	MOST_LISTED_REFUSALS = 5,
};

void attachments_keep(struct attachments *attachments, const struct module_attachment *site,
		      int link)
{
	hold_link(&attachments->links, link,
		  attachment_is(site->kind, TRAIT_DETACHES_QUICKLY) ? DETACH_BEFORE_EXIT
								    : DETACH_AFTER_EXIT);
}

void attachments_count(struct attachments *attachments, size_t count)
{
	attachments->attached += count;
	progress_update(&attachments->progress, attachments->attached,
			attachments->programs->maps->module->attachments.count);
}

bool attachments_refuse(struct attachments *attachments, const struct module_attachment *site,
			int error)
{
	struct log *log = attachments->programs->log;
	progress_finish(&attachments->progress);
	if (log->has_failed || *attachments->cancelled)
		return false;
	if (attachments->programs->maps->module->programs.items[site->program].sleepable) {
		log_note(log, 2, "No sleepable program on %s: %s", site->point,
			 describe_error(error));
		return true;
	}
	bool is_in_module = attachment_is(site->kind, TRAIT_IN_KERNEL_MODULE);
	if (is_in_module && *site->path && error == ENOENT && !site->optional)
		return log_error(log,
				 "cannot attach probe %s: is the module loaded?  Try: modprobe %s",
				 site->point, site->path);
	bool concerns_all = error == EPERM || error == EACCES || error == EMFILE || error == ENOMEM;
	if (!site->optional || (concerns_all && !attachments->attached) || error == EMFILE)
		return log_kernel_error(log, error, "attach probe %s", site->point);
	if (attachments->refused++ < MOST_LISTED_REFUSALS || log->verbosity)
		log_warning(log, "cannot attach probe %s: %s", site->point, describe_error(error));
	return true;
}

bool attachments_settle(struct attachments *attachments, const struct module_attachment *site,
			int link)
{
	if (link < 0)
		return attachments_refuse(attachments, site, -link);
	attachments_keep(attachments, site, link);
	attachments_count(attachments, 1);
	return true;
}

int attachments_load(struct attachments *attachments, const struct module_attachment *site,
		     uint32_t attach_type)
{
	return programs_load(attachments->programs, site->program,
			     (struct program_use){ .attach_type = attach_type });
}

struct btf_file *attachments_kernel_types(struct attachments *attachments)
{
	return running_types_file(&attachments->programs->kernel_types);
}

static bool runs_latest_first(const struct module_attachment *site)
{
	return attachment_is(site->kind,
			     site->is_return ? TRAIT_RETURN_REVERSED : TRAIT_ENTRY_REVERSED);
}

static bool attach_site(struct attachments *attachments, const struct module_attachment *site)
{
#define AS_ATTACHER(tag, traits, attach) [ATTACH_##tag] = (attach),
	static __typeof__(attach_tracepoint) *const attachers[] = { KERNEL_ATTACHMENTS(
		AS_ATTACHER) };
	return !attachment_is(site->kind, TRAIT_IN_KERNEL) ||
	       attachers[site->kind](attachments, site);
}

static bool attach_everything(struct attachments *attachments)
{
	const struct module *module = attachments->programs->maps->module;
	const struct module_attachment *sites = module->attachments.items;
	for (size_t index = 0; index < module->attachments.count && !*attachments->cancelled;
	     index++)
		if (!runs_latest_first(&sites[index]) && !attach_site(attachments, &sites[index]))
			return false;
	for (size_t index = module->attachments.count; index-- && !*attachments->cancelled;)
		if (runs_latest_first(&sites[index]) && !attach_site(attachments, &sites[index]))
			return false;
	attach_return_shortcuts(attachments);
	return attach_groups(attachments);
}

bool attachments_create(struct attachments *attachments)
{
	struct log *log = attachments->programs->log;
	uint64_t start = now();
	attachments->progress = progress_start("Attaching probes", NULL);
	bool succeeded = attach_everything(attachments);
	progress_finish(&attachments->progress);
	if (!succeeded)
		return false;
	if (attachments->refused > MOST_LISTED_REFUSALS && !log->verbosity)
		log_warning(log, "%zu more probes could not be attached; -v lists them",
			    attachments->refused - MOST_LISTED_REFUSALS);
	log_note(log, 2, "Loaded and attached %zu probes in %.1f ms.", attachments->attached,
		 (double)(now() - start) / MILLISECOND);
	return true;
}

void attachments_start(struct attachments *attachments)
{
	VECTOR_EACH (sampler, attachments->samplers)
		ioctl(*sampler, PERF_EVENT_IOC_ENABLE, 0);
}

void attachments_release(struct attachments *attachments)
{
	attachments->kprobe_links.count = attachments->samplers.count = 0;
	detach_links(&attachments->links);
	definitions_remove(&attachments->definitions);
}
