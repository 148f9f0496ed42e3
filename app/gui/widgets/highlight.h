/* GtkSourceView's colours, for its own views and for text that is drawn without one. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Backgrounds. They are translucent, to suit both styles. */
#define TINT_LINKED ((GdkRGBA){0.21f, 0.52f, 0.89f, 0.25f})
#define TINT_ADDED ((GdkRGBA){0.18f, 0.76f, 0.49f, 0.16f})
#define TINT_REMOVED ((GdkRGBA){0.88f, 0.11f, 0.14f, 0.12f})
#define TINT_FAULT ((GdkRGBA){0.88f, 0.11f, 0.14f, 0.25f})

/* `id` may be NULL, for plain text. */
void highlight_set_language(GtkSourceBuffer *buffer, const char *id);
/* The id that suits generated code whose language was not recorded. */
const char *highlight_guess_language(const char *code);
/* Keeps the buffer's colours those of the light or the dark style, whichever is in use. */
void highlight_follow_style(GtkSourceBuffer *buffer);

/* The colours of one line. It replaces the buffer's text. */
PangoAttrList *highlight_line(GtkSourceBuffer *buffer, const char *line);
