#include "core/debug/bisect/counterexample.h"

enum { MAX_LISTED_ELEMENTS = 8 };

char *cell_text(const Cell *cell) {
  if (cell == NULL)
    return g_strdup("not written");
  if (cell->flags & CELL_DIVIDED)
    return g_strdup("a division by zero");
  if (cell->flags & CELL_UNSPECIFIED)
    return g_strdup("an element whose gate is false");
  if (cell->flags & CELL_OVERFLOWED)
    return g_strdup("beyond 64 bits");
  GString *text = g_string_new(NULL);
  value_append(text, cell->type, cell->value);
  return g_string_free(text, FALSE);
}

char *address_text(const Cell *address, const Program *program) {
  if (address->flags & CELL_UNDEFINED)
    return cell_text(address);
  if (address->flags != 0)
    return g_strdup(address->flags & CELL_SHUT ? "gated off" : "outside the image");
  return place_name((Place){buffer_key(address->buffer, 0), address->value.i}, program);
}

static gboolean is_element(const Draw *draw) {
  return draw->unknown.kind == UNKNOWN_MEMORY || draw->unknown.kind == UNKNOWN_OPAQUE;
}

static void list_draw(Counterexample *counterexample, const Draw *draw, const Program *program) {
  g_ptr_array_add(counterexample->names, unknown_name(&draw->unknown, program));
  g_ptr_array_add(counterexample->values, cell_text(&draw->cell));
}

static void list_draws(Counterexample *counterexample, const GArray *draws,
                       const Program *program) {
  for (guint i = 0; i < draws->len; i++)
    if (!is_element(&g_array_index(draws, Draw, i)))
      list_draw(counterexample, &g_array_index(draws, Draw, i), program);
  guint elements = 0;
  for (guint i = 0; i < draws->len; i++) {
    const Draw *draw = &g_array_index(draws, Draw, i);
    if (is_element(draw) && elements++ < MAX_LISTED_ELEMENTS)
      list_draw(counterexample, draw, program);
  }
  counterexample->is_partial = elements > MAX_LISTED_ELEMENTS;
}

Counterexample *counterexample_new(const Sampler *sampler, const Program *program, char *subject,
                                   char *before, char *after) {
  Counterexample *counterexample = g_new(Counterexample, 1);
  *counterexample = (Counterexample){g_ptr_array_new_with_free_func(g_free),
                                     g_ptr_array_new_with_free_func(g_free), .subject = subject,
                                     .before = before, .after = after};
  if (sampler != NULL)
    list_draws(counterexample, sampler_draws(sampler), program);
  return counterexample;
}

static Counterexample *failure_new(const Sampler *sampler, const Program *program,
                                   const char *before, const char *after, const char *problem) {
  Counterexample *failure =
      counterexample_new(sampler, program, g_strdup("the graph"), g_strdup(before),
                         g_strdup_printf("%s (%s)", after, problem));
  failure->is_failure = TRUE;
  return failure;
}

Counterexample *counterexample_of_failure(const World *world) {
  return failure_new(world->chooser_data, world->program, "runs", "fails", world->problem);
}

Counterexample *counterexample_of_malformed(const char *problem) {
  return failure_new(NULL, NULL, "well formed", "malformed", problem);
}

void counterexample_free(Counterexample *counterexample) {
  g_ptr_array_unref(counterexample->names);
  g_ptr_array_unref(counterexample->values);
  g_free(counterexample->subject);
  g_free(counterexample->before);
  g_free(counterexample->after);
  g_free(counterexample);
}

char *counterexample_inputs(const Counterexample *counterexample) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < counterexample->names->len; i++)
    g_string_append_printf(text, "%s%s = %s", i > 0 ? ", " : "",
                           (const char *)counterexample->names->pdata[i],
                           (const char *)counterexample->values->pdata[i]);
  if (counterexample->is_partial)
    g_string_append(text, ", …");
  return g_string_free(text, FALSE);
}
