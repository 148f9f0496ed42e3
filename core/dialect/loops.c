/* Puts the lines that loop_plan.c has chosen into their loops.
 *
 * A graph has no blocks: a node is inside the loops that it depends on, until something closes
 * them. So the walk goes down from the root, and opens a block for each loop that the node in hand
 * closes. On the way back up, a node's line goes into the innermost open block that it depends on.
 * A block joins its parent only once it is finished, so whatever was moved out of it comes first.
 *
 * A list of instructions has its order already, and is written in that. */
#include "core/dialect/loops.h"

#include <string.h>

#include "core/dialect/infix_printer.h"
#include "core/dialect/loop_plan.h"

enum {
  MAX_FREE_LOOPS = 8, /* more than these, in a half-finished graph, get no `for` */
  VISITS_PER_NODE = 64,
  MAX_INDENTATION = 40,
  MAX_SHOWN = 4096,
  MAX_NAME_BYTES = 100,
};

/* A line, and if it opens a block, the lines in that. */
typedef struct Item {
  NestLine line;
  guint32 loop; /* TRACE_NONE unless lines may be moved out of it */
  struct Item *parent, *first, *last, *next;
} Item;

/* One nest. It has a Graph for its root, and one for the body of each call. */
typedef struct {
  const Schedules *schedules;
  guint32 group;
  Arena *arena;
  GArray *bodies;        /* TraceId, in the order that they are called */
  GHashTable *callees;   /* a body's id to its name */
  GHashTable *functions; /* such a name to how many bodies have it */
  LoopNest *nest;
} Printer;

typedef struct {
  Printer *printer;
  LoopPlan *plan;
  Item *floor;     /* the block that nothing is moved out of */
  Item **homes;    /* by position: the block that a node was last put in */
  guint32 *marks;  /* by position: the last line that showed it */
  guint32 n_lines; /* counts from 1 */
  gboolean is_listing;
  gint64 budget;
  GHashTable *taken; /* the names of leaves */
  GHashTable *given; /* the names of values, to their stems' lengths */
  GHashTable *counts;
} Graph;

static guint32 position_of(const Graph *graph, const Planned *node) {
  return (guint32)(node - planned_at(graph->plan, 0));
}

static gboolean opens_block(const Planned *node) {
  return node->traits->role == ROLE_LOOP || node->traits->role == ROLE_IF;
}

/* Names */

static const char *new_name(Graph *graph, const char *stem) {
  char name[MAX_NAME_BYTES];
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(graph->counts, stem));
  do
    g_snprintf(name, sizeof name, "%s%u", stem, number++);
  while (g_hash_table_contains(graph->taken, name));
  g_hash_table_insert(graph->counts, (gpointer)stem, GUINT_TO_POINTER(number));
  char *kept = arena_strndup(graph->plan->arena, name, strlen(name));
  g_hash_table_insert(graph->given, kept, GSIZE_TO_POINTER(strlen(stem)));
  return kept;
}

static const char *give_name(Graph *graph, Planned *node) {
  const char *stem = node->writing == WRITE_REDUCE                 ? reduction_name(node->node)
                     : node->writing == WRITE_STAGE                ? "stage"
                     : g_str_has_prefix(node->node->dtype, "bool") ? "c"
                     : node->is_index && strchr(node->node->dtype, 'f') == NULL ? "i"
                                                                                : "t";
  return node->name = node->name != NULL ? node->name : new_name(graph, stem);
}

static guint key_of(const Graph *graph, const char *text) {
  guint key = 0;
  while (*text != '\0') {
    char word[MAX_NAME_BYTES];
    gsize length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
      length++;
    g_strlcpy(word, text, MIN(length + 1, sizeof word));
    gsize stem = length > 1 ? GPOINTER_TO_SIZE(g_hash_table_lookup(graph->given, word)) : 0;
    length = MAX(length, 1);
    for (gsize i = 0; i < (stem > 0 ? stem : length); i++)
      key = key * 31 + (guchar)text[i];
    text += length;
  }
  return key;
}

/* The title of a call as an identifier, and what else it says. */
static const char *name_callee(Printer *printer, const Planned *call, char **remark) {
  g_autofree char *title = schedules_title(printer->schedules, call->id);
  char *bracket = g_strrstr(title, " (");
  if (bracket != NULL) {
    *remark = g_strndup(bracket + 2, strcspn(bracket + 2, ")"));
    *bracket = '\0';
  }
  TraceId body = call->call.body;
  const char *known = g_hash_table_lookup(printer->callees, GUINT_TO_POINTER(body));
  if (known != NULL)
    return known;
  const TraceNode *node = body != TRACE_NONE ? trace_node(printer->schedules->trace, body) : NULL;
  const OpTraits *traits =
      node != NULL ? op_traits(printer->schedules->dialect->ops, node->op) : NULL;
  char *name = arena_strndup(printer->arena, g_strdelimit(title, " \n", '_'), strlen(title));
  if (traits == NULL || (traits->role != ROLE_SINK && traits->role != ROLE_LISTING &&
                         !(traits->family == FAMILY_OTHER && node->n_src > 0) && call->is_void))
    return name;
  guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(printer->functions, name));
  g_hash_table_insert(printer->functions, name, GUINT_TO_POINTER(earlier + 1));
  g_autofree char *unique = earlier > 0 ? g_strdup_printf("%sn%u", name, earlier) : g_strdup(name);
  name = arena_strndup(printer->arena, unique, strlen(unique));
  g_hash_table_insert(printer->callees, GUINT_TO_POINTER(body), name);
  ids_add(printer->bodies, body);
  return name;
}

/* Lines */

/* A node, and what is written in place in it. */
static GArray *nodes_shown(Graph *graph, const Planned *node) {
  GArray *shown = ids_new();
  ids_add(shown, node->id);
  for (guint i = 0; i < shown->len && shown->len < MAX_SHOWN; i++) {
    const Planned *user = planned_of(graph->plan, ids_at(shown, i));
    for (guint32 j = 0; j < user->node->n_src && (i == 0 || user->name == NULL); j++) {
      const Planned *source = plan_edge(graph->plan, user, j) == EDGE_VALUE
                                  ? planned_of(graph->plan, user->node->src[j])
                                  : NULL;
      if (source == NULL || (source->writing != WRITE_INLINE && source->writing != WRITE_SCRATCH) ||
          graph->marks[position_of(graph, source)] == graph->n_lines)
        continue;
      graph->marks[position_of(graph, source)] = graph->n_lines;
      ids_add(shown, source->id);
    }
  }
  return shown;
}

/* Takes `text`. With `alone`, the line does not show the node's operands. */
static Item *item_new(Graph *graph, Item *parent, GString *text, const Planned *node,
                      gboolean alone) {
  Item *item = arena_array(graph->printer->arena, Item, 1);
  graph->n_lines++;
  *item = (Item){.loop = TRACE_NONE, .parent = parent};
  item->line.key = key_of(graph, text->str);
  item->line.text = g_string_free(text, FALSE);
  item->line.depth = parent->line.depth + (parent->line.text != NULL);
  item->line.node = node != NULL ? node->id : TRACE_NONE;
  item->line.nodes = node == NULL ? ids_new()
                     : alone      ? g_array_append_val(ids_new(), node->id)
                                  : nodes_shown(graph, node);
  return item;
}

static void attach(Item *item) {
  Item *parent = item->parent;
  *(parent->last != NULL ? &parent->last->next : &parent->first) = item;
  parent->last = item;
}

static void add_line(Graph *graph, Item *block, GString *text, const Planned *node) {
  attach(item_new(graph, block, text, node, FALSE));
}

static GString *append_source(GString *out, const Graph *graph, const Planned *node,
                              guint32 position) {
  plan_append(out, graph->plan, node->node->src[position], FALSE);
  return out;
}

static GString *append_sources(GString *out, const Graph *graph, const Planned *node,
                               guint32 first) {
  for (guint32 i = first, count = 0; i < node->node->n_src; i++)
    if (plan_edge(graph->plan, node, i) == EDGE_VALUE)
      append_source(g_string_append(out, count++ > 0 ? ", " : ""), graph, node, i);
  return out;
}

static GString *assignment_to(const char *name) {
  return g_string_append(g_string_new(name), " = ");
}

static Item *open_block(Graph *graph, Item *parent, const Planned *loop) {
  GString *text = g_string_new(loop->traits->role == ROLE_IF ? "if " : "for ");
  g_autofree char *axis = trace_arg_field(loop->node->arg, "axis");
  g_autofree char *size = trace_arg_field(loop->node->arg, "size");
  if (loop->traits->role != ROLE_IF)
    g_string_append_printf(text, "%s in range(", loop->name != NULL ? loop->name : "_");
  if (loop->node->n_src > 0)
    append_source(text, graph, loop, 0);
  else
    g_string_append(text, size != NULL ? size : "…");
  g_string_append(text, loop->traits->role != ROLE_IF ? "):" : ":");
  if (axis != NULL ? !g_strv_contains((const char *const[]){"loop", "reduce", "weak", NULL}, axis)
                   : loop->traits->role == ROLE_LAUNCH_AXIS)
    g_string_append_printf(text, "  # %s", axis != NULL ? axis : "in parallel");
  return item_new(graph, parent, text, loop, FALSE);
}

static Item *close_block(Graph *graph, Item *block) {
  if (block->first == NULL)
    add_line(graph, block, g_string_new("pass"), NULL);
  attach(block);
  return block->parent;
}

static GString *append_call(GString *out, Graph *graph, const Planned *call) {
  g_autofree char *remark = NULL;
  g_string_append_printf(out, "%s(", name_callee(graph->printer, call, &remark));
  g_string_append_c(append_sources(out, graph, call, 0), ')');
  if (remark != NULL)
    g_string_append_printf(out, "  # %s", remark);
  return out;
}

static GString *store_text(const Graph *graph, const Planned *store) {
  GString *text = g_string_new(NULL);
  if (store->node->n_src > 2 && plan_edge(graph->plan, store, 2) == EDGE_VALUE)
    g_string_append(append_source(g_string_append(text, "if "), graph, store, 2), ": ");
  return append_source(g_string_append(append_source(text, graph, store, 0), " = "), graph, store,
                       1);
}

static GString *accumulation_text(const Graph *graph, const Planned *reduce) {
  const char *kind = reduction_name(reduce->node);
  gboolean has_operator = g_str_equal(kind, "sum") || g_str_equal(kind, "prod");
  GString *text = g_string_new(reduce->name);
  if (has_operator)
    g_string_append(text, *kind == 's' ? " += " : " *= ");
  else
    g_string_append_printf(text, " = %s(%s, ", kind, reduce->name);
  plan_append_reduced(text, graph->plan, reduce);
  return g_string_append(text, has_operator ? "" : ")");
}

static GString *effect_text(const Graph *graph, const Planned *effect) {
  GString *text = g_string_ascii_down(g_string_new(effect->node->op));
  g_string_append_c(append_sources(g_string_append_c(text, '('), graph, effect, 0), ')');
  return text;
}

static GString *scratch_text(const Graph *graph, const Planned *scratch) {
  const TraceShape *shape = shapes_of(graph->printer->schedules->shapes, scratch->id);
  g_autofree char *sizes = shape != NULL ? trace_shape_text(shape) : g_strdup("(…)");
  GString *text = assignment_to(scratch->name);
  g_string_append_printf(text, "empty%s  # %s", sizes, scratch->node->dtype);
  return text;
}

/* NULL if it has no line. */
static GString *text_of(Graph *graph, Planned *node) {
  GString *text = NULL;
  switch (node->writing) {
  case WRITE_VALUE:
    text = assignment_to(give_name(graph, node));
    if (node->is_call)
      return append_call(text, graph, node);
    plan_append(text, graph->plan, node->id, TRUE);
    return text;
  case WRITE_STORE:
    return store_text(graph, node);
  case WRITE_REDUCE:
    return accumulation_text(graph, node);
  case WRITE_STAGE:
    text = append_sources(g_string_append_c(g_string_new(give_name(graph, node)), '['), graph, node,
                          1);
    return append_source(g_string_append(text, node->node->n_src > 1 ? "] = " : "()] = "), graph,
                         node, 0);
  case WRITE_EFFECT:
    return node->is_call ? append_call(g_string_new(NULL), graph, node) : effect_text(graph, node);
  case WRITE_SCRATCH:
    return scratch_text(graph, node);
  default:
    return NULL;
  }
}

/* The walk */

typedef struct {
  Planned *node;
  Item *home, *inner; /* where it is, and the innermost of the blocks that it has opened */
  guint n_opened;
  guint32 next_source; /* of the loop that it is about to open, or else of its own */
} Frame;

static Item *home_of(Graph *graph, const Planned *node, Item *block) {
  for (; !graph->is_listing && block != graph->floor && !loops_contain(node->open, block->loop);
       block = block->parent)
    graph->budget--;
  return block;
}

static void enter(Graph *graph, GArray *frames, Planned *node, Item *block) {
  Item **last = &graph->homes[position_of(graph, node)], *home = home_of(graph, node, block);
  if (*last == home || (*last != NULL && graph->is_listing))
    return;
  *last = home;
  g_array_append_val(frames,
                     ((Frame){node, home, home, graph->is_listing ? node->closed.count : 0}));
}

static void start_reduction(Graph *graph, Frame *frame) {
  static const char *const IDENTITIES[][2] = {
      {"sum", "0"}, {"prod", "1"}, {"max", "-inf"}, {"min", "inf"}};
  GString *text = assignment_to(give_name(graph, frame->node));
  for (guint i = 0; i < G_N_ELEMENTS(IDENTITIES); i++)
    if (g_str_equal(reduction_name(frame->node->node), IDENTITIES[i][0]))
      g_string_append(text, IDENTITIES[i][1]);
  Item *item = item_new(graph, frame->home, text, frame->node, TRUE);
  item->line.node = TRACE_NONE;
  attach(item);
}

static void leave(Graph *graph, Frame *frame) {
  Planned *node = frame->node;
  if (node->writing == WRITE_REDUCE)
    start_reduction(graph, frame);
  GString *text = text_of(graph, node);
  if (text != NULL)
    add_line(graph, frame->inner, text, node);
  for (Item *block = frame->inner; block != frame->home; block = close_block(graph, block))
    if (text == NULL)
      ids_add(block->line.nodes, node->id);
}

/* A loop's own sources come before it opens, and its closer's once all are open. */
static void advance(Graph *graph, GArray *frames) {
  Frame *frame = &g_array_index(frames, Frame, frames->len - 1);
  gboolean is_opening = frame->n_opened < frame->node->closed.count;
  Planned *user =
      is_opening ? planned_at(graph->plan, frame->node->closed.at[frame->n_opened]) : frame->node;
  if (graph->budget-- < 0 || graph->n_lines > MAX_NEST_LINES) {
    while (frame->inner != frame->home)
      frame->inner = close_block(graph, frame->inner);
    g_array_set_size(frames, frames->len - 1);
  } else if (frame->next_source < user->node->n_src) {
    guint32 position = frame->next_source++;
    Edge edge = plan_edge(graph->plan, user, position);
    if (edge == EDGE_VALUE || edge == EDGE_ORDER)
      enter(graph, frames, planned_of(graph->plan, user->node->src[position]), frame->inner);
  } else if (is_opening) {
    graph->homes[user->loop] = frame->inner = open_block(graph, frame->inner, user);
    frame->inner->loop = user->loop;
    frame->n_opened++;
    frame->next_source = 0;
  } else {
    leave(graph, frame);
    g_array_set_size(frames, frames->len - 1);
  }
}

static void place(Graph *graph, Planned *node, Item *block) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  enter(graph, frames, node, block);
  while (frames->len > 0)
    advance(graph, frames);
}

static void place_listing(Graph *graph, Planned *listing) {
  Item *block = graph->floor;
  for (guint32 i = 0; i < listing->node->n_src && graph->n_lines <= MAX_NEST_LINES; i++) {
    Planned *node = planned_of(graph->plan, listing->node->src[i]);
    place(graph, node, block);
    if (opens_block(node)) {
      block = open_block(graph, block, node);
      block->loop = node->loop;
    }
    for (; block != graph->floor && loops_contain(node->closed, block->loop);
         block = close_block(graph, block))
      ids_add(block->line.nodes, node->id);
  }
  while (block != graph->floor)
    block = close_block(graph, block);
}

/* The values of a SINK, or a root that is one. What is only a buffer by now was assigned above. */
static void place_results(Graph *graph, Planned *root) {
  gboolean gathers = root->is_void && !root->is_call &&
                     (root->traits->role == ROLE_SINK || root->traits->family == FAMILY_OTHER);
  if (!gathers || root->node->n_src == 0)
    place(graph, root, graph->floor);
  guint count = gathers ? root->node->n_src : !root->is_void;
  for (guint32 i = 0; i < count && graph->n_lines <= MAX_NEST_LINES; i++) {
    Planned *result = gathers ? planned_of(graph->plan, root->node->src[i]) : root;
    if (result == NULL)
      continue;
    place(graph, result, graph->floor);
    if (result->is_void || result->writing == WRITE_STORE ||
        (result->traits->role == ROLE_AFTER && root->traits->role == ROLE_SINK))
      continue;
    GString *text = g_string_new("out");
    if (i > 0)
      g_string_append_printf(text, "%u", i);
    plan_append(g_string_append(text, " = "), graph->plan, result->id, FALSE);
    Item *item = item_new(graph, graph->floor, text, result, result->writing != WRITE_INLINE);
    item->line.node = result->writing != WRITE_INLINE ? TRACE_NONE : result->id;
    attach(item);
  }
}

static gboolean is_closed_anywhere(const Graph *graph, guint32 loop) {
  for (guint i = 0; i < graph->plan->nodes->len; i++)
    if (loops_contain(planned_at(graph->plan, i)->closed, loop))
      return TRUE;
  return FALSE;
}

/* Whether a launch axis counts the threads of a work-group. Those are called lidx0 and so on. */
static gboolean is_in_group(const Planned *axis) {
  return axis->name != NULL && *axis->name == 'l';
}

/* The whole graph is inside the axes of its launch, and inside any loops that it does not close. */
static void open_outer_blocks(Graph *graph, const Planned *root) {
  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < graph->plan->nodes->len && graph->floor->line.depth < MAX_INDENTATION;
         i++)
      if (planned_at(graph->plan, i)->traits->role == ROLE_LAUNCH_AXIS &&
          is_in_group(planned_at(graph->plan, i)) == (pass == 1))
        graph->floor = open_block(graph, graph->floor, planned_at(graph->plan, i));
  for (guint i = 0;
       i < root->open.count && root->open.count <= MAX_FREE_LOOPS && !graph->is_listing; i++)
    if (!is_closed_anywhere(graph, root->open.at[i]))
      graph->floor = open_block(graph, graph->floor, planned_at(graph->plan, root->open.at[i]));
}

static void add_to_nest(LoopNest *nest, Item *top) {
  for (Item *item = top; item != NULL;) {
    if (item->line.text != NULL)
      g_array_append_val(nest->lines, item->line);
    if (item->first != NULL) {
      item = item->first;
      continue;
    }
    while (item != top && item->next == NULL)
      item = item->parent;
    item = item != top ? item->next : NULL;
  }
}

/* `name` is NULL for the root. Returns FALSE if it had to stop early. */
static gboolean print_graph(Printer *printer, TraceId id, const char *name) {
  g_autoptr(LoopPlan) plan = loop_plan_new(printer->schedules, printer->group, id);
  g_autofree Item **homes = g_new0(Item *, plan->nodes->len);
  g_autofree guint32 *marks = g_new0(guint32, plan->nodes->len);
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  Planned *root = planned_at(plan, plan->nodes->len - 1);
  Item top = {.loop = TRACE_NONE};
  Graph graph = {printer,
                 plan,
                 &top,
                 homes,
                 marks,
                 printer->nest->lines->len,
                 root->traits->role == ROLE_LISTING && root->is_void,
                 (gint64)(plan->nodes->len + MAX_NEST_LINES) * VISITS_PER_NODE,
                 taken,
                 given,
                 counts};
  for (guint i = 0; i < plan->nodes->len; i++)
    if (planned_at(plan, i)->name != NULL)
      g_hash_table_add(taken, (gpointer)planned_at(plan, i)->name);
  if (name != NULL) {
    GString *text = g_string_append(g_string_append(g_string_new("def "), name), ":");
    graph.floor = item_new(&graph, &top, text, root, TRUE);
  }
  open_outer_blocks(&graph, root);
  (graph.is_listing ? place_listing : place_results)(&graph, root);
  while (graph.floor != &top)
    graph.floor = close_block(&graph, graph.floor);
  add_to_nest(printer->nest, &top);
  return graph.budget >= 0 && graph.n_lines <= MAX_NEST_LINES;
}

/* A finished program holds its graph and its instructions side by side. */
static TraceId graph_in(const Schedules *schedules, TraceId root) {
  const TraceNode *node = trace_node(schedules->trace, root);
  const ScheduleReader *reader = schedules->dialect->schedules;
  const OpTraits *own = op_traits(schedules->dialect->ops, node->op);
  CallForm call;
  if (own->own != N_OPS || (reader->call != NULL && reader->call(schedules->trace, root, &call)))
    return root;
  TraceId found = root;
  for (guint32 i = 0; i < node->n_src; i++) {
    Role role =
        op_traits(schedules->dialect->ops, trace_node(schedules->trace, node->src[i])->op)->role;
    found = role == ROLE_LISTING || (role == ROLE_SINK && i == 0) ? node->src[i] : found;
  }
  return found;
}

static void line_clear(NestLine *line) {
  g_free(line->text);
  g_array_unref(line->nodes);
}

LoopNest *loop_nest_new(const Schedules *schedules, guint32 pass, TraceId root) {
  LoopNest *nest = g_new(LoopNest, 1);
  nest->lines = g_array_new(FALSE, FALSE, sizeof(NestLine));
  g_array_set_clear_func(nest->lines, (GDestroyNotify)line_clear);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GArray) bodies = ids_new();
  g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
  Printer printer = {
      schedules, pass != TRACE_NONE ? trace_pass(schedules->trace, pass)->group : TRACE_NONE,
      arena,     bodies,
      callees,   functions,
      nest};
  gboolean is_whole = root == TRACE_NONE || print_graph(&printer, graph_in(schedules, root), NULL);
  for (guint i = 0; i < bodies->len && is_whole; i++)
    is_whole = print_graph(&printer, ids_at(bodies, i),
                           g_hash_table_lookup(callees, GUINT_TO_POINTER(ids_at(bodies, i))));
  if (!is_whole) {
    g_array_set_size(nest->lines, MIN(nest->lines->len, MAX_NEST_LINES));
    g_array_append_val(nest->lines, ((NestLine){g_strdup("…"), 0, TRACE_NONE, ids_new()}));
  }
  return nest;
}

void loop_nest_free(LoopNest *nest) {
  g_array_unref(nest->lines);
  g_free(nest);
}

guint32 loop_nest_find(const LoopNest *nest, TraceId node) {
  guint32 found = TRACE_NONE;
  for (guint32 i = 0; i < nest->lines->len && node != TRACE_NONE; i++) {
    if (nest_line(nest, i)->node == node)
      return i;
    if (found == TRACE_NONE && ids_contain(nest_line(nest, i)->nodes, node))
      found = i;
  }
  return found;
}

char *loop_nest_text(const LoopNest *nest) {
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < nest->lines->len; i++)
    g_string_append_printf(out, "%*s%s\n",
                           (gint)MIN(nest_line(nest, i)->depth, MAX_INDENTATION) * 2, "",
                           nest_line(nest, i)->text);
  return g_string_free(out, FALSE);
}
