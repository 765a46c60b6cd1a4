/* Naming a kernel address.  The kernel has the table, and writes `name+0x10/0x80 [module]`. */
#include "common/routines/stacks/speller.h"

extern const struct symbol_formats value_symbol_formats;

enum {
	LONGEST_DESCRIPTION = 1024
};

INLINE char *description_at(struct speller *speller, uint64_t position)
{
	return speller->record.text + masked(position, LONGEST_DESCRIPTION);
}

LOOP_STEP(read_description)
{
	struct speller *speller = SPELLER(frame->work);
	char *byte = description_at(speller, index);
	uint64_t digit = *byte >= 'a' ? *byte - 'a' + 10 : *byte - '0';
	if (!*byte || *byte == ']') {
		*byte = 0;
		return LOOP_DONE;
	}
	if (*byte == '+')
		speller->plus = index;
	else if (*byte == '/')
		speller->slash = index;
	else if (*byte == '[')
		speller->bracket = index;
	else if (digit < 16 && speller->slash && !speller->bracket)
		speller->size = speller->size << 4 | digit;
	else if (digit < 16 && speller->plus && !speller->slash)
		speller->offset = speller->offset << 4 | digit;
	return LOOP_AGAIN;
}

ROUTINE(name_kernel_frame)
{
	if (!work)
		return 0;
	struct speller *speller = SPELLER(work);
	uint64_t address = speller->frame.address;
	if ((int64_t)address >= 0)
		return 0;
	int length;
	if (speller->frame.place == PLACE_RETURN)
		length = bpf_snprintf(speller->record.text, LONGEST_DESCRIPTION,
				      value_symbol_formats.after_call, (__u64 *)&address, 8);
	else
		length = bpf_snprintf(speller->record.text, LONGEST_DESCRIPTION,
				      value_symbol_formats.exact, (__u64 *)&address, 8);
	if (length <= 0) {
		speller->is_unknown = true;
		return 0;
	}
	speller->plus = speller->slash = speller->bracket = speller->offset = speller->size = 0;
	routine_loop(LONGEST_DESCRIPTION, read_description,
		     &(struct routine_frame){ .work = work });
	if (!speller->plus)
		return 0;
	*description_at(speller, speller->plus) = 0;
	speller->has_symbol = speller->has_module = true;
	speller->file.base_name = 0;
	speller->number = PACKED("kernel");
	copy_text(speller->file.path,
		  speller->bracket ? description_at(speller, speller->bracket + 1)
				   : (const char *)&speller->number,
		  LONGEST_DESCRIPTION);
	return 0;
}
