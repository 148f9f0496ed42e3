/* Types: scalars, vectors of them, and pointers into an address space. Passed by value. */
#pragma once

#include "core/base/wide.h"

typedef enum {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INDEX, /* a mathematical integer, until a late pass gives it a size */
  TYPE_INT8,
  TYPE_INT16,
  TYPE_INT32,
  TYPE_INT64,
  TYPE_UINT8,
  TYPE_UINT16,
  TYPE_UINT32,
  TYPE_UINT64,
  TYPE_FP8E4M3,
  TYPE_FP8E5M2,
  TYPE_FLOAT16,
  TYPE_BFLOAT16,
  TYPE_FLOAT32,
  TYPE_FLOAT64,
  N_SCALAR_TYPES,
} ScalarType;

typedef enum { SPACE_NONE, SPACE_GLOBAL, SPACE_LOCAL, SPACE_REGISTER, SPACE_IMAGE } AddressSpace;

enum { MAX_LANES = 16384 };

typedef struct {
  guint8 scalar; /* a ScalarType; for a pointer, of what it points to */
  guint8 space;  /* an AddressSpace; SPACE_NONE unless this is a pointer */
  guint16 lanes; /* 1 for a scalar, a single pointer or void */
  guint16 width; /* how many adjacent elements one pointer reaches; 1 for other types */
} DType;

static inline DType dtype_vector(ScalarType scalar, guint lanes) {
  return (DType){(guint8)scalar, SPACE_NONE, (guint16)lanes, 1};
}

static inline DType dtype_scalar(ScalarType scalar) {
  return dtype_vector(scalar, 1);
}

static inline DType dtype_pointer(ScalarType scalar, AddressSpace space, guint width) {
  return (DType){(guint8)scalar, (guint8)space, 1, (guint16)width};
}

static inline DType dtype_with_lanes(DType dtype, guint lanes) {
  dtype.lanes = (guint16)lanes;
  return dtype;
}

static inline DType dtype_with_scalar(DType dtype, ScalarType scalar) {
  dtype.scalar = (guint8)scalar;
  return dtype;
}

static inline gboolean dtype_equal(DType a, DType b) {
  return a.scalar == b.scalar && a.space == b.space && a.lanes == b.lanes && a.width == b.width;
}

static inline gboolean dtype_is_pointer(DType dtype) {
  return dtype.space != SPACE_NONE;
}

/* What a load through `pointer` gives. */
static inline DType dtype_pointee(DType pointer) {
  return dtype_vector(pointer.scalar, (guint)pointer.lanes * pointer.width);
}

/* Includes `index`; excludes bool. */
static inline gboolean scalar_is_integer(ScalarType type) {
  return type >= TYPE_INDEX && type <= TYPE_UINT64;
}

/* Includes `index`. */
static inline gboolean scalar_is_signed(ScalarType type) {
  return type >= TYPE_INDEX && type <= TYPE_INT64;
}

static inline gboolean scalar_is_unsigned(ScalarType type) {
  return type >= TYPE_UINT8 && type <= TYPE_UINT64;
}

static inline gboolean scalar_is_float(ScalarType type) {
  return type >= TYPE_FP8E4M3;
}

const char *scalar_name(ScalarType type);
/* Knows the usual aliases too, such as `half` and `uchar`. */
gboolean scalar_from_name(const char *name, ScalarType *type);
/* Bytes in memory; 8 for `index`. */
guint scalar_size(ScalarType type);
/* The range of bool or an integer type. That of `index` is what a constant can hold: int64's. */
Wide scalar_min(ScalarType type);
Wide scalar_max(ScalarType type);
/* The sized integer type of 1, 2, 4 or 8 bytes. */
ScalarType scalar_integer(guint size, gboolean is_signed);
/* The type in which two operands meet, by the lattice of promotions. `index` yields to a sized
 * type. */
ScalarType scalar_promote(ScalarType a, ScalarType b);

/* "float32", "int32x4", "global<float32x4>", "image<float32>x2". */
void dtype_append(GString *out, DType dtype);
char *dtype_to_string(DType dtype);
gboolean dtype_parse(const char *text, DType *dtype);
