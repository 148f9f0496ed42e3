/* Edits the kernel or, if "for-rules", any file of rules. Every edit goes to the draft at once. */
#include "app/commands/results/history.h"
#include "app/gui/imported_trace.h"
#include "app/gui/model/comparison.h"
#include "app/gui/model/rule_text.h"
#include "app/gui/panes/completer.h"
#include "app/gui/panes/panes.h"
#include "app/gui/panes/rule_gutter.h"
#include "app/gui/panes/rule_menu.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lookup.h"
#include "app/gui/wording.h"
#include "core/debug/dialects.h"

#define NEW_RULES_TEXT                                                                \
  "# Rules written here run first, and the trace follows as you type. For example:\n" \
  "# div_div: ((x:index) // C1) // C2 => x // (C1 * C2) if C2 > 0\n\n"

struct _UopvizEditor {
  UopvizPane parent;
  GtkStack *stack;
  GtkMenuButton *files;
  GSimpleAction *file_action;
  UopvizRuleGutter *gutter; /* for rules */
  GtkLabel *name, *file_title, *reason;
  GtkWidget *save_button, *extract_button;
  UopvizCodeView *view;
  UopvizJob *historian, *preparer;
  char *current; /* the name of the text on view, or NULL */
  gboolean for_rules, updating;
};

G_DEFINE_FINAL_TYPE(UopvizEditor, uopviz_editor, UOPVIZ_TYPE_PANE)

static Draft *draft_of(UopvizEditor *self) {
  return uopviz_state_draft(uopviz_pane_state(self));
}

/* Pasted text gets the same cleaning as a file. */
static char *typed_text(UopvizEditor *self) {
  g_autofree char *text = uopviz_code_view_get_text(self->view);
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  g_autoptr(Source) source = source_decode(self->current, bytes, NULL);
  return g_strdup(source != NULL ? source->text : text);
}

static void on_edited(UopvizEditor *self) {
  if (self->updating)
    return;
  g_autofree char *text = typed_text(self);
  if (draft_edit_text(draft_of(self), self->current, text))
    uopviz_state_notify(uopviz_pane_state(self), CHANGED_DRAFT | CHANGED_SAVED);
}

/* Showing */

/* Whatever else changes a text, such as Revert or its file, is an edit that Ctrl+Z takes back. */
static void show_text(UopvizEditor *self) {
  const TextFile *file = draft_find_text(draft_of(self), self->current);
  const char *text = file != NULL ? file->text : NEW_RULES_TEXT;
  /* There is one kernel, whose name may change. */
  gboolean is_new =
      uopviz_code_view_switch_to(self->view, self->for_rules ? self->current : "kernel");
  if (is_new)
    g_signal_connect_object(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view)), "changed",
                            G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
  g_autofree char *typed = typed_text(self);
  if (!is_new && g_str_equal(text, typed))
    return;
  self->updating = TRUE;
  (is_new ? uopviz_code_view_set_text : uopviz_code_view_replace_text)(self->view, text);
  self->updating = FALSE;
  uopviz_code_view_place_cursor(self->view, file != NULL ? 0 : G_MAXUINT, 0);
  uopviz_code_view_set_language(self->view,
                                self->for_rules ? "uopviz-rules" : wording_language_of(text));
}

static void mark_problem(UopvizEditor *self) {
  const char *problem = uopviz_state_problem(uopviz_pane_state(self));
  Position position = {1, 1};
  const TextFile *file = problem != NULL ? draft_locate(draft_of(self), problem, &position) : NULL;
  gboolean is_here = file != NULL && g_str_equal(file->name, self->current);
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
  g_array_append_vals(lines, &(guint){position.line - 1}, is_here ? 1 : 0);
  uopviz_code_view_mark_lines(self->view, MARK_FAULT, lines);
}

static void choose(UopvizEditor *self, const char *name) {
  g_autofree char *previous = self->current;
  self->current = g_strdup(name);
  uopviz_pane_refresh(self, CHANGED_SAVED | CHANGED_PROBLEM);
}

static void on_file_chosen(GSimpleAction *action, GVariant *name, gpointer self) {
  choose(self, g_variant_get_string(name, NULL));
  gtk_widget_grab_focus(GTK_WIDGET(UOPVIZ_EDITOR(self)->view));
}

/* Only as it opens, since a menu is slow to build and typing would change it. */
static void fill_menu(GtkMenuButton *button, gpointer self) {
  g_autoptr(GMenuModel) menu = rule_menu_new(draft_of(self));
  gtk_menu_button_set_menu_model(button, menu);
}

static void show_rule_file(UopvizEditor *self) {
  g_auto(GStrv) names = draft_list_rule_files(draft_of(self));
  if (self->current == NULL || !g_strv_contains((const char *const *)names, self->current)) {
    g_free(self->current);
    self->current = g_strdup(names[0]);
  }
  g_autofree char *title = rule_menu_title(draft_of(self), self->current);
  label_show(self->file_title, title);
  g_simple_action_set_state(self->file_action, g_variant_new_string(self->current));
}

static void show_kernel_file(UopvizEditor *self) {
  g_free(self->current);
  self->current = g_strdup(draft_of(self)->recipe->source->name);
  g_autofree char *title = draft_title(draft_of(self), self->current);
  label_show(self->name, title);
}

/* Linking the kernel's text and the graph */

static void on_history(gpointer owner, gpointer data, const GError *error) {
  UopvizEditor *self = owner;
  const HistoryResult *history = question_result(data);
  if (history == NULL || history->origins.len == 0)
    return;
  const WrittenAt *origin = history->origins.items;
  uopviz_code_view_mark_span(self->view, MARK_LINKED, origin->line - 1, origin->column - 1,
                             origin->length);
}

static void mark_selection(UopvizEditor *self, UopvizState *state) {
  uopviz_job_cancel(self->historian);
  uopviz_code_view_mark_lines(self->view, MARK_LINKED, NULL);
  if (uopviz_state_node(state) != TRACE_NONE)
    uopviz_job_ask(self->historian, uopviz_state_document(state), "history",
                   g_variant_new_parsed("{'node': <%u>, 'step': <%u>}", uopviz_state_node(state),
                                        uopviz_state_step(state)),
                   on_history);
}

static guint distance_to(const TraceOrigin *origin, guint column) {
  if (column < origin->column)
    return origin->column - column;
  return column - origin->column < origin->length ? 0
                                                  : column - origin->column - origin->length + 1;
}

/* The last node made by the operation of that line that is nearest to the column. The SINK has
 * the place of the result, which is what a click there means. */
static TraceId node_written_at(const Trace *trace, Position position) {
  g_autoptr(GArray) nodes = trace_toposort(trace, trace_pass(trace, 0)->input);
  TraceId best = TRACE_NONE;
  guint nearest = G_MAXUINT;
  for (guint i = 0; i < nodes->len; i++) {
    const TraceOrigin *origin = trace_origin(trace, g_array_index(nodes, TraceId, i));
    if (origin == NULL || origin->line != position.line ||
        distance_to(origin, position.column) > nearest ||
        trace_traits(trace, g_array_index(nodes, TraceId, i))->role == ROLE_SINK)
      continue;
    best = g_array_index(nodes, TraceId, i);
    nearest = distance_to(origin, position.column);
  }
  return best;
}

static void on_picked(UopvizEditor *self, guint line, guint column) {
  UopvizState *state = uopviz_pane_state(self);
  Trace *trace = uopviz_state_trace(state);
  if (self->for_rules || trace == NULL || trace_n_passes(trace) == 0)
    return;
  TraceId node = node_written_at(trace, (Position){line + 1, column + 1});
  if (node != TRACE_NONE)
    uopviz_state_pick_from(state, node, 0, STAY_IF_GONE);
}

/* For the window's other parts */

UopvizEditor *uopviz_editor_on_view(gpointer pane) {
  UopvizEditor *self = widget_find_on_view(uopviz_tab_of(pane), uopviz_editor_get_type());
  return self != NULL && self->current != NULL ? self : NULL;
}

UopvizEditor *uopviz_editor_in_use(gpointer pane) {
  UopvizEditor *self = uopviz_editor_on_view(pane);
  return self != NULL && gtk_widget_is_focus(GTK_WIDGET(self->view)) ? self : NULL;
}

const char *uopviz_editor_text_name(UopvizEditor *self) {
  return self->current;
}

gboolean uopviz_editor_is_for_rules(UopvizEditor *self) {
  return self->for_rules;
}

char *uopviz_editor_rule_at_cursor(UopvizEditor *self) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view));
  GtkTextIter cursor;
  gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
  g_autofree char *text = uopviz_code_view_get_text(self->view);
  return self->for_rules ? rule_text_name_at(text, (guint)gtk_text_iter_get_line(&cursor)) : NULL;
}

static void on_save(UopvizEditor *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.save-text", "s", self->current);
}

/* The pane */

static void show_reason(UopvizEditor *self, UopvizState *state) {
  label_show(self->reason, uopviz_state_why_no_recipe(state));
  gtk_widget_set_visible(self->extract_button, imported_trace_can_extract(state));
  gtk_stack_set_visible_child_name(self->stack, "reason");
}

/* A saved trace may be a stranger's, and is compiled again only when the user asks. */
static void expect_edit(UopvizEditor *self, UopvizState *state) {
  Document *document = uopviz_state_document(state);
  g_autofree char *change = draft_describe(uopviz_state_draft(state));
  uopviz_job_cancel(self->preparer);
  if (document != NULL && document->recipe != NULL && !document->is_saved_trace && change == NULL)
    comparison_prepare(self->preparer, document);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizEditor *self = UOPVIZ_EDITOR(pane);
  Draft *draft = draft_of(self);
  if (draft == NULL) {
    show_reason(self, state);
    return;
  }
  gtk_stack_set_visible_child_name(self->stack, "text");
  if (changes & (CHANGED_DRAFT | CHANGED_SAVED)) {
    (self->for_rules ? show_rule_file : show_kernel_file)(self);
    show_text(self);
    gboolean lacks_file = !self->for_rules && !g_hash_table_contains(draft->paths, self->current);
    gtk_widget_set_sensitive(self->save_button,
                             lacks_file || draft_is_edited(draft, self->current));
  }
  if (changes & CHANGED_PROBLEM)
    mark_problem(self);
  if ((changes & (CHANGED_PROBLEM | CHANGED_DRAFT)) && self->for_rules)
    uopviz_rule_gutter_update(self->gutter, self->current);
  if ((changes & CHANGED_NODE) && !self->for_rules)
    mark_selection(self, state);
  if ((changes & (CHANGED_DRAFT | CHANGED_DOCUMENT)) && !self->for_rules)
    expect_edit(self, state);
}

static void edit_at(UopvizEditor *self, guint line, guint column) {
  uopviz_pane_present(self);
  uopviz_code_view_place_cursor(self->view, MAX(line, 1) - 1, MAX(column, 1) - 1);
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void edit_kernel(GSimpleAction *action, GVariant *target, gpointer self) {
  Position position;
  g_variant_get(target, "(uu)", &position.line, &position.column);
  edit_at(self, position.line, position.column);
}

static void edit_rules(GSimpleAction *action, GVariant *target, gpointer self) {
  const char *name = NULL;
  Position position;
  g_variant_get(target, "(&suu)", &name, &position.line, &position.column);
  choose(self, name);
  edit_at(self, position.line, position.column);
}

void uopviz_editor_open(UopvizState *state, const TextFile *text, Position position) {
  GActionGroup *actions = G_ACTION_GROUP(uopviz_state_actions(state));
  if (text == uopviz_state_draft(state)->recipe->source)
    g_action_group_activate_action(actions, "edit-kernel",
                                   g_variant_new("(uu)", position.line, position.column));
  else if (text != NULL)
    g_action_group_activate_action(
        actions, "edit-rules", g_variant_new("(suu)", text->name, position.line, position.column));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"edit-kernel", edit_kernel, "(uu)"},
                                         {"edit-rules", edit_rules, "(suu)"}};
  UopvizEditor *self = UOPVIZ_EDITOR(pane);
  uopviz_pane_add_actions(self, &actions[self->for_rules], 1);
  self->historian = uopviz_state_new_job(state, self, JOB_WAITS);
  self->preparer = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  gtk_widget_set_visible(GTK_WIDGET(self->files), self->for_rules);
  completer_install(GTK_SOURCE_VIEW(self->view), state, self->for_rules);
  if (self->for_rules)
    self->gutter = uopviz_rule_gutter_new(GTK_SOURCE_VIEW(self->view), state);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  UOPVIZ_EDITOR(object)->for_rules = g_value_get_boolean(value);
}

static void finalize(GObject *object) {
  g_free(UOPVIZ_EDITOR(object)->current);
  G_OBJECT_CLASS(uopviz_editor_parent_class)->finalize(object);
}

static void uopviz_editor_class_init(UopvizEditorClass *class) {
  G_OBJECT_CLASS(class)->set_property = set_property;
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  g_object_class_install_property(
      G_OBJECT_CLASS(class), 1,
      g_param_spec_boolean("for-rules", NULL, NULL, FALSE, G_PARAM_WRITABLE));
  TEMPLATE(class, UopvizEditor, "editor", CHILD(stack), CHILD(files), CHILD(name), CHILD(reason),
           CHILD(save_button), CHILD(extract_button), CHILD(view), CHILD(file_title),
           HANDLER(on_picked), HANDLER(on_save));
}

static void uopviz_editor_init(UopvizEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(group),
                                  &(GActionEntry){"file", on_file_chosen, "s", "''"}, 1, self);
  self->file_action = G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(group), "file"));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "editor", G_ACTION_GROUP(group));
  gtk_menu_button_set_create_popup_func(self->files, fill_menu, self, NULL);
}
