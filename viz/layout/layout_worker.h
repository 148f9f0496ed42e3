/* The one place that calls Graphviz. It runs in a worker process, because Graphviz cannot be
 * cancelled, is not thread-safe and changes the locale.
 *
 * The request is a graph whose links all join adjacent ranks: each cluster's parent (which comes
 * before it, or NO_INDEX), each slot's width and cluster, and the links as (lower slot, upper slot,
 * weight). The reply is the centre of each slot, across the page. */
#pragma once

#include "core/base/worker.h"

#define LAYOUT_REQUEST_FORMAT "(@au@a(uu)@a(uuu))"

typedef struct {
  guint32 width, cluster;
} LayoutSlot;

typedef struct {
  guint32 lower, upper, weight;
} LayoutLink;

/* Between neighbours in a rank, and between a cluster's edge and what it holds. */
enum { SLOT_GAP = 16, CLUSTER_MARGIN = 10 };

/* What `uopviz --worker=layout` serves. */
GVariant *layout_worker_handle(GVariant *request, WorkerChannel *channel, GError **error);
