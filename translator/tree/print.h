/* print.h - trees as script text.  What the parser made can be parsed again; what later passes
 * add is shown in a like style. */
#ifndef BPFTAP_PRINT_H
#define BPFTAP_PRINT_H
#include "common/base/buffer.h"
#include "translator/tree/tree.h"

/* Only a whole file ends with a newline.  A statement's first line is not indented. */
void print_string_literal(struct buffer *out, const char *text);
void print_expression(struct buffer *out, const struct expression *expression);
void print_statement(struct buffer *out, const struct statement *statement, unsigned depth);
void print_global(struct buffer *out, const struct variable *global);
void print_function(struct buffer *out, const struct function *function);

/* Only the components, without `?`, `!` or the condition. */
void print_probe_point(struct buffer *out, const struct probe_point *point);

/* With those. */
void print_point_list(struct buffer *out, const struct point_list *points, const char *separator);
void print_script_file(struct buffer *out, const struct script_file *file);
#endif
