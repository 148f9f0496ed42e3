/* A pickle may give an op only as its number, in an enum that often changes. If the
 * trace's evidence fits some known numberings as they are, those propose the names. Otherwise it is
 * aligned with each by edit distance, and every alignment near the best proposes its own.
 *
 * A wrong name is worse than none, so a number with two candidates is shown as a number. */
#include "core/tinygrad/names/names.h"

/* An alignment's cost is how many ops it must suppose were added or removed. When no known
 * numbering fits as it is, those within SLACK of the best have a say too; past MAX_EDITS, a good
 * alignment is taken for chance. */
enum { SLACK = 1, MAX_EDITS = 12, FAR = 1 << 20 };
enum { MAX_DOUBTS_LISTED = 8 };

static const char NEW_OP[] = "an op that is new";

/* Ops that changed their name and not their meaning. */
static const char *const RENAMED[][2] = {
    {"RECIP", "RECIPROCAL"}, {"CAT", "VCAT"},      {"VECTORIZE", "STACK"},
    {"IDIV", "CDIV"},        {"MOD", "CMOD"},      {"BUFFERIZE", "STAGE"},
    {"ENDRANGE", "END"},     {"MULTI", "UNSHARD"}, {"BUFFER_VIEW", "SLICE"},
};

/* What one number may be. */
typedef struct {
  GPtrArray *candidates;
  guint32 best_days; /* how long the likeliest numbering lasted */
  char *numeral;     /* set once the number has been shown in place of a name */
} Meaning;

struct EnumNames {
  Meaning meanings[N_ENUM_KINDS][MAX_OP_NUMBER + 1];
  GStringChunk *texts;
};

static EnumNames *enum_names_new(void) {
  EnumNames *names = g_new0(EnumNames, 1);
  names->texts = g_string_chunk_new(1024);
  for (EnumKind kind = 0; kind < N_ENUM_KINDS; kind++)
    for (guint i = 0; i <= MAX_OP_NUMBER; i++)
      names->meanings[kind][i].candidates = g_ptr_array_new();
  return names;
}

void enum_names_free(EnumNames *names) {
  for (EnumKind kind = 0; kind < N_ENUM_KINDS; kind++)
    for (guint i = 0; i <= MAX_OP_NUMBER; i++)
      g_ptr_array_unref(names->meanings[kind][i].candidates);
  g_string_chunk_free(names->texts);
  g_free(names);
}

static const char *newest_spelling(const char *name) {
  for (guint i = 0; i < G_N_ELEMENTS(RENAMED); i++)
    if (g_str_equal(name, RENAMED[i][0]))
      return RENAMED[i][1];
  return name;
}

static gboolean same_member(gconstpointer a, gconstpointer b) {
  return g_str_equal(newest_spelling(a), newest_spelling(b));
}

/* Of two spellings of one op, that of the numbering that lasted longer is kept. */
static void propose(EnumNames *names, EnumKind kind, guint number, const char *name, guint32 days) {
  Meaning *meaning = &names->meanings[kind][number];
  char *kept = g_string_chunk_insert_const(names->texts, name);
  guint position;
  if (!g_ptr_array_find_with_equal_func(meaning->candidates, name, same_member, &position))
    g_ptr_array_add(meaning->candidates, kept);
  else if (days > meaning->best_days)
    meaning->candidates->pdata[position] = kept;
  meaning->best_days = MAX(meaning->best_days, days);
}

static void propose_all(EnumNames *names, EnumKind kind, const GPtrArray *members) {
  for (guint i = 0; i < MIN(members->len, MAX_OP_NUMBER); i++)
    propose(names, kind, i + 1, members->pdata[i], 0);
}

/* Alignment: the edit distance between the trace's numbers and one numbering's names. */

typedef struct {
  Evidence *evidence;
  const Numbering *numbering;
  guint n_numbers, n_names;
  /* The least cost of aligning the first i numbers with the first j names, and of the rest. */
  guint32 *head, *tail;
} Alignment;

static guint32 *cell(const Alignment *alignment, guint32 *costs, guint i, guint j) {
  return &costs[i * (alignment->n_names + 1) + j];
}

static guint32 match_cost(const Alignment *alignment, guint i, guint j) {
  const char *name = alignment->numbering->names->pdata[j];
  return evidence_allows(alignment->evidence, i + 1, name) ? 0 : FAR;
}

static guint32 least(guint32 match, guint32 added, guint32 removed) {
  return MIN(match, MIN(added, removed) + 1);
}

static Alignment align(Evidence *evidence, const Numbering *numbering) {
  guint n = evidence_highest_number(evidence), m = numbering->names->len;
  gsize cells = (gsize)(n + 1) * (m + 1);
  Alignment a = {evidence, numbering, n, m, g_new(guint32, cells), g_new(guint32, cells)};
  for (guint i = 0; i <= n; i++)
    for (guint j = 0; j <= m; j++)
      *cell(&a, a.head, i, j) =
          i == 0 || j == 0 ? i + j
                           : least(*cell(&a, a.head, i - 1, j - 1) + match_cost(&a, i - 1, j - 1),
                                   *cell(&a, a.head, i - 1, j), *cell(&a, a.head, i, j - 1));
  /* Names past the highest number seen cost nothing. */
  for (guint i = n + 1; i-- > 0;)
    for (guint j = m + 1; j-- > 0;)
      *cell(&a, a.tail, i, j) =
          i == n || j == m ? n - i
                           : least(*cell(&a, a.tail, i + 1, j + 1) + match_cost(&a, i, j),
                                   *cell(&a, a.tail, i + 1, j), *cell(&a, a.tail, i, j + 1));
  return a;
}

static void alignment_clear(gpointer alignment) {
  g_free(((Alignment *)alignment)->head);
  g_free(((Alignment *)alignment)->tail);
}

/* Proposes what each number is in any alignment that costs at most `limit`. */
static void propose_aligned(EnumNames *names, const Alignment *a, guint32 limit) {
  guint32 days = a->numbering->last_day - a->numbering->first_day;
  for (guint i = 0; i < a->n_numbers; i++) {
    for (guint j = 0; j <= a->n_names; j++) {
      guint32 head = *cell(a, a->head, i, j);
      if (head + 1 + *cell(a, a->tail, i + 1, j) <= limit)
        propose(names, ENUM_OPS, i + 1, NEW_OP, 0);
      if (j < a->n_names && head + *cell(a, a->tail, i + 1, j + 1) + match_cost(a, i, j) <= limit)
        propose(names, ENUM_OPS, i + 1, a->numbering->names->pdata[j], days);
    }
  }
}

static gboolean fits_as_it_is(Evidence *evidence, const GPtrArray *members) {
  for (guint number = 1; number <= evidence_highest_number(evidence); number++)
    if (number > members->len || !evidence_allows(evidence, number, members->pdata[number - 1]))
      return FALSE;
  return TRUE;
}

static void infer_unknown_numbering(EnumNames *names, Evidence *evidence, const GArray *known) {
  g_autoptr(GArray) alignments = g_array_new(FALSE, FALSE, sizeof(Alignment));
  g_array_set_clear_func(alignments, alignment_clear);
  guint32 best = FAR;
  for (guint i = 0; i < known->len; i++) {
    Alignment alignment = align(evidence, &g_array_index(known, Numbering, i));
    best = MIN(best, alignment.tail[0]);
    g_array_append_val(alignments, alignment);
  }
  for (guint i = 0; i < alignments->len && best <= MAX_EDITS; i++)
    propose_aligned(names, &g_array_index(alignments, Alignment, i), best + SLACK);
  for (guint number = 1; number <= evidence_highest_number(evidence); number++) {
    const char *name = evidence_unmistakable_name(evidence, number);
    if (name != NULL) {
      g_ptr_array_set_size(names->meanings[ENUM_OPS][number].candidates, 0);
      propose(names, ENUM_OPS, number, name, 0);
    }
  }
}

/* The other enums are as they were while the ops had this numbering. */
static void propose_contemporaries(EnumNames *names, EnumKind kind, const Numbering *ops) {
  g_autoptr(GArray) history = enum_history(kind);
  for (guint i = 0; i < history->len; i++) {
    const Numbering *other = &g_array_index(history, Numbering, i);
    if (other->first_day <= ops->last_day &&
        (other->last_day >= ops->first_day || i + 1 == history->len))
      propose_all(names, kind, other->names);
  }
}

static void propose_numbering(EnumNames *names, const Numbering *ops) {
  for (guint i = 0; i < ops->names->len; i++)
    propose(names, ENUM_OPS, i + 1, ops->names->pdata[i], ops->last_day - ops->first_day);
  propose_contemporaries(names, ENUM_AXIS_TYPE, ops);
  propose_contemporaries(names, ENUM_ADDRESS_SPACE, ops);
}

/* The first address spaces have never moved. */
static void propose_first_address_spaces(EnumNames *names) {
  g_autoptr(GArray) history = enum_history(ENUM_ADDRESS_SPACE);
  propose_all(names, ENUM_ADDRESS_SPACE, g_array_index(history, Numbering, 0).names);
}

EnumNames *enum_names_infer(Evidence *evidence, const GArray *known) {
  EnumNames *names = enum_names_new();
  if (evidence_highest_number(evidence) == 0)
    return names;
  gboolean recognized = FALSE;
  for (guint i = 0; i < known->len; i++) {
    const Numbering *numbering = &g_array_index(known, Numbering, i);
    if (fits_as_it_is(evidence, numbering->names)) {
      propose_numbering(names, numbering);
      recognized = TRUE;
    }
  }
  if (!recognized)
    infer_unknown_numbering(names, evidence, known);
  propose_first_address_spaces(names);
  return names;
}

EnumNames *enum_names_adopt(Evidence *evidence, GPtrArray *const *members) {
  if (!fits_as_it_is(evidence, members[ENUM_OPS]))
    return NULL;
  EnumNames *names = enum_names_new();
  for (EnumKind kind = 0; kind < N_ENUM_KINDS; kind++)
    propose_all(names, kind, members[kind]);
  return names;
}

/* Asking */

static Meaning *meaning_of(EnumNames *names, PyValue member) {
  PyValue number = py_arg(member, 0);
  for (EnumKind kind = 0; kind < N_ENUM_KINDS && number.kind == PY_INT; kind++)
    if (py_is_a(member, enum_class_name(kind)) && (guint64)number.integer <= MAX_OP_NUMBER)
      return &names->meanings[kind][number.integer];
  return NULL;
}

const char *enum_name(EnumNames *names, PyValue member) {
  const Meaning *meaning = meaning_of(names, member);
  if (meaning == NULL)
    return py_arg(member, 0).length <= MAX_OP_NUMBER ? py_string(py_arg(member, 0)) : NULL;
  gboolean settled =
      meaning->candidates->len == 1 && !g_str_equal(*meaning->candidates->pdata, NEW_OP);
  return settled ? *meaning->candidates->pdata : NULL;
}

const char *enum_op_name(EnumNames *names, PyValue member) {
  const char *name = enum_name(names, member);
  PyValue number = py_arg(member, 0);
  if (name != NULL || number.kind != PY_INT)
    return name != NULL ? name : "OP_UNKNOWN";
  g_autofree char *text = g_strdup_printf("OP_%" G_GINT64_FORMAT, number.integer);
  Meaning *meaning = meaning_of(names, member);
  Meaning *shown = meaning != NULL ? meaning : &names->meanings[ENUM_OPS][0];
  return shown->numeral = g_string_chunk_insert_const(names->texts, text);
}

static void append_doubt(GString *out, const Meaning *meaning) {
  g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "", meaning->numeral);
  for (guint i = 0; i < meaning->candidates->len; i++)
    g_string_append_printf(out, "%s%s", i == 0 ? " (" : " or ",
                           (char *)meaning->candidates->pdata[i]);
  g_string_append(out, meaning->candidates->len > 0 ? ")" : "");
}

char *enum_names_doubts(const EnumNames *names) {
  g_autoptr(GString) out = g_string_new(NULL);
  guint count = 0;
  for (guint i = 0; i <= MAX_OP_NUMBER; i++)
    if (names->meanings[ENUM_OPS][i].numeral != NULL && ++count <= MAX_DOUBTS_LISTED)
      append_doubt(out, &names->meanings[ENUM_OPS][i]);
  if (count > MAX_DOUBTS_LISTED)
    g_string_append_printf(out, " and %u more", count - MAX_DOUBTS_LISTED);
  return count == 0 ? NULL : g_strdup(out->str);
}
