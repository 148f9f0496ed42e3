/* What one look at a kernel's first graph tells: the buffers that it reads and writes. */
#pragma once

#include "core/dialect/shapes.h"
#include "core/trace/walk.h"

typedef struct {
  guint32 slot;
  TraceId buffer;
  gboolean reads, writes;
  gboolean is_partial;     /* it writes fewer elements than there are */
  const TraceShape *loops; /* the counts of the loops that it is written in, or NULL */
} KernelAccess;

typedef struct {
  TraceId root;
  GArray *nodes;    /* sources first; an ASSIGN of another kernel is here, but nothing under it */
  GArray *stores;   /* its STOREs, or its ASSIGN */
  GArray *accesses; /* KernelAccess, in the order that they are met */
  /* The same for kernels that differ only in the names of their buffers and variables. */
  guint64 signature;
} KernelScan;

/* `root` may be TRACE_NONE. The result must not outlive `shapes`. */
KernelScan *kernel_scan(Shapes *shapes, TraceId root);
void kernel_scan_free(KernelScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelScan, kernel_scan_free)

/* NULL if it has none. */
const KernelAccess *kernel_access(const KernelScan *scan, guint32 slot);
/* Of a node that is a buffer which a kernel is given; else TRACE_NONE. */
guint32 buffer_slot(OpTable *ops, const TraceNode *node);
