# shellcheck shell=bash
require gcc
cat >layout.c <<'END'
#include <stddef.h>
#include <stdio.h>
struct order { char name[5]; long *total; union { short code; int wide; }; unsigned low : 3, high : 7; } order;
int main(void)
{
	printf("%zu name %zu total %zu code %zu wide %zu", sizeof(order), offsetof(struct order, name),
	       offsetof(struct order, total), offsetof(struct order, code), offsetof(struct order, wide));
}
END
gcc -g -o layout layout.c
run stap --dump-type 'struct order' -c ./layout
check_equal "a program's type has the compiler's offsets" \
	"$(sed -En 's/.*\{ \/\* size ([0-9]+).*/\1/p; s/.* ([a-z]+)(\[5\])?; *\/\* offset ([0-9]+), size.*/\1 \3/p' <<<"$OUT" | xargs)" "$(./layout)"
check_match "bit fields have their width and place" "$OUT" 'high : 7; */\* offset 20, bit 3 '

run stap --dump-type 'struct list_head'
check_match "the kernel's type" "$OUT" '^struct list_head \{ /\* size 16 \*/. *struct list_head\* next; */\* offset 0, size 8 \*/. *struct list_head\* prev; */\* offset 8, '
run stap --dump-type 'struct nowhere' -c ./layout
check_error "an unknown type" "layout defines no type 'struct nowhere'; kernel defines no type"
