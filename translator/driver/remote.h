/* remote.h - running a script on other hosts, each with its own bpftap.
 * The remote shell is given a fixed command.  All that the user typed travels on that command's
 * standard input, as a request; the end of the input then asks the script to stop. */
#ifndef BPFTAP_REMOTE_H
#define BPFTAP_REMOTE_H
#include "common/base/buffer.h"
#include "common/base/diagnostics.h"
#include "translator/driver/options.h"

/* A request is a series of NUL-terminated strings, in threes: a kind, a name and a text. */
#define REQUEST_VERSION "version" /* the first; its name is the protocol's number */
#define REQUEST_HOST "host"       /* remote_id() and remote_uri() */
#define REQUEST_WORD "word"       /* of the command line */
#define REQUEST_SCRIPT "script"
#define REQUEST_FOLDER "folder" /* starts another -I folder */
#define REQUEST_TAPSET "tapset" /* a file in it */
#define REQUEST_END "end"
#define PROTOCOL_NUMBER "1"

/* Both return the exit status.  SCRIPT is NULL for any task but TASK_SCRIPT. */
int run_on_remotes(const struct options *options, const struct source *script);
int serve_remote(struct options *options);

/* Appends the request for the host at that index of the --remote options. */
void build_request(const struct options *options, const struct source *script, size_t host,
		   struct buffer *request);
#endif
