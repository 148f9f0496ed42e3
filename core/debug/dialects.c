#include "core/debug/dialects.h"

#include "core/tinygrad/import/tinygrad.h"

static const Dialect *const dialects[] = {&own_dialect, &tinygrad_dialect};

const Dialect *dialect_of(const Trace *trace) {
  for (guint i = 0; i < G_N_ELEMENTS(dialects); i++)
    if (g_str_equal(trace_producer(trace), dialects[i]->producer))
      return dialects[i];
  return &own_dialect;
}

const Dialect *dialect_of_file(GBytes *bytes) {
  for (guint i = 0; i < G_N_ELEMENTS(dialects); i++)
    if (dialects[i]->importer != NULL && dialects[i]->importer->recognize(bytes))
      return dialects[i];
  return NULL;
}
