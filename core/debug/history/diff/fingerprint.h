/* Hashes by which the nodes and graphs of different traces compare, since ids mean nothing between
 * them. They leave out what the dialect calls an accident of one run. */
#pragma once

#include "core/trace/walk.h"

typedef struct Fingerprints Fingerprints;

/* Loose ones also overlook what changes form from one version to the next: words that were renamed,
 * and the type of a constant, or a cast around it. They serve to find a place, not a verdict. */
typedef enum { STRICT, LOOSE } Strictness;

Fingerprints *fingerprints_new(Trace *trace, Strictness strictness);
void fingerprints_free(Fingerprints *prints);

/* Of its op, type and argument. */
guint64 fingerprint_label(Fingerprints *prints, TraceId node);
/* Of all that is under it. It is cheap, and does not tell apart buffers of one size and type. */
guint64 fingerprint_node(Fingerprints *prints, TraceId node);

/* Of a graph, which is another's if renumbering its buffers makes it so. It costs a walk, once. */
guint64 fingerprint_graph(Fingerprints *prints, TraceId root);
guint32 fingerprint_graph_size(Fingerprints *prints, TraceId root);
/* The same for a graph that was made from `origin`, whose buffers keep the numbers that they have
 * there. */
guint64 fingerprint_derived(Fingerprints *prints, TraceId origin, TraceId root);
/* The same, but they are numbered afresh, so it does not matter what else `origin` has. */
guint64 fingerprint_apart(Fingerprints *prints, TraceId origin, TraceId root);
/* As fingerprint_graph(), but a key of `stand_ins` counts only as its value, and nothing under it
 * does. */
guint64 fingerprint_outline(Fingerprints *prints, TraceId root, const IdMap *stand_ins);

guint64 fingerprint_text(const char *text);

/* A map from a fingerprint to the first value that was given for it. */
GHashTable *fingerprint_map_new(void);
void fingerprint_map_add(GHashTable *map, guint64 key, guint32 value);
/* TRACE_NONE if it is absent. */
guint32 fingerprint_map_get(GHashTable *map, guint64 key);
