#include "core/trace/verdict.h"

#include <string.h>

/* The fingerprint, then the fields of TraceVerdict, VerdictEntry and EntryValue in order. */
#define VERDICT_TYPE "(tsssua(uuusa(us)))"

enum { MAX_ENTRIES = 500, MAX_VALUES = 200, MAX_TEXT_BYTES = 4000, MAX_VALUE_BYTES = 200 };
/* More than the limits above allow. */
enum { MAX_VERDICT_BYTES = 32 << 20 };

/* Building */

static char *copy_start(const char *text, gsize most) {
  text = text != NULL ? text : "";
  if (strnlen(text, most + 1) <= most)
    return g_utf8_make_valid(text, -1);
  const char *end = text;
  g_utf8_validate_len(text, most - strlen("…"), &end);
  return g_strdup_printf("%.*s…", (int)(end - text), text);
}

static void value_clear(gpointer value) {
  g_free(((EntryValue *)value)->text);
}

static void entry_free(gpointer data) {
  VerdictEntry *entry = data;
  g_free(entry->evidence);
  g_array_unref(entry->values);
  g_free(entry);
}

TraceVerdict *verdict_new(const char *word, const char *meaning, const char *details,
                          guint32 group) {
  TraceVerdict verdict = {g_strdup(word), copy_start(meaning, MAX_TEXT_BYTES),
                          copy_start(details, MAX_TEXT_BYTES), group,
                          g_ptr_array_new_with_free_func(entry_free)};
  return g_memdup2(&verdict, sizeof verdict);
}

void verdict_free(TraceVerdict *verdict) {
  g_free(verdict->word);
  g_free(verdict->meaning);
  g_free(verdict->details);
  g_ptr_array_unref(verdict->entries);
  g_free(verdict);
}

VerdictEntry *verdict_add_entry(TraceVerdict *verdict, EntryKind kind, guint32 pass, guint32 step,
                                const char *evidence) {
  if (verdict->entries->len == MAX_ENTRIES)
    return NULL;
  VerdictEntry *entry = g_new(VerdictEntry, 1);
  *entry = (VerdictEntry){kind, pass, step, copy_start(evidence, MAX_TEXT_BYTES),
                          g_array_new(FALSE, FALSE, sizeof(EntryValue))};
  g_array_set_clear_func(entry->values, value_clear);
  g_ptr_array_add(verdict->entries, entry);
  return entry;
}

void verdict_entry_add_value(VerdictEntry *entry, TraceId node, const char *text) {
  if (entry->values->len < MAX_VALUES)
    g_array_append_vals(entry->values, &(EntryValue){node, copy_start(text, MAX_VALUE_BYTES)}, 1);
}

/* The fingerprint. It guards against accidents; whoever writes a file can write any verdict. */

static guint64 mix(guint64 hash, guint32 number) {
  hash = (hash ^ number) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

/* A file may give a million nodes one long argument, so only the start of a text counts. */
static guint64 mix_text(guint64 hash, const char *text) {
  enum { COUNTED_BYTES = 256 };
  for (guint i = 0; text != NULL && i < COUNTED_BYTES && text[i] != '\0'; i++)
    hash = mix(hash, (guchar)text[i]);
  return mix(hash, 0);
}

static guint64 mix_node(guint64 hash, const TraceNode *node) {
  hash = mix_text(mix_text(mix_text(hash, node->op), node->dtype), node->arg);
  for (guint32 i = 0; i < node->n_src; i++)
    hash = mix(hash, node->src[i]);
  return mix(hash, node->n_src);
}

/* The outputs of passes, and so the last nodes, may be made anew by each reader's replay. */
static guint64 fingerprint(const Trace *trace) {
  guint64 hash = mix_text(0, trace_producer(trace));
  TraceId end = 0;
  for (guint32 i = 0; i < trace_n_rules(trace); i++)
    hash = mix(mix_text(hash, trace_rule(trace, i)->name), trace_rule(trace, i)->promise);
  for (guint32 i = 0; i < trace_n_passes(trace); i++) {
    const TracePass *pass = trace_pass(trace, i);
    hash = mix(mix(mix(mix_text(hash, pass->name), pass->group), pass->order), pass->input);
    end = MAX(end, pass->input + 1);
  }
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    hash = mix(mix(mix(mix(hash, firing->pass), firing->rule), firing->before), firing->after);
    end = MAX(end, MAX(firing->before, firing->after) + 1);
  }
  for (TraceId id = 0; id < end; id++)
    hash = mix_node(hash, trace_node(trace, id));
  return hash;
}

/* The attachment */

static GVariant *entry_variant(const VerdictEntry *entry) {
  GVariantBuilder values = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(us)"));
  for (guint i = 0; i < entry->values->len; i++) {
    const EntryValue *value = &g_array_index(entry->values, EntryValue, i);
    g_variant_builder_add(&values, "(us)", value->node, value->text);
  }
  return g_variant_new("(uuusa(us))", entry->kind, entry->pass, entry->step, entry->evidence,
                       &values);
}

GBytes *verdict_encode(const TraceVerdict *verdict, const Trace *trace) {
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(uuusa(us))"));
  for (guint i = 0; i < verdict->entries->len; i++)
    g_variant_builder_add_value(&entries, entry_variant(verdict->entries->pdata[i]));
  g_autoptr(GVariant) variant = g_variant_ref_sink(
      g_variant_new(VERDICT_TYPE, fingerprint(trace), verdict->word, verdict->meaning,
                    verdict->details, verdict->group, &entries));
  return g_variant_get_data_as_bytes(variant);
}

static gboolean read_entry(TraceVerdict *verdict, const Trace *trace, GVariant *entries, gsize at) {
  guint32 kind = 0, pass = 0, step = 0, node = 0;
  const char *text = NULL;
  g_autoptr(GVariantIter) values = NULL;
  g_variant_get_child(entries, at, "(uuu&sa(us))", &kind, &pass, &step, &text, &values);
  if (kind >= N_ENTRY_KINDS || pass >= trace_n_passes(trace) || step > trace_n_steps(trace) ||
      (step > 0 && trace_firing(trace, step)->pass != pass))
    return FALSE;
  VerdictEntry *entry = verdict_add_entry(verdict, kind, pass, step, text);
  if (entry == NULL || g_variant_iter_n_children(values) > MAX_VALUES)
    return FALSE;
  while (g_variant_iter_next(values, "(u&s)", &node, &text))
    if (node < trace_n_nodes(trace))
      verdict_entry_add_value(entry, node, text);
  return TRUE;
}

/* A word must not say that all is well beside an entry that says otherwise. */
static gboolean is_consistent(const TraceVerdict *verdict) {
  static const char *const words[] = {"clean", "wrong", "partial", "backend", "inconclusive", NULL};
  gboolean is_wrong = g_str_equal(verdict->word, "wrong");
  for (guint i = 0; i < verdict->entries->len; i++) {
    const VerdictEntry *entry = verdict->entries->pdata[i];
    if ((entry->kind == ENTRY_WRONG && !is_wrong) ||
        (entry->kind == ENTRY_UNJUDGED && g_str_equal(verdict->word, "clean")))
      return FALSE;
  }
  return g_strv_contains(words, verdict->word) &&
         is_wrong == (verdict_first_wrong(verdict) != NULL);
}

TraceVerdict *trace_verdict(Trace *trace) {
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, TRACE_VERDICT);
  if (bytes == NULL || g_bytes_get_size(bytes) > MAX_VERDICT_BYTES)
    return NULL;
  g_autoptr(GVariant) variant =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(VERDICT_TYPE), bytes, FALSE));
  if (!g_variant_is_normal_form(variant))
    return NULL;
  guint64 about = 0;
  guint32 group = 0;
  const char *word = NULL, *meaning = NULL, *details = NULL;
  g_autoptr(GVariant) entries = NULL;
  g_variant_get(variant, "(t&s&s&su@a(uuusa(us)))", &about, &word, &meaning, &details, &group,
                &entries);
  if (about != fingerprint(trace) || (group != TRACE_NONE && group >= trace_n_groups(trace)))
    return NULL;
  g_autoptr(TraceVerdict) verdict = verdict_new(word, meaning, details, group);
  for (gsize i = 0; i < g_variant_n_children(entries); i++)
    if (!read_entry(verdict, trace, entries, i))
      return NULL;
  return is_consistent(verdict) ? g_steal_pointer(&verdict) : NULL;
}

/* Cutting */

static void carry_entry(TraceVerdict *verdict, const VerdictEntry *old, guint32 first_pass,
                        guint32 steps_before, const TraceId *ids) {
  VerdictEntry *entry =
      verdict_add_entry(verdict, old->kind, old->pass - first_pass,
                        old->step > 0 ? old->step - steps_before : 0, old->evidence);
  for (guint i = 0; i < old->values->len; i++) {
    const EntryValue *value = &g_array_index(old->values, EntryValue, i);
    verdict_entry_add_value(entry, ids[value->node], value->text);
  }
}

/* A verdict on more than the cut's group says nothing of the cut but what is wrong in it. */
void verdict_carry(Trace *whole, Trace *cut, guint32 first_pass, const TraceId *ids) {
  g_autoptr(TraceVerdict) old = trace_verdict(whole);
  if (old == NULL || trace_n_passes(cut) == 0)
    return;
  const TracePass *first = trace_pass(whole, first_pass);
  gboolean is_its_own = old->group == first->group;
  g_autoptr(TraceVerdict) new = is_its_own
                                    ? verdict_new(old->word, old->meaning, old->details, TRACE_NONE)
                                    : verdict_new("wrong", "", "", TRACE_NONE);
  for (guint i = 0; i < old->entries->len; i++) {
    const VerdictEntry *entry = old->entries->pdata[i];
    if (entry->pass >= first_pass && entry->pass - first_pass < trace_n_passes(cut))
      carry_entry(new, entry, first_pass, first->first_step - 1, ids);
  }
  g_autoptr(GBytes) bytes = is_consistent(new) ? verdict_encode(new, cut) : NULL;
  trace_set_attachment(cut, TRACE_VERDICT, bytes);
}

/* Reading */

const VerdictEntry *verdict_first_wrong(const TraceVerdict *verdict) {
  const VerdictEntry *first = verdict->entries->len > 0 ? verdict->entries->pdata[0] : NULL;
  return first != NULL && first->kind == ENTRY_WRONG ? first : NULL;
}

static void append_meaning(GString *text, const TraceVerdict *verdict) {
  const char *meaning = *verdict->meaning != '\0' ? verdict->meaning : verdict->word;
  g_string_append_printf(text, "%c%.*s", g_ascii_toupper(*meaning), (int)strcspn(meaning + 1, "."),
                         meaning + 1);
  const GPtrArray *entries = verdict->entries;
  if (entries->len > 0 && ((VerdictEntry *)entries->pdata[entries->len - 1])->kind == ENTRY_SUSPECT)
    g_string_append(text, ". Some rules are suspect");
}

char *verdict_headline(const TraceVerdict *verdict, const Trace *trace) {
  const VerdictEntry *first = verdict_first_wrong(verdict);
  GString *text = g_string_new(NULL);
  if (verdict->group != TRACE_NONE)
    g_string_printf(text, "In %s alone: ", trace_group(trace, verdict->group)->name);
  if (first == NULL)
    append_meaning(text, verdict);
  else if (first->step > 0)
    g_string_append_printf(text, "%s changed a value at step %u",
                           trace_rule(trace, trace_firing(trace, first->step)->rule)->name,
                           first->step);
  else
    g_string_append_printf(text, "A value changed with no firing, on the way into pass %s",
                           trace_pass(trace, first->pass)->name);
  return g_string_free(text, FALSE);
}

guint32 verdict_entry_step(const VerdictEntry *entry, const Trace *trace) {
  const TracePass *pass = trace_pass(trace, entry->pass);
  return entry->step > 0 ? entry->step : MIN(pass->first_step, pass->end_step - 1);
}

guint32 trace_wrong_step(Trace *trace, guint32 otherwise) {
  g_autoptr(TraceVerdict) verdict = trace_verdict(trace);
  const VerdictEntry *first = verdict != NULL ? verdict_first_wrong(verdict) : NULL;
  return first != NULL ? verdict_entry_step(first, trace) : otherwise;
}
