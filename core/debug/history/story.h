/* What one pass, up to some step, did to make and to change each node. */
#pragma once

#include "core/trace/resolver.h"

typedef enum {
  BIRTH_UNKNOWN, /* the pass never met it */
  BIRTH_INPUT,
  BIRTH_FIRING, /* it is a firing's result, or inside one */
  BIRTH_REBUILD,
} BirthKind;

typedef struct {
  BirthKind kind;
  guint32 step; /* the firing; for a rebuild, the last to change a source */
  TraceId from; /* the node that was rebuilt */
} Birth;

typedef struct Story Story;

Story *story_new(Trace *trace, guint32 pass, guint32 step);
void story_free(Story *story);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Story, story_free)

Birth story_birth(const Story *story, TraceId node);
/* Of `node`, or else of the node that was rebuilt into it. NULL if there is neither. */
const Resolution *story_fate(const Story *story, TraceId node);
/* The last firing to change a source of a rebuilt node. */
guint32 story_rebuild_step(const Story *story, const Resolution *resolution);
/* Whether the graph has `node` at the story's end. */
gboolean story_ends_with(const Story *story, TraceId node);
