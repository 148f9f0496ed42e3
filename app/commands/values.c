/* Each node's value in the graph at a step, for chosen values of its variables and loops.
 *
 * Arguments: step (u); at (a{sx}), by the names in the result's `free`. */
#include "app/commands/results/values.h"
#include "app/commands/command.h"
#include "core/base/error.h"
#include "core/compiler/frontend/frontend.h"
#include "core/debug/dialects.h"
#include "core/debug/judge/counterexample.h"
#include "core/eval/inspection.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/trace/replay.h"

enum { MAX_INPUT_ELEMENTS = 8 << 20, SHOWN_LANES = 8, LONGEST_NODE = 60 };

typedef struct {
  Trace *trace;
  Translator *ir;
  GArray *ids;      /* TraceId, sources first */
  GPtrArray *nodes; /* for each of those, its Node or NULL */
} Graph;

static GHashTable *read_settings(GVariantDict *arguments) {
  GHashTable *settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GVariant) at = g_variant_dict_lookup_value(arguments, "at", G_VARIANT_TYPE("a{sx}"));
  for (gsize i = 0; at != NULL && i < g_variant_n_children(at); i++) {
    char *name = NULL;
    gint64 *value = g_new(gint64, 1);
    g_variant_get_child(at, i, "{sx}", &name, value);
    g_hash_table_insert(settings, name, value);
  }
  return settings;
}

/* In the middle of a pass some nodes may be malformed. The root is then a SINK of the rest. */
static Node *convert(Graph *graph) {
  g_autoptr(GHashTable) missing = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) tops = g_ptr_array_new();
  Node *node = NULL;
  for (guint i = 0; i < graph->ids->len; i++) {
    TraceId id = g_array_index(graph->ids, TraceId, i);
    const TraceNode *traced = trace_node(graph->trace, id);
    gboolean has_sources = TRUE;
    for (guint j = 0; j < traced->n_src; j++)
      has_sources &= !g_hash_table_contains(missing, GUINT_TO_POINTER(traced->src[j]));
    node = has_sources ? translate_node(graph->ir, id, NULL) : NULL;
    g_ptr_array_add(graph->nodes, node_key(node));
    if (node == NULL)
      g_hash_table_add(missing, GUINT_TO_POINTER(id));
    else if (node_scalar(node) != TYPE_VOID)
      g_ptr_array_add(tops, node_key(node));
  }
  return node != NULL ? node : build_sink(graph->ir->store, nodes_data(tops), tops->len);
}

static Program *parse_small_program(const Recipe *recipe) {
  g_autoptr(Source) source = source_new(recipe->source->name, recipe->source->text);
  g_autoptr(Program) program = frontend_parse(source, NULL);
  Wide elements = 0;
  for (guint slot = 0; program != NULL && slot < program->buffers->len; slot++)
    elements += buffer_count(program_buffer(program, slot));
  return elements <= MAX_INPUT_ELEMENTS ? g_steal_pointer(&program) : NULL;
}

/* A variable that is not set here has the value that it has in a run, else its least. */
static Memory *load_inputs(const Program *program, const Recipe *recipe, GHashTable *settings) {
  g_autoptr(Recipe) copy = recipe_copy(recipe);
  for (guint i = 0; i < program->variables->len; i++) {
    const VariableInfo *variable = program->variables->pdata[i];
    const char *in_run = g_hash_table_lookup(recipe->settings, variable->name);
    const gint64 *chosen = g_hash_table_lookup(settings, variable->name);
    gint64 value = variable->bound ? variable->value : variable->min;
    value = chosen != NULL ? *chosen : in_run != NULL ? g_ascii_strtoll(in_run, NULL, 10) : value;
    value = CLAMP(value, variable->min, variable->max);
    g_hash_table_insert(settings, g_strdup(variable->name), g_memdup2(&value, sizeof value));
    g_hash_table_insert(copy->settings, g_strdup(variable->name),
                        g_strdup_printf("%" G_GINT64_FORMAT, value));
  }
  return memory_new(program, copy, NULL);
}

static char *value_text(Node *node, const GArray *cells, const Program *program) {
  gboolean is_list = cells->len != 1 || node->shape->rank > 0;
  GString *text = g_string_new(is_list ? "[" : "");
  for (guint i = 0; i < MIN(cells->len, SHOWN_LANES); i++) {
    const Cell *cell = &g_array_index(cells, Cell, i);
    g_autofree char *one =
        dtype_is_pointer(node->dtype) ? address_text(cell, program) : cell_text(cell);
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", one);
  }
  if (cells->len > SHOWN_LANES || (node->shape->rank > 0 && cells->len == SHOWN_ELEMENTS))
    g_string_append(text, ", …");
  return g_string_free(g_string_append(text, is_list ? "]" : ""), FALSE);
}

static void report_coordinates(Report *report, const Graph *graph, const GArray *coordinates) {
  g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
  for (guint i = graph->ids->len; i-- > 0;)
    g_hash_table_insert(ids, graph->nodes->pdata[i], &g_array_index(graph->ids, TraceId, i));
  ValuesResult *result = report->result;
  for (guint i = 0; i < coordinates->len; i++) {
    const Coordinate *coordinate = &g_array_index(coordinates, Coordinate, i);
    const TraceId *id = g_hash_table_lookup(ids, coordinate->node);
    REPORT_ADD(report, result->free, FreeValue, coordinate->name, id != NULL ? (gint64)*id : -1,
               coordinate->min, coordinate->max, coordinate->value);
    g_string_append_printf(report->text, "%s%s = %" G_GINT64_FORMAT "%s", i == 0 ? "at " : ", ",
                           coordinate->name, coordinate->value,
                           i + 1 == coordinates->len ? "\n" : "");
  }
}

static void report_values(Report *report, const Graph *graph, const Inspection *inspection,
                          const Program *program) {
  ValuesResult *result = report->result;
  for (guint i = 0; i < graph->ids->len; i++) {
    TraceId id = g_array_index(graph->ids, TraceId, i);
    Node *node = nodes_at(graph->nodes, i);
    const GArray *cells = g_hash_table_lookup(inspection->values, node);
    if (cells == NULL || node_is(node, OPS_CONSTANT | OPS_DEFINE | OPS(AFTER)))
      continue;
    g_autofree char *text = value_text(node, cells, program);
    g_autofree char *label = trace_infix(graph->trace, id, LONGEST_NODE);
    REPORT_ADD(report, result->values, NodeValue, id, text);
    g_string_append_printf(report->text, "%%%u  %s  is  %s\n", id, label, text);
  }
  if (inspection->problem != NULL)
    g_string_append_printf(report->warnings, "some values are missing: %s\n", inspection->problem);
}

/* A kernel's first graph still holds the kernels before it. */
static Node *schedule_at(const Graph *graph, guint32 step) {
  if (step == 0)
    return NULL;
  const TracePass *pass = trace_pass(graph->trace, trace_firing(graph->trace, step)->pass);
  const TraceGroup *group = trace_group(graph->trace, pass->group);
  if (group->kernel == TRACE_NONE)
    return NULL;
  return translate_node(graph->ir, trace_pass(graph->trace, group->first_pass)->input, NULL);
}

gboolean command_values(const Request *request, Report *report, GError **error) {
  Trace *trace = request->trace;
  guint32 step = trace_n_steps(trace);
  g_variant_dict_lookup(request->arguments, "step", "u", &step);
  if (step > trace_n_steps(trace) || trace_n_passes(trace) == 0)
    return fail(error, ERROR_INPUT, "there is no step %u; the trace has %u", step,
                trace_n_steps(trace));

  g_autoptr(Translator) ir = translator_for(trace);
  g_autoptr(GArray) ids = trace_toposort(trace, replay_step(trace, step));
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  Graph graph = {trace, ir, ids, nodes};
  Node *root = convert(&graph);

  g_autoptr(GHashTable) settings = read_settings(request->arguments);
  g_autoptr(Program) program =
      request->recipe != NULL ? parse_small_program(request->recipe) : NULL;
  g_autoptr(Memory) inputs =
      program != NULL ? load_inputs(program, request->recipe, settings) : NULL;
  g_autoptr(Sampler) sampler = sampler_new(SAMPLES_ORDINARY);
  World world = {program, inputs, sampler_choose, sampler};
  Viewpoint viewpoint = {settings, &world, schedule_at(&graph, step)};
  g_autoptr(Inspection) inspection = inspection_new(root, &viewpoint);

  REPORT_SET(report, ValuesResult, .problem = inspection->problem,
             .data = inputs != NULL ? "inputs" : "sample");
  report_coordinates(report, &graph, inspection->coordinates);
  report_values(report, &graph, inspection, program);
  return TRUE;
}
