/* A cut is built through the calls that record a trace. A source's id is below its user's, so one
 * sweep down the ids finds the nodes to keep, and one sweep up copies them in their old order. */
#include "core/trace/cut.h"

#include <string.h>

#include "core/base/error.h"
#include "core/base/spelling.h"
#include "core/trace/file.h"
#include "core/trace/profile_builder.h"
#include "core/trace/verdict.h"
#include "core/trace/walk.h"

enum { MAX_KERNELS_LISTED = 8 };

TracePart trace_part(const Trace *trace, guint32 group, guint32 n_passes) {
  guint32 first = trace_group(trace, group)->first_pass;
  guint32 step = n_passes > 0 ? trace_pass(trace, first)->first_step : 1;
  TracePart part = {group, first, first + n_passes, step, step};
  for (guint32 i = first; i < part.end_pass; i++)
    part.end_step = MAX(part.end_step, trace_pass(trace, i)->end_step);
  return part;
}

/* Finding a kernel */

static void fail_to_find(const Trace *trace, const char *word, gboolean is_number, GError **error) {
  Spelling spelling = {.typed = word};
  guint32 count = 0, lowest = TRACE_NONE;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TraceGroup *group = trace_group(trace, i);
    count += group->kernel != TRACE_NONE;
    lowest = MIN(lowest, group->kernel);
    if (group->kernel != TRACE_NONE && !is_number)
      spelling_offer(&spelling, group->name);
  }
  g_autofree char *hint = spelling_hint(&spelling);
  if (is_number)
    fail(error, ERROR_INPUT, "there is no kernel %s; there are %u, numbered from %u", word, count,
         count > 0 ? lowest : 0);
  else
    fail(error, ERROR_INPUT, "there is no kernel named '%.200s' (--list kernels lists them)%s",
         word, hint);
}

guint32 trace_find_kernel(const Trace *trace, const char *word, GError **error) {
  guint64 number = 0;
  gboolean is_number = g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT64, &number, NULL);
  g_autoptr(GString) numbers = g_string_new(NULL);
  guint32 found = TRACE_NONE, count = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TraceGroup *group = trace_group(trace, i);
    if (group->kernel == TRACE_NONE ||
        !(is_number ? group->kernel == number : g_str_equal(group->name, word)))
      continue;
    found = MIN(found, i);
    if (++count <= MAX_KERNELS_LISTED)
      g_string_append_printf(numbers, "%s%u", count > 1 ? ", " : "", group->kernel);
  }
  if (count == 0)
    fail_to_find(trace, word, is_number, error);
  if (count <= 1 || is_number)
    return found;
  fail(error, ERROR_INPUT, "%u kernels are named '%.200s'; choose one by its number: %s%s", count,
       word, numbers->str, count > MAX_KERNELS_LISTED ? ", …" : "");
  return TRACE_NONE;
}

/* Nodes */

typedef struct {
  Trace *from, *to;
  const TracePart *part;
  TraceId *ids; /* by old id: TRACE_NONE if the node is left out, and else its new id */
  guint32 n_ids;
  IdMap *rules;
} Cut;

/* An argument may name an earlier node as `%12`, outside quotes. Finds the next such number. */
static const char *next_reference(const char *at, TraceId user, TraceId *id, const char **end) {
  for (gboolean quoted = FALSE; at != NULL && *at != '\0'; at++) {
    if (*at == '\\' && at[1] != '\0')
      at++;
    else if (*at == '"')
      quoted = !quoted;
    else if (*at == '%' && !quoted && g_ascii_isdigit(at[1]) &&
             (*id = (TraceId)MIN(g_ascii_strtoull(at + 1, (char **)end, 10), user)) < user)
      return at + 1;
  }
  return NULL;
}

static void mark_nodes(Cut *cut) {
  for (guint32 i = cut->part->first_pass; i < cut->part->end_pass; i++)
    cut->ids[trace_pass(cut->from, i)->input] = cut->ids[trace_pass(cut->from, i)->output] = 0;
  for (guint32 step = cut->part->first_step; step < cut->part->end_step; step++)
    cut->ids[trace_firing(cut->from, step)->before] =
        cut->ids[trace_firing(cut->from, step)->after] = 0;
  for (TraceId id = cut->n_ids; id-- > 0;) {
    if (cut->ids[id] == TRACE_NONE)
      continue;
    const TraceNode *node = trace_node(cut->from, id);
    for (guint32 i = 0; i < node->n_src; i++)
      cut->ids[node->src[i]] = 0;
    TraceId named;
    for (const char *at = node->arg; next_reference(at, id, &named, &at) != NULL;)
      cut->ids[named] = 0;
  }
}

static char *renumbered_argument(const Cut *cut, TraceId user, const char *rest) {
  GString *text = g_string_new(NULL);
  const char *number, *end;
  for (TraceId id; (number = next_reference(rest, user, &id, &end)) != NULL; rest = end)
    g_string_append_printf(g_string_append_len(text, rest, number - rest), "%u", cut->ids[id]);
  return g_string_free(g_string_append(text, rest), FALSE);
}

static void copy_nodes(Cut *cut) {
  g_autoptr(GArray) sources = ids_new();
  for (TraceId id = 0; id < cut->n_ids; id++) {
    if (cut->ids[id] == TRACE_NONE)
      continue;
    TraceNode node = *trace_node(cut->from, id);
    g_array_set_size(sources, 0);
    for (guint32 i = 0; i < node.n_src; i++)
      ids_add(sources, cut->ids[node.src[i]]);
    g_autofree char *arg = node.arg != NULL ? renumbered_argument(cut, id, node.arg) : NULL;
    node.arg = arg;
    node.src = (const TraceId *)sources->data;
    cut->ids[id] = trace_add_node(cut->to, &node);
  }
}

/* Passes */

static void copy_firings(Cut *cut, guint32 end_step) {
  for (guint32 step; (step = cut->part->first_step + trace_n_steps(cut->to)) < end_step;) {
    const TraceFiring *firing = trace_firing(cut->from, step);
    if (id_map_add(cut->rules, firing->rule, trace_n_rules(cut->to)))
      trace_add_rule(cut->to, trace_rule(cut->from, firing->rule));
    trace_add_firing(cut->to, id_map_get(cut->rules, firing->rule), cut->ids[firing->before],
                     cut->ids[firing->after]);
  }
}

/* Ends `open` and the passes around it, up to `outer`. */
static void end_passes(Cut *cut, guint32 open, guint32 outer) {
  for (; open != outer; open = trace_pass(cut->from, open)->parent) {
    const TracePass *pass = trace_pass(cut->from, open);
    copy_firings(cut, pass->end_step);
    trace_end_pass(cut->to, cut->ids[pass->output], pass->nanoseconds);
  }
}

static void copy_passes(Cut *cut) {
  const TraceGroup *group = trace_group(cut->from, cut->part->group);
  trace_begin_group(cut->to, group->name, group->kernel);
  guint32 open = TRACE_NONE;
  for (guint32 i = cut->part->first_pass; i < cut->part->end_pass; open = i++) {
    const TracePass *pass = trace_pass(cut->from, i);
    end_passes(cut, open, pass->parent);
    copy_firings(cut, pass->first_step);
    trace_begin_pass(cut->to, pass->name, pass->rule_sets, pass->order, cut->ids[pass->input]);
    trace_set_pass_flags(cut->to, pass->flags);
  }
  end_passes(cut, open, TRACE_NONE);
}

/* Attachments. One that is not known here may be about any kernel, and is left out. */

static void copy_attachment(const Cut *cut, const char *from, const char *to) {
  g_autoptr(GBytes) data = trace_get_attachment(cut->from, from);
  trace_set_attachment(cut->to, to, data);
}

/* TRACE_NONE for a step outside the part. */
static guint32 new_step(const Cut *cut, guint32 step) {
  return step >= cut->part->first_step && step < cut->part->end_step
             ? step - cut->part->first_step + 1
             : TRACE_NONE;
}

static void copy_view(const Cut *cut) {
  g_autoptr(GBytes) bytes = trace_get_attachment(cut->from, "view");
  if (bytes == NULL)
    return;
  g_autoptr(GVariant) old =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  g_autoptr(GVariantDict) view = g_variant_dict_new(old);
  guint32 step = 0;
  g_variant_dict_lookup(view, "step", "u", &step);
  g_variant_dict_insert(view, "step", "u",
                        new_step(cut, step) != TRACE_NONE ? new_step(cut, step) : 0);
  g_autoptr(GVariantIter) all = NULL;
  GVariantBuilder kept = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(us)"));
  g_variant_lookup(old, "bookmarks", "a(us)", &all);
  for (const char *note; all != NULL && g_variant_iter_next(all, "(u&s)", &step, &note);)
    if (new_step(cut, step) != TRACE_NONE)
      g_variant_builder_add(&kept, "(us)", new_step(cut, step), note);
  g_variant_dict_insert_value(view, "bookmarks", g_variant_builder_end(&kept));
  g_autoptr(GVariant) new = g_variant_ref_sink(g_variant_dict_end(view));
  g_autoptr(GBytes) data = g_variant_get_data_as_bytes(new);
  trace_set_attachment(cut->to, "view", data);
}

/* Whether the span is of the part. If so, its subject becomes that in the cut. */
static gboolean adopt_span(const Cut *cut, ProfileSpan *span) {
  const TracePart *part = cut->part;
  guint32 subject = span->subject;
  switch (span->kind) {
  case SPAN_KERNEL:
  case SPAN_UNTIMED:
    return subject == trace_group(cut->from, part->group)->kernel;
  case SPAN_GROUP:
    span->subject = 0;
    return subject == part->group;
  case SPAN_PASS:
    span->subject -= part->first_pass;
    return subject >= part->first_pass && subject < part->end_pass;
  default:
    return FALSE;
  }
}

static void copy_buffer(ProfileBuilder *builder, const ProfileBuffer *buffer, const IdMap *spans) {
  guint32 number = TRACE_NONE;
  for (guint32 i = 0; i < buffer->n_uses; i++) {
    guint32 span = id_map_get(spans, buffer->uses[i].span);
    if (span != TRACE_NONE && number == TRACE_NONE)
      number = profile_add_buffer(builder, buffer);
    profile_add_use(builder, number, span, buffer->uses[i].flags);
  }
}

static void copy_profile(const Cut *cut) {
  g_autoptr(Profile) whole = profile_of(cut->from);
  if (!whole->is_measured)
    return;
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  g_autoptr(IdMap) spans = id_map_new();
  for (guint32 i = 0; i < whole->n_spans; i++) {
    ProfileSpan span = whole->spans[i];
    const ProfileTrack *track = &whole->tracks[span.track];
    if (adopt_span(cut, &span))
      id_map_set(spans, i,
                 profile_add_span(builder, profile_add_track(builder, track->name, track->is_host),
                                  &span));
  }
  for (guint32 i = 0; i < whole->n_buffers; i++)
    copy_buffer(builder, &whole->buffers[i], spans);
  g_autoptr(Profile) profile = profile_builder_finish(builder);
  profile_attach(profile, cut->to);
}

static void copy_attachments(const Cut *cut) {
  g_autofree char *code =
      g_strdup_printf("code/%u", trace_group(cut->from, cut->part->group)->kernel);
  g_autofree char *origin = g_strdup_printf(TRACE_GROUP_ORIGIN "%u", cut->part->group);
  g_autofree char *folder = g_strconcat(trace_producer(cut->from), "/folder", NULL);
  copy_attachment(cut, code, code);
  copy_attachment(cut, origin, TRACE_GROUP_ORIGIN "0");
  copy_attachment(cut, folder, folder);
  if (cut->part->end_pass == trace_n_passes(cut->from))
    copy_attachment(cut, TRACE_INCOMPLETE, TRACE_INCOMPLETE);
  copy_view(cut);
  copy_profile(cut);
  verdict_carry(cut->from, cut->to, cut->part->first_pass, cut->ids);
}

Trace *trace_cut(Trace *trace, const TracePart *part) {
  guint32 n_ids = trace_n_nodes(trace);
  g_autofree TraceId *ids = memset(g_new(TraceId, n_ids + 1), 0xff, (n_ids + 1) * sizeof(TraceId));
  g_autoptr(IdMap) rules = id_map_new();
  Cut cut = {trace, trace_new(trace_producer(trace)), part, ids, n_ids, rules};
  mark_nodes(&cut);
  copy_nodes(&cut);
  copy_passes(&cut);
  if (part->end_pass == trace_n_passes(trace))
    trace_set_failure(cut.to, trace_failure(trace));
  trace_finish(cut.to);
  copy_attachments(&cut);
  return cut.to;
}
