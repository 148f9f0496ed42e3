/* Rebuilds a trace from JSON through the calls that record one. The file lists each pass's own
 * firings apart from the passes that ran inside it, and their step numbers put them back in order.
 * The first fault ends the reading; after it, every function here does nothing. */
#include <string.h>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/trace/file.h"
#include "core/trace/format/json_text.h"
#include "core/trace/json.h"
#include "core/trace/private.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_NUMBER G_MAXUINT64

const char *const PASS_ORDER_NAMES[] = {"post", "pre", "post-once", "pre-once", NULL};
const char *const PROMISE_NAMES[] = {"exact",     "approximate", "reordered",
                                     "fast-math", "contextual",  NULL};

typedef struct {
  guint64 position; /* in its group's list */
  JsonValue next_firing;
  guint64 next_step; /* of that firing, once it has been looked at; or 0 */
  TraceId output;
  guint64 nanoseconds;
} OpenPass;

typedef struct {
  const char *name, *text;
  GError *error;
  Trace *trace;
  GString *scratch;
  GHashTable *ids;   /* the file's id of a node, to ours plus 1 */
  GHashTable *rules; /* a rule's name and place, to its index plus 1 */
  IdMap *kernels;
  GArray *sources;
  GArray *open; /* OpenPass, outermost first */
  guint64 n_edges;
} Reader;

static void reader_clear(Reader *reader) {
  g_clear_error(&reader->error);
  g_clear_pointer(&reader->trace, trace_unref);
  g_string_free(reader->scratch, TRUE);
  g_hash_table_unref(reader->ids);
  g_hash_table_unref(reader->rules);
  id_map_free(reader->kernels);
  g_array_unref(reader->sources);
  g_array_unref(reader->open);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* Returns whether all is well so far. */
G_GNUC_PRINTF(4, 5)
static gboolean expect(Reader *reader, gboolean holds, const char *place, const char *format, ...) {
  if (holds || reader->error != NULL)
    return reader->error == NULL;
  gsize line = 1, column = 1;
  for (const char *at = reader->text; at < place; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
  }
  va_list values;
  va_start(values, format);
  g_autofree char *fault = g_strdup_vprintf(format, values);
  va_end(values);
  return fail(&reader->error, ERROR_INPUT, "%s:%zu:%zu: %s", reader->name, line, column, fault);
}

static gboolean has_room(Reader *reader, guint64 count, guint64 limit, JsonValue place,
                         const char *what) {
  return expect(reader, count < limit, place, "the trace has more %s than the limit", what);
}

/* Values. Those that are absent give `otherwise`. */

/* The first `n_required` of the keys must be there. */
static gboolean get_members(Reader *reader, JsonValue object, const char *what,
                            const char *const *keys, guint n_required, JsonValue *values) {
  if (!expect(reader, *object == '{', object, "%s must be an object", what))
    return FALSE;
  json_text_members(object, keys, values);
  for (guint i = 0; i < n_required; i++)
    expect(reader, values[i] != NULL, object, "%s needs \"%s\"", what, keys[i]);
  return reader->error == NULL;
}

static JsonValue get_first(Reader *reader, JsonValue array) {
  return array != NULL && expect(reader, *array == '[', array, "expected a list")
             ? json_text_first(array)
             : NULL;
}

static JsonValue get_next(const Reader *reader, JsonValue element) {
  return reader->error == NULL ? json_text_next(element) : NULL;
}

/* The text is the trace's own. */
static const char *get_text(Reader *reader, JsonValue value, const char *otherwise) {
  if (value == NULL || !expect(reader, *value == '"', value, "expected text in quotes"))
    return otherwise;
  json_text_string(value, g_string_truncate(reader->scratch, 0));
  return node_table_string(reader->trace->nodes, reader->scratch->str);
}

static guint64 get_count(Reader *reader, JsonValue value, guint64 otherwise) {
  guint64 count = 0;
  return value != NULL && expect(reader, json_text_count(value, &count), value,
                                 "expected a whole number from 0 up")
             ? count
             : otherwise;
}

static gboolean get_flag(Reader *reader, JsonValue value) {
  return value != NULL &&
         expect(reader, *value == 't' || *value == 'f', value, "expected true or false") &&
         *value == 't';
}

/* The position of a word among `words`, of which the first is the default. */
static guint get_choice(Reader *reader, JsonValue value, const char *const *words) {
  const char *word = get_text(reader, value, words[0]);
  for (guint i = 0; words[i] != NULL; i++)
    if (g_str_equal(word, words[i]))
      return i;
  g_autofree char *all = g_strjoinv(", ", (GStrv)words);
  expect(reader, FALSE, value, "expected one of %s", all);
  return 0;
}

static guint hash_id(gconstpointer id) {
  return (guint)hash_scramble(0, GPOINTER_TO_SIZE(id));
}

static TraceId get_node(Reader *reader, JsonValue value, const char *where) {
  if (value == NULL)
    return TRACE_NONE;
  guint64 id = get_count(reader, value, 0);
  guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->ids, GSIZE_TO_POINTER(id)));
  expect(reader, known != 0, value, "there is no node %" G_GUINT64_FORMAT " %s", id, where);
  return known - 1;
}

static TraceId get_listed_node(Reader *reader, JsonValue value) {
  return get_node(reader, value, "in \"nodes\"");
}

/* Nodes and rules */

/* Equal nodes become one, since replay finds a rebuilt node by what it holds. */
static void read_node(Reader *reader, JsonValue object) {
  enum { ID, OP, DTYPE, SRC, ARG, N_KEYS };
  JsonValue values[N_KEYS];
  if (!get_members(reader, object, "a node", KEYS("id", "op", "dtype", "src", "arg"), 2, values))
    return;
  g_array_set_size(reader->sources, 0);
  for (JsonValue source = get_first(reader, values[SRC]); source != NULL;
       source = get_next(reader, source))
    if (has_room(reader, reader->n_edges++, MAX_TRACE_EDGES, source, "sources"))
      ids_add(reader->sources, get_node(reader, source, "before this one, which uses it"));
  TraceNode node = {get_text(reader, values[OP], ""), get_text(reader, values[DTYPE], "void"),
                    get_text(reader, values[ARG], NULL), reader->sources->len,
                    (const TraceId *)reader->sources->data};
  gpointer id = GSIZE_TO_POINTER(get_count(reader, values[ID], 0));
  if (has_room(reader, g_hash_table_size(reader->ids), MAX_TRACE_NODES, object, "nodes") &&
      expect(reader, !g_hash_table_contains(reader->ids, id), values[ID],
             "an earlier node has this id"))
    g_hash_table_insert(reader->ids, id,
                        GUINT_TO_POINTER(trace_intern_node(reader->trace, &node) + 1));
}

/* A rule is known by its name and its place, which is "file:line". */
static guint32 find_rule(Reader *reader, TraceRule *rule, const char *where, JsonValue place) {
  g_autofree char *key = g_strdup_printf("%p %p", (gconstpointer)rule->name, (gconstpointer)where);
  guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->rules, key));
  if (known != 0 ||
      !has_room(reader, trace_n_rules(reader->trace), MAX_TRACE_RULES, place, "rules"))
    return known - 1;
  const char *colon = where != NULL ? strrchr(where, ':') : NULL;
  guint64 line = 0;
  gboolean has_line =
      colon != NULL && g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT32, &line, NULL);
  g_autofree char *file = has_line ? g_strndup(where, (gsize)(colon - where)) : g_strdup(where);
  rule->file = file;
  rule->line = (guint32)line;
  guint32 index = trace_add_rule(reader->trace, rule);
  rule->file = NULL;
  g_hash_table_insert(reader->rules, g_steal_pointer(&key), GUINT_TO_POINTER(index + 1));
  /* A firing may leave the place out. */
  char *by_name = g_strdup_printf("%p %p", (gconstpointer)rule->name, NULL);
  g_hash_table_insert(reader->rules, by_name, GUINT_TO_POINTER(index + 1));
  return index;
}

static void read_rule(Reader *reader, JsonValue object) {
  enum { NAME, WHERE, DESCRIPTION, TEXT, PROMISE, ULPS, N_KEYS };
  JsonValue values[N_KEYS];
  if (!get_members(reader, object, "a rule",
                   KEYS("name", "where", "description", "text", "promise", "ulps"), 1, values))
    return;
  TraceRule rule = {.name = get_text(reader, values[NAME], ""),
                    .text = get_text(reader, values[TEXT], ""),
                    .description = get_text(reader, values[DESCRIPTION], ""),
                    .promise = get_choice(reader, values[PROMISE], PROMISE_NAMES)};
  if (values[ULPS] != NULL &&
      expect(reader, g_ascii_isdigit(*values[ULPS]), values[ULPS], "expected a number from 0 up"))
    rule.ulps = g_ascii_strtod(values[ULPS], NULL);
  find_rule(reader, &rule, get_text(reader, values[WHERE], NULL), object);
}

/* Passes */

static OpenPass *innermost(const Reader *reader) {
  return reader->open->len > 0 ? &g_array_index(reader->open, OpenPass, reader->open->len - 1)
                               : NULL;
}

/* Adds the innermost pass's firings before `end_step`. One without a step comes after all. */
static void read_firings(Reader *reader, guint64 end_step) {
  enum { RULE, BEFORE, AFTER, WHERE, STEP, N_KEYS };
  JsonValue values[N_KEYS];
  for (OpenPass *pass = innermost(reader);
       pass != NULL && pass->next_firing != NULL && pass->next_step < end_step;
       pass->next_firing = get_next(reader, pass->next_firing)) {
    if (!get_members(reader, pass->next_firing, "a firing",
                     KEYS("rule", "before", "after", "where", "step"), 3, values))
      return;
    guint64 step = get_count(reader, values[STEP], NO_NUMBER);
    pass->next_step = MIN(step, NO_NUMBER - 1);
    if (pass->next_step >= end_step)
      return;
    TraceRule named = {.name = get_text(reader, values[RULE], "")};
    guint32 rule =
        find_rule(reader, &named, get_text(reader, values[WHERE], NULL), pass->next_firing);
    TraceId before = get_listed_node(reader, values[BEFORE]);
    TraceId after = get_listed_node(reader, values[AFTER]);
    if (has_room(reader, trace_n_steps(reader->trace), MAX_TRACE_STEPS, pass->next_firing,
                 "firings"))
      trace_add_firing(reader->trace, rule, before, after);
  }
}

/* Until the one at position `outer` is the innermost, or none is open. */
static void end_passes(Reader *reader, guint64 outer) {
  while (innermost(reader) != NULL && innermost(reader)->position != outer) {
    read_firings(reader, NO_NUMBER);
    trace_end_pass(reader->trace, innermost(reader)->output, innermost(reader)->nanoseconds);
    g_array_set_size(reader->open, reader->open->len - 1);
  }
}

static guint64 step_of(Reader *reader, JsonValue firing) {
  JsonValue step = NULL;
  if (firing != NULL)
    get_members(reader, firing, "a firing", KEYS("step"), 0, &step);
  return get_count(reader, step, 0);
}

static void read_pass(Reader *reader, JsonValue object, guint64 position) {
  enum {
    INPUT,
    NAME,
    PARENT,
    OUTPUT,
    FIRINGS,
    FIRST_STEP,
    TIME,
    SETS,
    ORDER,
    RETYPES,
    SKIPS,
    N_KEYS
  };
  JsonValue values[N_KEYS];
  if (!get_members(reader, object, "a pass",
                   KEYS("input", "name", "parent", "output", "firings", "first_step", "nanoseconds",
                        "rule_sets", "order", "retypes", "skips_calls"),
                   1, values))
    return;
  end_passes(reader, get_count(reader, values[PARENT], NO_NUMBER));
  expect(reader, values[PARENT] == NULL || innermost(reader) != NULL, values[PARENT],
         "a parent is the position of the pass before this one, or of one around that");
  OpenPass pass = {position, get_first(reader, values[FIRINGS]), 0,
                   get_listed_node(reader, values[OUTPUT]), get_count(reader, values[TIME], 0)};
  guint64 first_step = get_count(reader, values[FIRST_STEP], step_of(reader, pass.next_firing));
  read_firings(reader, MIN(first_step, NO_NUMBER - 1));
  const char *name = get_text(reader, values[NAME], "rewrite");
  const char *sets = get_text(reader, values[SETS], "");
  PassOrder order = get_choice(reader, values[ORDER], PASS_ORDER_NAMES);
  guint32 flags = (get_flag(reader, values[RETYPES]) ? PASS_RETYPES : 0) |
                  (get_flag(reader, values[SKIPS]) ? PASS_SKIPS_CALLS : 0);
  TraceId input = get_listed_node(reader, values[INPUT]);
  if (!has_room(reader, trace_n_passes(reader->trace), MAX_TRACE_PASSES, object, "passes") ||
      !has_room(reader, reader->open->len, MAX_TRACE_DEPTH, object, "passes inside one another"))
    return;
  trace_begin_pass(reader->trace, name, sets, order, input);
  trace_set_pass_flags(reader->trace, flags);
  g_array_append_val(reader->open, pass);
}

static void attach_text(Reader *reader, const char *prefix, guint32 number, JsonValue value) {
  const char *text = get_text(reader, value, NULL);
  if (text == NULL)
    return;
  g_autofree char *key = g_strdup_printf("%s%u", prefix, number);
  g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
  trace_set_attachment(reader->trace, key, bytes);
}

static void read_group(Reader *reader, JsonValue object) {
  enum { PASSES, NAME, KERNEL, ORIGIN, SOURCE, N_KEYS };
  JsonValue values[N_KEYS];
  if (!get_members(reader, object, "a group", KEYS("passes", "name", "kernel", "where", "source"),
                   1, values) ||
      !has_room(reader, trace_n_groups(reader->trace), MAX_TRACE_PASSES, object, "groups"))
    return;
  guint64 kernel = get_count(reader, values[KERNEL], TRACE_NONE);
  if (values[KERNEL] != NULL &&
      expect(reader, kernel <= G_MAXINT32, values[KERNEL], "this number is too large"))
    expect(reader, id_map_add(reader->kernels, (guint32)kernel, 0), values[KERNEL],
           "an earlier group is this kernel");
  attach_text(reader, TRACE_GROUP_ORIGIN, trace_n_groups(reader->trace), values[ORIGIN]);
  attach_text(reader, "code/", (guint32)kernel, values[KERNEL] != NULL ? values[SOURCE] : NULL);
  const char *unnamed = values[KERNEL] != NULL ? "kernel" : "program";
  trace_begin_group(reader->trace, get_text(reader, values[NAME], unnamed), (guint32)kernel);
  guint64 position = 0;
  for (JsonValue pass = get_first(reader, values[PASSES]); pass != NULL;
       pass = get_next(reader, pass))
    read_pass(reader, pass, position++);
  end_passes(reader, NO_NUMBER);
}

static void read_each(Reader *reader, JsonValue array, void (*read)(Reader *, JsonValue)) {
  for (JsonValue item = get_first(reader, array); item != NULL; item = get_next(reader, item))
    read(reader, item);
}

static void read_trace(Reader *reader, JsonValue root) {
  enum { NODES, GROUPS, VERSION, PRODUCER, FAILURE, INCOMPLETE, RULES, N_KEYS };
  JsonValue values[N_KEYS];
  if (!get_members(reader, root, "a trace in JSON",
                   KEYS("nodes", "groups", "version", "producer", "failure", "incomplete", "rules"),
                   2, values) ||
      !expect(reader, get_count(reader, values[VERSION], 0) <= TRACE_JSON_VERSION, values[VERSION],
              "the trace is for a newer uopviz; this one reads version %d", TRACE_JSON_VERSION))
    return;
  reader->trace->producer = get_text(reader, values[PRODUCER], trace_producer(reader->trace));
  trace_set_failure(reader->trace, get_text(reader, values[FAILURE], NULL));
  const char *fault = get_text(reader, values[INCOMPLETE], NULL);
  g_autoptr(GBytes) mark = fault != NULL ? g_bytes_new(fault, strlen(fault)) : NULL;
  trace_set_attachment(reader->trace, TRACE_INCOMPLETE, mark);
  read_each(reader, values[RULES], read_rule);
  read_each(reader, values[NODES], read_node);
  read_each(reader, values[GROUPS], read_group);
  expect(reader, trace_n_passes(reader->trace) > 0 || values[FAILURE] != NULL, values[GROUPS],
         "the trace has no pass");
}

/* Without a byte order mark. */
static const char *text_of(GBytes *bytes, gsize *size) {
  const char *text = g_bytes_get_data(bytes, size);
  gsize mark = strlen(BYTE_ORDER_MARK);
  if (*size < mark || memcmp(text, BYTE_ORDER_MARK, mark) != 0)
    return *size > 0 ? text : "";
  *size -= mark;
  return text + mark;
}

static gboolean is_notebook(const char *text, gsize size) {
  const char *place, *fault;
  JsonValue cells = NULL;
  JsonValue root = memmem(text, size, "\"cells\"", strlen("\"cells\"")) != NULL
                       ? json_text_check(text, size, &place, &fault)
                       : NULL;
  if (root != NULL)
    json_text_members(root, KEYS("cells"), &cells);
  return cells != NULL;
}

/* The only kernel that starts with a brace is a Jupyter notebook. */
gboolean trace_json_recognize(GBytes *bytes) {
  gsize size, at = 0;
  const char *text = text_of(bytes, &size);
  while (at < size && g_ascii_isspace(text[at]))
    at++;
  return at < size && text[at] == '{' && !is_notebook(text, size);
}

Trace *trace_json_decode(const char *name, GBytes *bytes, GError **error) {
  gsize size;
  g_auto(Reader) reader = {.name = name,
                           .text = text_of(bytes, &size),
                           .trace = trace_new("another compiler"),
                           .scratch = g_string_new(NULL),
                           .ids = g_hash_table_new(hash_id, NULL),
                           .rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .kernels = id_map_new(),
                           .sources = ids_new(),
                           .open = g_array_new(FALSE, FALSE, sizeof(OpenPass))};
  const char *place, *fault;
  JsonValue root = json_text_check(reader.text, size, &place, &fault);
  if (root != NULL)
    read_trace(&reader, root);
  else
    expect(&reader, FALSE, place, "%s", fault);
  if (reader.error != NULL) {
    g_propagate_error(error, g_steal_pointer(&reader.error));
    return NULL;
  }
  trace_finish(reader.trace);
  return g_steal_pointer(&reader.trace);
}
