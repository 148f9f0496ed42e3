/* Comparing our own traces. Only the numbers of buffers are accidents: they shift when a program
 * gains one. */
#include "core/dialect/likeness.h"

#include "core/program/recipe.h"
#include "core/trace/text.h"

static void split_argument(const TraceNode *node, GString *essence, GString *serial) {
  g_autofree char *slot =
      g_str_equal(node->op, "BUFFER") ? trace_arg_field(node->arg, "slot") : NULL;
  g_string_append(essence, node->arg);
  if (slot == NULL)
    return;
  g_string_append_printf(serial, "slot=%s", slot);
  g_string_replace(essence, serial->str, "", 1);
  /* A scratch buffer is named after its slot. */
  g_autofree char *scratch = g_strdup_printf("name=\"tmp%s\"", slot);
  g_string_replace(essence, scratch, "", 1);
}

static KernelNotes describe_kernel(Trace *trace, const TraceGroup *group, TraceId last) {
  g_autoptr(GBytes) encoded = trace_get_attachment(trace, "recipe");
  g_autoptr(Recipe) recipe = encoded != NULL ? recipe_decode(encoded, NULL) : NULL;
  g_autofree char *number = g_strdup_printf("%u", group->kernel);
  return (KernelNotes){
      .options =
          recipe != NULL ? g_strdup(g_hash_table_lookup(recipe->resolved_options, number)) : NULL,
      .function = g_strdup_printf("kernel%s_%s", number, group->name)};
}

const Likeness own_likeness = {split_argument, describe_kernel, .is_deterministic = TRUE};
