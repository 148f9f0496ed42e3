/* Builds the scene for a moment of a trace. This is the way into viz/.
 *
 * The step is replayed as a *subject* (scene/subject.h). Its operands are *folded* into wires or
 * text (folding.h), the nodes to show are chosen (focus.h), each box is *labelled* (label.h), and
 * the boxes are laid out (layout/layout.h). If the layout misses its deadline, all but the first
 * two are tried again with fewer boxes. No stage knows an op by name: each asks for its traits
 * (core/dialect/traits.h). */
#pragma once

#include "core/base/worker.h"
#include "viz/compose/trace_cache.h"
#include "viz/scene/scene.h"

typedef enum {
  OPEN_NODE,     /* give an operand that is text, or a stub, a box of its own */
  OPEN_OPERANDS, /* show more of the node's operands, and each lane by itself */
  OPEN_USERS,
} OpeningKind;

/* Something that the user has unfolded. The same one twice unfolds more. */
typedef struct {
  TraceId node;
  OpeningKind kind;
} Opening;

typedef struct {
  union {
    guint32 step, pass; /* as the moment needs */
  };
  Moment moment;
  gboolean whole;    /* rather than the neighbourhood of the change */
  TraceId selection; /* has a box wherever it is; TRACE_NONE for none */
  const Opening *openings;
  guint n_openings;
  GHashTable *notes; /* TraceId to a line of text, or NULL */
  TraceCache *cache; /* with one, nodes go by their numbers, and otherwise by their ids */
  guint deadline_ms; /* for each try at a layout */
} SceneRequest;

/* Blocks. When Graphviz fails or is too slow, the scene is smaller or plainer and has a notice, so
 * NULL only means that the call was cancelled. `layout` serves layout_worker_handle(). */
Scene *scene_compose(Trace *trace, const SceneRequest *request, Worker *layout,
                     GCancellable *cancellable);

/* What a click on a stub or on a folded operand asks for. */
Opening opening_of_row(const Row *row);
