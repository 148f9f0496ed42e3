#include "viz/compose/label.h"

#include "core/debug/dialects.h"
#include "core/debug/map/formula.h"
#include "core/dialect/runs.h"
#include "viz/compose/argument_text.h"
#include "viz/scene/numbers.h"
#include "viz/scene/units.h"

enum {
  LINE_COLUMNS = 38,
  TABLE_COLUMNS = 72,
  MAX_LINES = 4, /* of one piece of text */
  MAX_TABLE_LINES = 12,
  STUB_COLUMNS = 26,
  NAME_COLUMNS = 28, /* of an op or a type */
  AFAR_COLUMNS = 12, /* of a name that is enlarged */
  MAX_KEY_COLUMNS = 7,
  OPERAND_ROWS = 5, /* and this many more each time that the node is opened: */
  OPENED_OPERAND_ROWS = 32,
};

typedef struct {
  const Labeller *labeller;
  const Vertex *vertex;
  const Fold *fold;
  GArray *rows, *ports;
  const char *title; /* see schedules_title() */
  CallForm call;     /* whose body is TRACE_NONE unless the node calls a kernel that is folded */
} Label;

/* Text */

/* The best place to end a line: outside brackets, and before a sum's operator above all. */
static const char *line_end(const char *text) {
  const char *end = text_fitting_end(text, LINE_COLUMNS), *best = end;
  int depth = 0, best_cost = G_MAXINT;
  for (const char *at = text; *end != '\0' && at <= end; at++) {
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    if (at - text < LINE_COLUMNS / 3 || (*at != ' ' && at[-1] != ','))
      continue;
    int cost = 3 * depth + (at[-1] == ',' || strchr("+-&|", at[1]) != NULL ? 0 : 2);
    if (cost <= best_cost) {
      best = at;
      best_cost = cost;
    }
  }
  return best;
}

static void add_line(Label *label, Row row, guint columns) {
  row.key = scene_keep_text(label->labeller->scene, row.key);
  row.text = scene_keep_shortened(label->labeller->scene, row.text, columns);
  g_array_append_val(label->rows, row);
}

GStrv label_wrap(const char *text, guint max_lines) {
  g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
  for (guint count = 1; *text != '\0'; count++) {
    const char *end = count == max_lines ? text + strlen(text) : line_end(text);
    g_autofree char *line = g_strndup(text, (gsize)(end - text));
    g_strv_builder_add(lines, line);
    text = end + strspn(end, " ");
  }
  return g_strv_builder_end(lines);
}

static void add_wrapped(Label *label, Row row) {
  g_auto(GStrv) lines = label_wrap(row.text, MAX_LINES);
  for (char **line = lines; *line != NULL; line++) {
    row.text = *line;
    add_line(label, row, LINE_COLUMNS);
    row.key = "";
  }
}

/* Lines are seldom full. */
static guint room_in_lines(guint lines) {
  return lines * (LINE_COLUMNS - 6);
}

/* Whether infix text had to leave a part as `%id`. */
static gboolean has_reference(const char *text) {
  for (const char *at = strchr(text, '%'); at != NULL; at = strchr(at + 1, '%'))
    if (g_ascii_isdigit(at[1]))
      return TRUE;
  return FALSE;
}

static char *infix_of(const Label *label, TraceId node, guint room) {
  g_autofree char *text = trace_infix(label->labeller->subject->trace, node, room);
  return renumber_text(label->labeller->numbers, text);
}

static void add_infix(Label *label, Row row, TraceId node, guint lines) {
  g_autofree char *text = infix_of(label, node, room_in_lines(lines));
  row.text = text;
  add_wrapped(label, row);
}

static void add_count(Label *label, RowKind kind, guint count, const char *one, const char *many) {
  g_autofree char *text = g_strdup_printf("%u %s", count, count == 1 ? one : many);
  if (count > 0)
    add_line(label, (Row){kind, "", text, label->vertex->id}, LINE_COLUMNS);
}

/* The node itself */

static void add_argument(Label *label) {
  const Vertex *vertex = label->vertex;
  if (vertex->node->arg == NULL || label->call.body != TRACE_NONE)
    return;
  g_auto(GStrv) table = view_table(vertex_is(vertex, ROLE_VIEW) ? vertex->node->arg : "");
  for (guint i = 0; table[i] != NULL && i < 2 * MAX_TABLE_LINES; i += 2)
    add_line(label, (Row){ROW_PLAIN, table[i], table[i + 1], vertex->id}, TABLE_COLUMNS);
  gboolean lists_lanes = vertex_is(vertex, ROLE_PICK) || vertex_is(vertex, ROLE_CONSTANT);
  g_autofree char *text = lists_lanes ? shorten_runs(vertex->node->arg) : NULL;
  if (table[0] == NULL)
    add_wrapped(label, (Row){ROW_PLAIN, "", lists_lanes ? text : vertex->node->arg, vertex->id});
}

static void add_title(Label *label) {
  if (label->title != NULL)
    add_wrapped(label, (Row){ROW_NOTE, "", label->title, label->vertex->id});
}

/* The name by which other boxes' text knows a counter or a buffer. */
static void add_name(Label *label) {
  const Vertex *vertex = label->vertex;
  g_autofree char *name = infix_name(label->labeller->subject->ops, vertex->node);
  if (name != NULL && g_strcmp0(name, label->title) != 0 &&
      (vertex->node->arg == NULL || strstr(vertex->node->arg, name) == NULL))
    add_line(label, (Row){ROW_PLAIN, "=", name, vertex->id}, LINE_COLUMNS);
}

/* Index arithmetic as a whole, unless the rows above say as much or it is too long to read. */
static void add_formula(Label *label) {
  const Vertex *vertex = label->vertex;
  gboolean is_focus = vertex->mark >= MARK_RESULT;
  if (!label->fold->is_formula || vertex->traits->family != FAMILY_ARITHMETIC ||
      (label->ports->len == 0 && !is_focus))
    return;
  guint room = room_in_lines(is_focus ? MAX_LINES : 2);
  g_autofree char *text = infix_of(label, vertex->id, room);
  if (is_focus || !has_reference(text))
    add_wrapped(label, (Row){ROW_PLAIN, "=", text, vertex->id});
}

static void add_change(Label *label) {
  const Vertex *vertex = label->vertex;
  const char *key = vertex->mark == MARK_RESULT ? "was" : "to";
  if (vertex->mark >= MARK_RESULT)
    add_infix(label, (Row){ROW_CHANGE, key, NULL, vertex->id}, vertex->twin,
              label->fold->is_formula ? MAX_LINES : 2);
}

static void add_note(Label *label) {
  GHashTable *notes = label->labeller->notes;
  TraceId id = label->vertex->id;
  const char *note = notes == NULL ? NULL : g_hash_table_lookup(notes, GUINT_TO_POINTER(id));
  if (note != NULL)
    add_wrapped(label, (Row){ROW_NOTE, "", note, id});
}

/* Operands */

/* The positions that one vertex fills, or stands for. */
typedef struct {
  guint vertex, count, n_alike;
  guint run_start, last; /* the run of positions that `key` does not have the end of yet */
  gboolean is_text;
  GString *key;
} Bundle;

static void end_run(Bundle *bundle) {
  if (bundle->last > bundle->run_start)
    g_string_append_printf(bundle->key, "%c%u", bundle->last > bundle->run_start + 1 ? '-' : ',',
                           bundle->last);
}

static void add_position(Bundle *bundle, guint position) {
  if (bundle->count == 0 || position != bundle->last + 1) {
    end_run(bundle);
    g_string_append_printf(bundle->key, "%s%u", bundle->count > 0 ? "," : "", position);
    bundle->run_start = position;
  }
  bundle->last = position;
  bundle->count++;
}

static void free_bundle(gpointer bundle) {
  g_string_free(((Bundle *)bundle)->key, TRUE);
  g_free(bundle);
}

static void finish_key(Bundle *bundle, guint n_operands) {
  end_run(bundle);
  if (bundle->key->len > MAX_KEY_COLUMNS)
    g_string_printf(bundle->key, "×%u", bundle->count);
  if (n_operands == 1)
    g_string_truncate(bundle->key, 0);
}

static GPtrArray *bundle_operands(const Label *label) {
  GPtrArray *bundles = g_ptr_array_new_with_free_func(free_bundle);
  g_autoptr(GHashTable) by_vertex = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < label->vertex->node->n_src; i++) {
    Operand operand = label->fold->operands[i];
    if (operand.form == OPERAND_LISTED)
      continue;
    Bundle *bundle = g_hash_table_lookup(by_vertex, GUINT_TO_POINTER(operand.vertex));
    if (bundle == NULL) {
      bundle = g_new(Bundle, 1);
      *bundle = (Bundle){.vertex = operand.vertex,
                         .is_text = operand.form == OPERAND_TEXT,
                         .key = g_string_new(NULL)};
      g_hash_table_insert(by_vertex, GUINT_TO_POINTER(operand.vertex), bundle);
      g_ptr_array_add(bundles, bundle);
    }
    add_position(bundle, i);
    bundle->n_alike += operand.form == OPERAND_ALIKE;
  }
  for (guint i = 0; i < bundles->len; i++)
    finish_key(bundles->pdata[i], label->vertex->node->n_src);
  return bundles;
}

static void add_port(Label *label, const Bundle *bundle) {
  Scene *scene = label->labeller->scene;
  Port port = {label->labeller->box_of[bundle->vertex], scene_keep_text(scene, bundle->key->str),
               TRACE_NONE};
  g_array_append_val(label->ports, port);
  scene->boxes[port.source].stacked |= bundle->n_alike > 0;
}

static CallForm folded_call(const Label *label) {
  const Subject *subject = label->labeller->subject;
  const ScheduleReader *reader = label->labeller->schedules->dialect->schedules;
  CallForm call;
  if (reader->call == NULL || !reader->call(subject->trace, label->vertex->id, &call))
    return (CallForm){TRACE_NONE};
  for (guint i = 0; i < label->vertex->node->n_src; i++) {
    const Vertex *operand = &subject->vertices[label->fold->operands[i].vertex];
    if (operand->id == call.body && vertex_is(operand, ROLE_SINK) &&
        label->fold->operands[i].form == OPERAND_TEXT)
      return call;
  }
  return (CallForm){TRACE_NONE};
}

/* What the kernel computes, in which `in2` is the call's operand 2. Empty if it stores nothing. */
static char *formula_of_body(const Label *label) {
  const Schedules *schedules = label->labeller->schedules;
  g_autoptr(KernelScan) scan = kernel_scan(schedules->shapes, label->call.body);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  guint first = label->vertex->node->n_src - label->call.n_arguments;
  for (guint i = 0; i < scan->accesses->len; i++)
    g_ptr_array_add(
        names,
        g_strdup_printf("in%u", first + g_array_index(scan->accesses, KernelAccess, i).slot));
  return kernel_formula(schedules, scan, (const char *const *)names->pdata);
}

static void add_operand_row(Label *label, const Bundle *bundle) {
  const Vertex *operand = &label->labeller->subject->vertices[bundle->vertex];
  Row row = {ROW_OPERAND, bundle->key->str, NULL, operand->id, operand->mark};
  g_autofree char *formula = operand->id == label->call.body ? formula_of_body(label) : NULL;
  if (formula != NULL && *formula != '\0') {
    row.text = formula;
    add_wrapped(label, row);
    return;
  }
  if (bundle->is_text) {
    add_infix(label, row, operand->id, MAX_LINES);
    return;
  }
  g_autofree char *text = infix_of(label, operand->id, STUB_COLUMNS);
  row.kind = ROW_STUB;
  row.text = text;
  add_line(label, row, LINE_COLUMNS);
}

static void add_operands(Label *label) {
  g_autoptr(GPtrArray) bundles = bundle_operands(label);
  guint rows_left = OPERAND_ROWS + OPENED_OPERAND_ROWS * label->fold->times_opened;
  guint n_alike = 0, n_left_out = 0;
  for (guint i = 0; i < bundles->len; i++) {
    const Bundle *bundle = bundles->pdata[i];
    if (!bundle->is_text && label->labeller->box_of[bundle->vertex] != NO_INDEX) {
      add_port(label, bundle);
      n_alike += bundle->n_alike;
    } else if (rows_left > 0 || (n_left_out == 0 && i + 1 == bundles->len)) {
      add_operand_row(label, bundle);
      rows_left -= rows_left > 0;
    } else {
      n_left_out += bundle->count;
    }
  }
  add_count(label, ROW_MORE_OPERANDS, n_alike, "more alike", "more alike");
  add_count(label, ROW_MORE_OPERANDS, n_left_out, "more operand", "more operands");
  if (vertex_is(label->vertex, ROLE_LISTING))
    add_count(label, ROW_PLAIN, label->vertex->node->n_src, "instruction", "instructions");
}

/* The box */

/* "float32[32×64]". A scalar's shape is not worth the room. */
static char *type_and_shape(const Labeller *labeller, const Vertex *vertex) {
  g_autofree char *dtype = format_type(vertex->node->dtype);
  const TraceShape *shape = shapes_of(labeller->schedules->shapes, vertex->id);
  g_autofree char *type = text_shortened(g_str_equal(dtype, "void") ? "" : dtype, NAME_COLUMNS);
  if (shape == NULL || shape->rank == 0)
    return g_steal_pointer(&type);
  g_autoptr(GString) sizes = g_string_new(NULL);
  for (guint i = 0; i < shape->rank; i++) {
    gboolean is_sum = shape->sizes[i].text != NULL && strchr(shape->sizes[i].text, ' ') != NULL;
    g_string_append_printf(sizes, "%s%s", i > 0 ? "×" : "", is_sum ? "(" : "");
    trace_size_append(sizes, shape->sizes[i]);
    g_string_append(sizes, is_sum ? ")" : "");
  }
  g_autofree char *shortened = text_shortened(sizes->str, NAME_COLUMNS);
  return g_strdup_printf("%s[%s]", type, shortened);
}

static void write_header(const Labeller *labeller, Box *box, const Vertex *vertex) {
  Scene *scene = labeller->scene;
  g_autofree char *type = type_and_shape(labeller, vertex);
  g_autofree char *details =
      g_strdup_printf("%s %%%u", type, number_of(labeller->numbers, vertex->id));
  box->op = scene_keep_shortened(scene, vertex->node->op, NAME_COLUMNS);
  box->details = scene_keep_text(scene, g_strchug(details));
}

/* Its title, without the kernel's number. */
static const char *name_from_afar(const Label *label) {
  if (label->title == NULL)
    return NULL;
  g_autofree char *name = g_strndup(label->title, strcspn(label->title, "("));
  return scene_keep_shortened(label->labeller->scene, g_strchomp(name), AFAR_COLUMNS);
}

static Family family_of(const Label *label) {
  if (vertex_is(label->vertex, ROLE_CAST) && strchr(label->vertex->node->dtype, '<') != NULL)
    return FAMILY_BUFFER;
  return label->fold->is_formula ? FAMILY_INDEX : label->vertex->traits->family;
}

void label_box(const Labeller *labeller, guint at) {
  Scene *scene = labeller->scene;
  const Vertex *vertex = &labeller->subject->vertices[at];
  g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), 8);
  g_autoptr(GArray) ports = g_array_sized_new(FALSE, FALSE, sizeof(Port), 4);
  g_autofree char *title = schedules_title(labeller->schedules, vertex->id);
  Label label = {labeller, vertex, &labeller->folds[at], rows, ports, title};
  label.call = folded_call(&label);
  add_title(&label);
  add_argument(&label);
  add_name(&label);
  add_operands(&label);
  add_formula(&label);
  add_change(&label);
  add_note(&label);
  add_count(&label, ROW_MORE_USERS, labeller->hidden_users[at], "user", "users");
  Box *box = &scene->boxes[labeller->box_of[at]];
  *box = (Box){.node = vertex->id,
               .twin = vertex->twin,
               .name = name_from_afar(&label),
               .family = family_of(&label),
               .mark = vertex->mark,
               .region = NO_INDEX,
               .n_rows = rows->len,
               .n_ports = ports->len,
               .rows = arena_copy(scene->arena, rows->data, rows->len * sizeof(Row)),
               .ports = arena_copy(scene->arena, ports->data, ports->len * sizeof(Port))};
  write_header(labeller, box, vertex);
  box_measure(box);
}
