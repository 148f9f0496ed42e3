#include "core/debug/judge/counterexample.h"

enum { MAX_LISTED_ELEMENTS = 8 };

char *cell_text(const Cell *cell) {
  if (cell == NULL)
    return g_strdup("not written");
  if (cell->flags & CELL_DIVIDED)
    return g_strdup("a division by zero");
  if (cell->flags & CELL_UNSPECIFIED)
    return g_strdup("an element whose gate is false");
  if (cell->flags & CELL_UNKNOWN)
    return g_strdup("not known");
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

void counterexample_set_inputs(Counterexample *counterexample, const Sampler *sampler,
                               const Program *program) {
  const GArray *draws = sampler_draws(sampler);
  g_ptr_array_set_size(counterexample->names, 0);
  g_ptr_array_set_size(counterexample->values, 0);
  for (guint i = 0; i < draws->len; i++)
    if (!is_element(&g_array_index(draws, Draw, i)))
      list_draw(counterexample, &g_array_index(draws, Draw, i), program);
  guint elements = 0;
  for (guint i = 0; i < draws->len; i++) {
    const Draw *draw = &g_array_index(draws, Draw, i);
    counterexample->has_inputs |= is_element(draw) || draw->unknown.kind == UNKNOWN_VARIABLE;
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
  if (sampler != NULL) {
    counterexample_set_inputs(counterexample, sampler, program);
    counterexample->sample = sampler_save(sampler);
  }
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

Counterexample *counterexample_of_failure(const Sampler *sampler, const Program *program,
                                          const char *problem) {
  return failure_new(sampler, program, "runs", "fails", problem);
}

Counterexample *counterexample_of_malformed(const char *problem) {
  return failure_new(NULL, NULL, "well formed", "malformed", problem);
}

void counterexample_set_subject(Counterexample *counterexample, const char *subject) {
  g_free(counterexample->subject);
  counterexample->subject = g_strdup(subject);
}

void counterexample_free(Counterexample *counterexample) {
  g_ptr_array_unref(counterexample->names);
  g_ptr_array_unref(counterexample->values);
  g_clear_pointer(&counterexample->sample.pins, g_array_unref);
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
