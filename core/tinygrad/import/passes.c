/* tinygrad's groups and passes. It lists each pass's firings apart from the passes that ran inside
 * it; the order in which nodes were first seen puts them back in sequence. */
#include <math.h>
#include <string.h>

#include "core/tinygrad/import/import.h"

enum { COST_OF_PASS = 512, COST_OF_FIRING = 64 };
enum { MATCH_BEFORE, MATCH_AFTER, MATCH_LOCATION, MATCH_SECONDS };

typedef struct {
  PyValue matches;
  guint32 next_match;
  gint64 depth;
  gboolean bottom_up;
  guint64 nanoseconds;
} OpenPass;

typedef struct {
  Import *import;
  GArray *open;  /* OpenPass, outermost first */
  guint32 clock; /* the time of the newest node so far */
  PyValue code, estimates;
} Sequence;

static OpenPass *innermost(const Sequence *sequence) {
  guint count = sequence->open->len;
  return count == 0 ? NULL : &g_array_index(sequence->open, OpenPass, count - 1);
}

static guint32 time_of(const Import *import, PyValue reference) {
  Uop uop;
  return uop_table_find(import->table, reference, &uop) ? uop.time : 0;
}

static guint32 time_of_match(const Import *import, PyValue match) {
  return MAX(time_of(import, py_item(match, MATCH_BEFORE)),
             time_of(import, py_item(match, MATCH_AFTER)));
}

/* Newer versions keep a kernel's source as a SOURCE under its PROGRAM. The first is the group's
 * own; passes at its end may show those of other kernels. */
static void look_for_code(Sequence *sequence, TraceId id, PyValue reference) {
  Import *import = sequence->import;
  Uop program, source;
  if (sequence->code.kind == PY_STR || !g_str_equal(trace_node(import->trace, id)->op, "PROGRAM") ||
      !uop_table_find(import->table, reference, &program) ||
      !import_spend(import, program.src.length))
    return;
  for (guint32 i = 0; i < program.src.length; i++)
    if (uop_table_find(import->table, program.src.items[i], &source) &&
        g_str_equal(enum_op_name(import->names, source.op), "SOURCE"))
      sequence->code = source.arg;
  if (uop_table_find(import->table, py_item(program.src, 0), &source))
    sequence->estimates = py_field(source.arg, "estimates");
}

/* A rule raises BottomUpGate to keep the driver out of a node, which then stays as it is. Some
 * versions record only the exception's text, which is empty. */
static gboolean is_gate(const Import *import, TraceId after) {
  const TraceNode *node = after != TRACE_NONE ? trace_node(import->trace, after) : NULL;
  return node != NULL && g_str_equal(node->op, "REWRITE_ERROR") && node->arg != NULL &&
         (g_str_equal(node->arg, "\"\"") || strstr(node->arg, "BottomUpGate") != NULL);
}

static void note_error(Import *import, guint32 rule, TraceId after) {
  const TraceNode *node = trace_node(import->trace, after);
  if (!g_str_equal(node->op, "REWRITE_ERROR") || import->raised != NULL)
    return;
  g_autofree char *base = g_path_get_basename(trace_rule(import->trace, rule)->file);
  import->raised =
      g_strdup_printf("the rule at %s:%u raised an error at step %u: %s", base,
                      trace_rule(import->trace, rule)->line, trace_n_steps(import->trace),
                      node->arg != NULL ? node->arg : "");
}

static guint64 nanoseconds_of(PyValue seconds) {
  gboolean plausible = seconds.kind == PY_FLOAT && seconds.real > 0 && seconds.real < 1e6;
  return plausible ? (guint64)llround(seconds.real * 1e9) : 0;
}

static void add_firing(Sequence *sequence, OpenPass *pass, PyValue match) {
  Import *import = sequence->import;
  TraceId before = import_node(import, py_item(match, MATCH_BEFORE));
  TraceId after = import_node(import, py_item(match, MATCH_AFTER));
  after = is_gate(import, after) ? before : after;
  guint32 rule = import_rule(import, py_item(match, MATCH_LOCATION), pass->bottom_up, before);
  if (!import_spend(import, COST_OF_FIRING) ||
      !import_expect(import, trace_n_steps(import->trace) < MAX_TRACE_STEPS,
                     "the trace has more firings than the limit"))
    return;
  trace_add_firing(import->trace, rule, before, after);
  guint64 nanoseconds = nanoseconds_of(py_item(match, MATCH_SECONDS));
  pass->nanoseconds += nanoseconds;
  g_array_index(import->rule_times, guint64, rule) += nanoseconds;
  look_for_code(sequence, after, py_item(match, MATCH_AFTER));
  note_error(import, rule, after);
}

/* Adds those firings of the innermost pass whose nodes were all seen before `time`. */
static void add_firings_before(Sequence *sequence, guint32 time) {
  OpenPass *pass = innermost(sequence);
  while (pass != NULL && pass->next_match < py_count(pass->matches) &&
         sequence->import->error == NULL) {
    PyValue match = py_item(pass->matches, pass->next_match);
    guint32 fired = time_of_match(sequence->import, match);
    if (fired >= time)
      return;
    sequence->clock = MAX(sequence->clock, fired);
    add_firing(sequence, pass, match);
    pass->next_match++;
  }
}

static void end_passes_from(Sequence *sequence, gint64 depth) {
  while (innermost(sequence) != NULL && innermost(sequence)->depth >= depth) {
    add_firings_before(sequence, G_MAXUINT32);
    trace_end_pass(sequence->import->trace, TRACE_NONE, innermost(sequence)->nanoseconds);
    g_array_set_size(sequence->open, sequence->open->len - 1);
  }
}

/* When the pass first met a new node; 0 if it met none, so that nothing says when it ran. */
static guint32 start_time(Sequence *sequence, PyValue pass) {
  guint32 time = time_of(sequence->import, py_field(pass, "sink"));
  PyValue matches = py_field(pass, "matches");
  for (guint32 i = 0; i < py_count(matches) && time <= sequence->clock; i++)
    time = time_of_match(sequence->import, py_item(matches, i));
  return time > sequence->clock ? time : 0;
}

static char *name_of_pass(Import *import, PyValue pass) {
  if (py_field(pass, "name").kind == PY_STR)
    return import_plain_text(import, py_field(pass, "name"));
  PyValue location = py_field(pass, "loc"), line = py_item(location, 1);
  g_autofree char *file = import_plain_text(import, py_item(location, 0));
  g_autofree char *base = g_path_get_basename(file);
  return g_strdup_printf("%s:%u", base, line.kind == PY_INT ? (guint)line.integer : 0);
}

/* From February to June 2026 a pass could walk once, or enter calls, without the trace saying so.
 */
static gboolean has_flag(PyValue pass, const char *flag, const char *name) {
  static const char *const UNRECORDED[][2] = {
      {"walk", "params to buffers"},
      {"walk", "memory plan"},
      {"walk", "precompile kernels"},
      {"walk", "optimize local size"},
      {"walk", "validate"},
      {"walk", "Embed View Assign"},
      {"walk", "number params with -1"},
      {"enter_calls", "schedule to linear"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(UNRECORDED) && py_field(pass, flag).kind == PY_NONE; i++)
    if (g_str_equal(flag, UNRECORDED[i][0]) && g_str_equal(name, UNRECORDED[i][1]))
      return TRUE;
  return py_is_true(py_field(pass, flag));
}

static PassOrder order_of(PyValue pass, const char *name) {
  gboolean once = has_flag(pass, "walk", name);
  if (py_is_true(py_field(pass, "bottom_up")))
    return once ? ORDER_PRE_ONCE : ORDER_PRE;
  return once ? ORDER_POST_ONCE : ORDER_POST;
}

static void begin_pass(Sequence *sequence, PyValue pass, guint32 flags) {
  Import *import = sequence->import;
  PyValue depth = py_field(pass, "depth"), sink = py_field(pass, "sink");
  OpenPass open = {.matches = py_field(pass, "matches"),
                   .depth = depth.kind == PY_INT ? depth.integer : 0,
                   .bottom_up = py_is_true(py_field(pass, "bottom_up"))};
  import_expect(import, py_is_sequence(open.matches),
                "the trace has a pass with no list of matches");
  end_passes_from(sequence, open.depth);
  add_firings_before(sequence, start_time(sequence, pass));

  import_note_folder(import, py_field(pass, "loc"));
  g_autofree char *name = name_of_pass(import, pass);
  TraceId input = import_node(import, sink);
  gboolean fits =
      sequence->open->len < MAX_TRACE_DEPTH && trace_n_passes(import->trace) < MAX_TRACE_PASSES;
  if (!import_spend(import, COST_OF_PASS) ||
      !import_expect(import, fits,
                     "the trace has more passes, or nests them deeper, than the limit"))
    return;
  trace_begin_pass(import->trace, name, "", order_of(pass, name), input);
  trace_set_pass_flags(import->trace,
                       flags | (has_flag(pass, "enter_calls", name) ? 0 : PASS_SKIPS_CALLS));
  sequence->clock = MAX(sequence->clock, time_of(import, sink));
  look_for_code(sequence, input, sink);
  g_array_append_val(sequence->open, open);
}

/* A kernel's key holds its graph. One whose compilation raised keeps the name of the function. */
static gboolean is_kernel(PyValue key, const char *name) {
  return py_is_a(py_item(py_field(key, "keys"), 1), "UOp") || strstr(name, "_program n") != NULL;
}

static void attach_code(Import *import, guint32 kernel, PyValue code) {
  if (code.kind != PY_STR || !import_spend(import, code.length))
    return;
  g_autofree char *key = g_strdup_printf("code/%u", kernel);
  char *text = g_utf8_make_valid(code.text, code.length);
  g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
  trace_set_attachment(import->trace, key, bytes);
}

static void note_amount(Import *import, PyValue amount) {
  TraceId formula = py_is_a(amount, "UOp") ? import_node(import, amount) : TRACE_NONE;
  if (formula != TRACE_NONE)
    g_string_append_printf(import->estimates, " %%%u", formula);
  else
    g_string_append_printf(import->estimates, " %" G_GINT64_FORMAT,
                           amount.kind == PY_INT ? MAX(amount.integer, 0) : 0);
}

static void note_estimates(Import *import, guint32 kernel, PyValue estimates) {
  if (estimates.kind != PY_OBJECT)
    return;
  g_string_append_printf(import->estimates, "%u", kernel);
  note_amount(import, py_field(estimates, "ops"));
  note_amount(import, py_field(estimates, "mem"));
  g_string_append_c(import->estimates, '\n');
}

static gboolean is_library(const Import *import, const char *file) {
  g_autofree char *package =
      g_strconcat(import->folder != NULL ? import->folder : "", "/tinygrad/", NULL);
  gboolean is_tinygrad =
      import->folder != NULL ? g_str_has_prefix(file, package) : strstr(file, package) != NULL;
  return is_tinygrad || *file == '\0' || g_str_has_prefix(file, "<frozen") ||
         g_str_equal(file, "<string>") || strstr(file, "/lib/python") != NULL;
}

/* The innermost frame of the group's stack that is the user's own code. */
static void attach_origin(Import *import, PyValue stack) {
  for (guint32 i = 0; i < py_count(stack) && import_spend(import, COST_OF_FIRING); i++) {
    PyValue frame = py_item(stack, i), line = py_item(frame, 1);
    g_autofree char *file = import_plain_text(import, py_item(frame, 0));
    if (line.kind != PY_INT || is_library(import, file))
      continue;
    g_autofree char *key =
        g_strdup_printf(TRACE_GROUP_ORIGIN "%u", trace_n_groups(import->trace) - 1);
    char *text = g_strdup_printf("%s:%" G_GINT64_FORMAT, file, line.integer);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    trace_set_attachment(import->trace, key, bytes);
    return;
  }
}

void import_group(Import *import, PyValue key, PyValue passes, guint32 flags, guint32 *n_kernels) {
  g_autofree char *name =
      import_plain_text(import, key.kind == PY_STR ? key : py_field(key, "display_name"));
  if (!import_expect(import, py_is_sequence(passes),
                     "the trace has a group with no list of passes") ||
      !import_spend(import, COST_OF_PASS) ||
      !import_expect(import, trace_n_groups(import->trace) < MAX_TRACE_PASSES,
                     "the trace has more groups than the limit"))
    return;
  guint32 kernel = is_kernel(key, name) ? (*n_kernels)++ : TRACE_NONE;
  trace_begin_group(import->trace, name, kernel);

  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenPass));
  PyValue program = py_field(key, "ret");
  Sequence sequence = {import, open, 0, py_field(program, "src"), py_field(program, "estimates")};
  for (guint32 i = 0; i < py_count(passes) && import->error == NULL; i++)
    begin_pass(&sequence, py_item(passes, i), flags);
  end_passes_from(&sequence, G_MININT64);
  attach_origin(import, py_field(key, "tb"));
  if (kernel == TRACE_NONE)
    return;
  attach_code(import, kernel, sequence.code);
  note_estimates(import, kernel, sequence.estimates);
}
