/* The encoder for Z3 against the evaluator, in each encoding, at the edges of each type. */
#include "core/eval/eval.h"
#include "core/ir/build.h"
#include "core/smt/formula.h"
#include "tests/support/test.h"

enum { DRAWS = 4, STEPS = 10 * 1000 * 1000, MILLISECONDS = 600 * 1000 };

/* An `index` stays small, since the evaluator has only 64 bits for it. */
static Wide draw(GRand *random, ScalarType type) {
  const Wide edges[] = {scalar_min(type), scalar_max(type), scalar_max(type) / 3};
  if (type != TYPE_INDEX && g_rand_boolean(random))
    return edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))];
  return value_to_wide(type, value_from_wide(type, g_rand_int_range(random, -4, 10)));
}

static Value value_of_variable(Node *leaf, guint lane, gpointer values) {
  return value_from_wide(node_scalar(leaf), ((const Wide *)values)[leaf->name[0] - 'a']);
}

static void assert_agrees(Z3_context z3, Store *store, Encoding encoding, Node *node,
                          Wide values[2]) {
  g_auto(Formula) formula;
  formula_init(&formula, z3, encoding);
  for (guint i = 0; i < node->n_src; i++) {
    Node *leaf = node->src[i];
    /* A name is an integer in the mixed encoding, and Z3 is slow to turn that into bits. */
    Z3_ast term = encoding == ENCODING_MIXED
                      ? formula_of_node(&formula, build_int(store, leaf->dtype, values[i]))
                      : formula_named(&formula, leaf->name, node_scalar(leaf),
                                      (Bounds){values[i], values[i]});
    formula_bind(&formula, leaf, term, NULL);
  }
  gboolean is_undefined = FALSE;
  Value expected = eval_expression(node, 0, value_of_variable, values, &is_undefined), got;
  Z3_ast term = formula_of_node(&formula, node), defined = formula_is_defined(&formula, node);
  Z3_model model = NULL;
  Z3_lbool answer = query_ask(z3, QUERY_ANY, z3_and(z3, defined, formula_facts(&formula)), STEPS,
                              MILLISECONDS, &model);
  g_assert_cmpint(answer, ==, is_undefined ? Z3_L_FALSE : Z3_L_TRUE);
  if (is_undefined)
    return;
  g_assert_true(formula_read(&formula, model, term, node_scalar(node), &got));
  Z3_model_dec_ref(z3, model);
  if (got.i != expected.i)
    g_error("encoding %d: %s of %s gives %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, encoding,
            op_name(node->op), scalar_name(node_scalar(node->src[0])), got.i, expected.i);
}

static void assert_type_agrees(Z3_context z3, Encoding encoding, ScalarType type, GRand *random) {
  g_autoptr(Store) store = store_new();
  Node *a = build_variable(store, "a", type, 0, 1), *b = build_variable(store, "b", type, 0, 1);
  gboolean has_bits =
      encoding == ENCODING_BITS || (encoding == ENCODING_MIXED && type != TYPE_INDEX);
  OpSet ops = OPS(ADD) | OPS(MUL) | OPS(MAX) | OPS(MIN) | OPS_DIVISION | OPS_COMPARISON |
              (has_bits ? OPS_BETWEEN(AND, SHR) : 0);
  for (guint i = 0; i < DRAWS; i++) {
    for (Op op = OP_ADD; op <= OP_CMPEQ; op++)
      if (op_in(op, ops))
        assert_agrees(z3, store, encoding, build_binary(store, op, a, b),
                      (Wide[]){draw(random, type), draw(random, type)});
    for (ScalarType to = TYPE_BOOL; to <= TYPE_UINT64; to++)
      if (to != type && !(to == TYPE_INDEX && type == TYPE_UINT64))
        assert_agrees(z3, store, encoding, build_cast(store, a, to),
                      (Wide[]){draw(random, type), 0});
  }
}

TEST("/prove/every-encoding-agrees-with-the-evaluator") {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  const ScalarType types[] = {TYPE_INDEX, TYPE_INT8, TYPE_UINT16, TYPE_INT64, TYPE_UINT64};
  Z3_context z3 = query_context_new();
  for (Encoding encoding = ENCODING_MIXED; encoding <= ENCODING_BITS; encoding++)
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
      assert_type_agrees(z3, encoding, types[i], random);
  Z3_del_context(z3);
}
