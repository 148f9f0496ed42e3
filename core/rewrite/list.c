/* Lists, and the variables of comprehensions. */
#include "core/ir/arg.h"
#include "core/rewrite/term.h"

/* Comprehensions nest, so the work of one attempt needs a limit of its own. */
enum { MAX_LIST_ITEMS = 1 << 20 };

typedef struct Frame {
  guint position;
  Item item;
  const struct Frame *outer;
} Frame;

typedef struct {
  ItemVisitor visit;
  gpointer data;
} Visitor;

static gboolean show(Attempt *attempt, Visitor visitor, const Item *item) {
  if (++attempt->n_items > MAX_LIST_ITEMS)
    return cannot(attempt, "its lists have over a million items");
  return visitor.visit(attempt, item, visitor.data);
}

gboolean item_number(Attempt *attempt, const Item *item, Number *number) {
  if (item->term != NULL)
    return term_number(attempt, item->term, number);
  if (item->node != NULL && item->node->op != OP_CONST)
    return cannot(attempt, "it needs a number, and has a node that is not a constant");
  *number = item->node != NULL ? number_of_constant(item->node) : item->number;
  return TRUE;
}

static gboolean compute(Attempt *attempt, const Item *item, Item *computed) {
  const Term *term = item->term;
  *computed = (Item){NULL, item->node, item->number};
  if (term == NULL)
    return TRUE;
  if (term->kind >= TERM_BINDING && term->kind <= TERM_ITEM)
    return term_item(attempt, term, computed);
  if (term->numeric)
    return term_number(attempt, term, &computed->number);
  if (attempt->store == NULL)
    return cannot(attempt, "it builds a node, which only a running pass can");
  return (computed->node = build_term(attempt, term, (Place){UNKNOWN_TYPE})) != NULL;
}

/* Lists of a node */

static gboolean visit_words(Attempt *attempt, Node *node, const Term *list, Visitor visitor) {
  OpSet having = list->kind == TERM_PICKS
                     ? OPS(GEP)
                     : OPS(PERMUTE) | OPS(FLIP) | OPS(REDUCE_AXIS) | OPS(UNROLL) | OPS(CONTRACT);
  if (!node_is(node, having))
    return cannot(attempt,
                  list->kind == TERM_PICKS ? "only a GEP picks lanes" : "this op has no axes");
  const gint64 *words = arg_list(node, LIST_AXES);
  for (guint i = 0; i < arg_list_length(node->op, node->n_arg); i++)
    if (!show(attempt, visitor, &(Item){.number = number_from_integer(words[i])}))
      return FALSE;
  return TRUE;
}

static gboolean visit_of_node(Attempt *attempt, const Term *list, Visitor visitor) {
  Node *node = term_subject(attempt, list->operands[0]);
  if (node == NULL || list->kind > TERM_SHAPE)
    return node != NULL && visit_words(attempt, node, list, visitor);
  guint count = list->kind == TERM_SOURCES ? node->n_src : node->shape->rank;
  for (guint i = list->position; i < count; i++) {
    Dim dim = list->kind == TERM_SOURCES ? (Dim){0, node->src[i]} : node->shape->dims[i];
    if (!show(attempt, visitor, &(Item){NULL, dim.node, number_from_integer(dim.value)}))
      return FALSE;
  }
  return TRUE;
}

/* Other lists */

static gboolean visit_range(Attempt *attempt, const Term *list, Visitor visitor) {
  Wide ends[] = {0, 0, 1};
  for (guint i = 0; i < list->n_operands; i++) {
    Number number;
    if (!term_number(attempt, list->operands[i], &number))
      return FALSE;
    if (number.is_float || !wide_fits_int64(number.integer) || (i == 2 && number.integer == 0))
      return cannot(attempt, "range takes integers, and no step of 0");
    ends[list->n_operands == 1 ? 1 : i] = number.integer;
  }
  for (Wide i = ends[0]; ends[2] > 0 ? i < ends[1] : i > ends[1]; i += ends[2])
    if (!show(attempt, visitor, &(Item){.number = number_from_integer(i)}))
      return FALSE;
  return TRUE;
}

typedef struct {
  const Term *each;
  Visitor visitor;
} Comprehension;

static gboolean take_turn(Attempt *attempt, const Item *item, gpointer data) {
  const Comprehension *comprehension = data;
  const Term *each = comprehension->each;
  Frame frame = {each->position, .outer = attempt->frame};
  if (!compute(attempt, item, &frame.item))
    return FALSE;
  attempt->frame = &frame;
  Number wanted;
  gboolean goes_on = term_number(attempt, each->operands[1], &wanted) &&
                     (!number_is_true(wanted) ||
                      list_visit(attempt, each->operands[2], comprehension->visitor.visit,
                                 comprehension->visitor.data));
  attempt->frame = frame.outer;
  return goes_on;
}

gboolean list_visit(Attempt *attempt, const Term *list, ItemVisitor visit, gpointer data) {
  Visitor visitor = {visit, data};
  if (!term_is_list(list))
    return show(attempt, visitor, &(Item){list});
  if (list->kind == TERM_RANGE)
    return visit_range(attempt, list, visitor);
  if (list->kind == TERM_EACH)
    return list_visit(attempt, list->operands[0], take_turn, &(Comprehension){list, visitor});
  if (list->kind != TERM_LIST)
    return visit_of_node(attempt, list, visitor);
  for (guint i = 0; i < list->n_operands; i++)
    if (!list_visit(attempt, list->operands[i], visit, data))
      return FALSE;
  return TRUE;
}

/* Asking about a list */

typedef struct {
  TermKind kind;
  Number sought;
  Wide count;
  gboolean found;
  Item item;
} Scan;

static gboolean scan_item(Attempt *attempt, const Item *item, gpointer data) {
  Scan *scan = data;
  Number number;
  scan->count++;
  if (scan->kind == TERM_LENGTH)
    return TRUE;
  if (scan->kind == TERM_ITEM) {
    if (scan->count <= scan->sought.integer)
      return TRUE;
    scan->found = compute(attempt, item, &scan->item);
    return FALSE;
  }
  if (!item_number(attempt, item, &number))
    return FALSE;
  if (scan->kind == TERM_IN_LIST)
    number_apply(OP_CMPEQ, number, scan->sought, &number);
  scan->found = number_is_true(number) != (scan->kind == TERM_ALL);
  return !scan->found;
}

gboolean list_summary(Attempt *attempt, const Term *term, Number *number) {
  Scan scan = {term->kind};
  if (term->kind == TERM_IN_LIST && !term_number(attempt, term->operands[0], &scan.sought))
    return FALSE;
  if (!list_visit(attempt, term->operands[term->n_operands - 1], scan_item, &scan) && !scan.found)
    return FALSE;
  *number = number_from_integer(term->kind == TERM_LENGTH ? scan.count
                                                          : scan.found != (term->kind == TERM_ALL));
  return TRUE;
}

static gboolean item_at(Attempt *attempt, const Term *term, Item *item) {
  Scan scan = {TERM_ITEM}, length = {TERM_LENGTH};
  if (!term_number(attempt, term->operands[1], &scan.sought) ||
      (scan.sought.integer < 0 && !list_visit(attempt, term->operands[0], scan_item, &length)))
    return FALSE;
  scan.sought.integer += length.count;
  if (scan.sought.is_float || scan.sought.integer < 0 ||
      list_visit(attempt, term->operands[0], scan_item, &scan))
    return cannot(attempt, "a list has no item at that position");
  *item = scan.item;
  return scan.found;
}

gboolean term_item(Attempt *attempt, const Term *term, Item *item) {
  if (term->kind == TERM_ITEM)
    return item_at(attempt, term, item);
  if (term->kind == TERM_BINDING) {
    *item = (Item){NULL, attempt->bindings[term->binding]};
    return TRUE;
  }
  for (const Frame *frame = attempt->frame; frame != NULL; frame = frame->outer)
    if (frame->position == term->position) {
      *item = frame->item;
      return TRUE;
    }
  return cannot(attempt, "a variable has a value only inside its comprehension");
}

Node *term_subject(Attempt *attempt, const Term *term) {
  Item item;
  if (term->kind == TERM_BINDING)
    return attempt->bindings[term->binding];
  if (!term_item(attempt, term, &item))
    return NULL;
  return item.node != NULL ? item.node : complain(attempt, "it needs a node, and has a number");
}
