#include "translator/foreign/code.h"

#include "common/base/text.h"
#include "translator/tree/build.h"

bool has_tag(const char *code, const char *tag)
{
	while ((code = strstr(code, "/*"))) {
		code += 2 + strspn(code + 2, " \t");
		if (!starts_with(code, tag))
			continue;
		code += strlen(tag);
		if (starts_with(code + strspn(code, " \t"), "*/"))
			return true;
	}
	return false;
}

struct expression *build_failure(struct arena *arena, struct foreign_failure failure, bool is_pure)
{
	struct expression *unresolved =
		build_expression((struct builder){ arena, failure.location }, EXPRESSION_UNRESOLVED,
				 TYPE_UNKNOWN, NULL);
	unresolved->text = failure.message;
	unresolved->where = failure.hint;
	unresolved->number = is_pure ? 0 : UNRESOLVED_ACTS;
	return unresolved;
}
