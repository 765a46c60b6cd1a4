/* link.h - joins a kernel program and the library. */
#ifndef BPFTAP_LINK_H
#define BPFTAP_LINK_H
#include "translator/lower/generator.h"

/* Appends the routines that REFERENCES lead to, and fills the references in. */
void link_program(struct generator *generator, struct module_program *program,
		  struct reference_list references);
#endif
