/* Turns a rewriter's journal into a trace, copying only the nodes that the trace refers to. */
#pragma once

#include "core/rewrite/book.h"
#include "core/rewrite/journal.h"

typedef struct Recorder Recorder;

/* Adds every rule of `book` to `trace`, at the same index. A firing with a name of its own gets a
 * copy of its rule, after those. */
Recorder *recorder_new(Trace *trace, const Store *store, const RuleBook *book);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* The node's id in the trace, which gains it and its sources if it lacks them. */
TraceId recorder_add_node(Recorder *recorder, Node *node);

/* TRACE_NONE if the trace lacks it. */
TraceId recorder_find_node(const Recorder *recorder, Node *node);

/* Moves the journal's events to the trace. */
void recorder_drain(Recorder *recorder, Journal *journal);
/* Attaches "attempts": for each rule, its attempts and nanoseconds, as little-endian guint64. */
void recorder_attach_costs(Recorder *recorder, const Journal *journal);
