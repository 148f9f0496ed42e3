/* A kernel's assembly as it ran, with the samples that fell on each line. */
#pragma once

#include "backends/runtime/listing.h"

typedef enum {
  SPILL_NONE,
  SPILL_STORE, /* a value goes to the stack, for want of a register */
  SPILL_RELOAD,
} Spill;

typedef struct {
  char *text;
  gint origin; /* as in a Listing */
  guint32 samples;
  Spill spill;
} HeatLine;

typedef struct {
  GArray *lines; /* HeatLine */
} Heat;

/* With no samples yet. */
Heat *heat_new(const Listing *assembly);
void heat_free(Heat *heat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Heat, heat_free)

static inline HeatLine *heat_line(const Heat *heat, guint index) {
  return &g_array_index(heat->lines, HeatLine, index);
}

guint64 heat_total(const Heat *heat);
/* The index (guint) of each line that has samples, the hottest first. */
GArray *heat_ranking(const Heat *heat);
/* The assembly. Free it. */
char *heat_text(const Heat *heat);

/* As text: each line's samples and origin, and then the line. */
GBytes *heat_encode(const Heat *heat);
/* Safe on any bytes. NULL if `bytes` is NULL or not of that form. */
Heat *heat_decode(GBytes *bytes);

/* What LLVM's comment on a line of assembly says of it. */
Spill spill_of_line(const char *line);
