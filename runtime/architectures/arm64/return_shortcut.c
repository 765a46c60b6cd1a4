#include "runtime/attach/return_shortcut.h"

#include <errno.h>

/* The kernel emulates `ret` itself. */
int load_return_shortcut(struct attachments *attachments)
{
	(void)attachments;
	return -EOPNOTSUPP;
}
