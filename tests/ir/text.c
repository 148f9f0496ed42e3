#include "core/ir/text.h"

#include "core/base/error.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"
#include "tests/support/test.h"

static Node *parse(Store *store, const char *text, GError **error) {
  g_autoptr(Source) source = source_new("ir", text);
  return ir_text_parse(store, source, (Span){0, source->length}, error);
}

TEST("/ir/text/prints-what-it-read") {
  const char *text = "%0 = BUFFER : float32 name=\"a \\042b\\042\\073\" slot=0 shape=(2,3)\n"
                     "%1 = DEFINE_VAR : index name=\"größe\" min=1 max=2\n"
                     "%2 = VIEW(%0, %1) : float32 offset=-1 shape=($1,4) strides=(3,1) "
                     "from=(0,1) to=($1,4)\n"
                     "%3 = REDUCE_AXIS(%2) : float32 op=MAX axes=(1)\n"
                     "%4 = VCONST : float16x3 (0.1,-0.0,nan)\n"
                     "%5 = DEFINE_GLOBAL : image<float32> slot=1 size=64 columns=4\n"
                     "%6 = CONST : uint64 18446744073709551615\n"
                     "%7 = SINK(%3, %4, %5, %6) : void\n";
  g_autoptr(Store) store = store_new();
  g_autoptr(GError) error = NULL;
  Node *root = parse(store, text, &error);
  g_assert_no_error(error);
  g_autofree char *again = ir_text(root);
  g_assert_cmpstr(again, ==, text);
  g_assert_true(parse(store, again, NULL) == root);
}

#define LOOP "%n = CONST : int32 4; %i = RANGE(%n) : int32 id=0 axis=loop; "
#define STORE                                                                              \
  "%b = DEFINE_GLOBAL : global<int32> slot=0 size=4; %p = INDEX(%b, %i) : global<int32>; " \
  "%s = STORE(%p, %i) : void; %e = END(%s, %i) : void; "

TEST("/ir/verify/each-stage-refuses-what-does-not-belong") {
  const struct {
    Stage stage;
    const char *text, *problem;
  } cases[] = {
      {STAGE_KERNEL, LOOP STORE "%r = SINK(%e) : void", NULL},
      {STAGE_KERNEL, LOOP STORE "%r = SINK(%s) : void", "nothing closes it"},
      {STAGE_TENSOR, LOOP STORE "%r = SINK(%e) : void", "cannot appear at this stage"},
      {STAGE_PROGRAM, LOOP STORE "%r = LINEAR(%n, %b, %i, %p, %s, %e) : void", NULL},
      {STAGE_PROGRAM, LOOP STORE "%r = LINEAR(%n, %i, %p, %b, %s, %e) : void", "before one of"},
      {STAGE_PROGRAM, LOOP STORE "%r = LINEAR(%n, %b, %i, %p, %s) : void", "nothing closes it"},
      {STAGE_PROGRAM,
       LOOP STORE "%l = LOAD(%p) : int32; %r = LINEAR(%n, %b, %i, %p, %s, %e, %l) : void",
       "block that has ended"},
      {STAGE_PROGRAM, "%c = CONST : index 1; %r = LINEAR(%c) : void", "no `index` type"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Store) store = store_new();
    g_autoptr(GError) error = NULL;
    gboolean fit = verify_graph(parse(store, cases[i].text, NULL), cases[i].stage, &error);
    g_assert_cmpint(fit, ==, cases[i].problem == NULL);
    if (!fit)
      assert_contains(error->message, cases[i].problem);
  }
}

TEST("/ir/node/floats-are-interned-by-their-bits") {
  g_autoptr(Store) store = store_new();
  DType type = dtype_scalar(TYPE_FLOAT32);
  g_assert_true(build_float(store, type, 0.0) != build_float(store, type, -0.0));
  g_assert_true(build_float(store, type, 0.1) == build_float(store, type, (gfloat)0.1));
}

TEST("/ir/node/order-and-hash-do-not-depend-on-the-store") {
  g_autoptr(Store) first = store_new();
  g_autoptr(Store) second = store_new();
  Node *a = build_variable(first, "a", TYPE_INDEX, 0, 9);
  Node *b = build_variable(first, "b", TYPE_INDEX, 0, 9);
  Node *other_b = build_variable(second, "b", TYPE_INDEX, 0, 9);
  Node *other_a = build_variable(second, "a", TYPE_INDEX, 0, 9);
  g_assert_cmpuint(a->hash, ==, other_a->hash);
  g_assert_cmpint(node_compare(a, b), <, 0);
  g_assert_cmpint(node_compare(other_a, other_b), <, 0);
  g_assert_cmpint(node_compare(build_size(first, 1), build_binary(first, OP_ADD, a, b)), >, 0);
}

TEST("/ir/graph/walks-a-chain-deeper-than-any-stack") {
  enum { LENGTH = 200000 };
  g_autoptr(Store) store = store_new();
  Node *x = build_variable(store, "x", TYPE_INT32, 0, 1);
  Node *y = build_variable(store, "y", TYPE_INT32, 0, 1);
  Node *chains[] = {x, y};
  for (guint i = 0; i < 2 * LENGTH; i++)
    chains[i % 2] = build_binary(store, OP_XOR, chains[i % 2], chains[i % 2]);
  g_autoptr(GPtrArray) order = graph_toposort(chains[0]);
  g_assert_cmpuint(order->len, ==, LENGTH + 1);
  g_assert_true(graph_substitute(store, chains[0], &x, &y, 1) == chains[1]);
  Node *leaves[8];
  guint count = 0;
  g_assert_false(graph_split(chains[0], OP_XOR, leaves, G_N_ELEMENTS(leaves), &count));
}
