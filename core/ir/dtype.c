#include "core/ir/dtype.h"

#include <string.h>

#define BIT(type) (1U << TYPE_##type)

typedef struct {
  const char *name, *alias;
  guint size;
  guint promotes_to; /* the types just above it in the lattice */
} ScalarInfo;

static const ScalarInfo scalars[N_SCALAR_TYPES] = {
    [TYPE_VOID] = {"void", NULL, 0, 0},
    [TYPE_BOOL] = {"bool", NULL, 1, BIT(INDEX)},
    [TYPE_INDEX] = {"index", "weakint", 8, BIT(INT8) | BIT(UINT8)},
    [TYPE_INT8] = {"int8", "char", 1, BIT(INT16)},
    [TYPE_INT16] = {"int16", "short", 2, BIT(INT32)},
    [TYPE_INT32] = {"int32", "int", 4, BIT(INT64)},
    [TYPE_INT64] = {"int64", "long", 8, BIT(FP8E4M3) | BIT(FP8E5M2)},
    [TYPE_UINT8] = {"uint8", "uchar", 1, BIT(INT16) | BIT(UINT16)},
    [TYPE_UINT16] = {"uint16", "ushort", 2, BIT(INT32) | BIT(UINT32)},
    [TYPE_UINT32] = {"uint32", "uint", 4, BIT(INT64) | BIT(UINT64)},
    [TYPE_UINT64] = {"uint64", "ulong", 8, BIT(FP8E4M3) | BIT(FP8E5M2)},
    [TYPE_FP8E4M3] = {"fp8e4m3", NULL, 1, BIT(FLOAT16) | BIT(BFLOAT16)},
    [TYPE_FP8E5M2] = {"fp8e5m2", NULL, 1, BIT(FLOAT16) | BIT(BFLOAT16)},
    [TYPE_FLOAT16] = {"float16", "half", 2, BIT(FLOAT32)},
    [TYPE_BFLOAT16] = {"bfloat16", NULL, 2, BIT(FLOAT32)},
    [TYPE_FLOAT32] = {"float32", "float", 4, BIT(FLOAT64)},
    [TYPE_FLOAT64] = {"float64", "double", 8, 0},
};

static const char *const space_names[] = {NULL, "global", "local", "reg", "image"};

const char *scalar_name(ScalarType type) {
  return scalars[type].name;
}

gboolean scalar_from_name(const char *name, ScalarType *type) {
  if (g_str_equal(name, "default_float") || g_str_equal(name, "default_int"))
    name += strlen("default_");
  for (ScalarType known = 0; known < N_SCALAR_TYPES; known++) {
    if (g_str_equal(name, scalars[known].name) || g_strcmp0(name, scalars[known].alias) == 0) {
      *type = known;
      return TRUE;
    }
  }
  return FALSE;
}

guint scalar_size(ScalarType type) {
  return scalars[type].size;
}

Wide scalar_min(ScalarType type) {
  return scalar_is_signed(type) ? -scalar_max(type) - 1 : 0;
}

Wide scalar_max(ScalarType type) {
  if (type == TYPE_BOOL)
    return 1;
  return ((Wide)1 << (8 * scalar_size(type) - (guint)scalar_is_signed(type))) - 1;
}

ScalarType scalar_integer(guint size, gboolean is_signed) {
  return (ScalarType)((is_signed ? TYPE_INT8 : TYPE_UINT8) + g_bit_nth_lsf(size, -1));
}

static guint types_from(ScalarType type) {
  guint reached = 1U << type;
  for (guint previous = 0; previous != reached;) {
    previous = reached;
    for (ScalarType below = 0; below < N_SCALAR_TYPES; below++)
      reached |= (previous >> below & 1) != 0 ? scalars[below].promotes_to : 0;
  }
  return reached;
}

ScalarType scalar_promote(ScalarType a, ScalarType b) {
  if (a == b || a == TYPE_VOID || b == TYPE_VOID)
    return MAX(a, b);
  guint common = types_from(a) & types_from(b);
  for (ScalarType type = 0; type < N_SCALAR_TYPES; type++)
    if (types_from(type) == common)
      return type;
  /* No one type is least: uint64 with a signed type, or the two FP8 types. */
  return scalar_is_float(a) ? TYPE_FLOAT16 : TYPE_FLOAT32;
}

static void append_vector(GString *out, ScalarType scalar, guint lanes) {
  g_string_append(out, scalar_name(scalar));
  if (lanes != 1)
    g_string_append_printf(out, "x%u", lanes);
}

void dtype_append(GString *out, DType dtype) {
  if (!dtype_is_pointer(dtype)) {
    append_vector(out, dtype.scalar, dtype.lanes);
    return;
  }
  g_string_append(out, space_names[dtype.space]);
  g_string_append_c(out, '<');
  append_vector(out, dtype.scalar, dtype.width);
  g_string_append_c(out, '>');
  if (dtype.lanes != 1)
    g_string_append_printf(out, "x%u", dtype.lanes);
}

char *dtype_to_string(DType dtype) {
  GString *out = g_string_new(NULL);
  dtype_append(out, dtype);
  return g_string_free(out, FALSE);
}

/* Each of these moves `text` past what it reads. */

static gboolean take(const char **text, const char *word) {
  gboolean found = g_str_has_prefix(*text, word);
  *text += found ? strlen(word) : 0;
  return found;
}

static gboolean take_count(const char **text, guint16 *count) {
  *count = 1;
  if (!take(text, "x"))
    return TRUE;
  guint64 number = 0;
  while (g_ascii_isdigit(**text) && number <= MAX_LANES)
    number = number * 10 + (guint64)(*(*text)++ - '0');
  *count = (guint16)number;
  return number >= 1 && number <= MAX_LANES;
}

static gboolean take_scalar(const char **text, guint8 *scalar) {
  for (*scalar = 0; *scalar < N_SCALAR_TYPES; ++*scalar)
    if (take(text, scalars[*scalar].name))
      return TRUE;
  return FALSE;
}

gboolean dtype_parse(const char *text, DType *dtype) {
  *dtype = dtype_scalar(TYPE_VOID);
  for (guint8 space = SPACE_GLOBAL; space <= SPACE_IMAGE && !dtype_is_pointer(*dtype); space++)
    if (take(&text, space_names[space]))
      dtype->space = space;
  gboolean pointer = dtype_is_pointer(*dtype);
  if ((pointer && !take(&text, "<")) || !take_scalar(&text, &dtype->scalar))
    return FALSE;
  if (pointer && !(take_count(&text, &dtype->width) && take(&text, ">")))
    return FALSE;
  return take_count(&text, &dtype->lanes) && *text == '\0';
}
