/* Builds the small pickles that these tests read. */
#pragma once

#include "core/trace/trace.h"

/* Pickles a literal much like Python's: numbers, 'text', None, True, False, (tuples), [lists],
 * {dicts}, Class(arguments), Class{fields} and Class.MEMBER. `$7=value` names a value and `$7` is
 * that very object again, even inside a list that it names. */
GBytes *pickle_literal(const char *literal);

/* A trace of one group and one pass, being written as such a literal. */
typedef struct Script Script;

/* `numbering` lists the ops from number 1; with NULL they are stored by name. */
Script *script_new(const char *const *numbering);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* `type` is tinygrad's name of one, or "ptr" for a pointer to 64 ints. The sources are node
 * numbers, ended by -1. Returns the node's number. */
int script_node(Script *script, const char *op, const char *type, const char *arg, ...);
int script_constant(Script *script, const char *type, int number);
/* The rule is on `line` of /home/me/tinygrad/uop/symbolic.py. */
void script_firing(Script *script, int before, int after, int line);

GBytes *script_pickle(Script *script, int root);
/* The same as a rewrite of an expression by itself, which no kernel is made of. */
GBytes *script_pickle_expression(Script *script, int root);
/* Fails the test on an error. */
Trace *script_trace(Script *script, int root, char **warning);
