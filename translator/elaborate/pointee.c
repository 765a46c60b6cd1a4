/* pointee.c - following the types of pointers through variables, `?:` and function results. */
#include "translator/elaborate/pointee.h"
#include "translator/elaborate/expand.h"

struct pointee *pointee_create(struct arena *arena, struct debug_type *type,
			       enum address_space space)
{
	struct pointee *pointee = ARENA_NEW(arena, struct pointee);
	pointee->type = type;
	pointee->space = space;
	return pointee;
}

static bool agree(const struct pointee *a, const struct pointee *b)
{
	/* The kernel's types are the same, whether its BTF, its DWARF or a module's describes them.
	 */
	if (a->space != b->space || (a->space == SPACE_USER && a->type->module != b->type->module))
		return false;
	if (a->headers && b->headers && strcmp(a->headers, b->headers) != 0)
		return false;
	/* Each compilation unit of a program describes a structure anew. */
	return a->type == b->type || a->type->identity == b->type->identity ||
	       (a->type->kind == b->type->kind && strcmp(a->type->name, b->type->name) == 0 &&
		!strstr(a->type->name, "{...}"));
}

/* Returns whether TO has changed. */
static bool merge(struct elaborator *elaborator, const struct pointee *from, struct pointee *to)
{
	if (to->conflicts || (!from->type && !from->conflicts))
		return false;
	if (from->conflicts || to->type) {
		to->conflicts = from->conflicts || !agree(from, to);
		return to->conflicts;
	}
	to->type = from->type;
	to->space = from->space;
	to->headers = from->headers;
	to->round = to->is_stored ? elaborator->round : from->round;
	return true;
}

void pointee_flow(struct elaborator *elaborator, struct pointee *from, struct pointee *to)
{
	if (!from)
		return;
	if (!from->followers.count || VECTOR_LAST(from->followers) != to)
		VECTOR_PUSH(elaborator->arena, from->followers, to);
	if (!merge(elaborator, from, to))
		return;
	elaborator->has_learnt |= to->is_stored;
	VECTOR(struct pointee *) changed = { 0 };
	for (const struct pointee *source = to; source;
	     source = changed.count ? changed.items[--changed.count] : NULL)
		VECTOR_EACH (follower, source->followers)
			if (merge(elaborator, source, *follower)) {
				elaborator->has_learnt |= (*follower)->is_stored;
				VECTOR_PUSH(elaborator->arena, changed, *follower);
			}
}
