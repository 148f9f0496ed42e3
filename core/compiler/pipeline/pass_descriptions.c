/* A trace holds its recipe, and that holds the text which declares and describes its passes. A pass
 * that the text lacks, as in a trace from before passes were text, is described as this release's
 * of that name. A nested pass is for whatever the rule that started it is. */
#include "core/compiler/pipeline/compile.h"

static void describe(GHashTable *descriptions, const char *name, const char *description) {
  if (description[0] != '\0' && !g_hash_table_contains(descriptions, name))
    g_hash_table_insert(descriptions, g_strdup(name), g_strdup(description));
}

static void describe_passes_of(GHashTable *descriptions, const Recipe *recipe) {
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, NULL);
  guint count = 0;
  const Pass *passes = book != NULL ? rule_book_passes(book, &count) : NULL;
  for (guint i = 0; i < count; i++)
    describe(descriptions, passes[i].name, passes[i].description);
}

GHashTable *trace_pass_descriptions(Trace *trace) {
  GHashTable *descriptions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GBytes) encoded = trace_get_attachment(trace, "recipe");
  g_autoptr(Recipe) recipe = encoded != NULL ? recipe_decode(encoded, NULL) : NULL;
  describe_passes_of(descriptions, recipe);
  describe_passes_of(descriptions, NULL);
  describe(descriptions, "verify", "Checks a program that was given ready to run.");
  describe(descriptions, "simplify", "Simplifies the arithmetic as written.");
  for (guint32 i = 0; i < trace_n_passes(trace); i++) {
    const TracePass *pass = trace_pass(trace, i);
    if (pass->depth > 0 && pass->first_step < pass->end_step)
      describe(descriptions, pass->name,
               trace_rule(trace, trace_firing(trace, pass->first_step)->rule)->description);
  }
  return descriptions;
}
