/* What a kernel is lowered for. The passes read these facts; a back end may rely on them. */
#pragma once

#include "core/ir/dtype.h"
#include "core/ir/op.h"

typedef struct {
  const char *name, *description;
  const char *default_backend;

  gboolean has_work_groups; /* global and local SPECIALs, local memory and barriers */
  gboolean has_threads;     /* one SPECIAL of the thread axis */
  guint max_local_size;     /* threads in a work-group */
  guint max_local_bytes;
  guint max_private_bytes;  /* of scratch memory for packed operands */
  gboolean uses_images;     /* for float32 buffers */
  const char *tensor_cores; /* a TensorCore family, or NULL */

  gboolean vector_alu; /* arithmetic stays on vectors of any lanes; else it is all scalar */
  guint vector_bytes;  /* of a register */
  guint vector_registers;
  guint max_access_bytes; /* the widest load or store */
  gboolean
      aligned_access; /* a wide access has a power-of-two width, and starts at a multiple of it */
  gboolean masked_access;  /* a wide access may have a gate for each element */
  gboolean prefers_if;     /* a gated store goes in IF and ENDIF, else in a RANGE of the if axis */
  OpSet native_functions;  /* among OPS_TRANSCENDENTAL; the others are decomposed */
  OpSet native_in_float64; /* further ones, for that type alone */
  gboolean has_float16;    /* else half is only loaded, stored, cast and bitcast */
} Target;

const Target *targets(guint *count);
/* "cpu" is the host, and resolves to a target with a fixed name such as "cpu-avx2". */
const Target *target_find(const char *name, GError **error);
