/* What a command answers: a record (record.h) for the window and for --json, and the same as text.
 * app/commands/results/ has each command's record. */
#pragma once

#include "app/document/record.h"
#include "core/trace/trace.h"

typedef struct {
  RecordType *type;
  gpointer result; /* a record of that type, in `arena` */
  Arena *arena;
  GString *text;     /* for people */
  GString *warnings; /* lines for standard error */
  gboolean found;    /* a wrong value, a refuted rule or a difference: exit status 1 */
  gboolean unjudged; /* something could not be judged: exit status 4, unless `found` */
  GHashTable *files; /* a name to GBytes, such as "result" for the output as .npy */
} Report;

/* Without a result, until its command sets one. */
Report *report_new(RecordType *type);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Each makes a record in the report from an initializer, copies its texts, and gives its address:
 * a part, the result itself, and a list's next item. */
#define REPORT_NEW(report, Type, ...) \
  ((Type *)record_copy((report)->arena, Type##_type, &(Type){__VA_ARGS__}))
#define REPORT_SET(report, Type, ...) \
  ((Type *)((report)->result = REPORT_NEW(report, Type, __VA_ARGS__)))
#define REPORT_ADD(report, list, Type, ...)                     \
  ((Type *)record_append((report)->arena, &(list), Type##_type, \
                         TRUE ? &(Type){__VA_ARGS__} : (list).items))
/* Copies that last as long as the report. */
const char *report_keep(Report *report, const char *text);
gpointer report_copy_result(Report *report, const Report *other);

/* Takes `contents`. */
void report_add_file(Report *report, const char *name, GBytes *contents);
/* Such a file, or a trace's attachment, as valid text; NULL if it is NULL or empty. Free it. */
char *bytes_to_text(GBytes *bytes);

/* Between processes. */
GVariant *report_to_variant(const Report *report);
Report *report_from_variant(RecordType *type, GVariant *variant, GError **error);

/* A trace keeps a result as JSON. The second gives NULL if `trace` is NULL or has none; a saved
 * trace may be a stranger's, so any field of it may be null. */
void report_attach(const Report *report, Trace *trace, const char *key);
Report *report_attached(RecordType *type, Trace *trace, const char *key);
