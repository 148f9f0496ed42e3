#include "app/gui/widgets/template.h"

void template_bind(gpointer class, const char *name, const TemplatePart *parts) {
  g_autofree char *path = g_strdup_printf("/org/uopviz/Uopviz/%s.ui", name);
  gtk_widget_class_set_template_from_resource(class, path);
  for (const TemplatePart *part = parts; part->name != NULL; part++) {
    if (part->handler != NULL)
      gtk_widget_class_bind_template_callback_full(class, part->name, part->handler);
    else
      gtk_widget_class_bind_template_child_full(class, part->name, FALSE, part->offset);
  }
}
