#include "core/dialect/kernel_scan.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/dialect/sizes.h"
#include "core/trace/text.h"

static const OpTraits *traits_of(const Shapes *shapes, TraceId id) {
  return op_traits(shapes->dialect->ops, trace_node(shapes->trace, id)->op);
}

static gboolean is_declared(Role role) {
  return role == ROLE_BUFFER || role == ROLE_PARAMETER || role == ROLE_DEFINITION;
}

static guint32 number_field(const TraceNode *node, const char *key) {
  g_autofree char *text = trace_arg_field(node->arg, key);
  guint64 number = TRACE_NONE;
  if (text != NULL)
    g_ascii_string_to_unsigned(text, 10, 0, TRACE_NONE, &number, NULL);
  return (guint32)number;
}

guint32 buffer_slot(OpTable *ops, const TraceNode *node) {
  if (!is_declared(op_traits(ops, node->op)->role))
    return TRACE_NONE;
  g_autofree char *space = trace_arg_field(node->arg, "space");
  g_autofree char *min = trace_arg_field(node->arg, "min");
  return min == NULL && (space == NULL || g_str_equal(space, "global")) ? number_field(node, "slot")
                                                                        : TRACE_NONE;
}

/* Nodes */

static gboolean is_foreign(const Shapes *shapes, const KernelScan *scan, TraceId id) {
  const TraceNode *root = trace_node(shapes->trace, scan->root);
  return traits_of(shapes, id)->own == OP_ASSIGN && root->n_src > 0 && root->src[0] != id;
}

/* How many of its sources belong to the kernel. An ASSIGN's later ones only order it. */
static guint32 count_sources(const Shapes *shapes, const KernelScan *scan, TraceId id) {
  guint32 count = trace_node(shapes->trace, id)->n_src;
  return traits_of(shapes, id)->own != OP_ASSIGN ? count
                                                 : MIN(count, is_foreign(shapes, scan, id) ? 1 : 2);
}

static void find_nodes(const Shapes *shapes, KernelScan *scan) {
  g_autoptr(IdMap) next_source = id_map_new();
  g_autoptr(GArray) path = ids_new();
  ids_add(path, scan->root);
  id_map_set(next_source, scan->root, 0);
  while (path->len > 0) {
    TraceId id = ids_at(path, path->len - 1);
    guint32 position = id_map_get(next_source, id);
    if (position == count_sources(shapes, scan, id)) {
      ids_add(scan->nodes, ids_pop(path));
      continue;
    }
    id_map_set(next_source, id, position + 1);
    if (id_map_add(next_source, trace_node(shapes->trace, id)->src[position], 0))
      ids_add(path, trace_node(shapes->trace, id)->src[position]);
  }
}

/* A declaration is known by how many came before it, and by its size. */
static guint64 find_signature(const Shapes *shapes, const KernelScan *scan) {
  g_autoptr(IdMap) positions = id_map_new();
  guint64 hash = 0;
  guint count = 0;
  for (guint i = 0; i < scan->nodes->len; i++) {
    TraceId id = ids_at(scan->nodes, i);
    const TraceNode *node = trace_node(shapes->trace, id);
    Role role = traits_of(shapes, id)->role;
    if (is_foreign(shapes, scan, id) && node->n_src > 0) {
      id_map_set(positions, id, id_map_get(positions, node->src[0]));
      continue;
    }
    g_autofree char *sizes =
        is_declared(role)
            ? trace_arg_field(node->arg, node->n_src > 0 || role != ROLE_BUFFER ? "size" : "shape")
            : NULL;
    const char *arg = is_declared(role) || role == ROLE_SINK ? sizes : node->arg;
    hash = hash_add(hash_add(hash, g_str_hash(node->op)), g_str_hash(node->dtype));
    hash = hash_add(hash, arg != NULL ? g_str_hash(arg) : 0);
    for (guint32 j = 0; j < count_sources(shapes, scan, id); j++)
      hash = hash_add(hash, id_map_get(positions, node->src[j]));
    id_map_set(positions, id, count++);
  }
  return hash;
}

/* Accesses */

const KernelAccess *kernel_access(const KernelScan *scan, guint32 slot) {
  for (guint i = 0; i < scan->accesses->len; i++)
    if (g_array_index(scan->accesses, KernelAccess, i).slot == slot)
      return &g_array_index(scan->accesses, KernelAccess, i);
  return NULL;
}

static KernelAccess *access_to(const Shapes *shapes, KernelScan *scan, TraceId id) {
  guint32 slot = buffer_slot(shapes->dialect->ops, trace_node(shapes->trace, id));
  if (slot != TRACE_NONE && kernel_access(scan, slot) == NULL)
    g_array_append_val(scan->accesses, ((KernelAccess){slot, id}));
  return slot != TRACE_NONE ? (KernelAccess *)kernel_access(scan, slot) : NULL;
}

static gint by_loop_number(gconstpointer a, gconstpointer b, gpointer trace) {
  guint32 first = number_field(trace_node(trace, *(const TraceId *)a), "id"),
          second = number_field(trace_node(trace, *(const TraceId *)b), "id");
  return (first > second) - (first < second);
}

/* The loops that an address runs over, outermost first. One over the devices is not among them. */
static const TraceShape *loops_of(Shapes *shapes, TraceId address, gboolean *is_gated) {
  g_autoptr(GArray) loops = trace_toposort(shapes->trace, address);
  guint count = 0;
  for (guint i = 0; i < loops->len; i++) {
    TraceId id = ids_at(loops, i);
    const char *arg = trace_node(shapes->trace, id)->arg;
    *is_gated |= g_str_has_prefix(trace_node(shapes->trace, id)->dtype, "bool");
    if (traits_of(shapes, id)->role == ROLE_LOOP && trace_node(shapes->trace, id)->n_src > 0 &&
        (arg == NULL || strstr(arg, "axis=device") == NULL))
      g_array_index(loops, TraceId, count++) = id;
  }
  g_array_sort_with_data(g_array_set_size(loops, count), by_loop_number, shapes->trace);
  ShapeDraft draft = {0};
  for (guint i = 0; i < loops->len; i++)
    draft_add(&draft, size_of_node(shapes, trace_node(shapes->trace, ids_at(loops, i))->src[0]));
  return draft_finish(shapes, &draft);
}

/* -1 if it is symbolic, or not known. */
static gdouble count_elements(const TraceShape *shape) {
  gdouble count = shape != NULL ? 1 : -1;
  for (guint axis = 0; count > 0 && axis < shape->rank; axis++)
    count = shape->sizes[axis].text != NULL ? -1 : count * (gdouble)shape->sizes[axis].number;
  return count;
}

static void note_write(Shapes *shapes, KernelAccess *access, TraceId store) {
  const TraceShape *all = shapes_of(shapes, access->buffer);
  gboolean is_gated = FALSE;
  if (traits_of(shapes, store)->own == OP_STORE) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shapes->lock);
    access->loops = loops_of(shapes, trace_node(shapes->trace, store)->src[0], &is_gated);
  }
  gdouble written = count_elements(access->loops);
  gboolean is_partial = is_gated || (written >= 0 && written < count_elements(all));
  access->is_partial = is_partial && (access->is_partial || !access->writes);
  access->writes = TRUE;
}

/* Gives the buffer under a store's target. Whatever else the target is made of is read. */
static TraceId follow_target(const Shapes *shapes, TraceId target, IdMap *read) {
  for (const TraceNode *node = trace_node(shapes->trace, target);
       node->n_src > 0 && !is_declared(traits_of(shapes, target)->role);
       node = trace_node(shapes->trace, target = node->src[0]))
    for (guint32 i = 1; i < node->n_src; i++)
      id_map_set(read, node->src[i], 0);
  return target;
}

/* From the root down. A buffer is read if it is reached other than as the target of a store. */
static void find_accesses(Shapes *shapes, KernelScan *scan) {
  g_autoptr(IdMap) read = id_map_new();
  for (guint i = 0; i < scan->nodes->len; i++)
    access_to(shapes, scan, ids_at(scan->nodes, i));
  id_map_set(read, scan->root, 0);
  for (guint i = scan->nodes->len; i-- > 0;) {
    TraceId id = ids_at(scan->nodes, i);
    const TraceNode *node = trace_node(shapes->trace, id);
    const OpTraits *traits = traits_of(shapes, id);
    if (!id_map_has(read, id))
      continue;
    gboolean stores = node->n_src >= 2 && (traits->own == OP_STORE || traits->own == OP_ASSIGN) &&
                      !is_foreign(shapes, scan, id);
    KernelAccess *access =
        access_to(shapes, scan, stores ? follow_target(shapes, node->src[0], read) : id);
    if (access != NULL && stores) {
      note_write(shapes, access, id);
      g_array_prepend_val(scan->stores, id);
    } else if (access != NULL) {
      access->reads = TRUE;
    }
    for (guint32 j = stores; j < count_sources(shapes, scan, id); j++)
      if (traits->role != ROLE_LISTING ||
          g_str_equal(trace_node(shapes->trace, node->src[j])->dtype, "void"))
        id_map_set(read, node->src[j], 0);
  }
}

KernelScan *kernel_scan(Shapes *shapes, TraceId root) {
  KernelScan *scan = g_new(KernelScan, 1);
  *scan = (KernelScan){root, ids_new(), ids_new(), g_array_new(FALSE, FALSE, sizeof(KernelAccess))};
  if (root == TRACE_NONE)
    return scan;
  find_nodes(shapes, scan);
  find_accesses(shapes, scan);
  scan->signature = find_signature(shapes, scan);
  return scan;
}

void kernel_scan_free(KernelScan *scan) {
  g_array_unref(scan->nodes);
  g_array_unref(scan->stores);
  g_array_unref(scan->accesses);
  g_free(scan);
}
