/* The optimiser's pass. The options are first tried without recording, to choose them and to find a
 * misfit; then each is applied as one firing of the transform of its kind. */
#include "core/compiler/lower/opt/plan.h"

typedef struct {
  Kernel *kernel;
  GArray *options;
  guint applied;
  Nest *nest; /* as the last option left it */
} Agenda;

static void abort_with_misfit(Rewriter *rewriter, GError *error) {
  const Lowering *lowering = lowering_of(rewriter);
  if (lowering->program->kernels->len > 1)
    g_prefix_error(
        &error, "kernel %u (give each its own list with --opt N=LIST): ", lowering->kernel_number);
  rewriter_abort(rewriter, error);
}

/* With every lane computed by itself, a tile that fills the vector registers would only spill. */
static Target target_to_plan_for(const Lowering *lowering) {
  Target target = *lowering->target;
  if (target.vector_alu && !keeps_vectors(lowering)) {
    target.vector_bytes = 16;
    target.vector_registers = 7;
    target.masked_access = FALSE;
  }
  return target;
}

static gpointer agenda_new(Rewriter *rewriter, Node *input) {
  const Lowering *lowering = lowering_of(rewriter);
  Target target = target_to_plan_for(lowering);
  g_autoptr(Plan) plan = plan_start(rewriter_store(rewriter), &target, input);
  GError *error = NULL;
  if (!plan_add_text(plan, recipe_options_for(lowering->recipe, lowering->kernel_number), &error)) {
    abort_with_misfit(rewriter, error);
    g_array_set_size(plan->options, 0);
  }
  Agenda *agenda = g_new(Agenda, 1);
  *agenda = (Agenda){lowering->kernel, g_array_ref(plan->options), 0, NULL};
  return agenda;
}

/* The pass has ended, so the kernel is told which options it got. */
static void agenda_free(gpointer data) {
  Agenda *agenda = data;
  g_free(agenda->kernel->options);
  agenda->kernel->options = options_format(agenda->options, agenda->applied);
  g_array_unref(agenda->options);
  g_clear_pointer(&agenda->nest, nest_free);
  g_free(agenda);
}

static Nest *recording_nest(Rewriter *rewriter, Agenda *agenda, Node *root) {
  if (agenda->nest == NULL)
    agenda->nest = nest_new(rewriter_store(rewriter), target_of(rewriter), root);
  else if (agenda->nest->root != root)
    nest_set_root(agenda->nest, root);
  agenda->nest->next_id = free_id_among(agenda->nest->nodes);
  agenda->nest->recorder = rewriter;
  return agenda->nest;
}

HELPER(apply_option, OPS(SINK)) {
  static const PassStateKind agenda_kind = {agenda_new, agenda_free};
  const Lowering *lowering = lowering_of(rewriter);
  if (lowering == NULL || lowering->kernel == NULL)
    return decline(rewriter, "no kernel is being lowered");
  Agenda *agenda = rewriter_pass_state(rewriter, &agenda_kind);
  Option *option = agenda->applied < agenda->options->len
                       ? &g_array_index(agenda->options, Option, agenda->applied)
                       : NULL;
  if (option == NULL || !g_str_equal(option_name(option->kind), rewriter_caller(rewriter)))
    return decline(rewriter, "it is not the next option in the kernel's list");
  g_autoptr(GString) name = g_string_new(NULL);
  option_append(name, option);
  rewriter_name_firing(rewriter, name->str);
  Nest *nest = recording_nest(rewriter, agenda, arguments[0]);
  if (nest->result == NULL || !nest_apply(nest, option, NULL))
    return decline(rewriter, "another rule has changed the kernel since the options were chosen");
  agenda->applied++;
  return nest->root;
}
