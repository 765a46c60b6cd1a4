/* arguments.h - the globals argc and argv, as a library file made for the command line at hand. */
#ifndef BPFTAP_ELABORATE_ARGUMENTS_H
#define BPFTAP_ELABORATE_ARGUMENTS_H
#include "translator/elaborate/elaborator.h"

/* The file that defines argc and argv. */
bool is_argument_global(const char *name);
struct script_file *build_arguments_file(struct elaborator *elaborator);
#endif
