/* Tensor graphs against results worked out by hand, and the error that a check allows. */
#include <math.h>

#include "core/ir/build.h"
#include "tests/eval/graphs.h"
#include "tests/support/reference.h"

/* [[1, 2, 3], [4, 5, 6]] */
#define MATRIX "%1 = BUFFER : int32 name=\"a\" slot=1 shape=(2,3);"
#define RESULT "; %9 = SINK(%2) : void"

TEST("/eval/tensor/movement") {
  assert_output(MATRIX "%2 = PERMUTE(%1) : int32 (1,0)" RESULT, "1 4 2 5 3 6 -1");
  assert_output(MATRIX "%2 = FLIP(%1) : int32 (1)" RESULT, "3 2 1 6 5 4 -1");
  assert_output(MATRIX "%2 = PAD(%1) : int32 shape=(3,4) offset=(1,0)" RESULT,
                "0 0 0 0 1 2 3 0 4 5 6 0 -1");
  assert_output(MATRIX "%2 = SHRINK(%1) : int32 shape=(1,2) offset=(1,1)" RESULT, "5 6 -1");
  assert_output(MATRIX "%3 = RESHAPE(%1) : int32 (2,1,3); %2 = EXPAND(%3) : int32 (2,2,3)" RESULT,
                "1 2 3 1 2 3 4 5 6 4 5 6 -1");
  assert_output(MATRIX "%2 = VIEW(%1) : int32 offset=6 shape=(2,3) strides=(-3,-1) from=(0,1) "
                       "to=(2,3)" RESULT,
                "0 6 5 0 3 2 -1");
}

TEST("/eval/tensor/reductions") {
  assert_output(MATRIX "%2 = REDUCE_AXIS(%1) : int32 op=ADD axes=(0)" RESULT, "5 7 9 -1");
  assert_output(MATRIX "%2 = REDUCE_AXIS(%1) : int32 op=MAX axes=(0,1)" RESULT, "6 -1");
  assert_output(MATRIX "%3 = SHRINK(%1) : int32 shape=(2,0) offset=(0,0);"
                       "%2 = REDUCE_AXIS(%3) : int32 op=MUL axes=(1)" RESULT,
                "1 1 -1");
}

TEST("/eval/tensor/a buffer is read as it was before any ASSIGN") {
  assert_output(MATRIX "%3 = FLIP(%1) : int32 (0); %4 = ASSIGN(%1, %3) : int32;"
                       "%2 = MUL(%4, %1) : int32" RESULT,
                "4 10 18 4 10 18 -1");
}

TEST("/eval/tensor/a long chain with sharing takes neither the stack nor forever") {
  g_auto(Bench) bench = bench_new(TYPE_INT32);
  Store *store = bench.program->store;
  Node *input = parse_graph(store, MATRIX), *chain = input;
  for (guint i = 0; i < 50000; i++)
    chain = build_binary(store, OP_ADD, build_binary(store, OP_MAX, chain, chain), input);
  g_assert_true(eval_run(bench.program, build_sink(store, &chain, 1), bench.memory, NULL));
  g_assert_cmpint(((gint32 *)memory_array(bench.memory, 0)->data)[5], ==, 6 * 50001);
}

static gboolean accepts(Bench *bench, const char *graph, gfloat value) {
  bench->program->graph = parse_graph(bench->program->store, graph);
  g_autoptr(Array) result = array_new(TYPE_FLOAT32, 1, (gint64[]){1}, NULL);
  *(gfloat *)result->data = value;
  Agreement agreement;
  g_assert_true(eval_check(bench->program, bench->memory, result, &agreement, NULL, NULL));
  g_assert_cmpuint(agreement.compared, ==, 1);
  return agreement.agrees;
}

TEST("/eval/check/allows a sum what its terms explain, and no more") {
  const char *sum = "%1 = BUFFER : float32 name=\"a\" slot=1 shape=(3);"
                    "%2 = REDUCE_AXIS(%1) : float32 op=ADD axes=(0)" RESULT;
  g_auto(Bench) bench = bench_new(TYPE_FLOAT32);
  g_assert_true(accepts(&bench, sum, 6));
  g_assert_false(accepts(&bench, sum, 6.00001F));
  g_assert_false(accepts(&bench, sum, NAN));
  memcpy(memory_array(bench.memory, 1)->data, (gfloat[]){1e8F, 1, -1e8F}, 3 * sizeof(gfloat));
  g_assert_true(accepts(&bench, sum, 0));
  g_assert_true(accepts(&bench, sum, 1));
  g_assert_false(accepts(&bench, sum, 1000));
}

TEST("/eval/check/allows an exact op nothing, and a function its ulps") {
  g_auto(Bench) bench = bench_new(TYPE_FLOAT32);
#define OF_ONE(op) "%1 = BUFFER : float32 name=\"a\" slot=1 shape=(1); %2 = " op " : float32" RESULT
  g_assert_true(accepts(&bench, OF_ONE("ADD(%1, %1)"), 2));
  g_assert_false(accepts(&bench, OF_ONE("ADD(%1, %1)"), nextafterf(2, 3)));
  g_assert_true(accepts(&bench, OF_ONE("EXP2(%1)"), nextafterf(2, 3)));
  g_assert_false(accepts(&bench, OF_ONE("EXP2(%1)"), 2.00001F));
}

/* A random window onto a padded constant, summed once by counting runs and once term by term. */
TEST("/eval/tensor/a masked constant sums to the number of its elements") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(200); round++) {
    gint rows = g_rand_int_range(random, 1, 6), columns = g_rand_int_range(random, 1, 12);
    gint row_step = g_rand_int_range(random, -3, 4), column_step = g_rand_int_range(random, -4, 5);
    gint left = g_rand_int_range(random, 0, 8), from = g_rand_int_range(random, 0, columns);
    g_autofree char *text = g_strdup_printf(
        "%%1 = CONST : int32 3; %%3 = EXPAND(%%1) : int32 (9,4);"
        "%%4 = PAD(%%3) : int32 shape=(12,11) offset=(2,%d);"
        "%%5 = VIEW(%%4) : int32 offset=66 shape=(%d,%d) strides=(%d,%d) from=(0,%d) to=(%d,%d);"
        "%%2 = REDUCE_AXIS(%%5) : int32 op=ADD axes=(0,1); %%9 = SINK(%%2) : void",
        left, rows, columns, row_step, column_step, from, rows, columns);
    gint sum = 0;
    for (gint row = 0; row < rows; row++) {
      for (gint column = from; column < columns; column++) {
        gint at = 66 + row * row_step + column * column_step;
        sum += 3 * (at / 11 >= 2 && at / 11 < 11 && at % 11 >= left && at % 11 < left + 4);
      }
    }
    g_autofree char *expected = g_strdup_printf("%d", sum);
    assert_output(text, expected);
  }
}

TEST("/eval/a long sum of floats is the true sum") {
  Accumulator sum = {0};
  Cell large = cell_exact(TYPE_FLOAT32, (Value){.f = 0x1p24}),
       one = cell_exact(TYPE_FLOAT32, (Value){.f = 1});
  accumulator_add(&sum, OP_ADD, &large, ERRORS_ALLOWED);
  for (guint i = 0; i < 1000; i++)
    accumulator_add(&sum, OP_ADD, &one, ERRORS_ALLOWED);
  g_assert_cmpfloat(accumulator_finish(&sum, OP_ADD, TYPE_FLOAT32).value.f, ==, 0x1p24 + 1000);
  /* Small integers add up exactly in any order, so one term too few cannot hide in the bound. */
  for (guint i = 0; i < 100000; i++)
    accumulator_add(&sum, OP_ADD, &one, ERRORS_ALLOWED);
  g_assert_cmpfloat(accumulator_finish(&sum, OP_ADD, TYPE_FLOAT32).error, ==, 0);
}
