/* tinygrad's profile.pkl as a profile.
 *
 * The file is a list of events in no order, with times in microseconds. A *range* is a span on a
 * device's own clock, whose offset from the host's is in that device's event. A *graph* is a batch
 * of ranges. *Points* are on the host's clock: a buffer's allocation and release, a marker, and an
 * *exec*, which says what a call was given.
 *
 * Nothing in it refers to the trace by number, so three things are matched up. The host's ranges,
 * in order, have the names of the trace's groups and passes. A group's range also has the keys by
 * which a device's range names that kernel. And a kernel's range goes with an exec of the same name
 * and device, which gives it buffers, and values for the variables in its estimates. */
#include <math.h>
#include <string.h>

#include "core/base/error.h"
#include "core/tinygrad/import/estimates.h"
#include "core/tinygrad/import/import.h"
#include "core/tinygrad/import/tinygrad.h"
#include "core/trace/profile_builder.h"
#include "core/trace/walk.h"

#define COMPILER_DEVICE "TINY"
enum { MAX_DECIMAL_LENGTH = 64, MAX_KEY_LENGTH = 64, BUDGET_ALLOWANCE = 1 << 20 };

typedef struct {
  ProfileSpan span;
  const char *device;
  PyValue name, key;
  PyValue exec; /* the argument of its exec, or None */
} Range;

typedef struct {
  const char *device, *name;
  gint64 time;
  PyValue key, arg;
} Point;

/* The different programs of one name, in the order that they were compiled. */
typedef struct {
  GArray *kernels; /* guint32 */
  guint n_claimed; /* see identify_kernel() */
} Namesakes;

static void namesakes_free(gpointer data) {
  g_array_unref(((Namesakes *)data)->kernels);
  g_free(data);
}

typedef struct {
  Trace *trace;
  GStringChunk *strings;  /* so that equal names are the same pointer */
  GHashTable *plain;      /* a string's identity to its text among those */
  GHashTable *clocks;     /* a device to its ProfileDeviceEvent */
  GHashTable *kernels;    /* a name, or a key in Base64, to a kernel's number plus 1 */
  GHashTable *namesakes;  /* a name to its Namesakes */
  IdMap *groups;          /* a kernel's number to its group */
  GArray *ranges;         /* Range */
  GArray *execs, *memory; /* Point */
  ProfileBuilder *builder;
  guint n_groups_found, n_groups_foreign;
  /* Sharing lets a small pickle stand for an enormous profile, so all work is paid for from this.
   */
  gint64 budget;
} Reading;

static void reading_clear(Reading *reading) {
  g_string_chunk_free(reading->strings);
  g_hash_table_unref(reading->plain);
  g_hash_table_unref(reading->clocks);
  g_hash_table_unref(reading->kernels);
  g_hash_table_unref(reading->namesakes);
  id_map_free(reading->groups);
  g_array_unref(reading->ranges);
  g_array_unref(reading->execs);
  g_array_unref(reading->memory);
  profile_builder_free(reading->builder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static gboolean spend(Reading *reading, gint64 cost) {
  return (reading->budget -= cost) >= 0;
}

static const char *intern(Reading *reading, const char *text) {
  return g_string_chunk_insert_const(reading->strings, text);
}

/* Of a string or a TracingKey. */
static const char *text_of(Reading *reading, PyValue value) {
  value = value.kind == PY_OBJECT ? py_field(value, "display_name") : value;
  if (value.kind != PY_STR)
    return intern(reading, "");
  const char *text = g_hash_table_lookup(reading->plain, value.text);
  if (text == NULL) {
    g_autofree char *plain = text_without_colours(value);
    text = intern(reading, plain);
    g_hash_table_insert(reading->plain, (gpointer)value.text, (gpointer)text);
  }
  return text;
}

/* Times */

static gint64 scaled(gdouble microseconds) {
  return fabs(microseconds) * 1000 < MAX_PROFILE_TIME ? llround(microseconds * 1000) : 0;
}

/* A device's clock can have more digits than a double, so the whole part is read by itself. */
static gint64 nanoseconds_of(PyValue time) {
  if (time.kind == PY_INT || time.kind == PY_FLOAT)
    return scaled(time.kind == PY_INT ? (gdouble)time.integer : time.real);
  PyValue digits = py_arg(time, 0);
  if (digits.kind != PY_STR || digits.length > MAX_DECIMAL_LENGTH)
    return 0;
  char *rest = NULL;
  gint64 whole = g_ascii_strtoll(digits.text, &rest, 10);
  if (strpbrk(rest, "eE") != NULL || whole / 2 <= -MAX_PROFILE_TIME / 2000 ||
      whole / 2 >= MAX_PROFILE_TIME / 2000)
    return scaled(g_ascii_strtod(digits.text, NULL));
  gint64 fraction = *rest == '.' ? scaled(g_ascii_strtod(rest, NULL)) : 0;
  return whole * 1000 + (*digits.text == '-' ? -fraction : fraction);
}

/* Release 0.12 has a clock for copies and one for kernels. */
static gint64 clock_offset(const Reading *reading, const char *device, gboolean is_copy) {
  PyValue clock = {PY_OBJECT, .object = g_hash_table_lookup(reading->clocks, device)};
  if (clock.object == NULL)
    return 0;
  PyValue offset = py_field(clock, "tdiff");
  return nanoseconds_of(
      offset.kind != PY_NONE ? offset : py_field(clock, is_copy ? "copy_tdiff" : "comp_tdiff"));
}

/* Gathering the events */

static gboolean is_host(const char *device) {
  return g_str_equal(device, COMPILER_DEVICE) || g_str_equal(device, "USER") ||
         g_str_equal(device, "GC");
}

static Range *range_at(const Reading *reading, guint position) {
  return &g_array_index(reading->ranges, Range, position);
}

/* `event` is a range or a graph's entry. */
static const Range *add_range(Reading *reading, PyValue event, PyValue start, PyValue end) {
  Range range = {.device = text_of(reading, py_field(event, "device")),
                 .name = py_field(event, "name"),
                 .key = py_field(event, "profile_key")};
  const char *name = text_of(reading, range.name);
  gboolean is_copy = py_is_true(py_field(event, "is_copy"));
  gint64 offset = clock_offset(reading, range.device, is_copy);
  is_copy |= strstr(name, " -> ") != NULL;
  PyValue size = py_field(range.name, "ret");
  range.span = (ProfileSpan){
      nanoseconds_of(start) + offset,
      nanoseconds_of(end.kind != PY_NONE ? end : start) + offset,
      .bytes = is_copy && size.kind == PY_INT && size.integer > 0 ? (guint64)size.integer : 0,
      .name = name,
      .subject = TRACE_NONE,
      .kind = is_host(range.device) ? SPAN_OTHER
              : is_copy             ? SPAN_COPY
                                    : SPAN_KERNEL};
  return range_at(reading, g_array_append_val(reading->ranges, range)->len - 1);
}

static PyValue signal_of(PyValue graph, PyValue entry, const char *field) {
  PyValue position = py_field(entry, field);
  return py_item(py_field(graph, "sigs"),
                 position.kind == PY_INT ? (guint32)position.integer : G_MAXUINT32);
}

static void add_graph(Reading *reading, PyValue graph) {
  PyValue entries = py_field(graph, "ents");
  if (py_count(entries) == 0 || !spend(reading, (gint64)py_count(entries) * 8))
    return;
  guint position = reading->ranges->len;
  g_array_set_size(reading->ranges, position + 1);
  g_autofree char *name = g_strdup_printf("batched %u", py_count(entries));
  Range batch = {{G_MAXINT64, G_MININT64, .name = intern(reading, name), .subject = TRACE_NONE,
                  .kind = SPAN_BATCH}};
  for (guint32 i = 0; i < py_count(entries); i++) {
    PyValue entry = py_item(entries, i);
    const Range *range = add_range(reading, entry, signal_of(graph, entry, "st_id"),
                                   signal_of(graph, entry, "en_id"));
    batch.device = i == 0 ? range->device : batch.device;
    batch.span.start = MIN(batch.span.start, range->span.start);
    batch.span.end = MAX(batch.span.end, range->span.end);
  }
  *range_at(reading, position) = batch;
}

static void add_point(Reading *reading, PyValue event) {
  Point point = {text_of(reading, py_field(event, "device")),
                 text_of(reading, py_field(event, "name")), nanoseconds_of(py_field(event, "ts")),
                 py_field(event, "key"), py_field(event, "arg")};
  if (g_str_equal(point.name, "marker")) {
    profile_add_marker(reading->builder, point.time, text_of(reading, py_entry(point.arg, "name")));
  } else if (g_str_equal(point.name, "exec")) {
    point.name = text_of(reading, py_entry(point.arg, "name"));
    g_array_append_val(reading->execs, point);
  } else if (point.key.kind == PY_INT &&
             (g_str_equal(point.name, "alloc") || g_str_equal(point.name, "free"))) {
    g_array_append_val(reading->memory, point);
  }
}

static gint by_start(gconstpointer first, gconstpointer second) {
  const Range *a = first, *b = second;
  return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

static gint by_time(gconstpointer first, gconstpointer second) {
  const Point *a = first, *b = second;
  return (a->time > b->time) - (a->time < b->time);
}

static void gather(Reading *reading, PyValue events) {
  for (guint32 i = 0; i < py_count(events); i++)
    if (py_is_a(py_item(events, i), "ProfileDeviceEvent"))
      g_hash_table_insert(reading->clocks,
                          (gpointer)text_of(reading, py_field(py_item(events, i), "device")),
                          py_item(events, i).object);
  for (guint32 i = 0; i < py_count(events) && spend(reading, 8); i++) {
    PyValue event = py_item(events, i);
    if (py_is_a(event, "ProfileRangeEvent"))
      add_range(reading, event, py_field(event, "st"), py_field(event, "en"));
    else if (py_is_a(event, "ProfileGraphEvent"))
      add_graph(reading, event);
    else if (py_is_a(event, "ProfilePointEvent"))
      add_point(reading, event);
  }
  g_array_sort(reading->ranges, by_start);
  g_array_sort(reading->execs, by_time);
  g_array_sort(reading->memory, by_time);
}

/* Groups and passes */

typedef struct {
  guint32 group;
  gint64 end;
} OpenGroup;

typedef struct {
  GHashTable *first_named; /* a name, to the first group of it that is not yet found, plus 1 */
  guint32 *next_named;     /* by group: the next of its name, plus 1 */
  guint32 *passes_found;   /* by group */
  GArray *open;            /* OpenGroup, outermost first */
  guint32 newest;
} Progression;

/* NULL for what is neither a name nor a hash. */
static const char *kernel_key(Reading *reading, PyValue key) {
  if (key.kind != PY_BYTES || key.length > MAX_KEY_LENGTH)
    return key.kind == PY_STR ? text_of(reading, key) : NULL;
  g_autofree char *text = g_base64_encode((const guchar *)key.text, key.length);
  return intern(reading, text);
}

static void name_kernel(Reading *reading, const char *key, guint32 kernel) {
  if (key != NULL && kernel != TRACE_NONE)
    g_hash_table_insert(reading->kernels, (gpointer)key, GUINT_TO_POINTER(kernel + 1));
}

static guint32 kernel_named(const Reading *reading, const char *key) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(reading->kernels, key)) - 1;
}

/* Its keys are its function's name, its graph and, in newer versions, a hash of its program. Two
 * graphs can give the very same program, whose calls then all count for the first. */
static void note_program(Reading *reading, const char *name, PyValue keys, guint32 kernel) {
  const char *hash = kernel_key(reading, py_item(keys, 2));
  if (kernel == TRACE_NONE || kernel_named(reading, hash) != TRACE_NONE)
    return;
  name_kernel(reading, hash, kernel);
  name_kernel(reading, kernel_key(reading, py_item(keys, 0)), kernel);
  Namesakes *namesakes = g_hash_table_lookup(reading->namesakes, name);
  if (namesakes == NULL) {
    namesakes = g_memdup2(&(Namesakes){ids_new()}, sizeof *namesakes);
    g_hash_table_insert(reading->namesakes, (gpointer)name, namesakes);
  }
  ids_add(namesakes->kernels, kernel);
}

/* A kernel's range is called "FUNCTION for NAME", and any other group's by its name alone. */
static void find_group(Reading *reading, Progression *progression, Range *range) {
  PyValue keys = py_field(range->name, "keys");
  const char *after = py_count(keys) > 1 ? strstr(range->span.name, " for ") : NULL;
  const char *name = after != NULL ? intern(reading, after + strlen(" for ")) : range->span.name;
  guint32 group = GPOINTER_TO_UINT(g_hash_table_lookup(progression->first_named, name)) - 1;
  if (group == TRACE_NONE) {
    reading->n_groups_foreign += after != NULL;
    return;
  }
  reading->n_groups_found++;
  g_hash_table_insert(progression->first_named, (gpointer)name,
                      GUINT_TO_POINTER(progression->next_named[group]));
  note_program(reading, name, keys, trace_group(reading->trace, group)->kernel);
  range->span.name = name;
  range->span.kind = SPAN_GROUP;
  range->span.subject = progression->newest = group;
  g_array_append_vals(progression->open, &(OpenGroup){group, range->span.end}, 1);
}

static gboolean find_pass_in(const Reading *reading, Progression *progression, guint32 index,
                             Range *range) {
  const TraceGroup *group = trace_group(reading->trace, index);
  guint32 pass = group->first_pass + progression->passes_found[index];
  if (progression->passes_found[index] == group->n_passes ||
      !g_str_equal(trace_pass(reading->trace, pass)->name, range->span.name))
    return FALSE;
  progression->passes_found[index]++;
  range->span.kind = SPAN_PASS;
  range->span.subject = pass;
  return TRUE;
}

/* tinygrad files a pass under the innermost group that is running, or else under the newest. */
static void find_pass(const Reading *reading, Progression *progression, Range *range) {
  GArray *open = progression->open;
  while (open->len > 0 && g_array_index(open, OpenGroup, open->len - 1).end <= range->span.start)
    g_array_set_size(open, open->len - 1);
  if (open->len == 0 || !find_pass_in(reading, progression,
                                      g_array_index(open, OpenGroup, open->len - 1).group, range))
    find_pass_in(reading, progression, progression->newest, range);
}

static void match_compilation(Reading *reading) {
  guint32 n_groups = trace_n_groups(reading->trace);
  g_autoptr(GHashTable) first_named = g_hash_table_new(NULL, NULL);
  g_autofree guint32 *next_named = g_new(guint32, n_groups);
  g_autofree guint32 *passes_found = g_new0(guint32, n_groups);
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenGroup));
  for (guint32 i = n_groups; i-- > 0;) {
    const char *name = intern(reading, trace_group(reading->trace, i)->name);
    next_named[i] = GPOINTER_TO_UINT(g_hash_table_lookup(first_named, name));
    g_hash_table_insert(first_named, (gpointer)name, GUINT_TO_POINTER(i + 1));
    name_kernel(reading, name, trace_group(reading->trace, i)->kernel);
    if (trace_group(reading->trace, i)->kernel != TRACE_NONE)
      id_map_set(reading->groups, trace_group(reading->trace, i)->kernel, i);
  }
  Progression progression = {first_named, next_named, passes_found, open, 0};
  for (guint i = 0; i < reading->ranges->len && n_groups > 0; i++) {
    Range *range = range_at(reading, i);
    if (!g_str_equal(range->device, COMPILER_DEVICE))
      continue;
    if (range->name.kind == PY_STR)
      find_pass(reading, &progression, range);
    else
      find_group(reading, &progression, range);
  }
}

/* Calls */

/* The ranges and the execs of one name on one device, by position. */
typedef struct {
  GArray *ranges, *execs;
} Calls;

static void calls_free(gpointer data) {
  Calls *calls = data;
  g_array_unref(calls->ranges);
  g_array_unref(calls->execs);
  g_free(calls);
}

static Calls *calls_of(GHashTable *table, const char *device, const char *name) {
  g_autofree char *key = g_strdup_printf("%p %p", (gconstpointer)device, (gconstpointer)name);
  Calls *calls = g_hash_table_lookup(table, key);
  if (calls == NULL) {
    calls = g_memdup2(&(Calls){ids_new(), ids_new()}, sizeof *calls);
    g_hash_table_insert(table, g_steal_pointer(&key), calls);
  }
  return calls;
}

static Point *exec_at(const Reading *reading, guint position) {
  return &g_array_index(reading->execs, Point, position);
}

/* As many of each go in order, however far the device lags. Otherwise some calls were not timed, or
 * were replayed by a JIT, and a range can only have the last exec before it. */
static void pair_calls(Reading *reading, const Calls *calls, gboolean *is_timed) {
  gboolean in_order = calls->ranges->len == calls->execs->len;
  guint next = 0;
  for (guint i = 0; i < calls->ranges->len && next < calls->execs->len; i++) {
    Range *range = range_at(reading, ids_at(calls->ranges, i));
    guint end = next + (guint)in_order;
    while (!in_order && end < calls->execs->len &&
           exec_at(reading, ids_at(calls->execs, end))->time <= range->span.start)
      end++;
    if (end > next) {
      range->exec = exec_at(reading, ids_at(calls->execs, end - 1))->arg;
      is_timed[ids_at(calls->execs, end - 1)] = TRUE;
    }
    next = end;
  }
}

/* TRACE_NONE if several have that name. */
static guint32 only_kernel_named(const Reading *reading, const char *name) {
  const Namesakes *namesakes = g_hash_table_lookup(reading->namesakes, name);
  return namesakes == NULL || namesakes->kernels->len == 1 ? kernel_named(reading, name)
                                                           : TRACE_NONE;
}

/* The name of a copy is padded for a table. */
static const char *squeezed(Reading *reading, const char *name) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (const char *at = name; *at != '\0'; at++)
    if (*at != ' ' || (at[1] != ' ' && at[1] != '\0'))
      g_string_append_c(text, *at);
  return intern(reading, text->str);
}

static void add_untimed(Reading *reading, const Point *exec) {
  Range range = {{exec->time, exec->time, .name = squeezed(reading, exec->name),
                  .subject = only_kernel_named(reading, exec->name), .kind = SPAN_UNTIMED},
                 exec->device,
                 .exec = exec->arg};
  if (range.span.subject != TRACE_NONE || py_count(py_entry(exec->arg, "bufs")) > 0)
    g_array_append_val(reading->ranges, range);
}

/* Under HCQ2 a range's key is a hash of the call around its program, which no group has. But it is
 * one for each program, and programs are first called in the order that they were compiled. */
static void identify_kernel(Reading *reading, ProfileSpan *span, PyValue hash) {
  const char *key = kernel_key(reading, hash);
  Namesakes *namesakes = g_hash_table_lookup(reading->namesakes, span->name);
  if (key != NULL && kernel_named(reading, key) == TRACE_NONE && namesakes != NULL &&
      namesakes->n_claimed < namesakes->kernels->len)
    name_kernel(reading, key, ids_at(namesakes->kernels, namesakes->n_claimed++));
  guint32 by_key = kernel_named(reading, key);
  span->subject = by_key != TRACE_NONE ? by_key : only_kernel_named(reading, span->name);
  /* A device may know it by the name of its function, and its execs do not. */
  if (span->subject != TRACE_NONE)
    span->name = intern(
        reading, trace_group(reading->trace, id_map_get(reading->groups, span->subject))->name);
}

static void match_calls(Reading *reading) {
  g_autoptr(GHashTable) table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, calls_free);
  for (guint i = 0; i < reading->ranges->len; i++) {
    Range *range = range_at(reading, i);
    if (range->span.kind == SPAN_KERNEL)
      identify_kernel(reading, &range->span, range->key);
    if (range->span.kind == SPAN_KERNEL || range->span.kind == SPAN_BATCH)
      ids_add(calls_of(table, range->device, range->span.name)->ranges, i);
  }
  for (guint i = 0; i < reading->execs->len; i++)
    ids_add(calls_of(table, exec_at(reading, i)->device, exec_at(reading, i)->name)->execs, i);
  g_autofree gboolean *is_timed = g_new0(gboolean, reading->execs->len + 1);
  GHashTableIter all;
  g_hash_table_iter_init(&all, table);
  for (gpointer calls; g_hash_table_iter_next(&all, NULL, &calls);)
    pair_calls(reading, calls, is_timed);
  for (guint i = 0; i < reading->execs->len; i++)
    if (!is_timed[i])
      add_untimed(reading, exec_at(reading, i));
  g_array_sort(reading->ranges, by_start);
}

/* Buffers. One that is freed may be allocated again, under the same key. */

typedef struct {
  ProfileBuffer buffer;
  guint32 key;
  guint32 next; /* the next of that key, or TRACE_NONE */
} Allocation;

static guint64 bytes_of(const char *type, PyValue count) {
  guint64 bits = g_ascii_strtoull(type + strcspn(type, G_CSET_DIGITS), NULL, 10);
  guint64 width = CLAMP(bits / 8, 1, 16);
  return count.kind == PY_INT ? (guint64)CLAMP(count.integer, 0, G_MAXINT64 >> 16) * width : 0;
}

static guint32 buffer_key(PyValue key) {
  return key.kind == PY_INT ? (guint32)key.integer & G_MAXINT32 : G_MAXINT32;
}

/* Sets `first` to take a key to its first allocation. */
static GArray *add_buffers(Reading *reading, IdMap *first) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(Allocation));
  g_autoptr(IdMap) newest = id_map_new();
  for (guint i = 0; i < reading->memory->len; i++) {
    const Point *point = &g_array_index(reading->memory, Point, i);
    guint32 key = buffer_key(point->key), earlier = id_map_get(newest, key);
    Allocation *previous = earlier != TRACE_NONE ? &g_array_index(all, Allocation, earlier) : NULL;
    if (previous != NULL)
      previous->buffer.freed = MIN(previous->buffer.freed, point->time);
    if (g_str_equal(point->name, "free"))
      continue;
    if (previous != NULL)
      previous->next = all->len;
    id_map_add(first, key, all->len);
    id_map_set(newest, key, all->len);
    UopType type = uop_type(py_entry(point->arg, "dtype"));
    Allocation fresh = {{NULL, point->device, type.scalar,
                         bytes_of(type.scalar, py_entry(point->arg, "sz")), point->time,
                         PROFILE_NEVER},
                        key,
                        TRACE_NONE};
    g_array_append_val(all, fresh);
  }
  for (guint i = 0; i < all->len; i++) {
    ProfileBuffer buffer = g_array_index(all, Allocation, i).buffer;
    g_autofree char *name = g_strdup_printf("buffer %u", g_array_index(all, Allocation, i).key);
    buffer.name = name;
    profile_add_buffer(reading->builder, &buffer);
  }
  return all;
}

static gboolean lists(Reading *reading, PyValue positions, guint32 position) {
  for (guint32 i = 0; i < py_count(positions) && spend(reading, i % 16 == 0); i++)
    if (py_item(positions, i).kind == PY_INT && py_item(positions, i).integer == position)
      return TRUE;
  return FALSE;
}

/* Ranges come in order of time, so `current` only moves on. */
static void add_uses(Reading *reading, const Range *range, guint32 span, const GArray *allocations,
                     IdMap *current) {
  PyValue keys = py_entry(range->exec, "bufs");
  for (guint32 i = 0; i < py_count(keys) && spend(reading, 1); i++) {
    guint32 key = buffer_key(py_item(keys, i)), at = id_map_get(current, key);
    while (at != TRACE_NONE && g_array_index(allocations, Allocation, at).next != TRACE_NONE &&
           g_array_index(allocations, Allocation, at).buffer.freed < range->span.start)
      id_map_set(current, key, at = g_array_index(allocations, Allocation, at).next);
    gboolean writes = lists(reading, py_entry(range->exec, "outputs"), i);
    gboolean reads = !writes || lists(reading, py_entry(range->exec, "inputs"), i);
    profile_add_use(reading->builder, at, span,
                    (reads ? USE_READS : 0) | (writes ? USE_WRITES : 0));
  }
}

/* The profile */

static void add_tracks(Reading *reading) {
  profile_add_track(reading->builder, "USER", TRUE);
  profile_add_track(reading->builder, COMPILER_DEVICE, TRUE);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < reading->ranges->len; i++)
    g_hash_table_add(seen, (gpointer)range_at(reading, i)->device);
  g_autoptr(GList) devices = g_list_sort(g_hash_table_get_keys(seen), (GCompareFunc)g_strcmp0);
  for (const GList *device = devices; device != NULL; device = device->next)
    profile_add_track(reading->builder, device->data, is_host(device->data));
}

/* A kernel that a JIT replays has no exec, and takes its variables from the one of its batch. */
static void add_spans(Reading *reading) {
  g_autoptr(IdMap) current = id_map_new();
  g_autoptr(GArray) allocations = add_buffers(reading, current);
  g_autoptr(Estimates) estimates = estimates_of(reading->trace);
  PyValue variables = {PY_NONE};
  for (guint i = 0; i < reading->ranges->len && reading->budget >= 0; i++) {
    Range *range = range_at(reading, i);
    variables = range->exec.kind != PY_NONE ? py_entry(range->exec, "var_vals") : variables;
    if (range->span.kind == SPAN_KERNEL)
      spend(reading, estimates_apply(estimates, &range->span, variables));
    guint32 track = profile_add_track(reading->builder, range->device, FALSE);
    add_uses(reading, range, profile_add_span(reading->builder, track, &range->span), allocations,
             current);
  }
}

static char *describe_doubts(const Reading *reading, const char *name) {
  if (profile_builder_is_full(reading->builder))
    return g_strdup_printf("%s: the profile is larger than the limit, and is shown in part", name);
  if (reading->n_groups_foreign > 0)
    return g_strdup_printf(
        "%s: %u of its kernels are not in the trace, which may be of another run", name,
        reading->n_groups_foreign);
  return reading->n_groups_found > 0
             ? NULL
             : g_strdup_printf("%s: it times none of the trace's passes, and may be of another run",
                               name);
}

static gboolean convert(Trace *trace, const char *name, const Pickle *pickle, char **warning,
                        GError **error) {
  if (!tinygrad_is_profile(pickle_root(pickle)))
    return fail(error, ERROR_INPUT, "this pickle is not a profile.pkl of tinygrad 0.12 or later");
  g_auto(Reading) reading = {.trace = trace,
                             .strings = g_string_chunk_new(4096),
                             .plain = g_hash_table_new(NULL, NULL),
                             .clocks = g_hash_table_new(NULL, NULL),
                             .kernels = g_hash_table_new(NULL, NULL),
                             .namesakes = g_hash_table_new_full(NULL, NULL, NULL, namesakes_free),
                             .groups = id_map_new(),
                             .ranges = g_array_new(FALSE, TRUE, sizeof(Range)),
                             .execs = g_array_new(FALSE, FALSE, sizeof(Point)),
                             .memory = g_array_new(FALSE, FALSE, sizeof(Point)),
                             .builder = profile_builder_new(),
                             .budget = BUDGET_ALLOWANCE + (gint64)pickle_size(pickle)};
  gather(&reading, pickle_root(pickle));
  match_compilation(&reading);
  match_calls(&reading);
  add_tracks(&reading);
  add_spans(&reading);
  if (reading.budget < 0)
    return fail(error, ERROR_INPUT,
                "the pickle expands without bound: it repeats its parts far beyond its size");
  *warning = describe_doubts(&reading, name);
  g_autoptr(Profile) profile = profile_builder_finish(reading.builder);
  profile_attach(profile, trace);
  return TRUE;
}

gboolean tinygrad_add_profile(Trace *trace, const char *name, GBytes *bytes, char **warning,
                              GError **error) {
  g_autoptr(Pickle) pickle = pickle_read(bytes, error);
  if (pickle != NULL && convert(trace, name, pickle, warning, error))
    return TRUE;
  g_prefix_error(error, "%s: ", name);
  return FALSE;
}
