/* The tree of passes and firings, which follows the step. */
#include "app/gui/model/outline.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/long_list.h"

enum { INDENT = 12, MAX_INDENTS = 6 };

struct _UopvizOutlinePane {
  UopvizPane parent;
  UopvizLongList *list;
  Outline *outline;
  gboolean leads; /* the step is moving because a row was chosen */
};

G_DEFINE_FINAL_TYPE(UopvizOutlinePane, uopviz_outline_pane, UOPVIZ_TYPE_PANE)

/* The selection stays on its row, or goes to the one that has closed over it. */
static void toggle(UopvizOutlinePane *self, guint position) {
  gint64 old_length = outline_length(self->outline);
  outline_toggle(self->outline, position);
  guint length = outline_length(self->outline);
  guint selected = uopviz_long_list_get_selected(self->list);
  if (selected != GTK_INVALID_LIST_POSITION && selected > position)
    selected = (guint)MAX(position, selected + (length - old_length));
  uopviz_long_list_show(self->list, length, selected);
}

static void on_arrow_clicked(GtkGesture *gesture, int presses, gdouble x, gdouble y,
                             UopvizOutlinePane *self) {
  GtkWidget *arrow = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(gesture));
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  toggle(self, uopviz_long_list_position_of(self->list, arrow));
}

static void set_up_row(UopvizOutlinePane *self, GtkBox *box) {
  GtkWidget *arrow = gtk_image_new();
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect(click, "released", G_CALLBACK(on_arrow_clicked), self);
  gtk_widget_add_controller(arrow, GTK_EVENT_CONTROLLER(click));
  GtkWidget *name = g_object_new(GTK_TYPE_INSCRIPTION, "hexpand", TRUE, "text-overflow",
                                 GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  GtkWidget *figure = g_object_new(GTK_TYPE_INSCRIPTION, "xalign", 1.0, NULL);
  inscription_show_in_tooltip(name);
  gtk_widget_add_css_class(figure, "figure");
  gtk_box_append(box, arrow);
  gtk_box_append(box, name);
  gtk_box_append(box, figure);
}

static char *figure_of(const OutlineRow *row) {
  guint32 count = row->end_step - row->first_step;
  if (row->kind == ROW_FIRING)
    return g_strdup_printf("#%u", row->first_step);
  return g_strdup_printf(row->kind == ROW_RUN ? "×%u" : "%u", count);
}

static void bind_arrow(UopvizOutlinePane *self, GtkWidget *arrow, const OutlineRow *row) {
  const char *icon = !outline_row_opens(self->outline, row) ? NULL
                     : row->openness == ROW_CLOSED          ? "pan-end-symbolic"
                                                            : "pan-down-symbolic";
  int indent = MIN(row->depth, MAX_INDENTS) * INDENT;
  if (g_strcmp0(icon, gtk_image_get_icon_name(GTK_IMAGE(arrow))) != 0)
    gtk_image_set_from_icon_name(GTK_IMAGE(arrow), icon);
  if (indent != gtk_widget_get_margin_start(arrow))
    gtk_widget_set_margin_start(arrow, indent);
}

static void bind_row(UopvizOutlinePane *self, GtkWidget *box, guint position) {
  const OutlineRow *row = outline_row(self->outline, position);
  GtkWidget *arrow = gtk_widget_get_first_child(box);
  GtkInscription *name = GTK_INSCRIPTION(gtk_widget_get_next_sibling(arrow));
  GtkInscription *figure = GTK_INSCRIPTION(gtk_widget_get_last_child(box));
  bind_arrow(self, arrow, row);
  g_autofree char *title = outline_row_name(self->outline, row);
  gtk_inscription_set_text(name, title);
  g_autofree char *text = figure_of(row);
  gtk_inscription_set_text(figure, text);
  gtk_inscription_set_min_chars(figure, (guint)g_utf8_strlen(text, -1) + 1);
  widget_set_css_class(box, "group", row->kind == ROW_GROUP);
  widget_set_css_class(box, "pass", row->kind == ROW_PASS);
  widget_set_css_class(box, "idle", row->first_step == row->end_step);
}

/* The tree stays still under the pointer. */
static void go_to_row(UopvizOutlinePane *self, guint position) {
  const OutlineRow *row = outline_row(self->outline, position);
  self->leads = TRUE;
  UopvizState *state = uopviz_pane_state(self);
  if (row->kind == ROW_GROUP)
    uopviz_state_jump_to_group(state, row->index);
  else if (row->kind == ROW_PASS)
    uopviz_state_jump_to_pass(state, row->index);
  else
    uopviz_state_jump(state, row->first_step);
  self->leads = FALSE;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizOutlinePane *self = UOPVIZ_OUTLINE_PANE(pane);
  if (self->leads || !(changes & (CHANGED_STEP | CHANGED_SETTINGS)))
    return;
  GSettings *settings = uopviz_state_settings(state);
  outline_configure(self->outline, uopviz_state_trace(state),
                    g_settings_get_boolean(settings, "group-runs"),
                    g_settings_get_boolean(settings, "hide-idle"));
  guint position = uopviz_state_shows_pass(state)
                       ? outline_reveal_pass(self->outline, uopviz_state_pass(state))
                       : outline_reveal(self->outline, uopviz_state_step(state));
  uopviz_long_list_reveal(self->list, outline_length(self->outline), position);
}

static void finalize(GObject *object) {
  outline_free(UOPVIZ_OUTLINE_PANE(object)->outline);
  G_OBJECT_CLASS(uopviz_outline_pane_parent_class)->finalize(object);
}

static void uopviz_outline_pane_class_init(UopvizOutlinePaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizOutlinePane, "outline-pane", CHILD(list), HANDLER(set_up_row),
           HANDLER(bind_row), HANDLER(toggle), HANDLER(go_to_row));
}

static void uopviz_outline_pane_init(UopvizOutlinePane *self) {
  self->outline = outline_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
