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
} Walk;

void workspace_clear(Workspace *workspace) {
  g_free(workspace->memo);
  g_free(workspace->stack);
  g_clear_pointer(&workspace->sources, g_ptr_array_unref);
}

static MemoEntry *memo_entry(Walk *walk, Node *node) {
  Workspace *space = walk->space;
  if (G_UNLIKELY(node->id >= space->memo_size)) {
    guint32 size = 2 * store_size(walk->store);
    space->memo = g_renew(MemoEntry, space->memo, size);
    memset(space->memo + space->memo_size, 0, (size - space->memo_size) * sizeof(MemoEntry));
    space->memo_size = size;
  }
  return &space->memo[node->id];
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
}

static void fail_in_cycle(Walk *walk, Node *node) {
  guint32 first = 0;
  while (walk->space->stack[first].node != node)
    first++;
  fail_endless(walk, first, "come back to the node that they started from");
}

/* Starts on `node`, unless its result is known already. Returns whether it was. */
static gboolean enter(Walk *walk, Node *node, guint32 streak) {
  Workspace *space = walk->space;
  MemoEntry *entry = memo_entry(walk, node);
  if (entry->stamp == space->stamp) {
    if (entry->result == IN_PROGRESS)
      fail_in_cycle(walk, node);
    return entry->result != IN_PROGRESS;
  }
  *entry = (MemoEntry){space->stamp, IN_PROGRESS};
  if (space->height == space->stack_size) {
    space->stack_size = MAX(2 * space->stack_size, 64);
    space->stack = g_renew(Visit, space->stack, space->stack_size);
  }
  space->stack[space->height++] = (Visit){node, .streak = streak};
  return FALSE;
}

static void finish(Walk *walk, Node *result) {
  Workspace *space = walk->space;
  space->memo[space->stack[--space->height].node->id].result = result->id;
}

static void become(Walk *walk, Visit *visit, Node *successor) {
  g_clear_pointer(&walk->pass->uses, g_hash_table_unref);
  if (walk->pass->order == ORDER_POST_ONCE || walk->pass->order == ORDER_PRE_ONCE) {
    finish(walk, successor);
    return;
  }
  visit->successor = successor;
  if (visit->streak < MAX_REWRITES_IN_PLACE)
    enter(walk, successor, visit->streak + 1);
  else
    fail_endless(walk, walk->space->height - 1 - visit->streak, "keep rewriting their own result");
}

static Node *rebuild(Walk *walk, Node *node) {
  guint first = 0;
  while (first < node->n_src &&
         walk->space->memo[node->src[first]->id].result == node->src[first]->id)
    first++;
  if (first == node->n_src)
    return node;
  GPtrArray *sources = walk->space->sources;
  if (sources->len < node->n_src)
    g_ptr_array_set_size(sources, (gint)node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    sources->pdata[i] = node_key(result_of(walk, node->src[i]));
  return build_with_sources(walk->store, node, nodes_data(sources), node->n_src);
}

/* Two nodes can rebuild to the same one, which must still fire only once. */
static Node *fire_once(Walk *walk, Visit *visit, Node *node) {
  RunningPass *pass = walk->pass;
  Node *result = g_hash_table_lookup(pass->replacements, node);
  if (result == NULL && (result = rewriter_fire(walk->rewriter, pass, node, &visit->rule)) != NULL)
    g_hash_table_insert(pass->replacements, node_key(node), node_key(result));
  return result != NULL ? result : node;
}

static void leave(Walk *walk, Visit *visit) {
  Node *next = rebuild(walk, visit->node);
  if (next != visit->node)
    g_clear_pointer(&walk->pass->uses, g_hash_table_unref);
  if (walk->pass->order == ORDER_POST_ONCE)
    next = fire_once(walk, visit, next);
  else if (walk->pass->order == ORDER_POST && next == visit->node)
    next = rewriter_fire(walk->rewriter, walk->pass, next, &visit->rule);
  if (next == NULL || next == visit->node)
    finish(walk, visit->node);
  else
    become(walk, visit, next);
}

static void advance(Walk *walk, Visit *visit) {
  Node *node = visit->node;
  if (visit->successor != NULL) {
    finish(walk, result_of(walk, visit->successor));
    return;
  }
  gboolean pre = walk->pass->order == ORDER_PRE || walk->pass->order == ORDER_PRE_ONCE;
  gboolean only_root = walk->pass->table != NULL && walk->pass->table->has_only_transforms;
  if ((pre || only_root) && visit->next_source == 0) {
    Node *result = rewriter_fire(walk->rewriter, walk->pass, node, &visit->rule);
    if (result != NULL) {
      become(walk, visit, result);
      return;
    }
  }
  if (only_root) {
    finish(walk, node);
    return;
  }
  while (visit->next_source < node->n_src)
    if (!enter(walk, node->src[visit->next_source++], 0))
      return;
  leave(walk, visit);
}

Node *walk_graph(Rewriter *rewriter, RunningPass *pass) {
  Workspace *space = pass->workspace;
  Walk walk = {rewriter, rewriter_store(rewriter), pass, space};
  if (space->sources == NULL)
    space->sources = g_ptr_array_new();
  space->stamp++;
  space->height = 0;
  enter(&walk, pass->input, 0);
  while (space->height > 0 && !rewriter_has_failed(rewriter))
    advance(&walk, &space->stack[space->height - 1]);
  return rewriter_has_failed(rewriter) ? pass->input : result_of(&walk, pass->input);
}
