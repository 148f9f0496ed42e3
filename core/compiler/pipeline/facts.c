/* What a guard, or the condition of a pass, can ask of the compilation. Outside one, each is 0. */
#include "core/compiler/lower/helpers.h"
#include "core/compiler/pipeline/vocabulary.h"
#include "core/compiler/schedule/reuse.h"

#define READER(name, value)                       \
  static gint64 name(gconstpointer environment) { \
    const Lowering *lowering = environment;       \
    return lowering != NULL ? (value) : 0;        \
  }

static gboolean assigns(Node *sink) {
  return sink != NULL && (sink->n_src > 1 || (sink->n_src == 1 && sink->src[0]->op == OP_ASSIGN));
}

READER(has_work_groups, lowering->target->has_work_groups)
READER(has_threads, lowering->target->has_threads)
READER(has_float16, lowering->target->has_float16)
READER(uses_images, lowering->target->uses_images)
READER(masked_access, lowering->target->masked_access)
READER(vector_bytes, lowering->target->vector_bytes)
READER(whole_vectors, keeps_vectors(lowering))
READER(has_user_rules, lowering->recipe->user_rules->len > 0)
READER(has_variables, lowering->program->variables->len > 0)
READER(writes_in_place, assigns(lowering->program->graph))
READER(has_intermediates, may_reuse_memory(lowering->program))
READER(has_options, lowering->kernel != NULL && g_strcmp0(lowering->kernel->options, "none") != 0)

const Fact compiler_facts[] = {
    {"target.has_work_groups", has_work_groups},
    {"target.has_threads", has_threads},
    {"target.has_float16", has_float16},
    {"target.uses_images", uses_images},
    {"target.masked_access", masked_access},
    {"target.vector_bytes", vector_bytes},
    {"target.keeps_vectors", whole_vectors},
    {"program.has_user_rules", has_user_rules},
    {"program.has_variables", has_variables},
    {"program.writes_in_place", writes_in_place},
    {"program.has_large_intermediates", has_intermediates},
    {"kernel.has_options", has_options},
    {NULL},
};
