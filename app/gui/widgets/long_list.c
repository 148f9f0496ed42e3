#include "app/gui/widgets/long_list.h"

#include <math.h>

#define NONE GTK_INVALID_LIST_POSITION

/* How many rows stay on view beyond the selected one. */
enum { CONTEXT_ROWS = 2 };

struct _UopvizLongList {
  GtkWidget parent;
  GtkAdjustment *down, *across;
  GPtrArray *rows; /* position p is shown by row p % rows->len, so scrolling binds few */
  guint length, selected;
  guint first; /* on view */
  int row_height;
  gboolean owes_scroll;
};

enum { PROP_HADJUSTMENT = 1, PROP_VADJUSTMENT, PROP_HSCROLL_POLICY, PROP_VSCROLL_POLICY };
enum { SET_UP, BIND, CHOSEN, ACTIVATED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE_WITH_CODE(UopvizLongList, uopviz_long_list, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

/* Rows */

static GtkWidget *row_for(UopvizLongList *self, guint position) {
  return g_ptr_array_index(self->rows, position % self->rows->len);
}

static void add_row(UopvizLongList *self) {
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "css-name", "row", "accessible-role",
                                GTK_ACCESSIBLE_ROLE_LIST_ITEM, NULL);
  gtk_widget_add_css_class(row, "activatable");
  g_signal_emit(self, signals[SET_UP], 0, row);
  gtk_widget_set_parent(row, GTK_WIDGET(self));
  g_ptr_array_add(self->rows, row);
}

static void mark_selected(UopvizLongList *self, GtkWidget *row, gboolean selected) {
  if (selected == ((gtk_widget_get_state_flags(row) & GTK_STATE_FLAG_SELECTED) != 0))
    return;
  gtk_accessible_update_state(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_STATE_SELECTED, selected, -1);
  if (selected) {
    gtk_widget_set_state_flags(row, GTK_STATE_FLAG_SELECTED, FALSE);
    gtk_accessible_update_relation(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT,
                                   row, -1);
  } else {
    gtk_widget_unset_state_flags(row, GTK_STATE_FLAG_SELECTED);
  }
}

static void bind_rows(UopvizLongList *self) {
  for (guint position = self->first; position < self->first + self->rows->len; position++) {
    GtkWidget *row = row_for(self, position);
    gtk_widget_set_child_visible(row, position < self->length);
    mark_selected(self, row, position == self->selected);
    if (position < self->length)
      g_signal_emit(self, signals[BIND], 0, row, position);
  }
}

guint uopviz_long_list_position_of(UopvizLongList *self, GtkWidget *widget) {
  for (guint position = self->first; position < self->first + self->rows->len; position++)
    if (widget == row_for(self, position) ||
        gtk_widget_is_ancestor(widget, row_for(self, position)))
      return position;
  return NONE;
}

/* Scrolling */

/* A short way, as little as can be. After a jump, to the middle. */
static gdouble offset_showing_selection(UopvizLongList *self, gdouble offset, int height) {
  if (self->selected == NONE)
    return 0;
  gdouble top = (gdouble)self->selected * self->row_height;
  gdouble centred = top - round((height - self->row_height) / 2.0);
  if (fabs(centred - offset) > height)
    return centred;
  gdouble context = MIN(CONTEXT_ROWS * self->row_height, top - centred);
  return MIN(MAX(offset, top + self->row_height + context - height), top - context);
}

/* Binding a row may ask for a new size, which is too late during the allocation itself. So this
 * runs before each, and again within it only if the height has changed. */
static void update_view(UopvizLongList *self, int height) {
  if (self->row_height == 0 || height == 0)
    return;
  gdouble offset = gtk_adjustment_get_value(self->down);
  if (self->owes_scroll)
    offset = offset_showing_selection(self, offset, height);
  self->owes_scroll = FALSE;
  gdouble total = MAX((gdouble)self->length * self->row_height, height);
  offset = CLAMP(offset, 0, total - height);
  g_signal_handlers_block_matched(self->down, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
  gtk_adjustment_configure(self->down, offset, 0, total, self->row_height, height * 0.9, height);
  g_signal_handlers_unblock_matched(self->down, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
  self->first = (guint)(round(offset) / self->row_height);
  while ((int)self->rows->len < height / self->row_height + 2)
    add_row(self);
  bind_rows(self);
}

static void refresh(UopvizLongList *self) {
  update_view(self, gtk_widget_get_height(GTK_WIDGET(self)));
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

void uopviz_long_list_show(UopvizLongList *self, guint length, guint selected) {
  self->length = length;
  self->selected = selected;
  refresh(self);
}

guint uopviz_long_list_get_selected(UopvizLongList *self) {
  return self->selected;
}

void uopviz_long_list_reveal(UopvizLongList *self, guint length, guint selected) {
  self->owes_scroll = TRUE;
  uopviz_long_list_show(self, length, selected);
}

static int measure_row(GtkWidget *row, GtkOrientation orientation) {
  int least = 0;
  gtk_widget_measure(row, orientation, -1, &least, NULL, NULL, NULL);
  return least;
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  if (self->rows->len == 0)
    add_row(self);
  int row_height = MAX(1, measure_row(row_for(self, 0), GTK_ORIENTATION_VERTICAL));
  if (row_height != self->row_height || height != gtk_adjustment_get_page_size(self->down)) {
    self->row_height = row_height;
    update_view(self, height);
  }
  gdouble offset = round(gtk_adjustment_get_value(self->down));
  for (guint i = self->first; i < MIN(self->first + self->rows->len, self->length); i++) {
    GtkWidget *row = row_for(self, i);
    GtkAllocation place = {0, (int)((gdouble)i * row_height - offset),
                           MAX(width, measure_row(row, GTK_ORIENTATION_HORIZONTAL)),
                           MAX(row_height, measure_row(row, GTK_ORIENTATION_VERTICAL))};
    gtk_widget_size_allocate(row, &place, -1);
  }
}

/* Input */

static void choose(UopvizLongList *self, guint position) {
  if (position == self->selected)
    return;
  uopviz_long_list_show(self, self->length, position);
  g_signal_emit(self, signals[CHOSEN], 0, position);
}

static void on_released(UopvizLongList *self, int presses, gdouble x, gdouble y) {
  gdouble position = floor((y + round(gtk_adjustment_get_value(self->down))) / self->row_height);
  if (position < 0 || position >= self->length)
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  choose(self, (guint)position);
  if (presses == 2)
    g_signal_emit(self, signals[ACTIVATED], 0, (guint)position);
}

static gboolean move_by(UopvizLongList *self, gint64 rows) {
  if (self->length == 0)
    return FALSE;
  gint64 position = self->selected == NONE ? 0 : self->selected + rows;
  choose(self, (guint)CLAMP(position, 0, (gint64)self->length - 1));
  uopviz_long_list_reveal(self, self->length, self->selected);
  return TRUE;
}

static gboolean move_rows(GtkWidget *widget, GVariant *rows, gpointer unused) {
  return move_by(UOPVIZ_LONG_LIST(widget), g_variant_get_int32(rows));
}

static gboolean move_pages(GtkWidget *widget, GVariant *pages, gpointer unused) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  gint64 page = MAX(1, gtk_widget_get_height(widget) / MAX(self->row_height, 1) - 1);
  return move_by(self, g_variant_get_int32(pages) * page);
}

static gboolean activate_selected(GtkWidget *widget, GVariant *unused, gpointer data) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  if (self->selected != NONE)
    g_signal_emit(self, signals[ACTIVATED], 0, self->selected);
  return self->selected != NONE;
}

/* The object */

static void set_adjustment(UopvizLongList *self, GtkAdjustment **field, GtkAdjustment *adjustment) {
  g_autoptr(GtkAdjustment) previous = *field;
  if (previous != NULL)
    g_signal_handlers_disconnect_by_data(previous, self);
  *field =
      g_object_ref_sink(adjustment != NULL ? adjustment : gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  g_signal_connect_object(*field, "value-changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(object);
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment(self, id == PROP_HADJUSTMENT ? &self->across : &self->down,
                   g_value_get_object(value));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(object);
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object(value, id == PROP_HADJUSTMENT ? self->across : self->down);
  else
    g_value_set_enum(value, GTK_SCROLL_MINIMUM);
}

static void dispose(GObject *object) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(object);
  self->row_height = 0;
  g_ptr_array_set_size(self->rows, 0);
  G_OBJECT_CLASS(uopviz_long_list_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(object);
  g_ptr_array_unref(self->rows);
  g_object_unref(self->down);
  g_object_unref(self->across);
  G_OBJECT_CLASS(uopviz_long_list_parent_class)->finalize(object);
}

static void add_keys(GtkWidgetClass *class) {
  gtk_widget_class_add_binding(class, GDK_KEY_Up, GDK_CONTROL_MASK, move_rows, "i", -1);
  gtk_widget_class_add_binding(class, GDK_KEY_Down, GDK_CONTROL_MASK, move_rows, "i", 1);
  gtk_widget_class_add_binding(class, GDK_KEY_Page_Up, 0, move_pages, "i", -1);
  gtk_widget_class_add_binding(class, GDK_KEY_Page_Down, 0, move_pages, "i", 1);
  gtk_widget_class_add_binding(class, GDK_KEY_Return, 0, activate_selected, NULL);
  gtk_widget_class_add_binding(class, GDK_KEY_KP_Enter, 0, activate_selected, NULL);
}

static void uopviz_long_list_class_init(UopvizLongListClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  object->set_property = set_property;
  object->get_property = get_property;
  object->dispose = dispose;
  object->finalize = finalize;
  widget->size_allocate = size_allocate;
  g_object_class_override_property(object, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property(object, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property(object, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property(object, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_css_name(widget, "longlist");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_LIST);
  add_keys(widget);
  GType type = G_TYPE_FROM_CLASS(class);
  signals[SET_UP] = g_signal_new("set-up", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, GTK_TYPE_BOX);
  signals[BIND] = g_signal_new("bind", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                               GTK_TYPE_BOX, G_TYPE_UINT);
  signals[CHOSEN] = g_signal_new("chosen", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ACTIVATED] = g_signal_new("activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                    G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void uopviz_long_list_init(UopvizLongList *self) {
  self->rows = g_ptr_array_new_with_free_func((GDestroyNotify)gtk_widget_unparent);
  self->selected = NONE;
  g_object_set(self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}
