#include "app/gui/model/stepping.h"

Place place_of_pass(const Trace *trace, guint32 pass) {
  return (Place){trace_pass(trace, pass)->end_step - 1, pass};
}

guint32 place_pass(const Trace *trace, Place place) {
  return place.pass != TRACE_NONE ? place.pass : stepping_pass(trace, place.step);
}

guint32 stepping_pass(const Trace *trace, guint32 step) {
  if (step > 0)
    return trace_firing(trace, step)->pass;
  return trace_n_passes(trace) > 0 ? 0 : TRACE_NONE;
}

const TraceGroup *stepping_group(const Trace *trace, guint32 step) {
  guint32 pass = stepping_pass(trace, step);
  return pass != TRACE_NONE ? trace_group(trace, trace_pass(trace, pass)->group) : NULL;
}

const TracePass *stepping_last_pass(const Trace *trace, const TraceGroup *group) {
  for (guint32 i = group->n_passes; i-- > 0;)
    if (trace_pass(trace, group->first_pass + i)->depth == 0)
      return trace_pass(trace, group->first_pass + i);
  return NULL;
}

static const TracePass *pass_of(const Trace *trace, guint32 step) {
  return trace_pass(trace, trace_firing(trace, step)->pass);
}

static guint32 outermost(const Trace *trace, guint32 pass) {
  while (trace_pass(trace, pass)->parent != TRACE_NONE)
    pass = trace_pass(trace, pass)->parent;
  return pass;
}

static guint32 outermost_pass_of(const Trace *trace, guint32 step) {
  return step > 0 && step <= trace_n_steps(trace) ? outermost(trace, stepping_pass(trace, step))
                                                  : TRACE_NONE;
}

guint32 stepping_next_pass(const Trace *trace, Place place) {
  if (place.step == 0 && place.pass == TRACE_NONE)
    return outermost_pass_of(trace, 1);
  return outermost_pass_of(trace,
                           trace_pass(trace, outermost(trace, place_pass(trace, place)))->end_step);
}

guint32 stepping_previous_pass(const Trace *trace, Place place) {
  if (place.pass == TRACE_NONE)
    return outermost_pass_of(trace, place.step);
  const TracePass *pass = trace_pass(trace, place.pass);
  return pass->depth > 0 ? outermost(trace, place.pass)
                         : outermost_pass_of(trace, pass->first_step - 1);
}

static guint32 depth_at(const Trace *trace, guint32 step) {
  return step == 0 ? 0 : pass_of(trace, step)->depth;
}

guint32 stepping_over(const Trace *trace, guint32 step) {
  guint32 last = trace_n_steps(trace);
  guint32 next = step + 1;
  while (next < last && depth_at(trace, next) > depth_at(trace, step))
    next = pass_of(trace, next)->end_step;
  return MIN(next, last);
}

guint32 stepping_back_over(const Trace *trace, guint32 step) {
  guint32 previous = step > 0 ? step - 1 : 0;
  while (depth_at(trace, previous) > depth_at(trace, step))
    previous = pass_of(trace, previous)->first_step - 1;
  return previous;
}

guint32 stepping_out(const Trace *trace, guint32 step) {
  guint32 last = trace_n_steps(trace);
  guint32 next = step == 0 ? 1 : pass_of(trace, step)->end_step;
  guint32 depth = MAX(depth_at(trace, step), 1);
  while (next < last && depth_at(trace, next) >= depth)
    next = pass_of(trace, next)->end_step;
  return MIN(next, last);
}

/* The nearest of that name, since a script that is recorded again may gain or lose groups. */
static const TraceGroup *matching_group(const Trace *from, guint32 index, const Trace *to) {
  guint32 count = trace_n_groups(to), nearest = MIN(index, count - 1);
  const char *name = trace_group(from, index)->name;
  for (guint32 distance = 0; distance < count; distance++) {
    if (nearest + distance < count && g_str_equal(trace_group(to, nearest + distance)->name, name))
      return trace_group(to, nearest + distance);
    if (distance <= nearest && g_str_equal(trace_group(to, nearest - distance)->name, name))
      return trace_group(to, nearest - distance);
  }
  return trace_group(to, nearest);
}

/* The outermost pass of `to` with the same name and group as the one around `index`, counting
 * repeats; or TRACE_NONE. */
static guint32 matching_pass(const Trace *from, guint32 index, const Trace *to) {
  const TracePass *pass = trace_pass(from, outermost(from, index));
  guint earlier = 0;
  for (guint32 i = trace_group(from, pass->group)->first_pass; trace_pass(from, i) != pass; i++)
    earlier +=
        trace_pass(from, i)->depth == 0 && g_str_equal(trace_pass(from, i)->name, pass->name);

  const TraceGroup *group = matching_group(from, pass->group, to);
  guint32 found = TRACE_NONE;
  for (guint32 i = group->first_pass; i < group->first_pass + group->n_passes; i++) {
    if (trace_pass(to, i)->depth != 0 || !g_str_equal(trace_pass(to, i)->name, pass->name))
      continue;
    found = i;
    if (earlier-- == 0)
      break;
  }
  return found;
}

static gboolean fires(const Trace *trace, guint32 step, const char *rule) {
  return g_str_equal(trace_rule(trace, trace_firing(trace, step)->rule)->name, rule);
}

guint32 stepping_carry(const Trace *from, guint32 step, const Trace *to) {
  guint32 last = trace_n_steps(to);
  if (step == 0 || last == 0)
    return 0;
  if (step == trace_n_steps(from))
    return last;
  guint32 match = matching_pass(from, stepping_pass(from, step), to);
  if (match == TRACE_NONE)
    return MIN(step, last);

  const TracePass *old_pass = trace_pass(from, outermost_pass_of(from, step));
  const TracePass *pass = trace_pass(to, match);
  const char *rule = trace_rule(from, trace_firing(from, step)->rule)->name;
  guint32 earlier = 0;
  for (guint32 other = old_pass->first_step; other < step; other++)
    earlier += fires(from, other, rule);
  for (guint32 other = pass->first_step; other < pass->end_step; other++)
    if (fires(to, other, rule) && earlier-- == 0)
      return other;
  return MIN(pass->first_step + (step - old_pass->first_step), pass->end_step - 1);
}

Place stepping_carry_place(const Trace *from, Place place, const Trace *to) {
  guint32 pass = place.pass != TRACE_NONE && trace_n_groups(to) > 0
                     ? matching_pass(from, place.pass, to)
                     : TRACE_NONE;
  return pass != TRACE_NONE ? place_of_pass(to, pass)
                            : (Place){stepping_carry(from, place.step, to), TRACE_NONE};
}
