/* summary.h - reporting what went wrong in a run. */
#ifndef BPFTAP_SUMMARY_H
#define BPFTAP_SUMMARY_H
#include "runtime/kernel/maps.h"
#include "runtime/output/sink.h"

/* The caller sets the first group, and keeps the second current. */
struct summary {
	const struct maps *maps;
	struct sink *sink;
	bool in_detail; /* also say why probes were skipped */

	uint64_t missed; /* hits that the kernel gave no handler */
	uint64_t dropped_commands;

	struct table reported; /* by a loss's place or name: its count when it was last reported */
	const char *place;     /* of the loss being reported, or NULL */
	bool has_news;
};

uint64_t count_skipped(const struct control *control);

/* Reports the total of each loss that has grown since the last call, and returns whether any has.
 */
bool report_losses(struct summary *summary);
#endif
