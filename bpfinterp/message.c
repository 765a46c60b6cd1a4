/* message.c - turns a message into text by its printf format. */
#include "bpfinterp/machine.h"
#include "common/routines/conversions.h"

/* Messages come from a ring that kernel handlers fill, so every field is checked. */
struct reader {
	const char *message;
	size_t size;
	const struct module_field *field, *end;
	size_t tail;
	const struct reference_service *references;
	bool expanded;
	const struct value_receiver *values; /* NULL within a spliced argument */
};

static bool read_word(const struct reader *reader, uint32_t offset, int64_t *word)
{
	if (offset + sizeof(*word) > reader->size)
		return false;
	memcpy(word, reader->message + offset, sizeof(*word));
	return true;
}

static void give_text(const struct reader *reader, const struct buffer *out, size_t start)
{
	if (reader->values)
		reader->values->receive(reader->values->data,
					&(struct message_value){ .text = buffer_text(out) + start,
								 .length = out->length - start });
}

static bool read_number(struct reader *reader, int64_t *number)
{
	if (reader->field == reader->end || reader->field->kind != FIELD_NUMBER)
		return false;
	if (!read_word(reader, reader->field++->offset, number))
		return false;
	if (reader->values)
		reader->values->receive(reader->values->data,
					&(struct message_value){ .number = *number });
	return true;
}

/* Replaces a `*` by its argument. */
static bool read_amount(struct reader *reader, int *amount)
{
	int64_t number;
	if (*amount != FORMAT_FROM_ARGUMENT)
		return true;
	if (!read_number(reader, &number))
		return false;
	*amount = number < 0 ? 0 : number > FORMAT_WIDEST ? FORMAT_WIDEST : (int)number;
	return true;
}

/* Returns NULL if the next field is not of bytes, or lies outside the message. */
static const char *read_bytes(struct reader *reader, size_t *length)
{
	if (reader->field == reader->end)
		return NULL;
	const struct module_field *field = reader->field++;
	size_t start = field->kind == FIELD_TEXT ? field->offset : reader->tail;
	if (start > reader->size)
		return NULL;
	const char *bytes = reader->message + start;
	size_t room = reader->size - start;
	int64_t count;

	switch (field->kind) {
	case FIELD_TEXT:
		*length = strnlen(bytes, MIN(field->size, room));
		return bytes;
	case FIELD_PACKED_TEXT:
		*length = strnlen(bytes, room);
		reader->tail += *length + 1;
		return *length < room ? bytes : NULL;
	case FIELD_PACKED_BYTES:
		if (!read_word(reader, field->offset, &count) || (uint64_t)count > room)
			return NULL;
		*length = (size_t)count;
		reader->tail += *length;
		return bytes;
	default:
		return NULL;
	}
}

static char *repeat(char *into, char byte, size_t count)
{
	return count ? (char *)memset(into, byte, count) + count : into;
}

static bool write_number(struct reader *reader, const struct format_piece *piece,
			 struct buffer *out)
{
	int64_t number;
	if (!read_number(reader, &number))
		return false;
	struct spelling spelling;
	spell_number(&spelling, (uint64_t)number, piece->conversion, piece->flags, piece->width,
		     piece->precision);
	char *next = buffer_extend(out, spelling.before + spelling.prefix_length + spelling.zeros +
						spelling.body_length + spelling.after);
	next = repeat(next, spelling.filler, spelling.before);
	for (size_t index = 0; index < spelling.prefix_length; index++)
		*next++ = spelling.prefix[index];
	next = repeat(next, '0', spelling.zeros);
	next = mempcpy(next, spelling.body + LONGEST_BODY - spelling.body_length,
		       spelling.body_length);
	repeat(next, spelling.filler, spelling.after);
	return true;
}

/* Pads what OUT has gained since START to the piece's width. */
static void justify(const struct format_piece *piece, size_t start, struct buffer *out)
{
	size_t length = out->length - start, padding = excess(piece->width, length);
	if (!padding)
		return;
	buffer_repeat(out, ' ', padding);
	if (piece->flags & FORMAT_LEFT)
		return;
	memmove(out->bytes + start + padding, out->bytes + start, length);
	memset(out->bytes + start, ' ', padding);
}

static bool write_text(struct reader *reader, const struct format_piece *piece, struct buffer *out)
{
	size_t length, start = out->length;
	const char *text = read_bytes(reader, &length);
	if (!text)
		return false;
	if (expand_if_referring(reader->references, text, length, out))
		reader->expanded = true;
	else
		buffer_append(out, text, length);
	give_text(reader, out, start);
	if (piece->precision != FORMAT_ABSENT && out->length - start > (size_t)piece->precision)
		buffer_truncate(out, start + (size_t)piece->precision);
	justify(piece, start, out);
	if (piece->flags & FORMAT_ZERO)
		buffer_repeat(out, '\0', 1);
	return true;
}

static bool write_memory(struct reader *reader, const struct format_piece *piece,
			 struct buffer *out)
{
	size_t length, start = out->length;
	const char *bytes = read_bytes(reader, &length);
	if (!bytes)
		return false;
	if (piece->conversion == 'm') {
		buffer_append(out, bytes, length);
	} else {
		char *next = buffer_extend(out, 2 * length);
		for (size_t index = 0; index < length; index++) {
			*next++ = digit_character((uint8_t)bytes[index] >> 4, 'a');
			*next++ = digit_character(bytes[index] & 0xf, 'a');
		}
	}
	give_text(reader, out, start);
	justify(piece, start, out);
	return true;
}

static bool write_piece(struct reader *reader, struct format_piece *piece, struct buffer *out)
{
	if (!piece->conversion) {
		buffer_append(out, piece->text, piece->length);
		return true;
	}
	if (!read_amount(reader, &piece->width) || !read_amount(reader, &piece->precision))
		return false;
	if (piece->conversion == 's')
		return write_text(reader, piece, out);
	if (piece->conversion == 'm' || piece->conversion == 'M')
		return write_memory(reader, piece, out);
	return write_number(reader, piece, out);
}

static enum format_step write_pieces(struct reader *reader, const char *cursor, struct buffer *out)
{
	const struct value_receiver *values = reader->values;
	size_t splice_start = out->length;
	for (struct format_piece piece;;) {
		if (cursor[0] == '%' && cursor[1] == FORMAT_SPLICE_START) {
			splice_start = out->length;
			reader->values = NULL;
			cursor += 2;
		} else if (cursor[0] == '%' && cursor[1] == FORMAT_SPLICE_END) {
			reader->values = values;
			give_text(reader, out, splice_start);
			cursor += 2;
		} else {
			enum format_step step = format_next(&cursor, &piece);
			if (step != FORMAT_PIECE || !write_piece(reader, &piece, out))
				return step;
		}
	}
}

bool format_fields(const struct module *module, const struct reference_service *references,
		   const void *message, size_t size, struct buffer *out,
		   const struct value_receiver *values, bool *expanded)
{
	struct message_header header;
	if (size < sizeof(header))
		return false;
	memcpy(&header, message, sizeof(header));
	if (header.format >= module->formats.count)
		return false;

	const struct module_format *format = &module->formats.items[header.format];
	struct reader reader = {
		.message = message,
		.size = size,
		.field = format->fields.items,
		.end = format->fields.items ? format->fields.items + format->fields.count : NULL,
		.tail = format->tail_offset,
		.references = references,
		.values = values,
	};
	size_t start = out->length;
	enum format_step step = write_pieces(&reader, format->text, out);
	if (step != FORMAT_END)
		buffer_truncate(out, start);
	*expanded = reader.expanded;
	return step == FORMAT_END;
}

bool format_message(const struct module *module, const struct reference_service *references,
		    const void *message, size_t size, struct buffer *out,
		    const struct value_receiver *values)
{
	bool expanded;
	return format_fields(module, references, message, size, out, values, &expanded);
}
