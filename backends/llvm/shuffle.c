/* Vectors whose lanes are picked from other values. */
#include "backends/llvm/function.h"

enum { ANY_LANE = -1 };

static LLVMValueRef lane_number(const Function *function, gint64 lane) {
  LLVMContextRef context = function->unit->context;
  return lane == ANY_LANE ? LLVMGetPoison(LLVMInt32TypeInContext(context))
                          : llvm_integer(context, TYPE_INT32, lane);
}

/* `b` may be NULL. */
static LLVMValueRef build_permutation(Function *function, LLVMValueRef a, LLVMValueRef b,
                                      const gint *lanes, guint count) {
  LLVMValueRef mask[MAX_PIECE_LANES];
  for (guint i = 0; i < count; i++)
    mask[i] = lane_number(function, lanes[i]);
  return LLVMBuildShuffleVector(function->builder, a, b != NULL ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                LLVMConstVector(mask, count), "");
}

static LLVMValueRef build_scalar(Function *function, Lane lane) {
  LLVMValueRef value = llvm_value(function, lane.from);
  if (lane.from->lanes == 1)
    return value;
  return LLVMBuildExtractElement(function->builder, value, lane_number(function, (gint64)lane.lane),
                                 "");
}

/* A processor broadcasts from memory for free, and from a register only on its shuffle port. */
static LLVMValueRef build_broadcast(Function *function, Lane lane, guint count) {
  static const gint zeros[MAX_PIECE_LANES];
  LLVMValueRef scalar = llvm_lane_load(function, lane);
  if (scalar == NULL)
    scalar = build_scalar(function, lane);
  LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
  LLVMValueRef first =
      LLVMBuildInsertElement(function->builder, empty, scalar, lane_number(function, 0), "");
  return build_permutation(function, first, NULL, zeros, count);
}

/* Fills in the lanes of `shuffle` that come from `source`. `placed` has those done so far. */
static LLVMValueRef build_merge(Function *function, const Instruction *shuffle,
                                LLVMValueRef partial, const Instruction *source, gint *placed) {
  guint count = shuffle->lanes;
  gboolean same_size = source->lanes == count;
  gint moved[MAX_PIECE_LANES];
  gint merged[MAX_PIECE_LANES];
  for (guint i = 0; i < count; i++) {
    gboolean taken = shuffle->picks[i].from == source;
    moved[i] = taken ? (gint)shuffle->picks[i].lane : ANY_LANE;
    merged[i] = taken ? (gint)count + (same_size ? moved[i] : (gint)i) : placed[i];
    placed[i] = taken ? (gint)i : placed[i];
  }
  LLVMValueRef value = llvm_value(function, source);
  if (source->lanes == 1)
    value = build_broadcast(function, (Lane){source, 0}, count);
  else if (!same_size || LLVMIsPoison(partial))
    value = build_permutation(function, value, NULL, moved, count);
  return LLVMIsPoison(partial) ? value : build_permutation(function, partial, value, merged, count);
}

static gboolean is_lone_scalar(const Instruction *shuffle, guint position) {
  const Instruction *source = shuffle->picks[position].from;
  for (guint i = position + 1; i < shuffle->lanes; i++)
    if (shuffle->picks[i].from == source)
      return FALSE;
  return source->lanes == 1;
}

static gboolean is_power_of_two(guint number) {
  return (number & (number - 1)) == 0;
}

/* Whether it takes the same lane from each of some vectors of one size, as a transposition does. */
static gboolean is_column(const Instruction *shuffle) {
  Lane first = shuffle->picks[0];
  for (guint i = 1; i < shuffle->lanes; i++)
    if (shuffle->picks[i].lane != first.lane ||
        shuffle->picks[i].from->lanes != first.from->lanes ||
        shuffle->picks[i].from == shuffle->picks[i - 1].from)
      return FALSE;
  return first.from->lanes > 1 && is_power_of_two(first.from->lanes) &&
         is_power_of_two(shuffle->lanes);
}

/* Joins the rows in pairs, keeping the block of columns that fits and has the wanted one. Nearby
 * columns then ask for the same joins, which LLVM merges: n of them cost n log n shuffles, not n².
 */
static LLVMValueRef build_column(Function *function, const Instruction *shuffle) {
  guint count = shuffle->lanes;
  guint column = (guint)shuffle->picks[0].lane;
  guint width = shuffle->picks[0].from->lanes;
  LLVMValueRef parts[MAX_PIECE_LANES] = {0};
  for (guint i = 0; i < count; i++)
    parts[i] = llvm_value(function, shuffle->picks[i].from);
  for (guint rows = 2; rows <= count; rows *= 2) {
    guint kept = MIN(width, count / rows);
    gint lanes[MAX_PIECE_LANES];
    for (guint i = 0; i < rows * kept; i++)
      lanes[i] = (gint)(i / kept * width + column / kept * kept + i % kept);
    for (gsize i = 0; i < count / rows; i++)
      parts[i] = build_permutation(function, parts[2 * i], parts[2 * i + 1], lanes, rows * kept);
    column %= kept;
    width = kept;
  }
  return parts[0];
}

LLVMValueRef llvm_shuffle(Function *function, const Instruction *shuffle) {
  if (shuffle->lanes == 1)
    return build_scalar(function, shuffle->picks[0]);
  if (lanes_are_uniform(shuffle->picks, shuffle->lanes))
    return build_broadcast(function, shuffle->picks[0], shuffle->lanes);
  if (is_column(shuffle))
    return build_column(function, shuffle);
  LLVMValueRef result = LLVMGetPoison(type_of(function, shuffle));
  gint placed[MAX_PIECE_LANES];
  for (guint i = 0; i < shuffle->lanes; i++)
    placed[i] = ANY_LANE;
  for (guint i = 0; i < shuffle->lanes; i++) {
    const Instruction *source = shuffle->picks[i].from;
    if (placed[i] != ANY_LANE)
      continue;
    result = is_lone_scalar(shuffle, i)
                 ? LLVMBuildInsertElement(function->builder, result, llvm_value(function, source),
                                          lane_number(function, i), "")
                 : build_merge(function, shuffle, result, source, placed);
    placed[i] = (gint)i;
  }
  return result;
}
