#include "backends/runtime/timeline.h"

#include <math.h>

#include "backends/runtime/estimate.h"
#include "core/ir/arg.h"
#include "core/trace/profile_builder.h"

/* Each gets its slot as its number. */
static void add_buffers(ProfileBuilder *builder, const Program *program, const Memory *memory,
                        const char *device) {
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    const BufferInfo *info = program_buffer(program, slot);
    profile_add_buffer(builder,
                       &(ProfileBuffer){info->name, device, scalar_name(info->type),
                                        array_bytes(memory_array(memory, slot)), 0, PROFILE_NEVER});
  }
}

static void add_uses(ProfileBuilder *builder, guint32 span, Node *linear, guint n_buffers) {
  g_autofree UseFlags *uses = g_new0(UseFlags, n_buffers + 1);
  for (guint i = 0; i < linear->n_src; i++) {
    Node *access = linear->src[i], *buffer = access;
    if (access->op != OP_LOAD && access->op != OP_STORE)
      continue;
    while (buffer->op != OP_DEFINE_GLOBAL && buffer->n_src > 0)
      buffer = buffer->src[0];
    if (buffer->op == OP_DEFINE_GLOBAL && (guint64)buffer->arg[ARG_SLOT] < n_buffers)
      uses[buffer->arg[ARG_SLOT]] |= access->op == OP_LOAD ? USE_READS : USE_WRITES;
  }
  for (guint slot = 0; slot < n_buffers; slot++)
    if (uses[slot] != 0)
      profile_add_use(builder, slot, span, uses[slot]);
}

/* 0 if it overflows. */
static guint64 amount_of(Node *cost, const Program *program, const Memory *memory) {
  gint64 value = 0;
  size_evaluate(cost, program, memory->variables, &value, NULL);
  return (guint64)MAX(value, 0);
}

Profile *measurement_profile(const Measurement *measurement, const Program *program,
                             const Memory *memory, const char *device) {
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  guint32 track = profile_add_track(builder, device, FALSE);
  add_buffers(builder, program, memory, device);
  gint64 now = 0;
  for (guint number = 0; number < program->kernels->len; number++) {
    const Kernel *kernel = program_kernel(program, number);
    Estimate estimate = estimate_kernel(program->store, kernel->graph);
    ProfileSpan span = {now,
                        now + MAX(llround(measurement->kernel_ms[number] * 1e6), 1),
                        amount_of(estimate.costs[COST_FLOPS], program, memory),
                        amount_of(estimate.costs[COST_MEMORY], program, memory),
                        kernel->name,
                        number,
                        .kind = SPAN_KERNEL};
    add_uses(builder, profile_add_span(builder, track, &span), kernel->graph,
             program->buffers->len);
    now = span.end;
  }
  return profile_builder_finish(builder);
}
