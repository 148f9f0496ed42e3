#include "app/gui/widgets/scroller.h"

#include <math.h>

typedef struct {
  GtkAdjustment *down, *across;
  gboolean is_configuring;
} UopvizScrollerPrivate;

enum { PROP_HADJUSTMENT = 1, PROP_VADJUSTMENT, PROP_HSCROLL_POLICY, PROP_VSCROLL_POLICY };

G_DEFINE_ABSTRACT_TYPE_WITH_CODE(UopvizScroller, uopviz_scroller, GTK_TYPE_WIDGET,
                                 G_ADD_PRIVATE(UopvizScroller)
                                     G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

gdouble uopviz_scroller_offset(gpointer self) {
  UopvizScrollerPrivate *private = uopviz_scroller_get_instance_private(self);
  return round(gtk_adjustment_get_value(private->down));
}

gboolean uopviz_scroller_configure(gpointer self, gdouble offset, gdouble content_height,
                                   int view_height) {
  UopvizScrollerPrivate *private = uopviz_scroller_get_instance_private(self);
  gdouble upper = MAX(content_height, view_height);
  offset = CLAMP(offset, 0, upper - view_height);
  if (offset == uopviz_scroller_offset(self) && upper == gtk_adjustment_get_upper(private->down) &&
      view_height == gtk_adjustment_get_page_size(private->down))
    return FALSE;
  private->is_configuring = TRUE;
  gtk_adjustment_configure(private->down, offset, 0, upper, view_height * 0.1, view_height * 0.9,
                           view_height);
  private->is_configuring = FALSE;
  return TRUE;
}

static void on_value_changed(UopvizScroller *self) {
  UopvizScrollerPrivate *private = uopviz_scroller_get_instance_private(self);
  if (!private->is_configuring)
    UOPVIZ_SCROLLER_GET_CLASS(self)->scrolled(self);
}

static GtkAdjustment **adjustment_field(GObject *object, guint id) {
  UopvizScrollerPrivate *private = uopviz_scroller_get_instance_private(UOPVIZ_SCROLLER(object));
  return id == PROP_HADJUSTMENT ? &private->across : id == PROP_VADJUSTMENT ? &private->down : NULL;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GtkAdjustment **field = adjustment_field(object, id);
  if (field == NULL)
    return;
  g_autoptr(GtkAdjustment) previous = *field;
  if (previous != NULL)
    g_signal_handlers_disconnect_by_data(previous, object);
  GtkAdjustment *given = g_value_get_object(value);
  *field = g_object_ref_sink(given != NULL ? given : gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  g_signal_connect_object(*field, "value-changed", G_CALLBACK(on_value_changed), object,
                          G_CONNECT_SWAPPED);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GtkAdjustment **field = adjustment_field(object, id);
  if (field != NULL)
    g_value_set_object(value, *field);
  else
    g_value_set_enum(value, GTK_SCROLL_MINIMUM);
}

static void finalize(GObject *object) {
  g_object_unref(*adjustment_field(object, PROP_HADJUSTMENT));
  g_object_unref(*adjustment_field(object, PROP_VADJUSTMENT));
  G_OBJECT_CLASS(uopviz_scroller_parent_class)->finalize(object);
}

static void uopviz_scroller_class_init(UopvizScrollerClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  g_object_class_override_property(object, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property(object, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property(object, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property(object, PROP_VSCROLL_POLICY, "vscroll-policy");
}

static void uopviz_scroller_init(UopvizScroller *self) {
  g_object_set(self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
}
