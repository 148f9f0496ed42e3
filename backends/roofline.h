/* A kernel's speed against the two limits of this processor: arithmetic and memory.
 *
 * Data that fit a cache arrive far faster than others, and one thread gets less than all of them
 * do. So a kernel is held to the limits of its own number of threads and of bytes. Each is measured
 * the first few times that it is wanted, and remembered in the user's cache folder. */
#pragma once

#include <glib.h>

typedef struct {
  gdouble flops, bytes, milliseconds;
  guint threads;
} Workload;

typedef struct {
  gdouble peak_gflops, peak_gbps;
  gboolean by_memory; /* its bytes need longer at that peak than its flops do at theirs */
  gdouble fraction;   /* of that limit, which the kernel reached */
} Roofline;

Roofline roofline_under(gdouble peak_gflops, gdouble peak_gbps, const Workload *workload);

typedef struct Limits Limits;

Limits *limits_load(void);
/* Remembers what was measured, if the cache can be written. */
void limits_free(Limits *limits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Limits, limits_free)

/* A remembered limit that the workload beats is measured again. */
gboolean limits_place(Limits *limits, const Workload *workload, Roofline *roofline, GError **error);
