/* Each variant is one edit of the text, at a span that the parser found, so what is left still
 * reads as the user wrote it. */
#include "core/compiler/frontend/frontend.h"
#include "core/debug/reduce/variants.h"
#include "core/syntax/statement.h"

typedef enum {
  EDIT_CUT,        /* removes `span` */
  EDIT_PASS,       /* puts `pass` in its place */
  EDIT_PROMOTE,    /* puts `part` in its place */
  EDIT_INPUT,      /* puts an input of the same shape and type in its place */
  EDIT_EVERY_SIZE, /* puts `number` for every integer that equals `part` */
  EDIT_SIZE,       /* puts `number` in its place */
  N_EDIT_KINDS,
} EditKind;

typedef struct {
  EditKind kind;
  Span span;
  const Expr *part;
  gint64 number;
  guint32 statement_start;
} Edit;

typedef struct {
  const Source *source;
  Arena *arena;
  GArray *inner_cuts;          /* Edit: of arguments and items, which are tried late */
  GPtrArray *integers;         /* Expr, in the order of the text */
  GArray *edits[N_EDIT_KINDS]; /* Edit */
} Draft;

static void add_edit(Draft *draft, Edit edit) {
  g_array_append_val(draft->edits[edit.kind], edit);
}

static gboolean may_be_tensor(const Expr *expr) {
  return expr->kind == EXPR_NAME || expr->kind == EXPR_CALL || expr->kind == EXPR_BINARY ||
         expr->kind == EXPR_UNARY || expr->kind == EXPR_SUBSCRIPT || expr->kind == EXPR_ATTRIBUTE;
}

static void add_smaller_numbers(Draft *draft, EditKind kind, const Expr *integer) {
  gint64 value = (gint64)MIN(integer->integer, G_MAXINT64), last = 0;
  gint64 smaller[] = {1, 2, value / 8, value / 2, value <= 16 ? value - 1 : 0};
  for (guint i = 0; i < G_N_ELEMENTS(smaller); i++)
    if (smaller[i] > last && smaller[i] < value)
      add_edit(draft, (Edit){kind, integer->span, integer, last = smaller[i]});
}

static void list_cuts(Draft *draft, const Expr *expr) {
  guint first = expr->kind == EXPR_CALL;
  for (guint i = expr->n_items; i-- > first;) {
    Span span = expr->items[i]->span;
    if (i > first)
      span.start = expr->items[i - 1]->span.end;
    else if (i + 1 < expr->n_items)
      span.end = expr->items[i + 1]->span.start;
    g_array_append_val(draft->inner_cuts, ((Edit){EDIT_CUT, span}));
  }
}

/* The parser limits the depth of an expression. */
static void list_edits(Draft *draft, const Expr *expr, guint32 statement_start) {
  if (expr->kind == EXPR_INTEGER)
    g_ptr_array_add(draft->integers, (gpointer)expr);
  if (may_be_tensor(expr) && expr->n_items > 0)
    add_edit(draft, (Edit){EDIT_INPUT, expr->span, .statement_start = statement_start});
  if (expr->kind == EXPR_CALL || expr->kind == EXPR_TUPLE || expr->kind == EXPR_LIST)
    list_cuts(draft, expr);
  for (guint i = 0; i < expr->n_items; i++) {
    const Expr *part = expr->items[i];
    gboolean is_callee = expr->kind == EXPR_CALL && i == 0;
    if (is_callee && part->kind != EXPR_ATTRIBUTE)
      continue;
    part = is_callee ? part->items[0] : part;
    if (may_be_tensor(expr) && may_be_tensor(part))
      add_edit(draft, (Edit){EDIT_PROMOTE, expr->span, part});
    list_edits(draft, part, statement_start);
  }
}

/* Halves, then quarters, and so on, from the end. A cut runs up to the next statement, or else
 * leaves what ends the last, since the block may be all that follows a colon. */
static void list_statement_cuts(Draft *draft, const Statement *first, gboolean is_outermost) {
  g_autoptr(GPtrArray) block = g_ptr_array_new();
  for (const Statement *at = first; at != NULL; at = at->next)
    g_ptr_array_add(block, (gpointer)at);
  const Statement **statements = (const Statement **)block->pdata;
  for (guint run = is_outermost ? block->len / 2 : (block->len + 1) / 2; run > 0; run /= 2)
    for (guint end = block->len; end >= run; end -= run) {
      Span span = {statements[end - run]->span.start,
                   end < block->len ? statements[end]->span.start : statements[end - 1]->span.end};
      if (end == block->len && end > run)
        span.start = statements[end - run - 1]->span.end;
      if (run < block->len)
        add_edit(draft, (Edit){EDIT_CUT, span});
      else if (first->kind != STATEMENT_PASS)
        add_edit(draft, (Edit){EDIT_PASS, span});
    }
}

/* `outermost` is the statement that the block is in, or NULL for the script itself. */
static void list_block(Draft *draft, const Statement *first, const Statement *outermost) {
  list_statement_cuts(draft, first, outermost == NULL);
  for (const Statement *at = first; at != NULL; at = at->next) {
    const Statement *around = outermost != NULL ? outermost : at;
    if (at->value != NULL && at->kind != STATEMENT_MAGIC)
      list_edits(draft, at->value, around->span.start);
    list_block(draft, at->body, around);
    for (const Statement *handler = at->handlers; handler != NULL; handler = handler->next)
      list_block(draft, handler->body, around);
    /* An `elif` has no block to cut. */
    if (at->otherwise != NULL && at->otherwise->kind == STATEMENT_IF && at->otherwise->next == NULL)
      list_block(draft, at->otherwise->body, around);
    else
      list_block(draft, at->otherwise, around);
    list_block(draft, at->cleanup, around);
  }
}

static void list_number_edits(Draft *draft) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < draft->integers->len; i++) {
    const Expr *integer = draft->integers->pdata[i];
    if (g_hash_table_add(seen, GSIZE_TO_POINTER((gsize)integer->integer)))
      add_smaller_numbers(draft, EDIT_EVERY_SIZE, integer);
    add_smaller_numbers(draft, EDIT_SIZE, integer);
  }
}

static char *slice(const Draft *draft, Span span) {
  return g_strndup(draft->source->text + span.start, span.end - span.start);
}

static char *replace(const Draft *draft, Span span, const char *text) {
  GString *out = g_string_new_len(draft->source->text, span.start);
  g_string_append(g_string_append(out, text), draft->source->text + span.end);
  return g_string_free(out, FALSE);
}

static char *promote(const Draft *draft, const Edit *edit) {
  g_autofree char *part = slice(draft, edit->part->span);
  gboolean was_grouped =
      draft->source->text[edit->span.start] == '(' && edit->part->span.start != edit->span.start;
  gboolean is_operator = edit->part->kind == EXPR_BINARY || edit->part->kind == EXPR_UNARY;
  const char *rest = draft->source->text + edit->span.end;
  gboolean stands_alone = strchr("\n;,)", *rest) != NULL && !was_grouped;
  g_autofree char *text = is_operator && !stands_alone ? g_strdup_printf("(%s)", part) : NULL;
  return replace(draft, edit->span, text != NULL ? text : part);
}

static char *input_like(Node *tensor) {
  if (node_scalar(tensor) == TYPE_INDEX)
    return NULL;
  GString *text = g_string_new("Tensor.empty(");
  for (guint axis = 0; axis < tensor->shape->rank; axis++) {
    Dim dim = tensor->shape->dims[axis];
    g_string_append(text, axis > 0 ? ", " : "");
    wide_append(text, dim.node != NULL ? dim.node->bounds.max : dim.value);
  }
  g_string_append(text, tensor->shape->rank == 0 ? "1" : "");
  if (node_scalar(tensor) != TYPE_FLOAT32)
    g_string_append_printf(text, ", dtype=dtypes.%s", scalar_name(node_scalar(tensor)));
  return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static char *replace_by_input(const Draft *draft, const Edit *edit) {
  g_autofree char *earlier = slice(draft, (Span){0, edit->statement_start});
  g_autofree char *value = slice(draft, edit->span);
  g_autofree char *text = g_strdup_printf("%s\nout = (%s)\n", earlier, value);
  g_autoptr(Source) source = source_new(draft->source->name, text);
  g_autoptr(Program) program = frontend_parse(source, NULL);
  g_autofree char *input = program != NULL ? input_like(program->graph->src[0]) : NULL;
  return input != NULL ? replace(draft, edit->span, input) : NULL;
}

static char *replace_numbers(const Draft *draft, const Edit *edit) {
  GString *out = g_string_new(NULL);
  guint32 copied = 0;
  for (guint i = 0; i < draft->integers->len; i++) {
    const Expr *integer = draft->integers->pdata[i];
    gboolean is_chosen =
        edit->kind == EDIT_SIZE ? integer == edit->part : integer->integer == edit->part->integer;
    if (!is_chosen || integer->span.start < copied)
      continue;
    g_string_append_len(out, draft->source->text + copied, integer->span.start - copied);
    wide_append(out, edit->number);
    copied = integer->span.end;
  }
  return g_string_free(g_string_append(out, draft->source->text + copied), FALSE);
}

static char *make(gpointer state, guint number) {
  const Draft *draft = state;
  EditKind list = 0;
  while (number >= draft->edits[list]->len)
    number -= draft->edits[list++]->len;
  const Edit *edit = &g_array_index(draft->edits[list], Edit, number);
  switch (edit->kind) {
  case EDIT_CUT:
    return replace(draft, edit->span, "");
  case EDIT_PASS:
    return replace(draft, edit->span, "pass");
  case EDIT_PROMOTE:
    return promote(draft, edit);
  case EDIT_INPUT:
    return replace_by_input(draft, edit);
  default:
    return replace_numbers(draft, edit);
  }
}

static void draft_free(gpointer state) {
  Draft *draft = state;
  for (EditKind kind = 0; kind < N_EDIT_KINDS; kind++)
    g_array_unref(draft->edits[kind]);
  g_array_unref(draft->inner_cuts);
  g_ptr_array_unref(draft->integers);
  arena_free(draft->arena);
  g_free(draft);
}

Variants kernel_variants(const Source *source) {
  Draft *draft = g_new(Draft, 1);
  *draft = (Draft){source, arena_new(), g_array_new(FALSE, FALSE, sizeof(Edit)), g_ptr_array_new()};
  for (EditKind kind = 0; kind < N_EDIT_KINDS; kind++)
    draft->edits[kind] = g_array_new(FALSE, FALSE, sizeof(Edit));
  const Statement *script = NULL;
  if (parse_statements(source, (Span){0, source->length}, draft->arena, &script, NULL))
    list_block(draft, script, NULL);
  g_array_append_vals(draft->edits[EDIT_SIZE], draft->inner_cuts->data, draft->inner_cuts->len);
  list_number_edits(draft);
  Variants variants = {0, make, draft, draft_free};
  for (EditKind kind = 0; kind < N_EDIT_KINDS; kind++)
    variants.count += draft->edits[kind]->len;
  return variants;
}
