/* Ties a widget's class to its template, data/ui/NAME.ui:
 *
 *   TEMPLATE(class, UopvizTab, "tab", CHILD(sidebar), HANDLER(on_cancelled));
 *
 * A CHILD is a member of the instance, which receives the object with that id. A HANDLER is a
 * function that the template's signals name. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
  const char *name;
  gssize offset;
  GCallback handler;
} TemplatePart;

void template_bind(gpointer class, const char *name, const TemplatePart *parts);

/* clang-format off */
#define CHILD(name) {#name, offsetof(Self, name)}
#define HANDLER(name) {#name, 0, G_CALLBACK(name)}
#define TEMPLATE(class, Type, name, ...) \
  typedef Type Self G_GNUC_UNUSED; \
  template_bind(class, name, (const TemplatePart[]){__VA_ARGS__, {NULL}})
/* clang-format on */
