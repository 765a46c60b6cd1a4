/* percentiles.c - writes @percentile in terms of arrays and histograms.
 *
 * Each power of two is divided into 64 buckets, so the middle of a bucket is within 1/128 of all
 * that falls in it.  Those of all magnitudes would take 59 KB, and a statistic uses few.  So each
 * 64 are a page: an element of a hidden array, under the statistic's keys and the page's number.
 * That array is added to, read and deleted along with the statistic, and so it is shared as that
 * is. */
#include "translator/elaborate/percentiles.h"
#include "translator/elaborate/display.h"
#include "translator/elaborate/names.h"

enum {
	PAGE_BITS = 6,
	PAGE_BUCKETS = 1 << PAGE_BITS,
	MOST_PAGES = 2 * (64 - PAGE_BITS),
	/* An array has room for all the pages of all its elements if they are no more than this,
	 * and otherwise for so many on average. */
	PLENTY_OF_PAGES = 1 << 18,
	USUAL_PAGES = 20,
};

static const struct histogram_shape page_shape = { HISTOGRAM_LINEAR, PAGE_BUCKETS + 2, 0,
						   PAGE_BUCKETS - 1, 1 };

/* What a statistic with percentiles gets. */
struct sketch {
	struct variable *statistic, *pages;
	struct function *adder, *reader;
};

struct expansion {
	struct translation *translation;
	struct table sketches; /* by statistic */
	struct function_list made;
};

/* A function that is being written.  It is in no file, so its errors are blamed on its caller, and
 * its loops do not count against MAXACTION. */
struct writer {
	struct builder builder;
	const struct sketch *sketch;
	struct function *function;
	struct expression_list keys;
};

#define NUMBER(value) build_number(writer->builder, value)
#define GET(variable) build_variable(writer->builder, variable)
#define APPLY(left, operator, right) build_binary(writer->builder, OPERATOR_##operator, left, right)
#define EXTRACT(extractor, place) build_extract(writer->builder, EXTRACT_##extractor, place)

static struct variable *declare(struct writer *writer, struct variable_list *list, const char *name,
				enum value_type type)
{
	struct variable *variable = variable_create(writer->builder, name);
	variable->type = type;
	VECTOR_PUSH(writer->builder.arena, *list, variable);
	return variable;
}

static struct variable *parameter(struct writer *writer, const char *name)
{
	return declare(writer, &writer->function->parameters, name, TYPE_LONG);
}

/* Its first parameters are the keys of PLACE that are no wildcards. */
static struct writer begin_function(struct expansion *expansion, const struct sketch *sketch,
				    const char *verb, const struct expression *place)
{
	struct arena *arena = expansion->translation->arena;
	struct writer writer = { { arena, NULL },
				 sketch,
				 .function = ARENA_NEW(arena, struct function) };
	writer.function->name = arena_printf(arena, "__%s_%s", verb, sketch->statistic->name);
	writer.function->location = sketch->statistic->location;
	writer.function->type = TYPE_LONG;
	writer.function->body = build_block(writer.builder, NULL);
	for (size_t index = 0; index < place->operands.count; index++) {
		struct expression *key = operand(place, index);
		if (key->kind != EXPRESSION_WILDCARD)
			key = build_variable(writer.builder,
					     declare(&writer, &writer.function->parameters,
						     arena_printf(arena, "key%zu", index + 1),
						     sketch->statistic->key_types[index]));
		VECTOR_PUSH(arena, writer.keys, key);
	}
	VECTOR_PUSH(arena, expansion->made, writer.function);
	return writer;
}

static void add(struct writer *writer, struct statement *statement)
{
	VECTOR_PUSH(writer->builder.arena, writer->function->body->statements, statement);
}

static struct statement *evaluation(struct writer *writer, struct expression *expression)
{
	return build_statement(writer->builder, STATEMENT_EXPRESSION, expression);
}

static struct expression *update(struct writer *writer, struct expression *place,
				 enum operation operation, struct expression *value)
{
	struct expression *assignment = build_assignment(writer->builder, place, value);
	assignment->operation = operation;
	return assignment;
}

/* A new local that starts as VALUE. */
static struct variable *let(struct writer *writer, const char *name, struct expression *value)
{
	struct variable *local = declare(writer, &writer->function->locals, name, TYPE_LONG);
	add(writer, evaluation(writer, update(writer, GET(local), OPERATOR_NONE, value)));
	return local;
}

static void return_if(struct writer *writer, struct expression *condition, struct expression *value)
{
	struct statement *leave = build_statement(writer->builder, STATEMENT_RETURN, value);
	add(writer, condition ? build_if(writer->builder, condition, leave, NULL) : leave);
}

/* for (; CONDITION; COUNTER += 1) BODY */
static void count_up(struct writer *writer, struct variable *counter, struct expression *condition,
		     struct statement *body)
{
	struct statement *loop = build_statement(writer->builder, STATEMENT_LOOP, condition);
	loop->step = update(writer, GET(counter), OPERATOR_ADD, NUMBER(1));
	loop->body = body;
	add(writer, loop);
}

/* The statistic, or with a NUMBER its page. */
static struct expression *place_of(struct writer *writer, struct expression *number)
{
	struct arena *arena = writer->builder.arena;
	struct expression *place = GET(number ? writer->sketch->pages : writer->sketch->statistic);
	VECTOR_EACH (key, writer->keys)
		VECTOR_PUSH(arena, place->operands, copy_expression(arena, *key));
	if (number)
		VECTOR_PUSH(arena, place->operands, number);
	if (place->operands.count)
		place->kind = EXPRESSION_ELEMENT;
	return place;
}

/* Buckets rise with their values.  Those of negative values mirror the others, bit for bit. */
static struct expression *bucket_of(struct writer *writer, struct variable *value)
{
	struct variable *sign = let(writer, "sign", APPLY(GET(value), SHIFT_RIGHT, NUMBER(63)));
	struct variable *size = let(writer, "size", APPLY(GET(value), BIT_XOR, GET(sign)));
	struct variable *shift = let(writer, "shift", NUMBER(0));
	for (int step = 32; step; step /= 2) {
		struct expression *rest =
			APPLY(GET(size), SHIFT_RIGHT, APPLY(GET(shift), ADD, NUMBER(step)));
		struct expression *is_large = APPLY(APPLY(NUMBER(PAGE_BUCKETS - 1), SUBTRACT, rest),
						    SHIFT_RIGHT, NUMBER(63));
		add(writer, evaluation(writer, update(writer, GET(shift), OPERATOR_ADD,
						      APPLY(is_large, BIT_AND, NUMBER(step)))));
	}
	return APPLY(APPLY(APPLY(GET(shift), SHIFT_LEFT, NUMBER(PAGE_BITS)), ADD,
			   APPLY(GET(size), SHIFT_RIGHT, GET(shift))),
		     BIT_XOR, GET(sign));
}

static struct expression *middle_of(struct writer *writer, struct variable *bucket)
{
	struct variable *sign = let(writer, "sign", APPLY(GET(bucket), SHIFT_RIGHT, NUMBER(63)));
	struct variable *size = let(writer, "size", APPLY(GET(bucket), BIT_XOR, GET(sign)));
	struct variable *shift =
		let(writer, "shift",
		    APPLY(APPLY(GET(size), SHIFT_RIGHT, NUMBER(PAGE_BITS)), SUBTRACT,
			  APPLY(GET(size), GREATER_EQUAL, NUMBER(PAGE_BUCKETS))));
	struct expression *digits =
		APPLY(GET(size), SUBTRACT, APPLY(GET(shift), SHIFT_LEFT, NUMBER(PAGE_BITS)));
	struct expression *half =
		APPLY(APPLY(NUMBER(1), SHIFT_LEFT, GET(shift)), SHIFT_RIGHT, NUMBER(1));
	return APPLY(APPLY(APPLY(digits, SHIFT_LEFT, GET(shift)), ADD, half), BIT_XOR, GET(sign));
}

static struct variable *page_of(struct writer *writer, const char *name, struct variable *value)
{
	return let(writer, name, APPLY(bucket_of(writer, value), SHIFT_RIGHT, NUMBER(PAGE_BITS)));
}

static struct function *write_adder(struct writer *writer)
{
	struct variable *value = parameter(writer, "value");
	struct variable *bucket = let(writer, "bucket", bucket_of(writer, value));
	add(writer, evaluation(writer, update(writer, place_of(writer, NULL), OPERATOR_ACCUMULATE,
					      GET(value))));
	struct expression *page =
		place_of(writer, APPLY(GET(bucket), SHIFT_RIGHT, NUMBER(PAGE_BITS)));
	add(writer,
	    evaluation(writer, update(writer, page, OPERATOR_ACCUMULATE,
				      APPLY(GET(bucket), BIT_AND, NUMBER(PAGE_BUCKETS - 1)))));
	return_if(writer, NULL, GET(value));
	return writer->function;
}

/* COUNT * PART / WHOLE, rounded up, without a product that could overflow. */
static struct variable *rank_of(struct writer *writer, struct variable *count,
				struct variable *part, struct variable *whole)
{
	struct expression *is_wrong = APPLY(
		APPLY(APPLY(GET(part), LESS, NUMBER(0)), OR, APPLY(GET(part), GREATER, GET(whole))),
		OR,
		APPLY(APPLY(GET(whole), LESS, NUMBER(1)), OR,
		      APPLY(GET(whole), GREATER, NUMBER(INT32_MAX))));
	struct expression *error =
		build_intrinsic(writer->builder, "error",
				build_string(writer->builder, "percentile out of range"), NULL);
	add(writer, build_if(writer->builder, is_wrong, evaluation(writer, error), NULL));
	struct expression *rest =
		APPLY(APPLY(APPLY(GET(count), MODULO, GET(whole)), MULTIPLY, GET(part)), ADD,
		      APPLY(GET(whole), SUBTRACT, NUMBER(1)));
	return let(writer, "rank",
		   APPLY(APPLY(APPLY(GET(count), DIVIDE, GET(whole)), MULTIPLY, GET(part)), ADD,
			 APPLY(rest, DIVIDE, GET(whole))));
}

/* Moves COUNTER up to LAST at most, past the counts that lie wholly below RANK. */
static void pass_over(struct writer *writer, struct variable *counter, struct expression *last,
		      struct expression *count, struct variable *rank)
{
	struct variable *passed = let(writer, "passed", NUMBER(0));
	count_up(writer, counter,
		 APPLY(APPLY(GET(counter), LESS, last), AND,
		       APPLY(update(writer, GET(passed), OPERATOR_NONE, count), LESS, GET(rank))),
		 evaluation(writer, update(writer, GET(rank), OPERATOR_SUBTRACT, GET(passed))));
}

static struct function *write_reader(struct writer *writer)
{
	struct variable *part = parameter(writer, "part"), *whole = parameter(writer, "whole");
	struct variable *least = let(writer, "least", EXTRACT(MINIMUM, place_of(writer, NULL)));
	struct variable *most = let(writer, "most", EXTRACT(MAXIMUM, place_of(writer, NULL)));
	struct variable *count = let(writer, "count", EXTRACT(COUNT, place_of(writer, NULL)));
	struct variable *rank = rank_of(writer, count, part, whole);
	return_if(writer, APPLY(GET(rank), LESS_EQUAL, NUMBER(1)), GET(least));
	return_if(writer, APPLY(GET(rank), EQUAL, GET(count)), GET(most));

	struct variable *page = page_of(writer, "page", least),
			*last = page_of(writer, "last", most);
	pass_over(writer, page, GET(last), EXTRACT(COUNT, place_of(writer, GET(page))), rank);
	struct variable *slot = let(writer, "slot", NUMBER(0));
	struct expression *histogram =
		build_expression(writer->builder, EXPRESSION_HISTOGRAM, TYPE_VOID,
				 place_of(writer, GET(page)), NULL);
	histogram->shape = &page_shape;
	pass_over(writer, slot, NUMBER(PAGE_BUCKETS - 1),
		  build_expression(writer->builder, EXPRESSION_BUCKET, TYPE_LONG, histogram,
				   APPLY(GET(slot), ADD, NUMBER(1)), NULL),
		  rank);

	struct variable *bucket =
		let(writer, "bucket",
		    APPLY(APPLY(GET(page), SHIFT_LEFT, NUMBER(PAGE_BITS)), ADD, GET(slot)));
	struct variable *middle = let(writer, "middle", middle_of(writer, bucket));
	return_if(writer, APPLY(GET(middle), LESS, GET(least)), GET(least));
	return_if(writer, APPLY(GET(middle), GREATER, GET(most)), GET(most));
	return_if(writer, NULL, GET(middle));
	return writer->function;
}

static struct statement *deletion(struct writer *writer, struct expression *page)
{
	return build_statement(writer->builder, STATEMENT_DELETE, place_of(writer, page));
}

/* A wildcard searches the whole array, so one statistic's pages are deleted by their numbers. */
static struct function *write_deleter(struct writer *writer)
{
	if (writer->function->parameters.count < writer->keys.count) {
		add(writer, deletion(writer, build_expression(writer->builder, EXPRESSION_WILDCARD,
							      TYPE_LONG, NULL)));
	} else {
		return_if(writer, APPLY(EXTRACT(COUNT, place_of(writer, NULL)), EQUAL, NUMBER(0)),
			  NUMBER(0));
		struct variable *page =
			page_of(writer, "page",
				let(writer, "least", EXTRACT(MINIMUM, place_of(writer, NULL))));
		struct variable *last =
			page_of(writer, "last",
				let(writer, "most", EXTRACT(MAXIMUM, place_of(writer, NULL))));
		count_up(writer, page, APPLY(GET(page), LESS_EQUAL, GET(last)),
			 deletion(writer, GET(page)));
	}
	add(writer, deletion(writer, NULL));
	return writer->function;
}

static struct variable *declare_pages(struct translation *translation,
				      const struct variable *statistic)
{
	struct arena *arena = translation->arena;
	struct variable *pages =
		variable_create((struct builder){ arena, statistic->location },
				arena_printf(arena, "__percentiles_%s", statistic->name));
	pages->type = TYPE_STATISTIC;
	pages->is_global = pages->is_private = pages->is_sparse = true;
	pages->histogram = &page_shape;
	memcpy(pages->key_types, statistic->key_types, sizeof(pages->key_types));
	pages->key_types[statistic->key_count] = TYPE_LONG;
	pages->key_count = statistic->key_count + 1;

	int64_t count = !statistic->key_count      ? 1
			: statistic->declared_size ? statistic->declared_size
						   : translation->settings->limits.map_entries;
	int64_t size =
		count * USUAL_PAGES > PLENTY_OF_PAGES ? count * USUAL_PAGES : PLENTY_OF_PAGES;
	size = size < count * MOST_PAGES ? size : count * MOST_PAGES;
	pages->declared_size = MIN(size, INT32_MAX);
	VECTOR_PUSH(arena, translation->globals, pages);
	return pages;
}

static bool is_percentile(const struct expression *expression)
{
	return expression->kind == EXPRESSION_EXTRACT &&
	       expression->extractor == EXTRACT_PERCENTILE;
}

static bool make_sketch(struct expression *expression, void *data)
{
	struct expansion *expansion = data;
	struct translation *translation = expansion->translation;
	if (!is_percentile(expression))
		return true;
	const struct expression *place = operand(expression, 0);
	if (table_find_pointer(&expansion->sketches, place->variable))
		return true;
	struct sketch *sketch = ARENA_NEW(translation->arena, struct sketch);
	*table_insert_pointer(translation->arena, &expansion->sketches, place->variable) = sketch;
	sketch->statistic = place->variable;
	sketch->pages = declare_pages(translation, place->variable);
	struct writer adder = begin_function(expansion, sketch, "add_to", place);
	sketch->adder = write_adder(&adder);
	struct writer reader = begin_function(expansion, sketch, "percentile_of", place);
	sketch->reader = write_reader(&reader);
	return true;
}

/* Makes USE, whose first operand is a place, a call with that one's keys and its other operands. */
static void make_call(struct arena *arena, struct expression *use, struct function *function)
{
	struct expression call = { EXPRESSION_CALL, TYPE_LONG, .location = use->location,
				   .text = function->name, .function = function };
	VECTOR_EACH (key, operand(use, 0)->operands)
		if ((*key)->kind != EXPRESSION_WILDCARD)
			VECTOR_PUSH(arena, call.operands, *key);
	for (size_t index = 1; index < use->operands.count; index++)
		VECTOR_PUSH(arena, call.operands, operand(use, index));
	*use = call;
}

static bool rewrite_expression(struct expression *expression, void *data)
{
	struct expansion *expansion = data;
	struct builder builder = { expansion->translation->arena, expression->location };
	bool reads = is_percentile(expression);
	if (!reads &&
	    (expression->kind != EXPRESSION_ASSIGN || expression->operation != OPERATOR_ACCUMULATE))
		return true;
	const struct sketch *sketch =
		table_find_pointer(&expansion->sketches, operand(expression, 0)->variable);
	if (reads && expression->operands.count == 2)
		VECTOR_PUSH(builder.arena, expression->operands, build_number(builder, 100));
	if (sketch)
		make_call(builder.arena, expression, reads ? sketch->reader : sketch->adder);
	return true;
}

static bool rewrite_statement(struct statement *statement, void *data)
{
	struct expansion *expansion = data;
	struct builder builder = { expansion->translation->arena, statement->location };
	struct expression *place = statement->expression;
	const struct sketch *sketch =
		statement->kind == STATEMENT_DELETE
			? table_find_pointer(&expansion->sketches, place->variable)
			: NULL;
	if (!sketch)
		return true;
	if (!place->operands.count) {
		*statement =
			*build_block(builder, build_statement(builder, STATEMENT_DELETE, place),
				     build_statement(builder, STATEMENT_DELETE,
						     build_variable(builder, sketch->pages)),
				     NULL);
		return false;
	}
	struct writer deleter = begin_function(expansion, sketch, "delete_from", place);
	struct expression *call =
		build_expression(builder, EXPRESSION_CALL, TYPE_LONG, place, NULL);
	make_call(builder.arena, call, write_deleter(&deleter));
	*statement = *build_statement(builder, STATEMENT_EXPRESSION, call);
	return true;
}

static void visit_script(const struct translation *translation, const struct visitor *visitor)
{
	VECTOR_EACH (handler, translation->handlers)
		visit_statement((*handler)->body, visitor);
	VECTOR_EACH (function, translation->functions)
		visit_statement((*function)->body, visitor);
}

void expand_percentiles(struct translation *translation)
{
	struct expansion expansion = { .translation = translation };
	visit_script(translation, &(struct visitor){ make_sketch, NULL, &expansion });
	if (!expansion.made.count)
		return;
	visit_script(translation,
		     &(struct visitor){ rewrite_expression, rewrite_statement, &expansion });
	VECTOR_EACH (function, expansion.made)
		VECTOR_PUSH(translation->arena, translation->functions, *function);
}
