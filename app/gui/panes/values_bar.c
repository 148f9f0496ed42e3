/* Chooses the values of variables and loop indices, at which the graph shows every node's value. */
#include "app/commands/results/values.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"

enum { MAX_VARIABLES = 16 };

struct _UopvizValuesBar {
  UopvizPane parent;
  GtkWidget *bar;
  GtkBox *variables;
  GtkLabel *message;
  UopvizJob *job;
  GHashTable *chosen; /* a variable's name to its value, a gint64 */
  char *offered;      /* the names and ranges that have spin buttons */
};

G_DEFINE_FINAL_TYPE(UopvizValuesBar, uopviz_values_bar, UOPVIZ_TYPE_PANE)

static void on_spun(UopvizValuesBar *self, GtkSpinButton *spin) {
  gint64 value = (gint64)CLAMP(gtk_spin_button_get_value(spin), -0x1p62, 0x1p62);
  g_hash_table_insert(self->chosen, g_strdup(gtk_widget_get_name(GTK_WIDGET(spin))),
                      g_memdup2(&value, sizeof value));
  uopviz_pane_refresh(self, CHANGED_STEP);
}

static void add_variable(UopvizValuesBar *self, const FreeValue *variable) {
  const char *name = variable->name;
  GtkWidget *spin = gtk_spin_button_new_with_range((gdouble)variable->min,
                                                   (gdouble)MAX(variable->max, variable->min), 1);
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(spin), (gdouble)variable->value);
  gtk_widget_set_name(spin, name);
  gtk_accessible_update_property(GTK_ACCESSIBLE(spin), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_swapped(spin, "value-changed", G_CALLBACK(on_spun), self);
  gtk_box_append(self->variables, gtk_label_new(name));
  gtk_box_append(self->variables, spin);
}

static void offer_variables(UopvizValuesBar *self, const ValuesResult *result) {
  guint count = MIN(result->free.len, MAX_VARIABLES);
  g_autoptr(GString) wanted = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    const FreeValue *variable = &result->free.items[i];
    g_string_append_printf(wanted, "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT ",", variable->name,
                           variable->min, variable->max);
  }
  if (g_strcmp0(wanted->str, self->offered) == 0)
    return;
  g_free(self->offered);
  self->offered = g_strdup(wanted->str);
  GtkWidget *child = NULL;
  while ((child = gtk_widget_get_first_child(GTK_WIDGET(self->variables))) != NULL)
    gtk_box_remove(self->variables, child);
  for (guint i = 0; i < count; i++)
    add_variable(self, &result->free.items[i]);
}

static void on_evaluated(gpointer owner, gpointer data, const GError *error) {
  UopvizValuesBar *self = owner;
  const Question *question = data;
  if (question->document != uopviz_state_document(uopviz_pane_state(self)))
    return;
  const ValuesResult *result =
      error == NULL ? question_result(question) : &(ValuesResult){.problem = error->message};
  g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  for (guint i = 0; i < result->values.len; i++)
    g_hash_table_insert(values, GUINT_TO_POINTER(result->values.items[i].node),
                        g_strdup(result->values.items[i].text));
  offer_variables(self, result);
  const char *data_used =
      g_strcmp0(result->data, "sample") == 0 ? "Values on sample data" : "Values";
  label_show(self->message, result->problem != NULL ? result->problem : data_used);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->message), gtk_label_get_text(self->message));
  uopviz_state_set_values(uopviz_pane_state(self), values);
}

static GVariant *chosen_values(UopvizValuesBar *self) {
  GVariantBuilder settings = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{sx}"));
  GHashTableIter entries;
  gpointer name = NULL;
  gpointer value = NULL;
  g_hash_table_iter_init(&entries, self->chosen);
  while (g_hash_table_iter_next(&entries, &name, &value))
    g_variant_builder_add(&settings, "{sx}", name, *(gint64 *)value);
  return g_variant_builder_end(&settings);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizValuesBar *self = UOPVIZ_VALUES_BAR(pane);
  if ((changes & CHANGED_STEP) && gtk_widget_get_visible(self->bar) &&
      uopviz_state_document(state) != NULL)
    uopviz_job_ask(self->job, uopviz_state_document(state), "values",
                   g_variant_new_parsed("{'step': <%u>, 'at': <%*>}", uopviz_state_step(state),
                                        chosen_values(self)),
                   on_evaluated);
}

static void toggle(GSimpleAction *action, GVariant *shown, gpointer data) {
  UopvizValuesBar *self = data;
  g_simple_action_set_state(action, shown);
  gtk_widget_set_visible(self->bar, g_variant_get_boolean(shown));
  uopviz_job_cancel(self->job);
  uopviz_state_set_values(uopviz_pane_state(self), NULL);
  uopviz_pane_refresh(self, CHANGED_STEP);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizValuesBar *self = UOPVIZ_VALUES_BAR(pane);
  uopviz_pane_add_actions(self, &(GActionEntry){"values", NULL, NULL, "false", toggle}, 1);
  self->job = uopviz_state_new_job(state, self, JOB_WAITS);
  widget_dim_while_slow(self->message, self->job);
}

static void finalize(GObject *object) {
  UopvizValuesBar *self = UOPVIZ_VALUES_BAR(object);
  g_hash_table_unref(self->chosen);
  g_free(self->offered);
  G_OBJECT_CLASS(uopviz_values_bar_parent_class)->finalize(object);
}

static void uopviz_values_bar_class_init(UopvizValuesBarClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizValuesBar, "values-bar", CHILD(bar), CHILD(variables), CHILD(message));
}

static void uopviz_values_bar_init(UopvizValuesBar *self) {
  self->chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  gtk_widget_init_template(GTK_WIDGET(self));
}
