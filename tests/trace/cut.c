#include "core/trace/cut.h"
#include "core/debug/dialects.h"
#include "core/trace/profile_builder.h"
#include "core/trace/replay.h"
#include "tests/support/test.h"
#include "tests/trace/sample.h"

/* The same nodes, wired in the same way, whatever their ids. */
static void assert_same_graph(const Trace *a, TraceId a_root, const Trace *b, TraceId b_root) {
  g_autoptr(GArray) a_order = trace_toposort(a, a_root);
  g_autoptr(GArray) b_order = trace_toposort(b, b_root);
  g_autoptr(IdMap) b_positions = id_map_of_graph(b, b_root);
  g_assert_cmpuint(a_order->len, ==, b_order->len);
  for (guint i = 0; i < a_order->len; i++) {
    const TraceNode *x = trace_node(a, ids_at(a_order, i)), *y = trace_node(b, ids_at(b_order, i));
    g_assert_cmpstr(x->op, ==, y->op);
    g_assert_cmpstr(x->arg, ==, y->arg);
    g_assert_cmpuint(x->n_src, ==, y->n_src);
    for (guint32 j = 0; j < x->n_src; j++)
      g_assert_cmpuint(x->src[j], ==, ids_at(a_order, id_map_get(b_positions, y->src[j])));
  }
}

static void check_cuts(Trace *trace) {
  for (guint32 group = 0; group < MIN(trace_n_groups(trace), 3); group++) {
    TracePart part = trace_part(trace, group, trace_group(trace, group)->n_passes);
    g_autoptr(Trace) cut = trace_cut(trace, &part);
    g_assert_cmpuint(trace_n_groups(cut), ==, 1);
    g_assert_cmpuint(trace_n_steps(cut), ==, part.end_step - part.first_step);
    for (guint32 step = 1; step <= trace_n_steps(cut); step += 1 + trace_n_steps(cut) / 4) {
      guint32 old = step + part.first_step - 1;
      g_assert_cmpstr(trace_rule(cut, trace_firing(cut, step)->rule)->name, ==,
                      trace_rule(trace, trace_firing(trace, old)->rule)->name);
      assert_same_graph(trace, replay_step(trace, old), cut, replay_step(cut, step));
    }
  }
}

TEST("/trace/cut/replays-as-the-whole-does") {
  g_autoptr(Trace) nested = sample_varied(5);
  check_cuts(nested);
  sample_each_example(check_cuts);
}

/* Kernels 0, 1 and 2 each rewrite a variable of their own. The last two have one name. */
static Trace *three_kernels(void) {
  Trace *trace = sample_new();
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  for (guint32 kernel = 0; kernel < 3; kernel++) {
    g_autofree char *name = g_strdup_printf("v%u", kernel);
    TraceId named = sample_variable(trace, name);
    g_autofree char *arg = g_strdup_printf("ast=%%%u text=\"%%0\"", named);
    TraceId root = trace_add_node(trace, &(TraceNode){"SINK", "void", arg});
    trace_begin_group(trace, kernel == 0 ? "alone" : "twin", kernel);
    trace_begin_pass(trace, "p", "", ORDER_POST, root);
    trace_add_firing(trace, kernel % 2, root, sample_number(trace, (int)kernel));
    trace_end_pass(trace, TRACE_NONE, 0);
    guint32 span =
        profile_add_span(builder, profile_add_track(builder, "CPU", FALSE),
                         &(ProfileSpan){0, 10 + kernel, .subject = kernel, .kind = SPAN_KERNEL});
    profile_add_use(builder, profile_add_buffer(builder, &(ProfileBuffer){name}), span, USE_WRITES);
  }
  trace_finish(trace);
  g_autoptr(Profile) profile = profile_builder_finish(builder);
  profile_attach(profile, trace);
  g_autoptr(GVariant) view = g_variant_ref_sink(
      g_variant_new_parsed("{'step': <uint32 2>, 'bookmarks': <[(uint32 1, 'a'), (2, 'b')]>}"));
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(view);
  const char *const keys[] = {"view", "code/0", "code/1", "origin/1", "origin/2", "recipe"};
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    trace_set_attachment(trace, keys[i], bytes);
  return trace;
}

TEST("/trace/cut/holds-nothing-of-the-others") {
  g_autoptr(Trace) trace = three_kernels();
  TracePart part;
  g_assert_true(trace_kernel_part(trace, "1", &part, NULL));
  g_autoptr(Trace) cut = trace_cut(trace, &part);
  g_assert_cmpuint(trace_n_nodes(cut), ==, 3);
  g_assert_cmpuint(trace_n_rules(cut), ==, 1);
  assert_infix(cut, 0, "v1");
  g_assert_cmpstr(trace_node(cut, 1)->arg, ==, "ast=%0 text=\"%0\"");
  g_auto(GStrv) keys = trace_attachment_keys(cut);
  g_assert_cmpstrv(keys, ((const char *[]){"code/1", "origin/0", "profile", "view", NULL}));

  g_autoptr(Profile) profile = profile_of(cut);
  g_assert_true(profile->n_spans == 1 && profile->duration == 11 && profile->n_buffers == 1);
  g_assert_cmpstr(profile->buffers[0].name, ==, "v1");
  g_autoptr(GBytes) bytes = trace_get_attachment(cut, "view");
  g_autoptr(GVariant) view =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  g_autofree char *text = g_variant_print(view, FALSE);
  assert_contains(text, "'step': <uint32 1>");
  assert_contains(text, "<[(uint32 1, 'b')]>");
}

TEST("/trace/cut/a-kernel-by-number-or-name") {
  g_autoptr(Trace) trace = three_kernels();
  g_assert_cmpuint(trace_find_kernel(trace, "2", NULL), ==, 2);
  g_assert_cmpuint(trace_find_kernel(trace, "alone", NULL), ==, 0);
  static const char *const refused[][2] = {{"3", "there are 3, numbered from 0"},
                                           {"twin", "by its number: 1, 2"},
                                           {"alome", "did you mean 'alone'"}};
  for (guint i = 0; i < G_N_ELEMENTS(refused); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_cmpuint(trace_find_kernel(trace, refused[i][0], &error), ==, TRACE_NONE);
    assert_contains(error->message, refused[i][1]);
  }
}
