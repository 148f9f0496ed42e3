#include "core/debug/dialects.h"

#include "core/debug/rule_readers.h"
#include "core/tinygrad/import/tinygrad.h"
#include "core/tinygrad/import/written_rules.h"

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

const Dialect *dialect_to_record(void) {
  return &tinygrad_dialect;
}

const RuleReader *rule_reader_of(const Trace *trace) {
  return trace == NULL || dialect_of(trace) == &tinygrad_dialect ? &tinygrad_rule_reader : NULL;
}

static guint32 count_own_passes(Trace *trace, guint32 index) {
  const TraceGroup *group = trace_group(trace, index);
  g_autoptr(ChainList) list = dialect_of(trace)->find_chains(trace);
  for (guint i = 0; i < list->chains->len; i++) {
    const Chain *chain = list->chains->pdata[i];
    if (chain->kind != CHAIN_KERNEL || chain->is_part || chain->passes->len == 0 ||
        trace_pass(trace, chain_pass(chain, 0))->group != index)
      continue;
    guint32 count = chain_pass(chain, chain->passes->len - 1) + 1 - group->first_pass;
    while (count < group->n_passes && trace_pass(trace, group->first_pass + count)->depth > 0)
      count++;
    return MIN(count, group->n_passes);
  }
  return group->n_passes;
}

gboolean trace_kernel_part(Trace *trace, const char *kernel, TracePart *part, GError **error) {
  guint32 group = trace_find_kernel(trace, kernel, error);
  if (group != TRACE_NONE)
    *part = trace_part(trace, group, count_own_passes(trace, group));
  return group != TRACE_NONE;
}
