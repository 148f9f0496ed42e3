#include "core/dialect/dialect.h"

static void chain_free(Chain *chain) {
  g_array_unref(chain->passes);
  g_free(chain);
}

Gap *gap_new(guint32 pass, char *reason) {
  Gap *gap = g_new(Gap, 1);
  *gap = (Gap){pass, reason};
  return gap;
}

void gap_free(Gap *gap) {
  g_free(gap->reason);
  g_free(gap);
}

ChainList *chain_list_new(void) {
  ChainList *list = g_new0(ChainList, 1);
  list->chains = g_ptr_array_new_with_free_func((GDestroyNotify)chain_free);
  list->gaps = g_ptr_array_new_with_free_func((GDestroyNotify)gap_free);
  return list;
}

void chain_list_free(ChainList *list) {
  g_ptr_array_unref(list->chains);
  g_ptr_array_unref(list->gaps);
  g_free(list->failure);
  g_free(list);
}

Chain *chain_list_add(ChainList *list, ChainKind kind) {
  Chain *chain = g_new(Chain, 1);
  *chain = (Chain){kind, g_array_new(FALSE, FALSE, sizeof(guint32))};
  g_ptr_array_add(list->chains, chain);
  return chain;
}

Meaning *meaning_new(Node *root) {
  Meaning *meaning = g_new(Meaning, 1);
  *meaning = (Meaning){root, g_ptr_array_new_with_free_func(g_free)};
  return meaning;
}

void meaning_free(Meaning *meaning) {
  g_ptr_array_unref(meaning->names);
  g_free(meaning->unknown);
  g_free(meaning);
}

Translator *translator_new(const Dialect *dialect, Trace *trace, const Chain *chain) {
  Translator *translator = g_malloc0(dialect->translator_size);
  *translator =
      (Translator){dialect, trace_ref(trace), store_new(), chain, CHAIN_EXPRESSION, TRACE_NONE};
  if (chain != NULL) {
    translator->kind = chain->kind;
    translator->reference = trace_pass(trace, chain_pass(chain, 0))->input;
  }
  dialect->init(translator);
  return translator;
}

void translator_free(Translator *translator) {
  translator->dialect->clear(translator);
  g_clear_pointer(&translator->names, program_free);
  store_free(translator->store);
  trace_unref(translator->trace);
  g_free(translator);
}
