/* server.h - the Language Server Protocol, on the standard input and output. */
#ifndef BPFTAP_LANGUAGE_SERVER_H
#define BPFTAP_LANGUAGE_SERVER_H
#include "translator/tree/settings.h"

/* Serves until the client says "exit" or goes away.  Returns whether it had asked to shut down. */
bool serve_language(struct arena *arena, const struct settings *settings);
#endif
