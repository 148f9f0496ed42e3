/* The memory of a schedule, as tensors.
 *
 * A *storage* is one buffer on one device. Its *contents* at some moment are a list of the writes
 * so far, the latest first, each a tensor at an offset in bytes. To read some bytes is to lay the
 * writes that reach them over each other; nearly always one write has exactly those bytes, and is
 * the answer as it is. So a memory plan that is right translates to the very same tensors as the
 * schedule that it was made for. */
#pragma once

#include "core/tinygrad/dialect/converter.h"

typedef struct Contents {
  gint64 offset;
  Node *tensor;                   /* flat */
  const struct Contents *earlier; /* NULL under the first, which is all of the storage */
  const Scope *scope;             /* with `writer`, the effect that wrote it */
  TraceId writer;
  guint depth;
} Contents;

typedef struct {
  const char *name;
  gboolean is_given; /* by whoever runs the top graph */
  const Contents *initial;
} Storage;

/* Adjacent elements of a storage. */
typedef struct {
  Storage *storage;
  gint64 offset, count;
  ScalarType type;
} Span;

/* contents.c */

/* The node that a view's elements belong to: a buffer, or any value that is written to. */
Ref base_of(Ref view);
Storage *storage_of(Ref base);
/* FALSE if the view's elements are not adjacent. With `by_shard`, an UNSHARD is one device's part.
 */
gboolean span_of(Ref view, gboolean by_shard, Span *span);
Span whole_span(Storage *storage);
gint64 span_bytes(const Span *span);
/* A flat tensor. `ref` is the node that reads. */
Node *contents_read(Ref ref, const Contents *contents, const Span *span);
const Contents *contents_write(Ref writer, const Contents *earlier, gint64 offset, Node *tensor);

/* states.c */

/* The contents of every storage that has been written. */
typedef struct {
  GHashTable *contents;
  gboolean is_live; /* a read sees these, and not the writes upstream of it */
} Snapshot;

Snapshot snapshot_new(void);
void snapshot_clear(Snapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)
const Contents *snapshot_contents(const Snapshot *snapshot, const Storage *storage);
/* What a read through `view` sees. */
const Contents *snapshot_read(const Snapshot *snapshot, Ref view);
/* What a write through `view` changes. */
const Contents *snapshot_target(const Snapshot *snapshot, Ref view);
void snapshot_write(Snapshot *snapshot, Ref writer, Ref view, gint64 offset, Node *tensor);
/* Does every write of a graph, in the order of its nodes. */
void snapshot_run(Snapshot *snapshot, Ref root);

/* The contents of a view's base, after the writes upstream of it. */
const Contents *state_of(Ref view);
/* An element of an AFTER whose elements are not adjacent. */
Node *state_element(Ref after, Node *const *index);

/* calls.c */

void snapshot_call(Snapshot *snapshot, Ref call);

/* tensors.c */

gint64 tensor_count(Node *tensor);
Node *tensor_with_dims(Ref ref, Node *tensor, Dims dims);
/* Broadcasts. */
Node *tensor_fill(Ref ref, Node *tensor, Dims dims);
/* A PAD or a SHRINK. */
Node *tensor_in_window(Ref ref, Op op, Node *tensor, Dims dims, const gint64 *offsets);
/* `whole`, with `part` in place of its elements from `offsets` on. */
Node *tensor_overlay(Ref ref, Node *part, Node *whole, Dims dims, const gint64 *offsets);
/* The same bytes as another type. */
Node *tensor_retype(Ref ref, Node *flat, ScalarType type);
Node *new_pointer(Converter *converter, const char *name, ScalarType type, gint64 count);
/* The pointer through which loops read a flat tensor. To write through it is to write in place. */
Node *tensor_pointer(Ref ref, Node *flat);
/* A pointer that nothing reads through. */
Node *output_pointer(Ref ref, ScalarType type, gint64 count);
/* What `effect` leaves at `pointer`, which holds `initial` at first. */
Node *tensor_after(Ref ref, Node *pointer, Node *initial, Node *effect);
