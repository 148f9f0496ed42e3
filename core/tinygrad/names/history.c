#include "core/tinygrad/names/history.h"

/* One change to an enum, as words: `-NAME` removes a member, `NAME` adds one, and a number says
 * which value the next one added takes. */
typedef struct {
  guint year, month, day;
  const char *edits;
} Revision;

static const Revision OPS[] = {
    {2025, 8, 19,
     "NOOP SINK UNIQUE DEVICE KERNEL PRECAST REWRITE_ERROR CHILD CHILDREN COPY "
     "BUFFER BUFFER_VIEW MSELECT MSTACK BUFFERIZE CONTIGUOUS CONTIGUOUS_BACKWARD "
     "DETACH FUSE BLOCK BLOCKSTART BLOCKEND BLOCKFINAL RESHAPE PERMUTE EXPAND "
     "PAD SHRINK FLIP MULTI VIEW VALID DEFINE_GLOBAL DEFINE_LOCAL DEFINE_REG "
     "DEFINE_VAR BIND SPECIAL REDUCE_AXIS REDUCE ALLREDUCE UNROLL CONTRACT GEP "
     "VECTORIZE CAT PTRCAT CAST BITCAST EXP2 LOG2 SIN SQRT RECIP NEG TRUNC LOAD "
     "STORE ASSIGN WMMA INDEX ADD MUL SHL SHR IDIV MAX MOD CMPLT CMPNE CMPEQ XOR "
     "OR AND THREEFRY SUB FDIV POW WHERE MULACC BARRIER RANGE IF ENDRANGE ENDIF "
     "VCONST CONST CUSTOM CUSTOMI"},
    {2025, 9, 11, "20 REALIZE"},
    {2025, 10, 3, "16 SUBSTITUTE"},
    {2025, 10, 5, "8 SENTINEL"},
    {2025, 10, 8, "-VIEW -VALID"},
    {2025, 10, 8, "-CHILD -CHILDREN -REALIZE"},
    {2025, 10, 20, "9 AFTER"},
    {2025, 10, 21, "-ENDRANGE 83 END"},
    {2025, 10, 21, "-SUBSTITUTE"},
    {2025, 10, 21, "-BLOCK -BLOCKSTART -BLOCKEND -BLOCKFINAL"},
    {2025, 10, 23, "10 GROUP"},
    {2025, 10, 27, "-RECIP 49 RECIPROCAL"},
    {2025, 11, 2, "-FUSE"},
    {2025, 11, 6,
     "-NOOP -SINK -UNIQUE -DEVICE -KERNEL -PRECAST -REWRITE_ERROR -SENTINEL "
     "-AFTER -GROUP -COPY -BUFFER -BUFFER_VIEW -MSELECT -MSTACK -BUFFERIZE "
     "-CONTIGUOUS -CONTIGUOUS_BACKWARD -DETACH -RESHAPE -PERMUTE -EXPAND -PAD "
     "-SHRINK -FLIP -MULTI -REDUCE_AXIS -REDUCE -ALLREDUCE -UNROLL -CONTRACT "
     "-CAT -PTRCAT -LOAD -STORE -ASSIGN -WMMA -INDEX 7 NOOP SINK PRECAST AFTER "
     "GROUP 14 INDEX LOAD STORE WMMA 55 UNIQUE DEVICE KERNEL ASSIGN BUFFERIZE "
     "COPY BUFFER BUFFER_VIEW MSELECT MSTACK CONTIGUOUS CONTIGUOUS_BACKWARD "
     "DETACH RESHAPE PERMUTE EXPAND PAD SHRINK FLIP MULTI REDUCE_AXIS REDUCE "
     "ALLREDUCE REWRITE_ERROR SENTINEL UNROLL CONTRACT CAT PTRCAT"},
    {2025, 11, 18, "78 REDUCE_BACKWARD"},
    {2025, 11, 18, "-REDUCE_BACKWARD"},
    {2025, 11, 21, "-PRECAST"},
    {2025, 11, 22, "-SENTINEL"},
    {2025, 11, 22,
     "-DEFINE_LOCAL -DEFINE_REG -CONTIGUOUS -CONTIGUOUS_BACKWARD -DETACH "
     "-REWRITE_ERROR 5 DEFINE_LOCAL DEFINE_REG 8 REWRITE_ERROR 59 CONTIGUOUS "
     "CONTIGUOUS_BACKWARD DETACH"},
    {2025, 11, 30, "68 ENCDEC"},
    {2025, 12, 3, "59 LUNIQUE"},
    {2025, 12, 16, "59 CUSTOM_KERNEL"},
    {2025, 12, 22, "9 PROGRAM LINEAR SOURCE BINARY"},
    {2025, 12, 22, "-PROGRAM -LINEAR -SOURCE -BINARY"},
    {2025, 12, 22, "9 PROGRAM LINEAR SOURCE"},
    {2025, 12, 23, "12 BINARY"},
    {2026, 1, 30, "9 PARAM CALL"},
    {2026, 2, 2, "-DEFINE_GLOBAL"},
    {2026, 2, 7, "-KERNEL"},
    {2026, 2, 8, "-CUSTOM_KERNEL"},
    {2026, 2, 13, "60 INS"},
    {2026, 3, 6, "-CAT 87 VCAT"},
    {2026, 3, 9, "-ENCDEC 74 CUSTOM_FUNCTION"},
    {2026, 3, 16, "19 TUPLE GETTUPLE"},
    {2026, 3, 16, "-ASSIGN"},
    {2026, 3, 21, "25 SHAPED_WMMA"},
    {2026, 4, 9, "17 BEAM"},
    {2026, 4, 16, "9 FUNCTION"},
    {2026, 4, 21, "-BEAM"},
    {2026, 4, 23, "-VECTORIZE 19 STACK"},
    {2026, 4, 29, "-REDUCE_AXIS"},
    {2026, 5, 5, "53 FLOORDIV FLOORMOD"},
    {2026, 5, 7, "-IDIV -MOD 40 CDIV 42 CMOD"},
    {2026, 5, 10, "-BUFFERIZE 73 STAGE"},
    {2026, 5, 11, "11 PATCH 63 WAIT"},
    {2026, 5, 19, "-PATCH 22 GETADDR"},
    {2026, 5, 19, "-VCONST"},
    {2026, 5, 26, "-BUFFER_VIEW 77 SLICE"},
    {2026, 6, 9, "-BUFFER -SHRINK 6 BUFFER 25 SHRINK"},
    {2026, 6, 18, "-DEFINE_VAR"},
    {2026, 6, 19, "-DEFINE_LOCAL -DEFINE_REG"},
    {2026, 6, 26, "-UNIQUE -LUNIQUE"},
    {2026, 6, 26, "-VCAT -PTRCAT"},
    {2026, 7, 1, "-DEVICE"},
    {2026, 7, 4, "-GEP"},
    {2026, 7, 5, "-UNROLL -CONTRACT"},
    {2026, 7, 6, "-SHAPED_WMMA"},
    {2026, 7, 9, "82 PYLITERAL"},
    {2026, 7, 21, "57 LOOP"},
    {2026, 7, 21, "-LOOP"},
    {2026, 7, 28, "-MULTI 79 UNSHARD"},
    {2026, 8, 11, "-SLICE"},
    {2026, 8, 13, "-BIND"},
};

static const Revision AXIS_TYPES[] = {
    {2025, 8, 19, "GLOBAL LOCAL LOOP GROUP_REDUCE REDUCE UPCAST UNROLL"},
    {2025, 9, 5, "2 WARP"},
    {2025, 9, 6, "9 THREAD"},
    {2025, 11, 14, "10 OUTER"},
    {2025, 11, 19, "11 PLACEHOLDER"},
    {2025, 11, 19, "-PLACEHOLDER"},
    {2025, 11, 26, "11 PLACEHOLDER"},
    {2026, 2, 18, "-OUTER"},
    {2026, 7, 28, "1 DEVICE"},
    {2026, 7, 29, "12 STRONGLOOP"},
    {2026, 7, 29, "-LOOP -STRONGLOOP 5 WEAK 12 LOOP"},
};

static const Revision ADDRESS_SPACES[] = {
    {2025, 9, 21, "GLOBAL LOCAL REG"},
    {2026, 6, 1, "4 ANON"},
    {2026, 6, 6, "-ANON"},
    {2026, 6, 12, "4 ALU"},
};

/* The newest numbering has no end yet; this weighs it like one that lasted a while. */
enum { DAYS_OF_NEWEST = 90 };

static guint32 day_of(const Revision *revision) {
  GDate date;
  g_date_clear(&date, 1);
  g_date_set_dmy(&date, revision->day, revision->month, revision->year);
  return g_date_get_julian(&date);
}

static void apply_edits(GPtrArray *names, const char *edits) {
  g_auto(GStrv) words = g_strsplit(edits, " ", -1);
  guint position = 0;
  for (char **word = words; *word != NULL; word++) {
    if (g_ascii_isdigit(**word))
      position = (guint)g_ascii_strtoull(*word, NULL, 10) - 1;
    else if (**word != '-')
      g_ptr_array_insert(names, (gint)position++, g_strdup(*word));
    else if (g_ptr_array_find_with_equal_func(names, *word + 1, g_str_equal, &position))
      g_ptr_array_remove_index(names, position);
  }
}

static gpointer copy_name(gconstpointer name, gpointer unused) {
  return g_strdup(name);
}

static void numbering_clear(gpointer numbering) {
  g_ptr_array_unref(((Numbering *)numbering)->names);
}

static GArray *unfold(const Revision *revisions, guint count) {
  GArray *history = g_array_new(FALSE, FALSE, sizeof(Numbering));
  g_array_set_clear_func(history, numbering_clear);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < count; i++) {
    apply_edits(names, revisions[i].edits);
    guint32 first_day = day_of(&revisions[i]);
    Numbering numbering = {g_ptr_array_copy(names, copy_name, NULL), first_day,
                           i + 1 < count ? day_of(&revisions[i + 1]) : first_day + DAYS_OF_NEWEST};
    g_array_append_val(history, numbering);
  }
  return history;
}

GArray *enum_history(EnumKind kind) {
  if (kind == ENUM_OPS)
    return unfold(OPS, G_N_ELEMENTS(OPS));
  if (kind == ENUM_AXIS_TYPE)
    return unfold(AXIS_TYPES, G_N_ELEMENTS(AXIS_TYPES));
  return unfold(ADDRESS_SPACES, G_N_ELEMENTS(ADDRESS_SPACES));
}

const char *enum_class_name(EnumKind kind) {
  static const char *const NAMES[N_ENUM_KINDS] = {"Ops", "AxisType", "AddrSpace"};
  return NAMES[kind];
}
