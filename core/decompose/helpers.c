/* The C helpers behind data/rules/decompose. */
#include "core/compile/pass.h"
#include "core/ir/build.h"

static Node *divide_by_shifting(Rewriter *rewriter, Node *const *arguments) {
  Node *divisor = arguments[0]->src[1];
  Wide value = divisor->op == OP_CONST ? node_integer(divisor) : 0;
  if (value <= 0 || (value & (value - 1)) != 0)
    return decline(rewriter, "the divisor is not a power of two");
  return build_binary_int(rewriter_store(rewriter), OP_SHR, arguments[0]->src[0],
                          __builtin_ctzll((guint64)value));
}

const Helper decompose_helpers[] = {
    {"divide_by_shifting", divide_by_shifting, {OPS(FLOORDIV)}},
    {NULL},
};
