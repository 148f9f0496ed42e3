/* Kernel graphs against results worked out by hand from docs/ir.md. */
#include "core/ir/build.h"
#include "core/ir/tensor_core.h"
#include "tests/eval/graphs.h"
#include "tests/support/reference.h"

/* %1 is the output and %2 an input; %10 to %14 are the indices 0 to 4; %20 is a loop of 4. */
#define KERNEL                                                                             \
  "%1 = DEFINE_GLOBAL : global<int32> slot=0 size=64 columns=0;"                           \
  "%2 = DEFINE_GLOBAL : global<int32> slot=1 size=64 columns=0;"                           \
  "%10 = CONST : index 0; %11 = CONST : index 1; %12 = CONST : index 2;"                   \
  "%13 = CONST : index 3; %14 = CONST : index 4; %20 = RANGE(%14) : index id=0 axis=loop;" \
  "%21 = INDEX(%2, %20) : global<int32>; %22 = LOAD(%21) : int32;"
/* Stores %90 at the loop's turn, or at the start. */
#define EACH_TURN                                                       \
  "%91 = INDEX(%1, %20) : global<int32>; %92 = STORE(%91, %90) : void;" \
  "%93 = END(%92, %20) : void; %94 = SINK(%93) : void"
#define ONCE \
  "%91 = INDEX(%1, %10) : global<int32>; %92 = STORE(%91, %90) : void; %93 = SINK(%92) : void"
#define FOUR_AT_ONCE                                                         \
  "%91 = INDEX(%1, %10) : global<int32>; %92 = CAST(%91) : global<int32x4>;" \
  "%93 = STORE(%92, %90) : void; %94 = SINK(%93) : void"

TEST("/eval/kernel/reduces over a loop whose count depends on another") {
  assert_output(KERNEL "%30 = RANGE(%20) : index id=1 axis=reduce;"
                       "%31 = INDEX(%2, %30) : global<int32>; %32 = LOAD(%31) : int32;"
                       "%90 = REDUCE(%32, %30) : int32 ADD;" EACH_TURN,
                "0 1 3 6 -1");
}

TEST("/eval/kernel/a range that is closed again inside its own loop keeps its turn") {
  assert_output(KERNEL "%30 = REDUCE(%22, %20) : int32 MUL; %90 = ADD(%30, %22) : int32;" EACH_TURN,
                "25 26 27 28 -1");
}

TEST("/eval/kernel/what is not inside a loop of no turns still runs") {
  assert_output(KERNEL "%30 = CONST : int32 7; %31 = INDEX(%1, %10) : global<int32>;"
                       "%32 = STORE(%31, %30) : void; %33 = RANGE(%10) : index id=1 axis=loop;"
                       "%34 = AFTER(%1, %32, %33) : global<int32>;"
                       "%35 = INDEX(%34, %11) : global<int32>; %36 = STORE(%35, %30) : void;"
                       "%37 = END(%36, %33) : void; %38 = SINK(%37) : void",
                "7 -1");
}

#define REGISTER                                                                   \
  "%30 = DEFINE_REG : reg<int32> id=0 size=1; %31 = INDEX(%30, %10) : reg<int32>;" \
  "%32 = CONST : int32 100; %33 = STORE(%31, %32) : void;"
#define ACCUMULATE                                                                            \
  "%35 = INDEX(%34, %10) : reg<int32>; %36 = LOAD(%35) : int32; %37 = ADD(%36, %22) : int32;" \
  "%38 = STORE(%35, %37) : void; %39 = END(%38, %20) : void;"                                 \
  "%40 = AFTER(%30, %39) : reg<int32>; %41 = INDEX(%40, %10) : reg<int32>;"                   \
  "%90 = LOAD(%41) : int32;" ONCE

TEST("/eval/kernel/a register accumulates") {
  assert_output(KERNEL REGISTER "%34 = AFTER(%30, %33, %20) : reg<int32>;" ACCUMULATE, "110 -1");
}

TEST("/eval/kernel/bad accesses are named") {
  assert_run_fails(KERNEL REGISTER "%34 = AFTER(%30, %20) : reg<int32>;" ACCUMULATE,
                   "reads reg0[0], which was never written");
  assert_run_fails(KERNEL "%30 = CONST : index 64; %31 = INDEX(%2, %30) : global<int32>;"
                          "%90 = LOAD(%31) : int32;" ONCE,
                   "reads a[64], which is out of bounds");
  assert_run_fails(KERNEL "%90 = ADD(%22, %22) : int32;" ONCE, "nothing gives L0 a value");
}

TEST("/eval/kernel/a gated load gives its alternative") {
  assert_output(KERNEL "%30 = CMPLT(%10, %20) : bool; %31 = CONST : index -1;"
                       "%32 = ADD(%20, %31) : index; %33 = INDEX(%2, %32, %30) : global<int32>;"
                       "%34 = CONST : int32 9; %90 = LOAD(%33, %34) : int32;" EACH_TURN,
                "9 1 2 3 -1");
}

TEST("/eval/kernel/wide pointers join into a vector of pointers") {
  assert_output(KERNEL "%30 = INDEX(%2, %14) : global<int32>; %31 = CAST(%30) : global<int32x2>;"
                       "%32 = CAST(%2) : global<int32x2>; %33 = INDEX(%32, %13) : global<int32x2>;"
                       "%34 = PTRCAT(%33, %31) : global<int32>x4;"
                       "%35 = GEP(%34) : global<int32>x4 (3,0,1,2);"
                       "%90 = LOAD(%35) : int32x4;" FOUR_AT_ONCE,
                "6 7 8 5 -1");
}

TEST("/eval/kernel/an image is zero beyond its border") {
  const char *pixels[][2] = {{"(1,2)", "37 38 39 40"}, {"(4,0)", "0 0 0 0"}, {"(0,4)", "0 0 0 0"}};
  for (guint i = 0; i < G_N_ELEMENTS(pixels); i++) {
    g_autofree char *text = g_strconcat(
        KERNEL "%30 = DEFINE_GLOBAL : image<int32> slot=1 size=64 columns=4;"
               "%31 = VCONST : indexx2 ",
        pixels[i][0],
        "; %32 = INDEX(%30, %31) : image<int32x4>; %90 = LOAD(%32) : int32x4;" FOUR_AT_ONCE, NULL);
    assert_output(text, pixels[i][1]);
  }
}

#define UNROLLED                                                                        \
  "%30 = VCONST : indexx4 (0,1,2,3); %31 = UNROLL(%30) : index axes=(5,6) sizes=(2,2);" \
  "%32 = INDEX(%2, %31) : global<int32>; %33 = LOAD(%32) : int32;"

TEST("/eval/kernel/CONTRACT orders axes as it lists them") {
  assert_output(KERNEL UNROLLED
                "%90 = CONTRACT(%33) : int32x4 axes=(6,5) sizes=(2,2);" FOUR_AT_ONCE,
                "1 3 2 4 -1");
}

TEST("/eval/kernel/a store happens at every position of its axes") {
  assert_output(KERNEL UNROLLED "%34 = CONTRACT(%33) : int32x2 axes=(5) sizes=(2);"
                                "%35 = REDUCE(%34) : int32 ADD;"
                                "%36 = INDEX(%1, %31) : global<int32>;"
                                "%37 = STORE(%36, %35) : void; %38 = SINK(%37) : void",
                "4 6 4 6 -1");
}

#define SHARE                                                                                   \
  "%30 = SPECIAL(%14) : index axis=local dim=0; %31 = DEFINE_LOCAL : local<int32> id=0 size=4;" \
  "%32 = INDEX(%31, %30) : local<int32>; %33 = CAST(%30) : int32; %34 = STORE(%32, %33) : void;"
#define READ_OPPOSITE                                                  \
  "%36 = AFTER(%31, %35) : local<int32>; %37 = XOR(%30, %13) : index;" \
  "%38 = INDEX(%36, %37) : local<int32>; %39 = LOAD(%38) : int32;"     \
  "%40 = INDEX(%1, %30) : global<int32>; %41 = STORE(%40, %39) : void; %42 = SINK(%41) : void"

TEST("/eval/kernel/threads see each other's writes only after a barrier") {
  assert_output(KERNEL SHARE "%35 = BARRIER(%34) : void;" READ_OPPOSITE, "3 2 1 0 -1");
  assert_run_fails(KERNEL SHARE "%35 = GROUP(%34) : void;" READ_OPPOSITE, "never written");
}

#define BLOCKS                                                                                \
  KERNEL                                                                                      \
  "%30 = CMPLT(%11, %20) : bool; %31 = IF(%30) : void; %32 = INDEX(%1, %20) : global<int32>;" \
  "%33 = STORE(%32, %22) : void; %34 = ENDIF(%33, %31) : void; %35 = END(%34, %20) : void;"

TEST("/eval/linear/runs in the listed order") {
  assert_output(
      BLOCKS "%36 = LINEAR(%1, %2, %11, %14, %20, %21, %22, %30, %32, %31, %33, %34, %35) : void",
      "-1 -1 3 4 -1");
  assert_run_fails(BLOCKS "%36 = LINEAR(%1, %2, %11, %14, %20, %22, %21) : void",
                   "before its source");
  assert_run_fails(BLOCKS "%36 = LINEAR(%1, %2, %11, %14, %20, %21, %22) : void", "never closed");
}

/* Each thread's elements of an operand, read from a row-major matrix as the layout says. */
static Node *tile_addresses(Store *store, const TensorCore *core, WmmaOperand operand,
                            Node *thread) {
  guint elements = tensor_core_elements(core, operand);
  DType dtype = dtype_vector(TYPE_INDEX, elements);
  Node *offsets = build_int(store, dtype, 0);
  for (guint number = 0; number < core->threads; number++) {
    g_autofree Value *own = g_new(Value, elements);
    for (guint element = 0; element < elements; element++) {
      TilePosition at = tensor_core_position(core, operand, number, element);
      own[element].i =
          operand == OPERAND_A ? at.m * core->k + at.k : (at.m + at.k) * core->n + at.n;
    }
    Node *is_own =
        build_broadcast(store, build_binary_int(store, OP_CMPEQ, thread, number), elements);
    offsets = build_where(store, is_own, build_vconst(store, dtype, own), offsets);
  }
  return build_index(store, build_global(store, TYPE_FLOAT32, (operand + 1) % N_SLOTS, SLOT_SIZE),
                     offsets, NULL);
}

static void check_tile_product(gboolean by_range) {
  const TensorCore *core = tensor_core_find("metal_8x8x8_f32_f32");
  g_auto(Bench) bench = bench_new(TYPE_FLOAT32);
  Store *store = bench.program->store;
  Node *count = build_size(store, core->threads);
  Node *thread = by_range ? build_range(store, count, 0, AXIS_WARP)
                          : build_special(store, count, AXIS_LOCAL, 0);
  Node *operands[N_OPERANDS];
  for (WmmaOperand operand = OPERAND_A; operand < N_OPERANDS; operand++)
    operands[operand] = build_load(store, tile_addresses(store, core, operand, thread));
  Node *product = store_intern(store, &(NodeSpec){OP_WMMA, operands[OPERAND_C]->dtype, N_OPERANDS,
                                                  .src = operands, .name = core->name});
  Node *effect = build_store(store, operands[OPERAND_C]->src[0], product);
  effect = build_end(store, effect, &thread, by_range);
  g_assert_true(eval_run(bench.program, build_sink(store, &effect, 1), bench.memory, NULL));
  for (guint i = 0; i < SLOT_SIZE; i++) {
    gfloat expected = -1;
    for (guint k = 0; k < 8; k++)
      expected += (gfloat)((i - i % 8 + k + 1) * (k * 8 + i % 8 + 1));
    g_assert_cmpfloat(((gfloat *)memory_array(bench.memory, 0)->data)[i], ==, expected);
  }
}

TEST("/eval/kernel/a warp multiplies tiles") {
  check_tile_product(TRUE);
  check_tile_product(FALSE);
}

static Value three(Node *leaf, guint lane, gpointer data) {
  return (Value){.i = 3};
}

TEST("/eval/expression/takes its leaves from the caller") {
  g_autoptr(Store) store = store_new();
  Node *root = parse_graph(store, KERNEL
                           "%30 = FLOORDIV(%14, %20) : index; %31 = FLOORDIV(%20, %10) : index;"
                           "%32 = VECTORIZE(%30, %31) : indexx2");
  gboolean undefined = FALSE;
  g_assert_cmpint(eval_expression(root, 0, three, NULL, &undefined).i, ==, 1);
  g_assert_false(undefined);
  eval_expression(root, 1, three, NULL, &undefined);
  g_assert_true(undefined);
}
TEST("/eval/kernel/a masked access gates each element") {
  assert_output(KERNEL "%30 = VCONST : boolx4 (False,True,False,True); %31 = CONST : index -1;"
                       "%32 = INDEX(%2, %31, %30) : global<int32x4>;"
                       "%90 = LOAD(%32) : int32x4;" FOUR_AT_ONCE,
                "0 1 0 3 -1");
}
