/* The walk of one pass, with a stack of its own in place of recursion.
 *
 * Each node is visited once, and a memo keeps what it became. A pre-order pass tries its rules
 * before the node's sources, and a post-order pass once those are final. A node whose sources
 * changed is rebuilt. Unless the order is a `once`, a replacement or a rebuilt node is then visited
 * in turn, so the pass ends when no rule fires anywhere. To meet a node that is still in progress
 * is a cycle.
 *
 * core/trace/replay.c must arrive at the same graphs from the firings alone. */
#include <string.h>

#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/rewrite/driver.h"

typedef struct {
  Rewriter *rewriter;
  Store *store;
  RunningPass *pass;
  Workspace *space;
  gboolean is_pre, is_once, only_root;
  gboolean has_failed;
} Walk;

void workspace_clear(Workspace *workspace) {
  g_free(workspace->memo);
  g_free(workspace->stack);
  g_clear_pointer(&workspace->sources, g_ptr_array_unref);
}

/* Makes the memo reach `node`, and so everything under it. */
static void cover(Walk *walk, Node *node) {
  Workspace *space = walk->space;
  if (node->id < space->memo_size)
    return;
  guint32 size = 2 * store_size(walk->store);
  space->memo = g_renew(MemoEntry, space->memo, size);
  memset(space->memo + space->memo_size, 0, (size - space->memo_size) * sizeof(MemoEntry));
  space->memo_size = size;
}

static Node *result_of(const Walk *walk, Node *node) {
  return store_node(walk->store, walk->space->memo[node->id].result);
}

/* Names the rules that fired from `first` to the top of the stack. */
static void fail_endless(Walk *walk, guint32 first, const char *how) {
  g_autoptr(GPtrArray) rules = g_ptr_array_new();
  for (guint32 i = first; i < walk->space->height; i++)
    if (walk->space->stack[i].rule != NULL)
      g_ptr_array_add(rules, (gpointer)walk->space->stack[i].rule);
  rewriter_fail_endless(walk->rewriter, walk->pass, rules, how, walk->space->stack[first].node);
  walk->has_failed = TRUE;
}

static void fail_in_cycle(Walk *walk, Node *node) {
  guint32 first = 0;
  while (walk->space->stack[first].node != node)
    first++;
  fail_endless(walk, first, "come back to the node that they started from");
}

static gboolean is_finished(const Workspace *space, Node *node) {
  MemoEntry entry = space->memo[node->id];
  return entry.stamp == space->stamp && entry.result != IN_PROGRESS;
}

/* Starts on a node that is not finished. */
static inline void enter(Walk *walk, Node *node, guint32 next_source, guint32 streak) {
  Workspace *space = walk->space;
  MemoEntry *entry = &space->memo[node->id];
  if (G_UNLIKELY(entry->stamp == space->stamp)) {
    fail_in_cycle(walk, node);
    return;
  }
  *entry = (MemoEntry){space->stamp, IN_PROGRESS};
  if (G_UNLIKELY(space->height == space->stack_size)) {
    space->stack_size = MAX(2 * space->stack_size, 64);
    space->stack = g_renew(Visit, space->stack, space->stack_size);
  }
  space->stack[space->height++] = (Visit){node, .next_source = next_source, .streak = streak};
}

static void finish(Walk *walk, guint32 result) {
  Workspace *space = walk->space;
  space->memo[space->stack[--space->height].node->id].result = result;
}

static void forget_uses(Walk *walk) {
  g_clear_pointer(&walk->pass->uses, g_hash_table_unref);
}

static void become(Walk *walk, Visit *visit, Node *successor) {
  forget_uses(walk);
  if (walk->is_once) {
    finish(walk, successor->id);
    return;
  }
  visit->successor = successor;
  cover(walk, successor);
  /* The sources of a rebuilt node are final. */
  guint32 next_source = visit->rule == NULL ? successor->n_src : 0;
  if (visit->streak >= MAX_REWRITES_IN_PLACE)
    fail_endless(walk, walk->space->height - 1 - visit->streak, "keep rewriting their own result");
  else if (!is_finished(walk->space, successor))
    enter(walk, successor, next_source, visit->streak + 1);
}

static Node *rebuild(Walk *walk, Node *node) {
  GPtrArray *sources = walk->space->sources;
  if (sources->len < node->n_src)
    g_ptr_array_set_size(sources, (gint)node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    sources->pdata[i] = node_key(result_of(walk, node->src[i]));
  forget_uses(walk);
  return build_with_sources(walk->store, node, nodes_data(sources), node->n_src);
}

static inline Node *fire(Walk *walk, Visit *visit, Node *node) {
  if (!node_is(node, walk->pass->ops))
    return NULL;
  Node *result = rewriter_fire(walk->rewriter, walk->pass, node, &visit->rule);
  walk->has_failed = rewriter_has_failed(walk->rewriter);
  return result;
}

/* Two nodes can rebuild to the same one, which must still fire only once. */
static Node *fire_once(Walk *walk, Visit *visit, Node *node) {
  Node *result = pass_replacement(walk->store, walk->pass, node);
  if (result == NULL && (result = fire(walk, visit, node)) != NULL)
    id_map_set(walk->pass->replacements, node->id, result->id);
  return result != NULL ? result : node;
}

static void leave(Walk *walk, Visit *visit) {
  Node *next = visit->has_new_source ? rebuild(walk, visit->node) : visit->node;
  if (!walk->is_pre && walk->is_once)
    next = fire_once(walk, visit, next);
  else if (!walk->is_pre && next == visit->node)
    next = fire(walk, visit, next);
  if (next == NULL || next == visit->node)
    finish(walk, visit->node->id);
  else
    become(walk, visit, next);
}

/* Passes the sources that need no visit, and gives the first that does, or NULL. */
static Node *next_to_visit(const Walk *walk, Visit *visit) {
  MemoEntry *memo = walk->space->memo;
  guint32 stamp = walk->space->stamp;
  Node *node = visit->node;
  for (guint i = visit->next_source; i < node->n_src; i++) {
    Node *source = node->src[i];
    MemoEntry *entry = &memo[source->id];
    if (entry->stamp != stamp && source->n_src == 0 && !node_is(source, walk->pass->ops)) {
      *entry = (MemoEntry){stamp, source->id};
    } else if (entry->stamp != stamp || entry->result == IN_PROGRESS) {
      visit->next_source = i;
      return source;
    } else {
      visit->has_new_source |= entry->result != source->id;
    }
  }
  return NULL;
}

static void advance(Walk *walk, Visit *visit) {
  if (visit->successor != NULL) {
    finish(walk, walk->space->memo[visit->successor->id].result);
    return;
  }
  if ((walk->is_pre || walk->only_root) && !visit->was_tried) {
    visit->was_tried = TRUE;
    Node *result = fire(walk, visit, visit->node);
    if (result != NULL) {
      become(walk, visit, result);
      return;
    }
    if (walk->only_root) {
      finish(walk, visit->node->id);
      return;
    }
  }
  Node *source = next_to_visit(walk, visit);
  if (source != NULL)
    enter(walk, source, 0, 0);
  else
    leave(walk, visit);
}

Node *walk_graph(Rewriter *rewriter, RunningPass *pass) {
  Workspace *space = pass->workspace;
  Walk walk = {rewriter,
               rewriter_store(rewriter),
               pass,
               space,
               .is_pre = pass->order == ORDER_PRE || pass->order == ORDER_PRE_ONCE,
               .is_once = pass->order == ORDER_POST_ONCE || pass->order == ORDER_PRE_ONCE,
               .only_root = pass->table != NULL && pass->table->has_only_transforms};
  if (space->sources == NULL)
    space->sources = g_ptr_array_new();
  space->stamp++;
  space->height = 0;
  cover(&walk, pass->input);
  enter(&walk, pass->input, 0, 0);
  while (space->height > 0 && !walk.has_failed)
    advance(&walk, &space->stack[space->height - 1]);
  return walk.has_failed ? pass->input : result_of(&walk, pass->input);
}
