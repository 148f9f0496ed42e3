/* Whether two programs pass the same buffers between their calls.
 *
 * A schedule's fingerprint numbers its buffers afresh, so it cannot tell which of an earlier
 * schedule's results a call is given. Here each buffer of one program is paired with one of the
 * other where it is first used, and every later use must keep to that pair. */
#include "core/debug/dialects.h"
#include "core/debug/history/diff/sides.h"
#include "core/dialect/schedule.h"

static gboolean pair_buffers(IdMap *const partners[2], guint32 a, guint32 b) {
  id_map_add(partners[0], a, b);
  id_map_add(partners[1], b, a);
  return id_map_get(partners[0], a) == b && id_map_get(partners[1], b) == a;
}

static gboolean pair_operands(IdMap *const partners[2], const ScheduleCall *a,
                              const ScheduleCall *b) {
  gboolean are_paired = a->operands->len == b->operands->len;
  for (guint i = 0; are_paired && i < a->operands->len; i++)
    are_paired = pair_buffers(partners, call_operand(a, i)->buffer, call_operand(b, i)->buffer);
  return are_paired;
}

static Place place_of(const Schedules *schedules, const ScheduleCall *call) {
  guint32 pass = schedule_at(schedules, call->schedule)->pass;
  return (Place){pass, trace_pass(schedules->trace, pass)->end_step - 1, call->node};
}

Parting part_wiring(const Side sides[2]) {
  g_autoptr(Schedules) a = schedules_read(dialect_of(sides[0].trace), sides[0].trace);
  g_autoptr(Schedules) b = schedules_read(dialect_of(sides[1].trace), sides[1].trace);
  g_autoptr(IdMap) of_a = id_map_new();
  g_autoptr(IdMap) of_b = id_map_new();
  for (guint32 i = 0; i < MIN(a->calls->len, b->calls->len); i++)
    if (!pair_operands((IdMap *[]){of_a, of_b}, schedule_call(a, i), schedule_call(b, i)))
      return (Parting){PARTING_BUFFERS,
                       {place_of(a, schedule_call(a, i)), place_of(b, schedule_call(b, i))}};
  return (Parting){PARTING_NONE};
}
