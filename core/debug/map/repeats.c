/* For each length, a run is a longest stretch in which every symbol equals the one that far on.
 * Runs overlap, so those that fold the most away are taken first, each cut to the longest part of
 * it that is still free. Then the same is done inside the first turn of each. */
#include "core/debug/map/repeats.h"

/* A repeat must hide at least this many symbols. */
enum { LEAST_HIDDEN = 2, MAX_COMPARISONS = 50 * 1000 * 1000 };

typedef struct {
  guint32 first, end, length;
} Run;

static guint32 hidden_by(Run run) {
  guint32 turns = (run.end - run.first) / run.length;
  return turns > 0 ? (turns - 1) * run.length : 0;
}

static gint by_most_hidden(gconstpointer a, gconstpointer b) {
  guint32 first = hidden_by(*(const Run *)a), second = hidden_by(*(const Run *)b);
  return (first < second) - (first > second);
}

static GArray *find_runs(const guint64 *symbols, guint32 first, guint32 end) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
  guint32 longest = MIN((end - first) / 2, MAX_COMPARISONS / MAX(end - first, 1));
  for (guint32 length = 1; length <= longest; length++) {
    for (guint32 start = first, at = first; at + length <= end; at++) {
      if (at + length < end && symbols[at] == symbols[at + length])
        continue;
      Run run = {start, at + length, length};
      if (at - start >= length && hidden_by(run) >= LEAST_HIDDEN)
        g_array_append_val(runs, run);
      start = at + 1;
    }
  }
  g_array_sort(runs, by_most_hidden);
  return runs;
}

static Run free_part(Run run, const guint8 *depths, guint depth) {
  Run best = {run.first, run.first, run.length};
  for (guint32 start = run.first, at = run.first; at <= run.end; at++) {
    if (at < run.end && depths[at] == depth)
      continue;
    if (at - start > best.end - best.first)
      best = (Run){start, at, run.length};
    start = at + 1;
  }
  return best;
}

/* `depths` says of each symbol how many repeats it is in so far. */
static void add_repeats(GArray *repeats, const guint64 *symbols, guint8 *depths, Run within,
                        guint depth) {
  g_autoptr(GArray) runs = find_runs(symbols, within.first, within.end);
  for (guint i = 0; i < runs->len; i++) {
    Run run = free_part(g_array_index(runs, Run, i), depths, depth);
    if (hidden_by(run) < LEAST_HIDDEN)
      continue;
    MapRepeat repeat = {run.first, run.length, (run.end - run.first) / run.length, depth};
    g_array_append_val(repeats, repeat);
    for (guint32 at = 0; at < repeat.length * repeat.count; at++)
      depths[run.first + at]++;
    add_repeats(repeats, symbols, depths, (Run){run.first, run.first + run.length}, depth + 1);
  }
}

static gint by_position(gconstpointer a, gconstpointer b) {
  const MapRepeat *first = a, *second = b;
  return (first->first > second->first) - (first->first < second->first);
}

/* GLib's sort is stable, which keeps shorter turns, and outer repeats, in front. */
GArray *find_repeats(const guint64 *symbols, guint32 count) {
  GArray *repeats = g_array_new(FALSE, FALSE, sizeof(MapRepeat));
  g_autofree guint8 *depths = g_new0(guint8, count);
  add_repeats(repeats, symbols, depths, (Run){0, count}, 0);
  g_array_sort(repeats, by_position);
  return repeats;
}
