/* compile.c - from a pattern to the automaton of common/module/regex_program.h.
 * Thompson's construction gives a graph with empty moves.  Each state's edges are then the paths
 * through those moves, found depth first, which is the order of preference. */
#include "common/base/table.h"
#include "translator/regex/pattern.h"
#include "translator/regex/regex.h"

#include <stdbool.h>

enum {
	MOST_NODES = 4096,
	MOST_EXPANSIONS = 16 * MOST_NODES,
};

enum node_kind {
	NODE_TAKE,
	NODE_ACCEPT,
	NODE_FORK, /* prefers `next` to `other` */
	NODE_PASS, /* adds `path` to the path that crosses it */
};

struct path {
	unsigned conditions; /* EDGE_AT_START and EDGE_AT_END */
	struct regex_tags tags;
};

struct node {
	enum node_kind kind;
	struct node *next, *other;
	const struct byte_set *set;
	struct path path;
	size_t visits[(EDGE_AT_START | EDGE_AT_END) + 1]; /* the last state to come by, plus one */
	bool is_state;
	size_t first_edge;
};

struct edge {
	struct path path;
	struct node *end;
	bool is_last;
};

struct compiler {
	struct arena *arena;
	size_t nodes, expansions;
	VECTOR(struct node *) states;
	VECTOR(struct edge) edges;
	VECTOR(union regex_cell) cells;
	struct table shared_cells; /* contents -> index */
};

static bool is_too_large(const struct compiler *compiler)
{
	return compiler->nodes > MOST_NODES || compiler->expansions > MOST_EXPANSIONS ||
	       compiler->states.count > REGEX_STATES || compiler->edges.count >= REGEX_CELLS ||
	       compiler->cells.count > REGEX_CELLS;
}

static struct node *new_node(struct compiler *compiler, struct node node)
{
	compiler->nodes++;
	struct node *copy = ARENA_NEW(compiler->arena, struct node);
	*copy = node;
	return copy;
}

static struct node *new_fork(struct compiler *compiler, struct node *next, struct node *other)
{
	return new_node(compiler, (struct node){ .kind = NODE_FORK, .next = next, .other = other });
}

static struct node *new_pass(struct compiler *compiler, struct path path, struct node *next)
{
	return new_node(compiler, (struct node){ .kind = NODE_PASS, .next = next, .path = path });
}

static struct node *expand(struct compiler *compiler, const struct pattern *pattern,
			   struct node *next);

static struct node *expand_repeat(struct compiler *compiler, const struct pattern *repeat,
				  struct node *next)
{
	const struct pattern *body = repeat->parts.items[0];
	struct node *entry = next;
	int required = repeat->least;
	if (repeat->most == REPEAT_ENDLESS) {
		struct node *again = new_fork(compiler, NULL, next);
		again->next = expand(compiler, body, again);
		entry = required ? again->next : again;
		required--;
	}
	for (int count = repeat->least; count < repeat->most && !is_too_large(compiler); count++)
		entry = new_fork(compiler, expand(compiler, body, entry), next);
	for (; required > 0 && !is_too_large(compiler); required--)
		entry = expand(compiler, body, entry);
	return entry;
}

static struct node *expand_parts(struct compiler *compiler, const struct pattern *pattern,
				 struct node *next)
{
	struct node *entry = next;
	for (size_t index = pattern->parts.count; index-- && !is_too_large(compiler);) {
		const struct pattern *part = pattern->parts.items[index];
		if (pattern->kind == PATTERN_SEQUENCE || index + 1 == pattern->parts.count)
			entry = expand(compiler, part, entry);
		else
			entry = new_fork(compiler, expand(compiler, part, next), entry);
	}
	return entry;
}

/* Returns the entry of a graph that matches PATTERN and then goes to NEXT. */
static struct node *expand(struct compiler *compiler, const struct pattern *pattern,
			   struct node *next)
{
	uint32_t group = 1U << pattern->group;
	compiler->expansions++;
	switch (pattern->kind) {
	case PATTERN_BYTES:
		return new_node(
			compiler,
			(struct node){ .kind = NODE_TAKE, .next = next, .set = &pattern->set });
	case PATTERN_START:
		return new_pass(compiler, (struct path){ .conditions = EDGE_AT_START }, next);
	case PATTERN_END:
		return new_pass(compiler, (struct path){ .conditions = EDGE_AT_END }, next);
	case PATTERN_REPEAT:
		return expand_repeat(compiler, pattern, next);
	case PATTERN_GROUP:
		next = new_pass(compiler, (struct path){ .tags.closed = group }, next);
		return new_pass(compiler, (struct path){ .tags.opened = group },
				expand(compiler, pattern->parts.items[0], next));
	default:
		return expand_parts(compiler, pattern, next);
	}
}

static void add_state(struct compiler *compiler, struct node *node)
{
	if (!node->is_state)
		VECTOR_PUSH(compiler->arena, compiler->states, node);
	node->is_state = true;
}

/* Adds to STATE an edge for each way on from NODE. */
static void explore(struct compiler *compiler, size_t state, struct node *node, struct path path)
{
	while (node->visits[path.conditions] != state + 1) {
		node->visits[path.conditions] = state + 1;
		if (node->kind == NODE_FORK) {
			explore(compiler, state, node->next, path);
			node = node->other;
		} else if (node->kind == NODE_PASS) {
			/* As in SystemTap, `$` takes the NUL: even in "", no start follows it. */
			if ((path.conditions & EDGE_AT_END) &&
			    (node->path.conditions & EDGE_AT_START))
				return;
			path.conditions |= node->path.conditions;
			path.tags.opened |= node->path.tags.opened;
			path.tags.closed |= node->path.tags.closed;
			node = node->next;
		} else {
			VECTOR_PUSH(compiler->arena, compiler->edges,
				    (struct edge){ path, node, false });
			if (node->kind == NODE_TAKE)
				add_state(compiler, node->next);
		}
	}
}

static void find_edges(struct compiler *compiler, struct node *start)
{
	add_state(compiler, start);
	for (size_t state = 0; state < compiler->states.count && !is_too_large(compiler); state++) {
		struct node *node = compiler->states.items[state];
		node->first_edge = compiler->edges.count;
		explore(compiler, state, node, (struct path){ 0 });
		/* A state needs an edge, if only one that takes the NUL, which no text has. */
		if (compiler->edges.count == node->first_edge)
			VECTOR_PUSH(compiler->arena, compiler->edges, (struct edge){ .end = NULL });
		VECTOR_LAST(compiler->edges).is_last = true;
	}
}

/* The index of cells with these contents, added unless there are some already. */
static uint16_t share_cells(struct compiler *compiler, const void *contents, size_t size)
{
	void **index = table_insert(compiler->arena, &compiler->shared_cells, contents, size);
	if (!*index) {
		*index = (void *)compiler->cells.count;
		for (size_t offset = 0; offset < size; offset += sizeof(union regex_cell)) {
			union regex_cell cell;
			memcpy(&cell, (const char *)contents + offset, sizeof(cell));
			VECTOR_PUSH(compiler->arena, compiler->cells, cell);
		}
	}
	return (uint16_t)(uintptr_t)*index;
}

/* Returns -1 unless SET has exactly one byte. */
static int only_byte(const struct byte_set *set)
{
	int count = 0, byte = 0;
	for (int index = 0; index < REGEX_SET_CELLS; index++) {
		count += __builtin_popcountll(set->words[index]);
		if (set->words[index])
			byte = 64 * index + __builtin_ctzll(set->words[index]);
	}
	return count == 1 ? byte : -1;
}

static struct regex_edge encode_edge(struct compiler *compiler, const struct edge *edge)
{
	struct regex_edge encoded = { .flags = edge->path.conditions |
					       (edge->is_last ? EDGE_LAST : 0) };
	if (!edge->end)
		return encoded;
	if (edge->path.tags.opened || edge->path.tags.closed)
		encoded.tags = share_cells(compiler, &edge->path.tags, sizeof(edge->path.tags));
	if (edge->end->kind == NODE_ACCEPT) {
		encoded.flags |= EDGE_ACCEPTS;
		return encoded;
	}
	encoded.target = (uint16_t)(REGEX_START + edge->end->next->first_edge);
	int byte = only_byte(edge->end->set);
	if (byte >= 0) {
		encoded.takes = (uint16_t)byte;
	} else {
		encoded.flags |= EDGE_TAKES_SET;
		encoded.takes = share_cells(compiler, edge->end->set, sizeof(struct byte_set));
	}
	return encoded;
}

static bool is_anchored(const struct compiler *compiler)
{
	for (const struct edge *edge = compiler->edges.items;; edge++) {
		if (!(edge->path.conditions & EDGE_AT_START))
			return false;
		if (edge->is_last)
			return true;
	}
}

static void encode(struct compiler *compiler, unsigned group_count)
{
	union regex_cell first = { .header = { group_count, is_anchored(compiler) } };
	for (size_t index = 0; index < REGEX_START + compiler->edges.count; index++)
		VECTOR_PUSH(compiler->arena, compiler->cells, first);
	for (size_t index = 0; index < compiler->edges.count; index++) {
		struct regex_edge edge = encode_edge(compiler, &compiler->edges.items[index]);
		compiler->cells.items[REGEX_START + index].edge = edge;
	}
}

const char *regex_compile(struct arena *arena, const char *pattern, struct regex_program *program)
{
	struct pattern *tree;
	unsigned group_count;
	const char *fault = pattern_parse(arena, pattern, &tree, &group_count);
	if (fault)
		return fault;

	struct compiler compiler = { .arena = arena };
	struct node *accept = new_node(&compiler, (struct node){ .kind = NODE_ACCEPT });
	find_edges(&compiler, expand(&compiler, tree, accept));
	if (!is_too_large(&compiler))
		encode(&compiler, group_count);
	if (is_too_large(&compiler))
		return "the pattern is too large once its repeats are written out";
	*program = (struct regex_program){
		compiler.cells.items,
		compiler.cells.count * sizeof(union regex_cell),
	};
	return NULL;
}
