/* Prints a kernel of Variables again, simplified. It takes no arguments. */
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/symbolic/print.h"

/* A normal form can be longer than what was written, as `a * 3 + 3` is than `(a + 1) * 3`. So each
 * layer has a try, and the earlier one wins a tie. */
static const char *const layers[] = {"unbind full", "unbind symbolic", "unbind simple"};

static void keep_shorter(PrintedKernel *best, PrintedKernel *candidate) {
  if (best->text == NULL || candidate->operations < best->operations) {
    PrintedKernel beaten = *best;
    *best = *candidate;
    *candidate = beaten;
  }
  if (candidate->text != NULL)
    g_string_free(candidate->text, TRUE);
}

static gboolean try_layer(const Recipe *recipe, const char *layer, PrintedKernel *best,
                          GError **error) {
  g_autoptr(Compilation) compilation = compile_with_rule_sets(recipe, layer, NULL, error);
  if (compilation == NULL)
    return FALSE;
  if (compilation->failure != NULL) {
    g_propagate_error(error, g_steal_pointer(&compilation->failure));
    return FALSE;
  }
  const Program *program = compilation->program;
  Node *root = program->graph;
  if (root != NULL && root->op == OP_SINK)
    root = root->n_src == 1 ? root->src[0] : NULL;
  if (root == NULL)
    return fail(error, ERROR_INPUT, "only a kernel with one result can be simplified");
  for (gboolean factor_out = FALSE; factor_out <= TRUE; factor_out++) {
    PrintedKernel printed;
    if (!print_scalar_kernel(program, arrange_for_printing(program->store, root, factor_out),
                             &printed, error))
      return FALSE;
    keep_shorter(best, &printed);
  }
  return TRUE;
}

gboolean command_simplify(const Request *request, Report *report, GError **error) {
  PrintedKernel best = {NULL};
  gboolean done = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS(layers) && done; i++)
    done = try_layer(request->recipe, layers[i], &best, error);
  g_autoptr(GString) text = best.text;
  if (!done)
    return FALSE;
  g_string_append(report->text, text->str);
  REPORT_SET(report, SimplifyResult, text->str, best.operations);
  return TRUE;
}
