#include "core/debug/reduce/shrink.h"

#include <string.h>

#include "core/compiler/frontend/frontend.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/debug/reduce/variants.h"
#include "core/ir/graph.h"

/* Compared in this order. Each step must lower it, so the search ends. */
typedef struct {
  gsize nodes, length;
  gdouble numbers;
  gboolean is_graph;
} Size;

typedef struct {
  const ShrinkTest *test;
  Shrunk best;
  Size size;
  GHashTable *tried;
  gint64 deadline;
} Search;

static gsize count_nodes(Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  return nodes->len;
}

static gdouble add_numbers(const char *text) {
  gdouble sum = 0;
  for (char *end = NULL; *(text += strcspn(text, "0123456789")) != '\0'; text = end)
    sum += (gdouble)g_ascii_strtoull(text, &end, 10);
  return sum;
}

/* FALSE if the text does not load. */
static gboolean measure(const char *text, Size *size) {
  *size = (Size){0, strlen(text), add_numbers(text), program_text_recognize(text)};
  g_autoptr(Source) source = source_new("kernel", text);
  g_autoptr(GPtrArray) resume = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(Program) program =
      size->is_graph ? program_text_parse(source, resume, NULL) : frontend_parse(source, NULL);
  for (guint i = 0; program != NULL && program_graph_at(program, i) != NULL; i++)
    size->nodes += count_nodes(program_graph_at(program, i));
  return program != NULL;
}

static gboolean is_smaller(const Size *a, const Size *b) {
  if (a->nodes != b->nodes)
    return a->nodes < b->nodes;
  return a->length != b->length ? a->length < b->length : a->numbers < b->numbers;
}

static gboolean has_time(Search *search) {
  search->best.ran_out_of_time = g_get_monotonic_time() > search->deadline;
  return !search->best.ran_out_of_time;
}

static gboolean adopt(Search *search, const char *text) {
  Size size;
  if (text == NULL ||
      !g_hash_table_add(search->tried, g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1)) ||
      !measure(text, &size) || !is_smaller(&size, &search->size))
    return FALSE;
  search->best.attempts++;
  g_autofree char *activity = g_strdup_printf("Shrinking: %zu nodes", search->size.nodes);
  progress_report(search->test->progress,
                  1 - (gdouble)search->size.nodes / search->best.nodes_before, activity);
  if (!search->test->still_fails(text, search->test->data))
    return FALSE;
  g_free(search->best.text);
  search->best.text = g_strdup(text);
  search->size = size;
  return TRUE;
}

/* Takes the first variant that still fails, beginning where the last round found one, since those
 * before it have just been turned down. */
static gboolean improve(Search *search, guint *next) {
  g_autoptr(Source) source = source_new("kernel", search->best.text);
  Variants variants = search->size.is_graph ? graph_variants(source) : kernel_variants(source);
  gboolean improved = FALSE;
  guint first = *next < variants.count ? *next : 0;
  for (guint i = 0; i < variants.count && !improved && has_time(search); i++) {
    *next = (first + i) % variants.count;
    g_autofree char *text = variants.make(variants.state, *next);
    improved = adopt(search, text);
  }
  variants.free_state(variants.state);
  return improved;
}

Shrunk shrink(const char *text, const char *hint, const ShrinkTest *test) {
  g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Search search = {test,
                   {g_strdup(text)},
                   .tried = tried,
                   .deadline =
                       g_get_monotonic_time() + (gint64)MAX_SHRINK_SECONDS * G_USEC_PER_SEC};
  if (!measure(text, &search.size))
    return search.best;
  search.best.nodes_before = (guint)search.size.nodes;
  adopt(&search, hint);
  for (guint next = 0; improve(&search, &next);)
    continue;
  search.best.nodes_after = (guint)search.size.nodes;
  return search.best;
}
