/* netfilter.c - netfilter.pf("FAMILY").hook("HOOK"), which stands for the tapset's alias for that
 * place. Handlers only watch, and see a packet before any of the hook's rules, whatever their
 * priority. */
#include "translator/providers/kernel/providers.h"

static const struct family {
	const char *name, *alias;
	int number;
	const char *prefixes[2]; /* of the names of its hooks */
	const char *hooks[5];    /* in the order of their numbers */
} families[] = {
#define ROUTING_HOOKS                                                             \
	{                                                                         \
		"pre_routing", "local_in", "forward", "local_out", "post_routing" \
	}
	{ "NFPROTO_IPV4", "ipv4", 2, { "NF_INET_", "NF_IP_" }, ROUTING_HOOKS },
	{ "NFPROTO_IPV6", "ipv6", 10, { "NF_INET_", "NF_IP6_" }, ROUTING_HOOKS },
	{ "NFPROTO_BRIDGE", "bridge", 7, { "NF_BR_", "NF_INET_" }, ROUTING_HOOKS },
	{ "NFPROTO_ARP", "arp", 3, { "NF_ARP_", "NF_ARP_" }, { "in", "out", "forward" } },
};

static bool spells_number(struct arena *arena, const char *text, int number)
{
	return strcmp(text, arena_printf(arena, "%d", number)) == 0;
}

/* Returns -1 if FAMILY has no such hook. */
static int hook_number(struct arena *arena, const struct family *family, const char *name)
{
	for (int number = 0; number < (int)ARRAY_LENGTH(family->hooks) && family->hooks[number];
	     number++)
		for (size_t index = 0; index < ARRAY_LENGTH(family->prefixes); index++)
			if (spells_number(arena, name, number) ||
			    strcasecmp(name, arena_printf(arena, "%s%s", family->prefixes[index],
							  family->hooks[number])) == 0)
				return number;
	return -1;
}

static void stand_for_alias(struct resolution *resolution, const struct family *family, int hook)
{
	struct builder builder = { resolution->translation->arena, resolution->point->location };
	struct probe_point *point = ARENA_NEW(builder.arena, struct probe_point);
	point->location = builder.location;
	const char *names[] = { "netfilter", family->alias, family->hooks[hook] };
	for (size_t index = 0; index < ARRAY_LENGTH(names); index++)
		VECTOR_PUSH(builder.arena, point->components,
			    (struct point_component){ names[index], builder.location, NULL });

	struct expression *local = build_expression(builder, EXPRESSION_VARIABLE, TYPE_LONG, NULL);
	local->text = OFFERED_PREFIX "hooknum";
	struct probe *alias = resolution->alias = ARENA_NEW(builder.arena, struct probe);
	alias->location = builder.location;
	alias->body = build_block(
		builder,
		build_statement(builder, STATEMENT_EXPRESSION,
				build_assignment(builder, local, build_number(builder, hook))),
		NULL);
	VECTOR_PUSH(builder.arena, alias->names,
		    arena_copy(builder.arena, resolution->point, sizeof(*point)));
	VECTOR_PUSH(builder.arena, alias->points, point);
}

static void resolve_hook(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const char *name = point_text(resolution->point, "pf", "");
	const char *hook = point_text(resolution->point, "hook", "");
	for (const struct family *family = families; family < families + ARRAY_LENGTH(families);
	     family++) {
		if (strcmp(name, family->name) != 0 && !spells_number(arena, name, family->number))
			continue;
		int number = hook_number(arena, family, hook);
		if (number < 0)
			resolution_refuse(resolution,
					  "%s has no hook '%s'; its names are like %sFORWARD",
					  family->name, hook, family->prefixes[0]);
		else
			stand_for_alias(resolution, family, number);
		return;
	}
	resolution_refuse(resolution, "the protocol family must be NFPROTO_IPV4, NFPROTO_IPV6, "
				      "NFPROTO_ARP or NFPROTO_BRIDGE");
}

const struct provider netfilter_provider = {
	.patterns =
		(const char *const[]){ "netfilter.pf(string).hook(string)",
				       "netfilter.hook(string).pf(string)",
				       "netfilter.pf(string).hook(string).priority(string)",
				       "netfilter.hook(string).pf(string).priority(string)", NULL },
	.resolve = resolve_hook,
};
