/* The JSON of records, against text that is written out by hand. */
#include <math.h>

#include "app/document/report.h"
#include "tests/support/test.h"

typedef struct {
  const char *name;
  guint32 node;
} Part;
RECORD(Part, FIELD(name), FIELD(node))

typedef struct {
  const Part *first;
  gdouble time;
  Answer agrees;
  gint64 least;
  const char *note, *secret;
  LIST_OF(Part) parts;
} Whole;
RECORD(Whole, INLINE(first, Part), FIELD(time), ANSWER(agrees), FIELD(least), FIELD(note, OPTIONAL),
       FIELD(secret, INTERNAL), LIST(parts, Part))

static void assert_json(const Whole *whole, const char *expected) {
  g_autoptr(JsonObject) object = record_to_json(Whole_type, whole, FALSE);
  g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
  g_autofree char *text = json_to_string(root, FALSE);
  g_assert_cmpstr(g_strdelimit(text, "\"", '\''), ==, expected);
}

TEST("/cli/records/cross-between-processes-whole") {
  g_autoptr(Report) report = report_new(Whole_type);
  Whole *whole = REPORT_SET(report, Whole, REPORT_NEW(report, Part, "top", TRACE_NONE), INFINITY,
                            ANSWER_NO, -7, .secret = "kept");
  for (char name[] = "a"; name[0] <= 'c'; name[0]++)
    REPORT_ADD(report, whole->parts, Part, name, (guint32)name[0] - 'a');
  g_autoptr(GVariant) sent = g_variant_ref_sink(report_to_variant(report));
  g_autoptr(Report) received = report_from_variant(Whole_type, sent, NULL);
  g_assert_cmpstr(((Whole *)received->result)->secret, ==, "kept");
  assert_json(received->result,
              "{'name':'top','node':null,'time':null,'agrees':false,'least':-7,'parts':["
              "{'name':'a','node':0},{'name':'b','node':1},{'name':'c','node':2}]}");
}

TEST("/cli/records/read-other-types-as-null") {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(JsonNode) root =
      json_from_string("{\"time\": \"x\", \"agrees\": 1, \"least\": 2, \"note\": [], "
                       "\"parts\": [null, {\"name\": 3, \"node\": -2}]}",
                       NULL);
  assert_json(record_from_json(arena, Whole_type, json_node_get_object(root)),
              "{'time':null,'agrees':null,'least':2,'parts':["
              "{'name':null,'node':null},{'name':null,'node':null}]}");
}
