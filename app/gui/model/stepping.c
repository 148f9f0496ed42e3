#include "app/gui/model/stepping.h"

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

static const TracePass *outermost_pass_of(const Trace *trace, guint32 step) {
  const TracePass *pass = pass_of(trace, step);
  while (pass->parent != TRACE_NONE)
    pass = trace_pass(trace, pass->parent);
  return pass;
}

guint32 stepping_next_pass(const Trace *trace, guint32 step) {
  guint32 next = step == 0 ? 1 : outermost_pass_of(trace, step)->end_step;
  return MIN(next, trace_n_steps(trace));
}

guint32 stepping_previous_pass(const Trace *trace, guint32 step) {
  return step <= 1 ? 0 : outermost_pass_of(trace, step - 1)->first_step;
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

/* The outermost pass of `to` with the same name and group as `pass`, counting repeats. */
static const TracePass *matching_pass(const Trace *from, const TracePass *pass, const Trace *to) {
  const TraceGroup *old_group = trace_group(from, pass->group);
  guint earlier = 0;
  for (guint32 i = old_group->first_pass; trace_pass(from, i) != pass; i++)
    earlier +=
        trace_pass(from, i)->depth == 0 && g_str_equal(trace_pass(from, i)->name, pass->name);

  const TraceGroup *group = trace_group(to, MIN(pass->group, trace_n_groups(to) - 1));
  const TracePass *found = NULL;
  for (guint32 i = 0; i < group->n_passes; i++) {
    const TracePass *other = trace_pass(to, group->first_pass + i);
    if (other->depth != 0 || !g_str_equal(other->name, pass->name))
      continue;
    found = other;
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
  const TracePass *old_pass = outermost_pass_of(from, step);
  const TracePass *pass = matching_pass(from, old_pass, to);
  if (pass == NULL)
    return MIN(step, last);

  const char *rule = trace_rule(from, trace_firing(from, step)->rule)->name;
  guint32 earlier = 0;
  for (guint32 other = old_pass->first_step; other < step; other++)
    earlier += fires(from, other, rule);
  for (guint32 other = pass->first_step; other < pass->end_step; other++)
    if (fires(to, other, rule) && earlier-- == 0)
      return other;
  return MIN(pass->first_step + (step - old_pass->first_step), pass->end_step - 1);
}
