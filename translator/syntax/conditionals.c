/* %( CONDITION %? TOKENS %: TOKENS %) */
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/syntax/bounds.h"
#include "translator/syntax/tokens.h"

#include <fnmatch.h>
#include <stdlib.h>

struct filter {
	struct reading *reading;
	struct token_list input, output;
	size_t position;
};

struct comparison {
	const struct token *left, *operation, *right;
	bool holds_if[3]; /* the left is less, equal or greater */
};

static const struct token *take(struct filter *filter)
{
	return filter->position < filter->input.count ? filter->input.items[filter->position++]
						      : &filter->reading->end;
}

/* Always false.  Only the first error is worth reporting. */
static bool refuse(struct reading *reading, const struct token *token, const char *message)
{
	if (!reading->abandoned)
		reading_error(reading, token, "%s", message);
	reading->abandoned = true;
	return false;
}

static bool read_operation(struct comparison *comparison)
{
	const struct token *token = comparison->operation;
	bool differs = token_is(token, "!=");
	comparison->holds_if[0] = differs || token_is(token, "<") || token_is(token, "<=");
	comparison->holds_if[1] =
		token_is(token, "==") || token_is(token, "<=") || token_is(token, ">=");
	comparison->holds_if[2] = differs || token_is(token, ">") || token_is(token, ">=");
	return comparison->holds_if[0] || comparison->holds_if[1] || comparison->holds_if[2];
}

static bool holds(const struct comparison *comparison, int order)
{
	return comparison->holds_if[1 + COMPARE(order, 0)];
}

static bool is_equality(const struct comparison *comparison)
{
	return comparison->holds_if[0] == comparison->holds_if[2];
}

static bool has_string(struct reading *reading, const struct comparison *comparison)
{
	return comparison->right->kind == TOKEN_STRING ||
	       refuse(reading, comparison->right, "expected string literal");
}

static bool has_equality(struct reading *reading, const struct comparison *comparison)
{
	return is_equality(comparison) ||
	       refuse(reading, comparison->operation, "expected '==' or '!='");
}

static bool compare_pattern(struct reading *reading, const struct comparison *comparison,
			    const char *value)
{
	return has_string(reading, comparison) && has_equality(reading, comparison) &&
	       holds(comparison, fnmatch(comparison->right->value, value, FNM_NOESCAPE));
}

static bool compare_version(struct reading *reading, const struct comparison *comparison,
			    const char *version)
{
	if (!has_string(reading, comparison))
		return false;
	if (strpbrk(comparison->right->value, "*?["))
		return compare_pattern(reading, comparison, version);
	return holds(comparison, strverscmp(version, comparison->right->value));
}

static bool compare_number(struct reading *reading, const struct comparison *comparison,
			   int64_t left)
{
	int64_t right;
	if (!token_number(comparison->right, &right))
		return refuse(reading, comparison->right, "expected number literal as right value");
	return holds(comparison, COMPARE(left, right));
}

static bool compare_guru_mode(struct reading *reading, const struct comparison *comparison)
{
	int64_t right;
	if (!token_number(comparison->right, &right) || (right != 0 && right != 1))
		return refuse(reading, comparison->right, "expected 0 or 1");
	return has_equality(reading, comparison) &&
	       holds(comparison, reading->translation->settings->guru != right);
}

static bool compare_privilege(struct reading *reading, const struct comparison *comparison)
{
	if (!has_string(reading, comparison) || !has_equality(reading, comparison))
		return false;
	const char *level = comparison->right->value;
	return holds(comparison, strcmp(level, "stapdev"));
}

static bool is_config(const struct token *token)
{
	return token->kind == TOKEN_IDENTIFIER && starts_with(token->location.text, "CONFIG_");
}

static const char *config_value(struct reading *reading, const struct token *token)
{
	return kernel_config_value(reading->translation, token->location.text);
}

static bool config_number(const char *value, int64_t *number)
{
	char *end;
	*number = (int64_t)strtoull(value, &end, 0);
	return !*end;
}

static bool compare_config(struct reading *reading, const struct comparison *comparison)
{
	const char *value = config_value(reading, comparison->left);
	int64_t left;
	bool is_number = config_number(value, &left);
	if (comparison->right->kind == TOKEN_NUMBER)
		return is_number ? compare_number(reading, comparison, left)
				 : refuse(reading, comparison->left,
					  "this option's value is not a number");
	if (!is_config(comparison->right))
		return compare_pattern(reading, comparison, value);

	const char *other = config_value(reading, comparison->right);
	int64_t right;
	if (is_number && config_number(other, &right))
		return holds(comparison, COMPARE(left, right));
	return holds(comparison, strcmp(value, other));
}

static bool is_name(const struct token *token, const char *name)
{
	return token->kind == TOKEN_IDENTIFIER && strcmp(token->location.text, name) == 0;
}

/* Unless the command line says, a file was written for the kernel runtime if it knows no better. */
static const char *runtime_name(const struct reading *reading)
{
	enum runtime runtime = reading->translation->settings->runtime;
	if (runtime == RUNTIME_UNNAMED)
		return strstr(reading->source->text, "\"bpf\"") ? "bpf" : "kernel";
	return runtime == RUNTIME_BPF ? "bpf" : "kernel";
}

static bool compare(struct reading *reading, const struct comparison *comparison)
{
	const struct settings *settings = reading->translation->settings;
	const char *release = settings->kernel_release;
	const struct token *left = comparison->left;
	int64_t number;
	if (token_number(left, &number))
		return compare_number(reading, comparison, number);
	if (left->kind == TOKEN_STRING)
		return has_string(reading, comparison) &&
		       holds(comparison, strcmp(left->value, comparison->right->value));
	if (is_name(left, "kernel_v"))
		return compare_version(reading, comparison,
				       arena_copy(reading->arena, release, strcspn(release, "-")));
	if (is_name(left, "kernel_vr"))
		return compare_version(reading, comparison, release);
	if (is_name(left, "systemtap_v"))
		return compare_version(reading, comparison, settings->compatible);
	if (is_name(left, "arch"))
		return compare_pattern(reading, comparison, cpu_name);
	if (is_name(left, "runtime"))
		return compare_pattern(reading, comparison, runtime_name(reading));
	if (is_name(left, "guru_mode"))
		return compare_guru_mode(reading, comparison);
	if (is_name(left, "systemtap_privilege"))
		return compare_privilege(reading, comparison);
	if (is_config(left))
		return compare_config(reading, comparison);
	return refuse(reading, left,
		      "expected 'arch', 'kernel_v', 'kernel_vr', 'systemtap_v', "
		      "'systemtap_privilege', 'runtime', 'guru_mode', 'CONFIG_...', or a "
		      "comparison between strings or integers");
}

/* Where the outcome does not MATTER, an operand may be a missing argument. */
static bool read_comparison(struct filter *filter, const struct token *opening, bool matters)
{
	struct comparison comparison = { .left = take(filter) };
	comparison.operation = take(filter);
	comparison.right = take(filter);
	if (comparison.right->kind == TOKEN_END)
		return refuse(filter->reading, opening, "incomplete condition after '%('");
	if (!read_operation(&comparison))
		return refuse(filter->reading,
			      comparison.left->kind == TOKEN_JUNK ? comparison.left
								  : comparison.operation,
			      "expected comparison operator");
	if (!matters &&
	    (comparison.left->kind == TOKEN_JUNK || comparison.right->kind == TOKEN_JUNK))
		return false;
	return compare(filter->reading, &comparison);
}

/* Reads through the `%?`. */
static bool read_condition(struct filter *filter, const struct token *opening)
{
	bool any = false;
	bool all = true;
	while (!filter->reading->abandoned) {
		all &= read_comparison(filter, opening, all && !any);
		const struct token *token = take(filter);
		if (token_is(token, "%?"))
			return any || all;
		if (token_is(token, "||")) {
			any |= all;
			all = true;
		} else if (!token_is(token, "&&")) {
			refuse(filter->reading, token, "expected '%?' marker for conditional");
		}
	}
	return false;
}

static bool ends_arm(const struct token *token)
{
	return token->kind == TOKEN_END || token_is(token, "%:") || token_is(token, "%)");
}

/* Both return the token that ended the arm. */
static const struct token *skip_arm(struct filter *filter)
{
	for (size_t depth = 0;;) {
		const struct token *token = take(filter);
		if (token->kind == TOKEN_END || (!depth && ends_arm(token)))
			return token;
		if (!depth && token_is(token, "%?"))
			refuse(filter->reading, token, "incomplete conditional - missing '%('");
		depth += token_is(token, "%(");
		depth -= token_is(token, "%)");
	}
}

static void read_conditional(struct filter *filter, const struct token *opening, unsigned depth);

static const struct token *keep_arm(struct filter *filter, unsigned depth)
{
	while (!filter->reading->abandoned) {
		const struct token *token = take(filter);
		if (ends_arm(token))
			return token;
		if (token_is(token, "%("))
			read_conditional(filter, token, depth + 1);
		else
			VECTOR_PUSH(filter->reading->arena, filter->output, token);
	}
	return &filter->reading->end;
}

static void read_conditional(struct filter *filter, const struct token *opening, unsigned depth)
{
	struct reading *reading = filter->reading;
	if (depth > MOST_NESTING) {
		refuse(reading, opening,
		       arena_printf(reading->arena, "conditionals are nested more than %d deep",
				    MOST_NESTING));
		return;
	}
	bool taken = read_condition(filter, opening);
	const struct token *end = taken ? keep_arm(filter, depth) : skip_arm(filter);
	if (token_is(end, "%:"))
		end = taken ? skip_arm(filter) : keep_arm(filter, depth);
	if (!token_is(end, "%)"))
		refuse(reading, end->kind == TOKEN_END ? opening : end,
		       "incomplete conditional - missing '%)'");
}

struct token_list decide_conditionals(struct reading *reading, struct token_list tokens)
{
	struct filter filter = { .reading = reading, .input = tokens };
	const struct token *end = keep_arm(&filter, 0);
	if (end->kind != TOKEN_END)
		refuse(reading, end, "incomplete conditional - missing '%('");
	return filter.output;
}
