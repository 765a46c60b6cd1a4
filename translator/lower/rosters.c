/* rosters.c - keeping, sorting and following the order of an array's elements in the kernel.
 *
 * The stamps in the elements say what the order is.  A roster only makes it quick to follow, at a
 * cost that depends on the elements and not on the array's capacity.  Deleting leaves a hole in it,
 * and inserting may overrun it.  The next user closes the holes, or lists the whole map afresh.
 * An overrun takes as many insertions as the array can hold, which pay for that. */
#include "translator/lower/rosters.h"
#include "translator/analysis/uses.h"
#include "translator/lower/calls.h"
#include "translator/lower/hash_maps.h"
#include "translator/lower/locks.h"
#include "translator/lower/program.h"
#include "translator/lower/statistics.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"

#define ENTRY_KEY(entry) displaced(entry, 8)
#define ITEM_FIELD(item, field) displaced(item, offsetof(struct sort_item, field))

/* What a walk's callback shares with its caller.  Walks do not nest, so a program needs one. */
struct walk_words {
	uint64_t cursor, end, generation;
	uint64_t output; /* the next position that it writes to */
	uint64_t item;   /* the next entry of the map `sorting` */
	uint64_t stamp;  /* the next to give */
	uint64_t is_over;
};

enum purpose {
	PURPOSE_TIDY,
	PURPOSE_REORDER,
	PURPOSE_RELIST,
	PURPOSE_COPY,
	PURPOSE_NEXT,
	PURPOSE_DELETE_ALL,
	PURPOSE_DELETE_FIRST,
	PURPOSE_REPEAT,
};

/* What is sorted by: a key or the value, as in struct foreach_loop; or else the stamps. */
enum {
	COLUMN_STAMP = -1
};
struct criterion {
	int column;
	enum extractor extractor;
	bool descends;
};

static struct operand walk_word(struct lowering *lowering, size_t offset)
{
	if (!lowering->walk_words.kind)
		lowering->walk_words =
			ir_allocate_in(lowering->ir, AREA_FIXED, sizeof(struct walk_words));
	return displaced(lowering->walk_words, (int64_t)offset);
}
#define WORD(field) walk_word(lowering, offsetof(struct walk_words, field))

/* Adds one to the word at ADDRESS, and returns what it held. */
static struct operand advance(struct ir *ir, struct operand address)
{
	struct operand old = ir_load(ir, 8, address);
	ir_store(ir, 8, address, ir_with(ir, BPF_ADD, old, 1));
	return old;
}

static struct operand state_of(struct lowering *lowering, const struct place *array,
			       const struct module_roster *roster)
{
	struct operand first =
		displaced(indexed_operand(OPERAND_VALUE, MAP_GLOBALS), roster->state_offset);
	return ir_index(lowering->ir, first, current_generation(lowering, array->global), 1,
			number_operand(sizeof(struct roster_state)));
}

struct operand roster_state(struct lowering *lowering, const struct place *array,
			    enum roster_kind kind)
{
	return state_of(lowering, array, &array->global->rosters[kind]);
}

/* It cannot fail, but the verifier wants somewhere to go if it does. */
static struct operand look_up(struct ir *ir, uint32_t map, struct operand index,
			      struct ir_block *failed)
{
	ir_store(ir, 8, stack_operand(STACK_WORD), index);
	struct operand value =
		IR_HELPER(ir, BPF_FUNC_map_lookup_elem, indexed_operand(OPERAND_MAP, map),
			  stack_operand(STACK_WORD));
	ir_jump_if(ir, BPF_JEQ, value, ZERO, failed);
	return value;
}

/* A loop's own copy has no generations, and its stamps say nothing. */
static bool is_copy(const struct module_roster *roster)
{
	return roster->stamp_offset == MODULE_NONE;
}

static struct operand entry_at(struct lowering *lowering, const struct place *array,
			       const struct module_roster *roster, struct operand position,
			       struct ir_block *failed)
{
	struct ir *ir = lowering->ir;
	struct operand start = is_copy(roster) ? ZERO : current_generation(lowering, array->global);
	return look_up(ir, roster->map,
		       ir_arithmetic(ir, BPF_ADD, ir_with(ir, BPF_MUL, start, roster->length),
				     ir_with(ir, BPF_MOD, position, roster->length)),
		       failed);
}

static void write_entry(struct lowering *lowering, const struct place *array,
			const struct module_roster *roster, struct operand position,
			struct operand stamp, struct operand key)
{
	struct ir_block *after = ir_new_block(lowering->ir);
	struct operand entry = entry_at(lowering, array, roster, position, after);
	ir_store(lowering->ir, 8, entry, stamp);
	copy_memory(lowering, ENTRY_KEY(entry), key, array->global->key_size);
	ir_start(lowering->ir, after);
}

void stamp_element(struct lowering *lowering, const struct place *array, struct operand value,
		   struct operand stamp)
{
	const struct module_global *global = array->global;
	ir_store(lowering->ir, 8, displaced(value, global->stamp_offset), stamp);
	if (has_two_stamps(global))
		ir_store(lowering->ir, 8,
			 displaced(value, global->rosters[ROSTER_ORDER].stamp_offset), stamp);
}

static void enrol(struct lowering *lowering, const struct place *element,
		  const struct module_roster *roster, struct operand stamp)
{
	struct operand tail = ROSTER_FIELD(state_of(lowering, element, roster), tail);
	write_entry(lowering, element, roster, ir_fetch_add(lowering->ir, tail, number_operand(1)),
		    stamp, element->key);
}

void enrol_element(struct lowering *lowering, const struct place *element, struct operand stamp)
{
	for (enum roster_kind kind = 0; kind < ROSTER_COUNT; kind++)
		if (element->global->rosters[kind].length)
			enrol(lowering, element, &element->global->rosters[kind], stamp);
}

void put_last(struct lowering *lowering, const struct place *element, struct operand value)
{
	const struct module_roster *roster = &element->global->rosters[ROSTER_ORDER];
	struct operand stamp = take_stamps(lowering->ir, number_operand(1));
	ir_store(lowering->ir, 8, displaced(value, roster->stamp_offset), stamp);
	enrol(lowering, element, roster, stamp);
	note_deletion(lowering, element);
}

void note_deletion(struct lowering *lowering, const struct place *array)
{
	if (array->global->rosters[ROSTER_ORDER].length)
		ir_store(lowering->ir, 8,
			 ROSTER_FIELD(roster_state(lowering, array, ROSTER_ORDER), has_holes),
			 number_operand(1));
}

/* A callback of bpf_loop(), for the positions from the word `cursor` up to `end`. */
struct walk {
	const struct place *array;
	const struct module_roster *roster;
	struct callback callback;
	struct operand outer_generation;
	struct ir_block *stop;
	struct operand position, entry, element;
};

static void set_range(struct lowering *lowering, struct operand cursor, struct operand end)
{
	ir_store(lowering->ir, 8, WORD(cursor), cursor);
	ir_store(lowering->ir, 8, WORD(end), end);
}

/* Returns the first position. */
static struct operand set_whole_range(struct lowering *lowering, const struct place *array,
				      const struct module_roster *roster)
{
	struct operand state = state_of(lowering, array, roster);
	struct operand head = ir_load(lowering->ir, 8, ROSTER_FIELD(state, head));
	set_range(lowering, head, ir_load(lowering->ir, 8, ROSTER_FIELD(state, tail)));
	return head;
}

/* A callback cannot see its caller's registers, so the generation goes there by a word. */
static struct operand pass_generation(struct lowering *lowering)
{
	struct operand outer = lowering->generation;
	if (outer.kind == OPERAND_REGISTER) {
		ir_store(lowering->ir, 8, WORD(generation), outer);
		lowering->generation = WORD(generation);
	}
	return outer;
}

/* DETAILS, or NULL, are whatever else the code of the callback depends on. */
static struct walk begin_walk(struct lowering *lowering, const struct place *array,
			      const struct module_roster *roster, enum purpose purpose,
			      const struct operand details[3])
{
	struct ir *ir = lowering->ir;
	struct walk walk = { array, roster, .stop = ir_new_block(ir) };
	walk.outer_generation = pass_generation(lowering);
	struct operand identity[5] = { indexed_operand(OPERAND_MAP, roster->map),
				       number_operand(purpose) };
	if (details)
		memcpy(identity + 2, details, 3 * sizeof(*details));
	walk.callback = begin_callback(lowering, "walk", identity, sizeof(identity));
	ir_set_frame(ir, ir_load_pointer(ir, ir_parameter(ir, 2)));
	ir_jump_if(ir, BPF_JEQ, ir_load(ir, 8, WORD(cursor)), ir_load(ir, 8, WORD(end)), walk.stop);
	walk.position = advance(ir, WORD(cursor));
	return walk;
}

/* Goes on only with an entry that is no hole. */
static void visit_entry(struct lowering *lowering, struct walk *walk, struct operand position)
{
	struct ir *ir = lowering->ir;
	walk->entry = entry_at(lowering, walk->array, walk->roster, position, walk->stop);
	walk->element = call_on_map(lowering, walk->array->global, BPF_FUNC_map_lookup_elem,
				    ENTRY_KEY(walk->entry), NO_OPERAND, NO_OPERAND);
	ir_jump_if(ir, BPF_JEQ, walk->element, ZERO, walk->callback.next);
	if (!is_copy(walk->roster))
		ir_jump_if(ir, BPF_JNE, ir_load(ir, 8, walk->entry),
			   ir_load(ir, 8, displaced(walk->element, walk->roster->stamp_offset)),
			   walk->callback.next);
}

static struct operand run_loop(struct ir *ir, struct operand callback)
{
	return IR_HELPER(ir, BPF_FUNC_loop, number_operand(LONGEST_LOOP), callback,
			 stack_operand(STACK_LINK), ZERO);
}

/* Returns a callback that runs the loop of STEP until that stops by itself. */
static struct operand repeat(struct lowering *lowering, struct operand step)
{
	struct ir *ir = lowering->ir;
	const struct operand identity[] = { step, number_operand(PURPOSE_REPEAT) };
	struct callback callback = begin_callback(lowering, "repeat", identity, sizeof(identity));
	ir_set_frame(ir, ir_load_pointer(ir, ir_parameter(ir, 2)));
	ir_store(ir, 8, stack_operand(STACK_LINK), indexed_operand(OPERAND_FRAME, AREA_FIXED));
	run_loop(ir, step);
	ir_jump_if(ir, BPF_JEQ, ir_load(ir, 8, WORD(is_over)), ZERO, callback.next);
	ir_end(ir, IR_EXIT, number_operand(1), NULL, NULL);
	return end_callback(lowering, &callback);
}

static void end_walk(struct lowering *lowering, const struct walk *walk)
{
	struct ir *ir = lowering->ir;
	bool is_long = walk->roster->length >= LONGEST_LOOP;
	ir_jump(ir, walk->callback.next);
	ir_start(ir, walk->stop);
	if (is_long)
		ir_store(ir, 8, WORD(is_over), number_operand(1));
	ir_end(ir, IR_EXIT, number_operand(1), NULL, NULL);
	struct operand step = end_callback(lowering, &walk->callback);
	lowering->generation = walk->outer_generation;
	if (is_long)
		ir_store(ir, 8, WORD(is_over), ZERO);
	run_loop(ir, is_long ? repeat(lowering, step) : step);
}

/* The first entry of the map `sorting` that is the array's own. */
static struct operand sorting_space(struct lowering *lowering, const struct place *array)
{
	struct generator *generator = lowering->generator;
	const struct module_global *global = array->global;
	uint32_t map = library_map(generator, "sorting"), size = 2 * global->capacity;
	void **known = table_insert_pointer(generator->arena, &generator->sorting_spaces, global);
	if (!*known) {
		uint32_t *entries = &generator->module->maps.items[map].entries;
		*known =
			arena_copy(generator->arena, &(uint32_t){ *entries - 1 }, sizeof(uint32_t));
		uint64_t wanted = *entries + (uint64_t)size * generation_count(global);
		*entries = wanted < UINT32_MAX ? (uint32_t)wanted : UINT32_MAX;
	}
	return ir_with(lowering->ir, BPF_ADD,
		       ir_with(lowering->ir, BPF_MUL, current_generation(lowering, global), size),
		       *(uint32_t *)*known);
}

static struct operand next_item(struct lowering *lowering, const struct walk *walk)
{
	return look_up(lowering->ir, library_map(lowering->generator, "sorting"),
		       advance(lowering->ir, WORD(item)), walk->stop);
}

static bool is_by_text(const struct module_global *global, const struct criterion *criterion)
{
	if (criterion->column == COLUMN_STAMP)
		return false;
	return (criterion->column ? global->keys[criterion->column - 1].type : global->type) ==
	       MODULE_STRING;
}

/* POSITION is where the entry has moved to. */
static void add_item(struct lowering *lowering, const struct walk *walk,
		     const struct criterion *criterion, struct operand position)
{
	struct ir *ir = lowering->ir;
	const struct module_global *global = walk->array->global;
	struct operand field = walk->element;
	if (criterion->column) {
		field = entry_at(lowering, walk->array, walk->roster, position, walk->stop);
		if (criterion->column != COLUMN_STAMP)
			field = displaced(ENTRY_KEY(field),
					  global->keys[criterion->column - 1].offset);
	}
	bool is_text = is_by_text(global, criterion);
	if (!criterion->column && global->type == MODULE_STATISTIC)
		field = extract(lowering, global, field, criterion->extractor);
	else if (!is_text)
		field = ir_load(ir, 8, field);
	struct operand item = next_item(lowering, walk);
	ir_store(ir, 8, is_text ? ITEM_FIELD(item, text) : ITEM_FIELD(item, rank), field);
	ir_store(ir, 8, ITEM_FIELD(item, origin), position);
}

/* Closes the holes.  With a CRITERION, it also makes an item of each element. */
static void tidy(struct lowering *lowering, const struct place *array,
		 const struct module_roster *roster, const struct criterion *criterion)
{
	struct ir *ir = lowering->ir;
	ir_store(ir, 8, WORD(output), set_whole_range(lowering, array, roster));
	struct operand details[3] = { 0 };
	if (criterion) {
		details[0] = number_operand(criterion->column);
		details[1] = number_operand(criterion->extractor);
	}
	struct walk walk = begin_walk(lowering, array, roster, PURPOSE_TIDY, details);
	visit_entry(lowering, &walk, walk.position);
	struct operand position = advance(ir, WORD(output));
	struct ir_block *placed = ir_new_block(ir);
	ir_jump_if(ir, BPF_JEQ, position, walk.position, placed);
	write_entry(lowering, array, roster, position, ir_load(ir, 8, walk.entry),
		    ENTRY_KEY(walk.entry));
	ir_start(ir, placed);
	if (criterion)
		add_item(lowering, &walk, criterion, position);
	end_walk(lowering, &walk);

	struct operand state = state_of(lowering, array, roster);
	ir_store(ir, 8, ROSTER_FIELD(state, tail), ir_load(ir, 8, WORD(output)));
	ir_store(ir, 8, ROSTER_FIELD(state, has_holes), ZERO);
}

/* The elements are enrolled again, in order; a tidy roster has room for that.  A sort by stamp
 * keeps the stamps, since an element that is about to be inserted may have drawn its own already.
 */
static void sort(struct lowering *lowering, const struct place *array,
		 const struct module_roster *roster, struct criterion criterion)
{
	struct ir *ir = lowering->ir;
	ir_store(ir, 8, WORD(item), sorting_space(lowering, array));
	tidy(lowering, array, roster, &criterion);
	struct operand first = sorting_space(lowering, array);
	struct operand count = ir_arithmetic(ir, BPF_SUB, ir_load(ir, 8, WORD(item)), first);
	struct operand tail = ir_load(ir, 8, WORD(output));
	set_range(lowering, tail, ir_arithmetic(ir, BPF_ADD, tail, count));
	struct operand state = state_of(lowering, array, roster);
	ir_store(ir, 8, ROSTER_FIELD(state, head), tail);
	ir_store(ir, 8, ROSTER_FIELD(state, tail), ir_load(ir, 8, WORD(end)));
	bool keeps_stamps = criterion.column == COLUMN_STAMP;
	if (!keeps_stamps)
		ir_store(ir, 8, WORD(stamp), take_stamps(ir, count));

	int flags = (is_by_text(array->global, &criterion) ? SORTING_TEXTS : 0) |
		    (criterion.descends ? SORTING_DOWN : 0);
	const struct operand arguments[] = { first, count, number_operand(flags) };
	for (size_t index = 0; index < ARRAY_LENGTH(arguments); index++)
		ir_store(ir, 8,
			 work_field(lowering, offsetof(struct routine_call, arguments) + 8 * index),
			 arguments[index]);
	ir_store(ir, 8, WORD(item),
		 ir_call(ir, (struct ir_instruction){ .routine = "routine_sort",
						      .operands = { work_field(lowering, 0), ZERO,
								    ZERO, ZERO, ZERO } }));

	struct walk walk = begin_walk(lowering, array, roster,
				      keeps_stamps ? PURPOSE_RELIST : PURPOSE_REORDER, NULL);
	visit_entry(lowering, &walk,
		    ir_load(ir, 8, ITEM_FIELD(next_item(lowering, &walk), origin)));
	struct operand stamp = keeps_stamps ? ir_load(ir, 8, walk.entry) : advance(ir, WORD(stamp));
	ir_store(ir, 8, displaced(walk.element, roster->stamp_offset), stamp);
	write_entry(lowering, array, roster, walk.position, stamp, ENTRY_KEY(walk.entry));
	end_walk(lowering, &walk);
}

static void jump_unless_overrun(struct lowering *lowering, const struct place *array,
				const struct module_roster *roster, struct ir_block *target)
{
	struct ir *ir = lowering->ir;
	struct operand state = state_of(lowering, array, roster);
	struct operand used = ir_arithmetic(ir, BPF_SUB, ir_load(ir, 8, ROSTER_FIELD(state, tail)),
					    ir_load(ir, 8, ROSTER_FIELD(state, head)));
	struct ir_block *overrun = ir_new_cold_block(ir);
	ir_branch(ir, BPF_JLE, used, number_operand(roster->length), target, overrun);
	ir_start(ir, overrun);
}

static void empty_roster(struct lowering *lowering, const struct place *array,
			 const struct module_roster *roster)
{
	struct operand state = state_of(lowering, array, roster);
	ir_store(lowering->ir, 8, ROSTER_FIELD(state, head),
		 ir_load(lowering->ir, 8, ROSTER_FIELD(state, tail)));
}

static void mend_if_overrun(struct lowering *lowering, const struct place *array,
			    const struct module_roster *roster)
{
	struct ir *ir = lowering->ir;
	struct ir_block *after = ir_new_block(ir);
	jump_unless_overrun(lowering, array, roster, after);
	empty_roster(lowering, array, roster);
	struct place whole = *array;
	whole.key_mask = 0;
	struct operand outer_generation = pass_generation(lowering);
	struct scan scan = begin_scan(lowering, &whole, indexed_operand(OPERAND_MAP, roster->map));
	write_entry(lowering, array, roster,
		    advance(ir, ROSTER_FIELD(state_of(lowering, array, roster), tail)),
		    ir_load(ir, 8, displaced(scan.value, roster->stamp_offset)), scan.key);
	end_scan(lowering, &whole, &scan);
	lowering->generation = outer_generation;
	sort(lowering, array, roster, (struct criterion){ .column = COLUMN_STAMP });
	ir_start(ir, after);
}

static void delete_visited(struct lowering *lowering, struct walk *walk)
{
	call_on_map(lowering, walk->array->global, BPF_FUNC_map_delete_elem, ENTRY_KEY(walk->entry),
		    NO_OPERAND, NO_OPERAND);
}

void delete_all_elements(struct lowering *lowering, const struct place *array)
{
	struct ir *ir = lowering->ir;
	const struct module_roster *rosters = array->global->rosters;
	const struct module_roster *roster = &rosters[rosters->length ? 0 : 1];
	struct ir_block *listed = ir_new_block(ir), *after = ir_new_block(ir);
	if (roster->length)
		jump_unless_overrun(lowering, array, roster, listed);
	delete_matching(lowering, array);
	ir_jump(ir, after);
	ir_start(ir, listed);
	if (ir->block) {
		set_whole_range(lowering, array, roster);
		struct walk walk = begin_walk(lowering, array, roster, PURPOSE_DELETE_ALL, NULL);
		visit_entry(lowering, &walk, walk.position);
		delete_visited(lowering, &walk);
		end_walk(lowering, &walk);
	}
	ir_start(ir, after);
	for (enum roster_kind kind = 0; kind < ROSTER_COUNT; kind++)
		if (rosters[kind].length)
			empty_roster(lowering, array, &rosters[kind]);
}

void delete_oldest_element(struct lowering *lowering, const struct place *array)
{
	struct ir *ir = lowering->ir;
	const struct module_roster *roster = &array->global->rosters[ROSTER_AGE];
	mend_if_overrun(lowering, array, roster);
	set_whole_range(lowering, array, roster);
	struct walk walk = begin_walk(lowering, array, roster, PURPOSE_DELETE_FIRST, NULL);
	visit_entry(lowering, &walk, walk.position);
	struct place oldest = *array;
	oldest.key = ENTRY_KEY(walk.entry);
	note_eviction(lowering, &oldest);
	delete_visited(lowering, &walk);
	ir_jump(ir, walk.stop);
	end_walk(lowering, &walk);
	ir_store(ir, 8, ROSTER_FIELD(state_of(lowering, array, roster), head),
		 ir_load(ir, 8, WORD(cursor)));
	note_deletion(lowering, array);
}

/* A loop whose body sorts the same array keeps the order that it began with, in a map of its own.
 * That has a part for each depth of recursion. */
static struct module_roster own_copy(struct lowering *lowering, const struct place *array,
				     const struct statement *statement, uint64_t depths)
{
	struct generator *generator = lowering->generator;
	uint64_t length = depths * array->global->capacity;
	struct module_roster copy = { .length = length < UINT32_MAX ? (uint32_t)length : UINT32_MAX,
				      .stamp_offset = MODULE_NONE };
	void **known = table_insert_pointer(generator->arena, &generator->loop_copies, statement);
	if (!*known) {
		uint32_t map =
			add_map(generator,
				(struct module_map){ arena_printf(generator->arena, "loop over %s",
								  array->variable->name),
						     BPF_MAP_TYPE_ARRAY, 4,
						     .value_size = 8 + array->global->key_size });
		*known = arena_copy(generator->arena, &map, sizeof(map));
	}
	copy.map = *(uint32_t *)*known;
	uint32_t *entries = &generator->module->maps.items[copy.map].entries;
	*entries = copy.length = MAX(*entries, copy.length);
	return copy;
}

static void copy_listing(struct lowering *lowering, const struct place *array,
			 const struct statement *statement, struct listing *listing)
{
	struct ir *ir = lowering->ir;
	uint64_t depths = recursion_depths(lowering);
	struct module_roster copy = own_copy(lowering, array, statement, depths);
	struct operand first = depths > 1
				       ? ir_with(ir, BPF_MUL, read_cell(lowering, lowering->depth),
						 array->global->capacity)
				       : ZERO;
	ir_store(ir, 8, WORD(output), first);
	set_range(lowering, listing->cursor, listing->end);
	const struct operand details[3] = { number_operand(copy.map), number_operand(copy.length) };
	struct walk walk = begin_walk(lowering, array, &listing->roster, PURPOSE_COPY, details);
	visit_entry(lowering, &walk, walk.position);
	write_entry(lowering, array, &copy, advance(ir, WORD(output)), ZERO, ENTRY_KEY(walk.entry));
	end_walk(lowering, &walk);
	*listing = (struct listing){ copy, ir_copy(ir, first), ir_load(ir, 8, WORD(output)) };
}

struct listing list_elements(struct lowering *lowering, const struct place *array,
			     const struct statement *statement)
{
	struct ir *ir = lowering->ir;
	const struct foreach_loop *loop = statement->loop;
	const struct module_roster *roster = &array->global->rosters[ROSTER_ORDER];
	mend_if_overrun(lowering, array, roster);
	if (loop->sort_direction) {
		sort(lowering, array, roster,
		     (struct criterion){ (int)loop->sort_column, loop->sort_extractor,
					 loop->sort_direction < 0 });
	} else {
		struct ir_block *after = ir_new_block(ir);
		struct operand state = state_of(lowering, array, roster);
		ir_jump_if(ir, BPF_JEQ, ir_load(ir, 8, ROSTER_FIELD(state, has_holes)), ZERO,
			   after);
		tidy(lowering, array, roster, NULL);
		ir_start(ir, after);
	}
	struct operand state = state_of(lowering, array, roster);
	struct listing listing = { *roster, ir_load(ir, 8, ROSTER_FIELD(state, head)),
				   ir_load(ir, 8, ROSTER_FIELD(state, tail)) };
	const struct use *inner = find_use(
		collect_uses(lowering->generator->translation, statement->body), array->variable);
	if (inner && inner->kinds & USE_SORT)
		copy_listing(lowering, array, statement, &listing);
	return listing;
}

void take_next_key(struct lowering *lowering, const struct place *array,
		   const struct listing *listing, struct operand key, struct ir_block *none)
{
	struct ir *ir = lowering->ir;
	set_range(lowering, listing->cursor, listing->end);
	ir_store(ir, 8, WORD(output), ZERO);
	struct operand pattern = array->key_mask ? array->key : ZERO;
	const struct operand details[3] = {
		key, pattern,
		number_operand((int64_t)listing->roster.length << MAXIMUM_KEYS | array->key_mask)
	};
	struct walk walk = begin_walk(lowering, array, &listing->roster, PURPOSE_NEXT, details);
	visit_entry(lowering, &walk, walk.position);
	jump_unless_matching(lowering, array, ENTRY_KEY(walk.entry), walk.callback.next);
	copy_memory(lowering, key, ENTRY_KEY(walk.entry), array->global->key_size);
	ir_store(ir, 8, WORD(output), number_operand(1));
	ir_jump(ir, walk.stop);
	end_walk(lowering, &walk);
	ir_jump_if(ir, BPF_JEQ, ir_load(ir, 8, WORD(output)), ZERO, none);
	ir_move(ir, listing->cursor, ir_load(ir, 8, WORD(cursor)));
}
