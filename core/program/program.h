/* A program: its buffers and variables, the graph as written, and the kernels made from it. */
#pragma once

#include "core/ir/node.h"
#include "core/program/target.h"
#include "core/trace/trace.h"

#define MAX_VARIABLES 4096

typedef enum {
  BUFFER_INPUT,   /* given by the user, else seeded random data */
  BUFFER_LITERAL, /* written out in the kernel's text */
  BUFFER_SEED,    /* one uint64 that holds the run's seed, behind `rand` */
  BUFFER_RESULT,  /* computed by a kernel */
} BufferRole;

typedef struct {
  char *name;
  BufferRole role;
  ScalarType type;
  guint rank;
  gint64 shape[MAX_RANK]; /* at its largest, if it is symbolic */
  GBytes *data;           /* of a literal, in its form in memory */
  gboolean is_guest;      /* a run may keep it in the memory of `host`, which is dead by then */
  guint host;
} BufferInfo;

typedef struct {
  char *name;
  gint64 min, max;
  gboolean bound;
  gint64 value;
} VariableInfo;

typedef struct {
  char *name;    /* a C identifier */
  Node *graph;   /* as far as it has been lowered; in the end, a LINEAR */
  char *options; /* the `--opt` list that was applied, or NULL before that */
} Kernel;

typedef struct {
  Node *node;
  TraceOrigin origin;
} NodeOrigin;

typedef struct {
  Store *store;
  GPtrArray *buffers;   /* BufferInfo, by slot */
  GPtrArray *variables; /* VariableInfo */
  Node *graph;          /* as written; NULL for IR text that begins at its kernels */
  Node *schedule;       /* the same, split into kernels; NULL until it is */
  GArray *origins;      /* NodeOrigin */
  guint output;         /* the slot that ends up holding the result, row-major from its start */
  Shape output_shape;
  const Target *target;
  GPtrArray *kernels; /* Kernel, in the order that they run */
} Program;

/* Owns a new store. */
Program *program_new(void);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Returns the slot. Takes `data`, which may be NULL. */
guint program_add_buffer(Program *program, const char *name, BufferRole role, ScalarType type,
                         guint rank, const gint64 *shape, GBytes *data);
VariableInfo *program_add_variable(Program *program, const char *name, gint64 min, gint64 max);
Kernel *program_add_kernel(Program *program, const char *name, Node *graph);

static inline BufferInfo *program_buffer(const Program *program, guint slot) {
  return g_ptr_array_index(program->buffers, slot);
}

static inline Kernel *program_kernel(const Program *program, guint number) {
  return g_ptr_array_index(program->kernels, number);
}

/* Its position in `variables`, or -1. */
gint program_find_variable(const Program *program, const char *name);
/* The slot whose memory a run may keep this one in. */
guint program_home(const Program *program, guint slot);
gboolean program_shares_memory(const Program *program);
/* The number of elements; G_MAXINT64 if that overflows. */
gint64 buffer_count(const BufferInfo *buffer);
