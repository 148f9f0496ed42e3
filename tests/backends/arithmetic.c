/* Every op and cast on every pair of awkward values, against the IR's own arithmetic. */
#include <math.h>

#include "core/ir/arith.h"
#include "core/ir/float_format.h"
#include "tests/backends/support.h"

enum { N_SAMPLES = 19, N_PAIRS = N_SAMPLES * N_SAMPLES };

static const ScalarType types[] = {TYPE_BOOL,   TYPE_INT8,    TYPE_INT16,   TYPE_INT32,
                                   TYPE_INT64,  TYPE_UINT8,   TYPE_UINT16,  TYPE_UINT32,
                                   TYPE_UINT64, TYPE_FLOAT16, TYPE_FLOAT32, TYPE_FLOAT64};

/* Its result goes to slot N_INPUTS plus its position. */
typedef struct {
  Op op;
  ScalarType from, to;
  guint first_input;
} Case;

enum { N_INPUTS = 2 * G_N_ELEMENTS(types) };

static Value sample(ScalarType type, guint i) {
  if (scalar_is_float(type)) {
    gdouble top = float_largest(float_format(type));
    const gdouble floats[N_SAMPLES] = {
        0,      -0.0,     1,      -1,  0.3,  -2.75,     200.5,    0x1p31,    -0x1p31, 0x1.8p31,
        0x1p63, 0x1.8p63, 0x1p64, top, -top, 0.5 / top, INFINITY, -INFINITY, NAN};
    return value_from_double(type, floats[i]);
  }
  Wide bits = (Wide)scalar_size(type) * 8;
  Wide least = scalar_min(type);
  Wide most = scalar_max(type);
  const Wide integers[N_SAMPLES] = {0,    1,        -1,       2,    -2,       3,     -7,
                                    37,   100,      bits - 1, bits, bits + 1, least, least + 1,
                                    most, most - 1, most / 3, 2049, 16777217};
  return value_from_wide(type, integers[i]);
}

static OpSet ops_on(ScalarType type, const Target *target) {
  OpSet common = OPS(ADD) | OPS(MUL) | OPS(MAX) | OPS(MIN) | OPS_COMPARISON | OPS(MULACC);
  if (scalar_is_float(type))
    return common | OPS(FDIV) | OPS_BETWEEN(SQRT, TRUNC) | target->native_functions;
  if (type == TYPE_BOOL)
    return common | OPS_BETWEEN(AND, XOR);
  return common | OPS_BETWEEN(AND, SHR) | OPS(CDIV) | OPS(CMOD) |
         (scalar_size(type) == 1 ? OPS(POW) : 0);
}

static GArray *all_cases(const Target *target) {
  GArray *cases = g_array_new(FALSE, FALSE, sizeof(Case));
  for (guint i = 0; i < G_N_ELEMENTS(types); i++) {
    ScalarType from = types[i];
    for (Op op = 0; op < N_OPS; op++)
      if (op_in(op, ops_on(from, target)))
        g_array_append_vals(
            cases, &(Case){op, from, op_in(op, OPS_COMPARISON) ? TYPE_BOOL : from, 2 * i}, 1);
    for (guint j = 0; j < G_N_ELEMENTS(types); j++) {
      if (i != j)
        g_array_append_vals(cases, &(Case){OP_CAST, from, types[j], 2 * i}, 1);
      if (i != j && scalar_size(from) == scalar_size(types[j]))
        g_array_append_vals(cases, &(Case){OP_BITCAST, from, types[j], 2 * i}, 1);
    }
  }
  return cases;
}

/* Defines %pSLOT, which reaches `lanes` elements of the slot, and gives the type of their value. */
static char *append_pointer(GString *text, guint slot, ScalarType type, guint lanes) {
  char *dtype = dtype_to_string(dtype_vector(type, lanes));
  g_string_append_printf(text, "%%g%u = DEFINE_GLOBAL : global<%s> slot=%u size=%d\n", slot,
                         scalar_name(type), slot, N_PAIRS);
  g_string_append_printf(text, "%%i%u = INDEX(%%g%u, %%at) : global<%s>\n", slot, slot,
                         scalar_name(type));
  g_string_append_printf(text, "%%p%u = CAST(%%i%u) : global<%s>\n", slot, slot, dtype);
  return dtype;
}

static Program *program_for(const GArray *cases, const Target *target, guint lanes) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%%count = CONST : int32 %u; %%step = VCONST : int32 (%u)\n",
                  (N_PAIRS + lanes - 1) / lanes, lanes);
  g_string_append_printf(
      text, "%%turn = SPECIAL(%%count) : int32 axis=%s dim=0; %%last = CONST : int32 %u\n",
      target->has_work_groups ? "global" : "thread", N_PAIRS - lanes);
  g_string_append(text, "%next = MUL(%turn, %step) : int32; %at = MIN(%next, %last) : int32\n");
  for (guint slot = 0; slot < N_INPUTS; slot++) {
    g_autofree char *dtype = append_pointer(text, slot, types[slot / 2], lanes);
    g_string_append_printf(text, "%%v%u = LOAD(%%p%u) : %s\n", slot, slot, dtype);
  }
  for (guint i = 0; i < cases->len; i++) {
    Case test = g_array_index(cases, Case, i);
    guint slot = N_INPUTS + i;
    g_autofree char *dtype = append_pointer(text, slot, test.to, lanes);
    g_string_append_printf(text, "%%v%u = %s(", slot, op_name(test.op));
    for (guint s = 0; s < op_info(test.op)->min_sources; s++)
      g_string_append_printf(text, "%s%%v%u", s > 0 ? ", " : "", test.first_input + s % 2);
    g_string_append_printf(text, ") : %s; %%s%u = STORE(%%p%u, %%v%u) : void\n", dtype, slot, slot,
                           slot);
  }
  return linear_program(target->name, text->str);
}

Program *program_of_every_op(const char *target) {
  g_autoptr(GArray) cases = all_cases(target_find(target, NULL));
  return program_for(cases, target_find(target, NULL), 1);
}

/* The C library's functions are within an ulp, as are the reference's. */
static gdouble allowed_ulps(Case test, const Accuracy *device) {
  if (!scalar_is_float(test.to))
    return 0;
  gdouble stated = (test.to == TYPE_FLOAT64 ? device->double_ulps : device->single_ulps)[test.op];
  if (stated > 0)
    return test.to == TYPE_FLOAT16 ? 1 : ceil(stated);
  return op_in(test.op, OPS_BETWEEN(EXP2, SIN) | OPS(POW)) ? 2 : 0;
}

static gboolean is_denormal(ScalarType type, Value value) {
  return type == TYPE_FLOAT32 && fpclassify((float)value.f) == FP_SUBNORMAL;
}

static void check_case(Case test, const Accuracy *device, const Array *results) {
  gdouble ulps = allowed_ulps(test, device);
  for (guint i = 0; i < N_PAIRS; i++) {
    Value a = sample(test.from, i / N_SAMPLES);
    Value operands[] = {a, sample(test.from, i % N_SAMPLES), a};
    Value expected = value_from_bits(test.to, value_to_bits(test.from, a));
    if (test.op == OP_CAST)
      expected = value_cast(test.to, test.from, a);
    else if (test.op != OP_BITCAST)
      arith_apply(test.op, test.from, operands, &expected);
    Value got = value_load(test.to, results->data, i);
    if (device->flushes_denormals &&
        (is_denormal(test.from, operands[0]) || is_denormal(test.from, operands[1]) ||
         is_denormal(test.to, expected)))
      continue;
    if (ulps > 0 ? value_ulps_apart(test.to, got, expected) <= ulps
                 : value_same(test.to, got, expected))
      continue;
    g_autoptr(GString) shown = g_string_new(NULL);
    value_append(shown, test.from, operands[0]);
    value_append(g_string_append(shown, ", "), test.from, operands[1]);
    value_append(g_string_append(shown, ") is "), test.to, got);
    value_append(g_string_append(shown, ", not "), test.to, expected);
    g_test_fail_printf("%s of %s to %s (%s", op_name(test.op), scalar_name(test.from),
                       scalar_name(test.to), shown->str);
    g_test_message("%s of %s to %s (%s", op_name(test.op), scalar_name(test.from),
                   scalar_name(test.to), shown->str);
    return;
  }
}

static void check_arithmetic(const Backend *backend, guint lanes) {
  const Target *target = target_find(backend->default_target, NULL);
  g_autoptr(GArray) cases = all_cases(target);
  g_autoptr(Program) program = program_for(cases, target, lanes);
  g_autoptr(Memory) memory = seeded_memory(program);
  for (guint slot = 0; slot < N_INPUTS; slot++)
    for (guint i = 0; i < N_PAIRS; i++)
      value_store(types[slot / 2], memory_array(memory, slot)->data, i,
                  sample(types[slot / 2], slot % 2 == 0 ? i / N_SAMPLES : i % N_SAMPLES));
  run_in_place(backend, program, memory, TRUE);
  Accuracy device = backend->accuracy != NULL ? backend->accuracy() : (Accuracy){0};
  for (guint i = 0; i < cases->len; i++)
    check_case(g_array_index(cases, Case, i), &device, memory_array(memory, N_INPUTS + i));
}

BACKEND_TEST("/backends/arithmetic/scalars", scalars) {
  check_arithmetic(backend, 1);
}

TEST("/backends/arithmetic/vectors/llvm") {
  check_arithmetic(backend_find("llvm", NULL), N_SAMPLES);
}

TEST("/backends/arithmetic/vectors/c") {
  const Backend *backend = backend_or_skip("c");
  if (backend != NULL)
    check_arithmetic(backend, 4);
}
