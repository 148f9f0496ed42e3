/* What the evaluators of terms share: guard.c makes numbers, property.c reads nodes, list.c goes
 * over lists, and result.c and structure.c build nodes. Private to the matcher. */
#pragma once

#include "core/rewrite/match.h"

/* Returns NULL. `complaint` is a literal. */
static inline Node *complain(Attempt *attempt, const char *complaint) {
  attempt->complaint = complaint;
  return NULL;
}

static inline gboolean cannot(Attempt *attempt, const char *complaint) {
  attempt->complaint = complaint;
  return FALSE;
}

/* Lists are never stored. A visitor is shown each item in turn, while the variables that it depends
 * on are set. */

/* A term that is yet to be computed; or else a node; or else a number. */
typedef struct {
  const Term *term;
  Node *node;
  Number number;
} Item;

typedef gboolean (*ItemVisitor)(Attempt *attempt, const Item *item, gpointer data);

/* FALSE if the visitor says so, or with a complaint. A term that is no list is its only item. */
gboolean list_visit(Attempt *attempt, const Term *list, ItemVisitor visit, gpointer data);
/* The number that a TERM_IN_LIST, TERM_LENGTH, TERM_ALL or TERM_ANY makes of its list. */
gboolean list_summary(Attempt *attempt, const Term *term, Number *number);
/* What a TERM_BINDING, TERM_VARIABLE or TERM_ITEM refers to, computed. */
gboolean term_item(Attempt *attempt, const Term *term, Item *item);
gboolean item_number(Attempt *attempt, const Item *item, Number *number);

/* The node that one of those three refers to. */
Node *term_subject(Attempt *attempt, const Term *term);
/* Of a term from TERM_USES to TERM_KEEPS. */
gboolean property_number(Attempt *attempt, const Term *term, Number *number);

/* Results. A type with no lanes is unknown. */

#define UNKNOWN_TYPE ((DType){0})

/* What is asked of a term by the node that it is built for. */
typedef struct {
  DType dtype;
  Fit fit;
  gboolean widens; /* arithmetic on constants takes the type if that is wider than their own */
} Place;

static inline gboolean dtype_is_value(DType dtype) {
  return dtype.lanes != 0 && dtype.scalar != TYPE_VOID && !dtype_is_pointer(dtype);
}

Node *build_term(Attempt *attempt, const Term *term, Place place);
Node *build_item(Attempt *attempt, const Item *item, Place place);
/* Interns `spec` if it is well formed. */
Node *checked_node(Attempt *attempt, const NodeSpec *spec);
Node *cast_node(Attempt *attempt, Op op, Node *node, ScalarType type);
/* An ALU op on a list of operands. */
Node *alu_list_node(Attempt *attempt, Op op, const Term *list, DType wanted);
/* Of a TERM_LIKE or a TERM_BUILD. */
Node *structure_node(Attempt *attempt, const Term *term, DType wanted);
/* Builds the arguments and calls the helper. */
Node *term_call_helper(Attempt *attempt, const Term *call);
