/* A linear program has its loads first and its stores last, so once it is cut into parts, all their
 * values would pass through the frame. Here a store moves up to where its value is ready, and a
 * load of an input moves down to its first use, with whatever serves only such loads. Arithmetic
 * keeps its order, in which independent chains overlap. Nothing leaves its block.
 *
 * Each instruction gets a *place*, the number of the one that it joins. Those of one place keep
 * their order. */
#include "backends/llvm/order.h"

#define UNUSED G_MAXUINT

typedef struct {
  guint place;
  gint block;      /* the RANGE or the IF around it, or -1 */
  guint first_use; /* the earliest place in that block that needs it */
  gboolean has_fixed_user;
} Timing;

/* Stores */

/* The latest places at which a buffer has been accessed. */
typedef struct {
  guint at_any_offset, at_unknown_offset;
} History;

typedef struct {
  History *buffers;
  GHashTable *elements; /* the same for each element that a constant offset has reached */
} Accesses;

static gboolean has_known_offset(const Instruction *access) {
  return access->operands[ACCESS_OFFSET]->op == OP_CONST;
}

/* Two elements that share a key only keep a store from moving. */
static gpointer element_key(const Instruction *access, guint lane) {
  gsize element = (gsize)access->operands[ACCESS_OFFSET]->values[0].i + (gsize)access->displacement;
  return GSIZE_TO_POINTER(((gsize)access->buffer->number << 40) + element + lane);
}

static guint last_overlap(const Accesses *accesses, const Instruction *store) {
  const History *history = &accesses->buffers[store->buffer->number];
  if (!has_known_offset(store))
    return history->at_any_offset;
  guint last = history->at_unknown_offset;
  for (guint lane = 0; lane < store->lanes; lane++) {
    guint place =
        GPOINTER_TO_UINT(g_hash_table_lookup(accesses->elements, element_key(store, lane)));
    last = MAX(last, place);
  }
  return last;
}

static void note_access(Accesses *accesses, const Instruction *access, guint place) {
  History *history = &accesses->buffers[access->buffer->number];
  history->at_any_offset = MAX(history->at_any_offset, place);
  if (!has_known_offset(access))
    history->at_unknown_offset = place;
  for (guint lane = 0; has_known_offset(access) && lane < access->lanes; lane++)
    g_hash_table_insert(accesses->elements, element_key(access, lane), GUINT_TO_POINTER(place));
}

static guint earliest_place(const Accesses *accesses, const Instruction *store, guint run_start) {
  guint place = last_overlap(accesses, store);
  for (guint k = 0; k < MAX_OPERANDS; k++)
    if (store->operands[k] != NULL && store->operands[k]->op != OP_CONST)
      place = MAX(place, store->operands[k]->number);
  return MAX(place, run_start);
}

static void raise_stores(const Code *code, Timing *timings) {
  g_autofree History *buffers = g_new0(History, code->buffers->len);
  g_autoptr(GHashTable) elements = g_hash_table_new(NULL, NULL);
  Accesses accesses = {buffers, elements};
  for (guint i = 0, run_start = 0; i < code->body->len; i++) {
    const Instruction *instruction = code_instruction(code, i);
    if (opens_block(instruction) || closes_block(instruction))
      run_start = i;
    if (instruction->op == OP_STORE)
      timings[i].place = earliest_place(&accesses, instruction, run_start);
    if (accesses_memory(instruction))
      note_access(&accesses, instruction, timings[i].place);
  }
}

/* Loads */

static void note_use(Timing *timings, const Instruction *used, guint place, gboolean user_moves) {
  if (used == NULL || used->op == OP_CONST)
    return;
  while (timings[place].block > (gint)used->number)
    place = (guint)timings[place].block;
  Timing *timing = &timings[used->number];
  timing->first_use = MIN(timing->first_use, place);
  timing->has_fixed_user |= !user_moves;
}

static gboolean moves_down(const Instruction *instruction, const Timing *timing) {
  if (timing->first_use == UNUSED || opens_block(instruction))
    return FALSE;
  return instruction->op == OP_LOAD ? !instruction->buffer->written : !timing->has_fixed_user;
}

static void lower_loads(const Code *code, Timing *timings) {
  for (guint i = code->body->len; i-- > 0;) {
    const Instruction *user = code_instruction(code, i);
    gboolean moves = moves_down(user, &timings[i]);
    if (moves)
      timings[i].place = timings[i].first_use;
    for (guint k = 0; k < MAX_OPERANDS; k++)
      note_use(timings, user->operands[k], timings[i].place, moves);
    for (guint lane = 0; user->op == OP_GEP && lane < user->lanes; lane++)
      note_use(timings, user->picks[lane].from, timings[i].place, moves);
  }
}

/* The order */

static Timing *timings_new(const Code *code) {
  Timing *timings = g_new(Timing, code->body->len);
  gint block = -1;
  for (guint i = 0; i < code->body->len; i++) {
    timings[i] = (Timing){i, block, UNUSED};
    if (opens_block(code_instruction(code, i)))
      block = (gint)i;
    else if (closes_block(code_instruction(code, i)))
      block = timings[block].block;
  }
  return timings;
}

static gint64 rank_of(gconstpointer item, const Timing *timings) {
  const Instruction *instruction = *(const Instruction *const *)item;
  return reads_parameter(instruction) ? -1 : (gint64)timings[instruction->number].place;
}

static gint by_rank(gconstpointer left, gconstpointer right, gpointer timings) {
  gint64 a = rank_of(left, timings), b = rank_of(right, timings);
  return (a > b) - (a < b);
}

GPtrArray *code_order_for_parts(const Code *code) {
  g_autofree Timing *timings = timings_new(code);
  raise_stores(code, timings);
  lower_loads(code, timings);
  GPtrArray *order = g_ptr_array_new();
  g_ptr_array_extend(order, code->body, NULL, NULL);
  g_ptr_array_sort_with_data(order, by_rank, timings);
  return order;
}
