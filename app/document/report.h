/* What a command answers. */
#pragma once

#include <json-glib/json-glib.h>

#include "core/trace/trace.h"

typedef struct {
  JsonObject *json;  /* for --json and the window */
  GString *text;     /* for people */
  GString *warnings; /* lines for standard error */
  gboolean found;    /* a wrong value, a refuted rule or a difference: exit status 1 */
  gboolean unjudged; /* something could not be judged: exit status 4, unless `found` */
  GHashTable *files; /* a name to GBytes, such as "result" for the output as .npy */
} Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Takes `contents`. */
void report_add_file(Report *report, const char *name, GBytes *contents);
char *report_json_text(const Report *report, gboolean pretty);
void report_attach(const Report *report, Trace *trace, const char *key);
GVariant *report_to_variant(const Report *report);
Report *report_from_variant(GVariant *variant, GError **error);

/* Both give what they added, which its container owns. */
JsonObject *json_array_add_new_object(JsonArray *array);
JsonArray *json_object_add_new_array(JsonObject *object, const char *key);
