/* The lengths of x86-64 instructions, and the few kinds that matter to a breakpoint. */
#include "translator/architectures/machine_code.h"

enum {
	LONGEST_INSTRUCTION = 15,
	NO_OPERATION = 0x90,
};

/* What follows each opcode, sixteen to a row:
 *   .  nothing           m  an operand           M  an operand and a byte   Z  an operand and a z
 *   b  a byte            w  two bytes            e  three bytes             d  four bytes
 *   z  two or four       v  two, four or eight   a  an address
 *   t  an operand, and for `test` a byte         T  the same with a z
 *   p  it is a prefix    r  it is REX            x  it starts a vector instruction   ?  unknown */
static const char plain_forms[] = "mmmmbz??mmmmbz??"
				  "mmmmbz??mmmmbz??"
				  "mmmmbzp?mmmmbzp?"
				  "mmmmbzp?mmmmbzp?"
				  "rrrrrrrrrrrrrrrr"
				  "................"
				  "??xmppppzZbM...."
				  "bbbbbbbbbbbbbbbb"
				  "MZ?Mmmmmmmmmmmmm"
				  "..........?....."
				  "aaaa....bz......"
				  "bbbbbbbbvvvvvvvv"
				  "MMw.xxMZe.w..b?."
				  "mmmm???.mmmmmmmm"
				  "bbbbbbbbdd?b...."
				  "p.pp..tT......mm";

/* The same after 0x0f. */
static const char escaped_forms[] = "mmmm?.....?.?m.M"
				    "mmmmmmmmmmmmmmmm"
				    "mmmm????mmmmmmmm"
				    "......?.????????"
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm"
				    "MMMMmmm.mmmmmmmm"
				    "dddddddddddddddd"
				    "mmmmmmmmmmmmmmmm"
				    "...mMmmm...mMmmm"
				    "mmmmmmmmmmMmmmmm"
				    "mmMmMMMm........"
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm";

struct decoder {
	uint8_t bytes[2 * LONGEST_INSTRUCTION]; /* padded with zeros */
	unsigned next;
	bool is_32_bit, is_narrow, is_wide, has_short_address, is_vector, is_scalar;
	unsigned map, opcode;
	char form; /* of the first byte after the prefixes */
};

/* The form of the byte that comes next.  32-bit code has plain uses for some prefixes. */
static char next_form(const struct decoder *decoder)
{
	const uint8_t *bytes = decoder->bytes + decoder->next;
	char form = plain_forms[bytes[0]];
	if (!decoder->is_32_bit)
		return form;
	if (form == 'r' || (form == '?' && bytes[0] < 0x62 && bytes[0] != 0x0f))
		return '.';
	return (form == 'x' && bytes[1] >> 6 != 3) || bytes[0] == 0x67 ? '?' : form;
}

static void read_prefixes(struct decoder *decoder)
{
	for (; decoder->next < LONGEST_INSTRUCTION; decoder->next++) {
		uint8_t byte = decoder->bytes[decoder->next];
		if (next_form(decoder) != 'p' && next_form(decoder) != 'r')
			return;
		decoder->is_scalar |= byte == 0xf2 || byte == 0xf3;
		decoder->is_wide = plain_forms[byte] == 'r' && byte & 8;
		decoder->is_narrow |= byte == 0x66;
		decoder->has_short_address |= byte == 0x67;
	}
}

/* Sets the map and the opcode. */
static void read_opcode(struct decoder *decoder)
{
	const uint8_t *bytes = decoder->bytes + decoder->next;
	decoder->form = next_form(decoder);
	decoder->is_vector = decoder->form == 'x' || (bytes[0] == 0x8f && bytes[1] & 0x18);
	if (decoder->is_vector) {
		decoder->is_scalar = bytes[bytes[0] == 0xc5 ? 1 : 2] & 2;
		decoder->map = bytes[0] == 0xc5 ? 1 : bytes[1] & (bytes[0] == 0x62 ? 0x07 : 0x1f);
		decoder->next += bytes[0] == 0xc5 ? 2 : bytes[0] == 0x62 ? 4 : 3;
	} else if (bytes[0] == 0x0f) {
		decoder->map = bytes[1] == 0x38 ? 2 : bytes[1] == 0x3a ? 3 : 1;
		decoder->next += decoder->map == 1 ? 1 : 2;
	}
	decoder->opcode = decoder->bytes[decoder->next++];
}

static char form_of(const struct decoder *decoder)
{
	if (decoder->map == 0 && !decoder->is_vector)
		return decoder->form;
	if (decoder->map == 1)
		return escaped_forms[decoder->opcode];
	if (decoder->map == 2 || decoder->map == 5 || decoder->map == 6 || decoder->map == 9)
		return 'm';
	return decoder->map == 3 || decoder->map == 8 ? 'M' : '?';
}

static unsigned operand_size(const uint8_t *bytes)
{
	unsigned mode = bytes[0] >> 6, base = bytes[0] & 7, size = 1;
	if (mode == 3)
		return size;
	if (base == 4)
		base = bytes[size++] & 7;
	return size + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static unsigned immediate_size(const struct decoder *decoder, char form)
{
	unsigned word = decoder->is_narrow && !decoder->is_wide ? 2 : 4;
	bool is_test = (decoder->bytes[decoder->next] >> 3 & 7) < 2;
	switch (form) {
	case 'b':
	case 'M':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z':
	case 'Z':
		return word;
	case 'v':
		return decoder->is_wide ? 8 : word;
	case 'a':
		return decoder->has_short_address || decoder->is_32_bit ? 4 : 8;
	case 't':
		return is_test;
	case 'T':
		return is_test * word;
	default:
		return 0;
	}
}

/* Loads, broadcasts, comparisons and arithmetic whose result goes to a vector or mask register. */
static bool writes_only_vectors(const struct decoder *decoder)
{
	static const struct {
		uint8_t map, first, last;
	} ranges[] = {
		{ 1, 0x10, 0x10 }, { 1, 0x12, 0x12 }, { 1, 0x14, 0x16 }, { 1, 0x28, 0x28 },
		{ 1, 0x2a, 0x2a }, { 1, 0x2e, 0x2f }, { 1, 0x51, 0x77 }, { 1, 0xd8, 0xdf },
		{ 1, 0xeb, 0xef }, { 1, 0xf8, 0xfe }, { 2, 0x00, 0x0b }, { 2, 0x18, 0x1a },
		{ 2, 0x26, 0x27 }, { 2, 0x58, 0x5a }, { 2, 0x78, 0x7c }, { 2, 0xa6, 0xbf },
		{ 3, 0x1e, 0x1f }, { 3, 0x3e, 0x3f },
	};
	for (size_t index = 0; index < ARRAY_LENGTH(ranges); index++)
		if (ranges[index].map == decoder->map && ranges[index].first <= decoder->opcode &&
		    decoder->opcode <= ranges[index].last)
			return true;
	return false;
}

static bool is_plain(const struct decoder *decoder, unsigned opcode)
{
	return !decoder->is_vector && !decoder->map && decoder->opcode == opcode;
}

static bool is_branch(const struct decoder *decoder)
{
	return !decoder->is_vector && decoder->map < 2 &&
	       decoder->opcode >> 4 == (decoder->map ? 0x8 : 0x7);
}

static bool is_direct_jump(const struct decoder *decoder)
{
	return is_plain(decoder, 0xe9) || is_plain(decoder, 0xeb);
}

static bool is_indirect(const struct decoder *decoder, unsigned operation)
{
	return is_plain(decoder, 0xff) && (decoder->bytes[decoder->next] >> 3 & 7) == operation;
}

static bool is_jump(const struct decoder *decoder)
{
	return is_branch(decoder) || is_direct_jump(decoder) || is_indirect(decoder, 4);
}

static bool is_call(const struct decoder *decoder)
{
	return is_plain(decoder, 0xe8) || is_indirect(decoder, 2);
}

static bool is_return(const struct decoder *decoder)
{
	return is_plain(decoder, 0xc2) || is_plain(decoder, 0xc3);
}

/* int3, hlt and ud2. */
static bool is_trap(const struct decoder *decoder)
{
	return is_plain(decoder, 0xcc) || is_plain(decoder, 0xf4) ||
	       (!decoder->is_vector && decoder->map == 1 && decoder->opcode == 0x0b);
}

/* Sums, products, shifts and the like; not the moves and masks that scalar code uses too. */
static bool is_packed(const struct decoder *decoder)
{
	static const uint8_t escaped[] = { 0x58, 0x59, 0x5c, 0x5d, 0x5e, 0x5f, 0x64, 0x65,
					   0x66, 0x71, 0x72, 0x73, 0x74, 0x75, 0x76, 0xd4,
					   0xd5, 0xda, 0xde, 0xea, 0xee, 0xf4, 0xf5, 0xf6,
					   0xf8, 0xf9, 0xfa, 0xfb, 0xfc, 0xfd, 0xfe };
	if (decoder->map == 2)
		return decoder->opcode >= 0x37 && decoder->opcode <= 0x40;
	return decoder->map == 1 && !decoder->is_scalar &&
	       memchr(escaped, (int)decoder->opcode, sizeof(escaped));
}

static unsigned operation_of(const struct decoder *decoder)
{
	if (is_branch(decoder))
		return 0x70;
	if (is_call(decoder))
		return 0xe8;
	return decoder->map << 8 | (is_plain(decoder, 0x81) ? 0x83 : decoder->opcode);
}

static struct jump_condition condition_of(const struct decoder *decoder)
{
	enum {
		CARRY = 0x1,
		PARITY = 0x4,
		ZERO = 0x40,
		SIGN = 0x80,
		OVERFLOW = 0x800
	};
	/* For jo, jb, je, jbe, js, jp, jl and jle.  The opcode after each is its opposite. */
	static const uint16_t any_of[] = { OVERFLOW, CARRY,  ZERO, CARRY | ZERO,
					   SIGN,     PARITY, 0,    ZERO };
	unsigned test = decoder->opcode >> 1 & 7;
	if (!is_branch(decoder))
		return (struct jump_condition){ .is_negated = true };
	return (struct jump_condition){ any_of[test], test >= 6 ? SIGN | OVERFLOW : 0,
					decoder->opcode & 1 };
}

/* END is the address after the instruction. */
static uint64_t jump_target(const struct decoder *decoder, char form, uint64_t end)
{
	if (!is_branch(decoder) && !is_direct_jump(decoder))
		return 0;
	int32_t distance;
	memcpy(&distance, decoder->bytes + decoder->next, sizeof(distance));
	return end + (form == 'b' ? (int8_t)distance : distance);
}

/* Linux looks up a vector instruction's opcode among the plain ones.  So it takes vpbroadcastb
 * (0x7a) for a conditional jump, emulates that, and never runs the instruction. */
struct instruction instruction_at(struct code code, uint64_t offset)
{
	struct decoder decoder = { .is_32_bit = code.is_32_bit };
	if (offset >= code.size)
		return (struct instruction){ 0 };
	uint64_t room =
		code.size - offset < LONGEST_INSTRUCTION ? code.size - offset : LONGEST_INSTRUCTION;
	memcpy(decoder.bytes, code.bytes + offset, room);
	read_prefixes(&decoder);
	read_opcode(&decoder);
	char form = form_of(&decoder);
	unsigned size = decoder.next + immediate_size(&decoder, form);
	if (strchr("mMZtT", form))
		size += operand_size(decoder.bytes + decoder.next);
	return (struct instruction){
		.size = strchr("?prx", form) || size > room ? 0 : size,
		.is_marker = decoder.opcode == (decoder.map ? 0x1f : NO_OPERATION) &&
			     decoder.map < 2 && !decoder.is_vector,
		.is_misread = decoder.is_vector,
		.is_invisible = decoder.is_vector && writes_only_vectors(&decoder),
		.is_jump = is_jump(&decoder),
		.ends_block = is_jump(&decoder) || is_call(&decoder) || is_return(&decoder),
		.jump_target = jump_target(&decoder, form, code.address + offset + size),
		.condition = condition_of(&decoder),
		.is_call = is_call(&decoder),
		.falls_through = is_branch(&decoder) ||
				 !(is_jump(&decoder) || is_return(&decoder) || is_trap(&decoder)),
		.is_packed = is_packed(&decoder),
		.operation = operation_of(&decoder),
	};
}
