#include "core/compiler/pipeline/passes.h"

Node *pass_run(Rewriter *rewriter, const Pass *pass, Node *graph, GError **error) {
  Node *output = rewriter_run(rewriter, pass->name, pass->rule_sets, pass->order, graph, error);
  if (output == NULL || rewriter_verify(rewriter, output, pass->stage, error))
    return output;
  g_prefix_error(error, "after pass %s, ", pass->name);
  return NULL;
}
