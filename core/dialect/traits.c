#include "core/dialect/traits.h"

OpTable own_ops = {(const OpTraits[]){
    {"ADD MUL FDIV FLOORDIV FLOORMOD CDIV CMOD MAX MIN POW AND OR XOR SHL SHR THREEFRY CMPLT CMPNE "
     "CMPEQ WHERE MULACC EXP2 LOG2 SIN SQRT RECIPROCAL TRUNC",
     FAMILY_ARITHMETIC},
    {"CAST", FAMILY_ARITHMETIC, ROLE_CAST},
    {"BITCAST", FAMILY_ARITHMETIC, ROLE_BITCAST},
    {"CONST VCONST", FAMILY_INDEX, ROLE_CONSTANT},
    {"RANGE", FAMILY_INDEX, ROLE_LOOP},
    {"SPECIAL", FAMILY_INDEX, ROLE_LAUNCH_AXIS, .stem = "idx", .key = "dim"},
    {"DEFINE_VAR", FAMILY_INDEX, ROLE_DEFINITION, .stem = "data", .key = "slot"},
    {"BIND", FAMILY_INDEX},
    {"BUFFER", FAMILY_BUFFER, ROLE_BUFFER, .stem = "buffer", .key = "slot"},
    {"DEFINE_GLOBAL", FAMILY_BUFFER, ROLE_DEFINITION, .stem = "data", .key = "slot"},
    {"DEFINE_LOCAL", FAMILY_BUFFER, ROLE_DEFINITION, .stem = "local", .key = "id"},
    {"DEFINE_REG", FAMILY_BUFFER, ROLE_DEFINITION, .stem = "acc", .key = "id"},
    {"INDEX", FAMILY_BUFFER, ROLE_INDEX},
    {"AFTER", FAMILY_BUFFER, ROLE_AFTER, .gathers = TRUE},
    {"PTRCAT", FAMILY_BUFFER, .gathers = TRUE},
    {"LOAD", FAMILY_ACCESS, ROLE_LOAD},
    {"ELEMENT", FAMILY_ACCESS, ROLE_ELEMENT},
    {"STORE ASSIGN CONTIGUOUS", FAMILY_ACCESS},
    {"VIEW", FAMILY_SHAPE, ROLE_VIEW},
    {"RESHAPE EXPAND PAD SHRINK PERMUTE FLIP", FAMILY_SHAPE},
    {"GEP", FAMILY_LANES, ROLE_PICK},
    {"VECTORIZE CAT", FAMILY_LANES, .gathers = TRUE},
    {"UNROLL CONTRACT", FAMILY_LANES},
    {"REDUCE", FAMILY_REDUCTION, .closes_loops = TRUE, .first_closed = 1},
    {"REDUCE_AXIS WMMA", FAMILY_REDUCTION},
    {"IF", FAMILY_CONTROL, ROLE_IF},
    {"END", FAMILY_CONTROL, .closes_loops = TRUE, .first_closed = 1},
    {"ENDIF", FAMILY_CONTROL, .closes_loops = TRUE},
    {"GROUP", FAMILY_CONTROL, .gathers = TRUE},
    {"SINK", FAMILY_CONTROL, ROLE_SINK, .gathers = TRUE},
    {"LINEAR", FAMILY_CONTROL, ROLE_LISTING, .gathers = TRUE},
    {"BARRIER NOOP CALL", FAMILY_CONTROL},
    {NULL},
}};

static void add_rows(GHashTable *by_name, const OpTable *table) {
  if (table->base != NULL)
    add_rows(by_name, table->base);
  for (const OpTraits *row = table->rows; row->names != NULL; row++) {
    g_auto(GStrv) names = g_strsplit(row->names, " ", -1);
    for (char **name = names; *name != NULL; name++) {
      OpTraits *traits = g_memdup2(row, sizeof *row);
      if (!op_from_name(*name, &traits->own))
        traits->own = N_OPS;
      else
        traits->symbol = op_operator(traits->own);
      g_hash_table_insert(by_name, g_strdup(*name), traits);
    }
  }
}

const OpTraits *op_traits(OpTable *table, const char *op) {
  static const OpTraits unknown = {.own = N_OPS};
  if (g_once_init_enter(&table->by_name)) {
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    add_rows(by_name, table);
    g_once_init_leave(&table->by_name, by_name);
  }
  const OpTraits *traits = g_hash_table_lookup(table->by_name, op);
  return traits != NULL ? traits : &unknown;
}
