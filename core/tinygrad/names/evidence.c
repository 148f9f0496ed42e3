#include "core/tinygrad/names/evidence.h"

#include <string.h>

#include "core/tinygrad/names/words.h"

/* A rule may be wrong and a node odd, so a name needs only most of the evidence on its side. */
enum { PERCENT_NEEDED = 75, FEWEST_FOLDS = 3, MAX_FOLDS_READ = 1 << 20 };

/* A node is summed up in three letters, and a signature lists the letters that an op may have.
 * An op that has changed its form has several.
 *
 * Sources:  0 to 3, or 4 for more; u for a value made of two voids; c for 3 with a bool
 *           first, which is allowed wherever 3 is.
 * Argument: n none, i integer, v other constant, s string, y bytes, d type, o op; a tuple that is
 *           e empty, p a permutation, t of other numbers, f of bools, T of tuples, or that starts
 *           with S a string or O an op, or ends with x an axis type; a class of CLASSES; ? else.
 * Type:     v void, b bool, i integer, f float, p pointer; in capitals if it is that of the first
 *           source. */
typedef struct {
  const char *names, *sources, *args, *types;
} Signature;

#define ANY NULL
#define VALUE "bifBIF"
#define KEPT "BIFPV"

static const Signature SIGNATURES[] = {
    {"ADD MUL MAX SUB POW", "2", "n", "BIFif"},
    {"SHL SHR IDIV CDIV MOD CMOD FLOORDIV FLOORMOD THREEFRY", "2", "n", "iI"},
    {"XOR OR AND", "2", "n", "BiI"},
    {"FDIV", "2", "n", "fF"},
    {"CMPLT", "2", "n", "b"},
    {"CMPNE CMPEQ", "2", "n", "bB"},
    {"EXP2 LOG2 SIN SQRT RECIP RECIPROCAL TRUNC", "1", "n", "fF"},
    {"NEG PRECAST", "1", "n", "BIF"},
    {"WHERE", "c", "n", "bBif"},
    {"MULACC", "3", "n", "IF"},
    {"CAST", "1", "nd", "bifp"},
    {"BITCAST", "1", "nd", "bifp"},
    {"CONST", "01u", "iv", "bif"},
    {"VCONST", "0", "ptfe", "bif"},
    {"DEFINE_VAR", "01", "S", ANY},
    {"BIND", "12", "n", "iI"},
    {"SPECIAL", "01", "sS", "iI"},
    {"RANGE", "1234", "ix", "iIvV"},
    {"UNIQUE LUNIQUE", "0", "i", "v"},
    {"DEVICE", "0", "sS", "v"},
    {"DEFINE_GLOBAL", "0", "i", "p"},
    {"DEFINE_LOCAL DEFINE_REG", ANY, "isptS", "pPf"},
    {"PARAM", ANY, "iP", "bifpBI"},
    {"BUFFER", "01u", "iP", "bifpI"},
    {"BUFFER_VIEW", "1", "pt", VALUE},
    {"SLICE", "123", "ipt", VALUE},
    {"RESHAPE EXPAND", "12", "nept", KEPT},
    {"PERMUTE", "1", "pe", KEPT},
    {"FLIP", "1", "fe", KEPT},
    {"PAD SHRINK", "13", "nTe", KEPT "bif"},
    {"VIEW", "01", "V", ANY},
    {"VALID", "1", "n", "b"},
    {"CONTIGUOUS", "1234", "ntpe", KEPT},
    {"CONTIGUOUS_BACKWARD DETACH FUSE", "1", "n", KEPT},
    {"REALIZE", "1234", "n", KEPT},
    {"COPY", "234", "nsSi", KEPT},
    {"COPY", "1", "sS", KEPT},
    {"MSELECT MULTI UNSHARD", "1234", "ipt", KEPT},
    {"MSTACK", "1234", "n", KEPT},
    {"BUFFERIZE STAGE", "1234", "bnsS?", KEPT},
    {"REDUCE_AXIS", "1", "O", "BIF"},
    {"REDUCE", "1234", "oO", VALUE},
    {"ALLREDUCE", "12", "oO", KEPT},
    {"UNROLL CONTRACT", "1", "Te", ANY},
    {"GEP", "1", "pte", ANY},
    {"VECTORIZE STACK", ANY, "n", "bifpvBIF"},
    {"CAT VCAT", "1234", "n", VALUE},
    {"PTRCAT", "1234", "n", "pP"},
    {"WMMA SHAPED_WMMA", "3", "SsTpt?", "ifIF"},
    {"INDEX", "1234", "nsS", "bifpBIFP"},
    {"LOAD", "1234", "nsS?", VALUE},
    {"STORE", "234", "nsS?", "vVbif"},
    {"ASSIGN", "234", "nTe?", "BIFPbif"},
    {"AFTER", "1234", "n", KEPT},
    {"END ENDRANGE", "1234", "ni", "vV"},
    {"IF", "123", "n", "v"},
    {"ENDIF BARRIER GROUP TUPLE", ANY, "n", "vV"},
    {"SINK", ANY, "nK", "vV"},
    {"KERNEL", ANY, "k", "vV"},
    {"CALL FUNCTION", "1234u", "Cn?", ANY},
    {"PROGRAM", "1234", "nG", "vV"},
    {"LINEAR", ANY, "ns", "vV"},
    {"SOURCE", "0", "s", "v"},
    {"BINARY", "0", "y", ANY},
    {"REWRITE_ERROR", ANY, "s", "vV"},
    {"BLOCK BLOCKEND BLOCKFINAL", ANY, "L", "vV"},
    {"BLOCKSTART", "1234", "Te", "vV"},
    {"SUBSTITUTE", "3", "n", KEPT},
    {"NOOP", ANY, "nsi", ANY},
    {"SENTINEL", "0", "n", "v"},
    {"CHILD CHILDREN GETTUPLE BEAM", "1", "ipt", ANY},
    {"CUSTOM CUSTOMI CUSTOM_FUNCTION", ANY, "sS?", ANY},
    {"INS CUSTOM_KERNEL", ANY, "s?", ANY},
    {"GETADDR", "12", "nsS", "iI"},
    {"PYLITERAL", "0", ANY, "v"},
};

static const char *const CLASSES[][2] = {
    {"ConstFloat", "v"},   {"InvalidType", "v"}, {"Ops", "o"},           {"ParamArg", "P"},
    {"ShapeTracker", "V"}, {"KernelInfo", "K"},  {"BufferizeOpts", "b"}, {"Kernel", "k"},
    {"CallInfo", "C"},     {"ProgramInfo", "G"}, {"BasicBlock", "L"},
};

static const char *const UNMISTAKABLE[] = {"CONST",  "WHERE", "DEFINE_VAR",
                                           "KERNEL", "VIEW",  "BINARY"};

typedef struct {
  char sources, arg, type;
  guint32 count;
} Look;

typedef struct {
  GArray *looks;
  guint32 n_nodes;
  gboolean reduces;
  /* Firings that turned `x op constant` into `x`, and of those how many had 0 and 1. */
  guint32 n_folds, n_zeros, n_ones;
} Observed;

struct Evidence {
  Observed ops[MAX_OP_NUMBER + 1];
  guint highest;
  GHashTable *verdicts; /* a name to a gboolean for each number */
};

/* Looking */

static gboolean is_permutation(PyValue tuple) {
  guint64 seen = 0;
  for (guint32 i = 0; i < tuple.length; i++) {
    PyValue item = tuple.items[i];
    if (item.kind != PY_INT || (guint64)item.integer >= MIN(tuple.length, 64) ||
        seen >> item.integer & 1)
      return FALSE;
    seen |= G_GUINT64_CONSTANT(1) << item.integer;
  }
  return TRUE;
}

static char tuple_letter(PyValue tuple) {
  PyValue first = py_item(tuple, 0);
  if (tuple.length == 0)
    return 'e';
  if (py_is_a(first, "Ops"))
    return 'O';
  if (py_is_a(py_item(tuple, tuple.length - 1), "AxisType"))
    return 'x';
  if (first.kind == PY_STR || first.kind == PY_TUPLE || first.kind == PY_BOOL)
    return first.kind == PY_STR ? 'S' : first.kind == PY_TUPLE ? 'T' : 'f';
  return is_permutation(tuple) ? 'p' : 't';
}

static char arg_letter(PyValue arg) {
  static const char BY_KIND[PY_OBJECT + 1] = {
      [PY_NONE] = 'n',  [PY_BOOL] = 'v', [PY_INT] = 'i',  [PY_LONG] = 'i',
      [PY_FLOAT] = 'v', [PY_STR] = 's',  [PY_BYTES] = 'y'};
  if (BY_KIND[arg.kind] != '\0')
    return BY_KIND[arg.kind];
  if (arg.kind == PY_TUPLE)
    return tuple_letter(arg);
  for (guint i = 0; i < G_N_ELEMENTS(CLASSES); i++)
    if (py_is_a(arg, CLASSES[i][0]))
      return *CLASSES[i][1];
  return uop_is_type(arg) ? 'd' : '?';
}

static char type_letter(const UopTable *table, const Uop *uop) {
  UopType type = uop_type(uop->dtype);
  char letter = type.is_pointer                           ? 'p'
                : word_is_among(type.scalar, "void bool") ? *type.scalar
                : strchr(type.scalar, 'f') != NULL        ? 'f'
                                                          : 'i';
  Uop source;
  gboolean kept = uop_table_find(table, py_item(uop->src, 0), &source) &&
                  py_identity(source.dtype) == py_identity(uop->dtype);
  return kept ? g_ascii_toupper(letter) : letter;
}

static gboolean source_is(const UopTable *table, const Uop *uop, guint position, const char *type) {
  Uop source;
  return uop_table_find(table, uop->src.items[position], &source) &&
         !uop_type(source.dtype).is_pointer && g_str_equal(uop_type(source.dtype).scalar, type);
}

static char sources_letter(const UopTable *table, const Uop *uop) {
  if (uop->src.length == 3 && source_is(table, uop, 0, "bool"))
    return 'c';
  if (uop->src.length == 2 && uop->arg.kind != PY_NONE && source_is(table, uop, 0, "void") &&
      source_is(table, uop, 1, "void") && !g_str_equal(uop_type(uop->dtype).scalar, "void"))
    return 'u';
  return (char)('0' + MIN(uop->src.length, 4));
}

static Observed *observed_for(Evidence *evidence, PyValue op) {
  PyValue number = py_arg(op, 0);
  if (!py_is_a(op, "Ops") || number.kind != PY_INT || number.integer < 1 ||
      number.integer > MAX_OP_NUMBER)
    return NULL;
  evidence->highest = MAX(evidence->highest, (guint)number.integer);
  return &evidence->ops[number.integer];
}

static void count_look(Observed *observed, Look look) {
  observed->n_nodes++;
  for (guint i = 0; i < observed->looks->len; i++) {
    Look *known = &g_array_index(observed->looks, Look, i);
    if (known->sources == look.sources && known->arg == look.arg && known->type == look.type) {
      known->count++;
      return;
    }
  }
  g_array_append_val(observed->looks, look);
}

static void observe_node(Evidence *evidence, const UopTable *table, const Uop *uop) {
  Observed *observed = observed_for(evidence, uop->op);
  if (observed == NULL)
    return;
  count_look(observed,
             (Look){sources_letter(table, uop), arg_letter(uop->arg), type_letter(table, uop), 1});
  Observed *reducer =
      observed_for(evidence, uop->arg.kind == PY_TUPLE ? py_item(uop->arg, 0) : uop->arg);
  if (reducer != NULL)
    reducer->reduces = TRUE;
}

static void observe_firing(Evidence *evidence, const UopTable *table, PyValue match) {
  Uop before, after, kept, constant;
  if (!uop_table_find(table, py_item(match, 0), &before) || before.src.length != 2 ||
      !uop_table_find(table, py_item(match, 1), &after) ||
      !uop_table_find(table, before.src.items[0], &kept) ||
      !uop_table_find(table, before.src.items[1], &constant))
    return;
  Observed *observed = observed_for(evidence, before.op);
  gboolean is_fold = kept.identity == after.identity && kept.arg.kind != PY_INT &&
                     constant.arg.kind == PY_INT && constant.src.length == 0;
  if (observed != NULL && is_fold) {
    observed->n_folds++;
    observed->n_zeros += constant.arg.integer == 0;
    observed->n_ones += constant.arg.integer == 1;
  }
}

static void observe_firings(Evidence *evidence, const UopTable *table, PyValue rewrites) {
  gint64 budget = MAX_FOLDS_READ;
  for (guint32 group = 0; group < py_count(rewrites) && budget > 0; group++) {
    PyValue passes = py_item(rewrites, group);
    for (guint32 pass = 0; pass < py_count(passes) && budget-- > 0; pass++) {
      PyValue matches = py_field(py_item(passes, pass), "matches");
      for (guint32 i = 0; i < py_count(matches) && budget-- > 0; i++)
        observe_firing(evidence, table, py_item(matches, i));
    }
  }
}

Evidence *evidence_gather(const UopTable *table, PyValue rewrites) {
  Evidence *evidence = g_new0(Evidence, 1);
  evidence->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i <= MAX_OP_NUMBER; i++)
    evidence->ops[i].looks = g_array_new(FALSE, FALSE, sizeof(Look));
  Uop uop;
  if (uop_table_at(table, 0, &uop) && py_arg(uop.op, 0).kind == PY_STR)
    return evidence;
  for (guint32 i = 0; i < uop_table_size(table); i++)
    if (uop_table_at(table, i, &uop))
      observe_node(evidence, table, &uop);
  observe_firings(evidence, table, rewrites);
  return evidence;
}

void evidence_free(Evidence *evidence) {
  for (guint i = 0; i <= MAX_OP_NUMBER; i++)
    g_array_unref(evidence->ops[i].looks);
  g_hash_table_unref(evidence->verdicts);
  g_free(evidence);
}

/* Judging */

static gboolean is_most(guint32 part, guint32 whole) {
  return (guint64)part * 100 >= (guint64)whole * PERCENT_NEEDED;
}

static gboolean permits(const char *letters, char letter) {
  return letters == ANY || strchr(letters, letter) != NULL;
}

static gboolean looks_like(const Observed *observed, const Signature *signature) {
  guint32 fitting = 0;
  for (guint i = 0; i < observed->looks->len; i++) {
    const Look *look = &g_array_index(observed->looks, Look, i);
    gboolean has_sources = permits(signature->sources, look->sources) ||
                           (look->sources == 'c' && permits(signature->sources, '3'));
    if (has_sources && permits(signature->args, look->arg) && permits(signature->types, look->type))
      fitting += look->count;
  }
  return is_most(fitting, observed->n_nodes);
}

static gboolean behaves_like(const Observed *observed, const char *name) {
  if (observed->reduces && !word_is_among(name, "ADD MUL MAX"))
    return FALSE;
  if (observed->n_folds < FEWEST_FOLDS)
    return TRUE;
  if (word_is_among(name, "ADD SUB SHL SHR OR XOR"))
    return is_most(observed->n_zeros, observed->n_folds);
  if (word_is_among(name, "MUL IDIV CDIV FLOORDIV"))
    return is_most(observed->n_ones, observed->n_folds);
  return !word_is_among(name, "MOD CMOD FLOORMOD") ||
         !is_most(observed->n_zeros, observed->n_folds);
}

static gboolean *judge_name(const Evidence *evidence, const char *name) {
  gboolean *verdicts = g_new0(gboolean, MAX_OP_NUMBER + 1), has_signature = FALSE;
  for (guint row = 0; row < G_N_ELEMENTS(SIGNATURES); row++) {
    if (!word_is_among(name, SIGNATURES[row].names))
      continue;
    has_signature = TRUE;
    for (guint i = 0; i <= MAX_OP_NUMBER; i++)
      verdicts[i] |= looks_like(&evidence->ops[i], &SIGNATURES[row]);
  }
  for (guint i = 0; i <= MAX_OP_NUMBER; i++)
    verdicts[i] = (verdicts[i] || !has_signature) && behaves_like(&evidence->ops[i], name);
  return verdicts;
}

gboolean evidence_allows(Evidence *evidence, guint number, const char *name) {
  gboolean *verdicts = g_hash_table_lookup(evidence->verdicts, name);
  if (verdicts == NULL) {
    verdicts = judge_name(evidence, name);
    g_hash_table_insert(evidence->verdicts, g_strdup(name), verdicts);
  }
  return verdicts[number];
}

guint evidence_highest_number(const Evidence *evidence) {
  return evidence->highest;
}

static gboolean is_only_one_like(Evidence *evidence, guint number, const char *name) {
  for (guint i = 1; i <= evidence->highest; i++)
    if ((evidence->ops[i].n_nodes > 0 && evidence_allows(evidence, i, name)) != (i == number))
      return FALSE;
  return TRUE;
}

const char *evidence_unmistakable_name(Evidence *evidence, guint number) {
  for (guint i = 0; i < G_N_ELEMENTS(UNMISTAKABLE); i++)
    if (is_only_one_like(evidence, number, UNMISTAKABLE[i]))
      return UNMISTAKABLE[i];
  return NULL;
}
