/* The text is varied word by word, without parsing it, so that one method serves for options,
 * kernels and IR text. Equal words mostly stay equal, which keeps most shapes and types fitting
 * together: a number's fate follows from its value and, in some variants, its place in its list. */
#include "core/debug/prove/variants.h"

#include <string.h>

enum { MAX_VARIED_NUMBER = 1 << 13, MOST_ADDED = 24, MOST_TIMES = 5 };

static const char *const *const families[] = {
    (const char *const[]){"int32", "int32", "int16", "int64", "uint32", "uint8", NULL},
    (const char *const[]){"bfloat16", "fp8e4m3", "fp8e5m2", NULL},
    (const char *const[]){".sum(", ".max(", ".min(", ".prod(", NULL},
    (const char *const[]){" + ", " - ", " * ", NULL},
    (const char *const[]){" < ", " > ", " != ", NULL},
    (const char *const[]){".exp(", ".sin(", ".abs(", NULL},
    (const char *const[]){"XOR(", "ADD(", "MAX(", NULL},
};

static const char *const dtypes[] = {NULL,      NULL,      NULL,    NULL,
                                     "float16", "float64", "int32", "uint8"};

typedef struct {
  guint32 seed;
  guint share;         /* one word in this many changes */
  gboolean by_place;   /* numbers that are equal, in different places of a list, may part */
  gboolean multiplies; /* so that what was a multiple of a tile stays one */
  const char *dtype;   /* for the tensors that name none; or NULL */
  GString *out;
  guint place;
} Variation;

/* The same for the same `key`, within one variant. */
static guint draw(const Variation *variation, guint64 key, guint count) {
  guint64 bits = (key + ((guint64)variation->seed << 32)) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
  return (guint)((bits >> 32) % count);
}

static guint64 vary_number(const Variation *variation, guint64 number) {
  guint64 key = 4 * (number * 8 + (variation->by_place ? variation->place % 8 : 0));
  if (number < 2 || number > MAX_VARIED_NUMBER || draw(variation, key, variation->share) != 0)
    return number;
  if (variation->multiplies)
    return number * (1 + draw(variation, key + 1, MOST_TIMES));
  switch (draw(variation, key + 1, 4)) {
  case 0:
    return MAX(number / 4, 1) * (2 + draw(variation, key + 2, 7));
  case 1:
    return MAX(number / 2, 1) * (2 + draw(variation, key + 2, 5));
  case 2:
    return 2 + draw(variation, key + 2, (guint)number);
  default:
    return number + 1 + draw(variation, key + 2, MOST_ADDED);
  }
}

static gboolean is_in_word(char letter) {
  return g_ascii_isalnum(letter) || letter == '_' || letter == '%';
}

/* How much of the text it has replaced; 0 if no word of a family starts here. */
static gsize vary_word(Variation *variation, const char *at, gboolean starts_word) {
  for (gsize i = 0; i < G_N_ELEMENTS(families); i++) {
    guint size = g_strv_length((GStrv)families[i]);
    for (guint k = 0; k < size; k++) {
      const char *word = families[i][k];
      if (!g_str_has_prefix(at, word) || (!starts_word && is_in_word(*word)))
        continue;
      guint64 key = 4 * (i * 8 + k) + 3;
      gboolean changes = draw(variation, key, 2 * variation->share) == 0;
      g_string_append(variation->out, changes ? families[i][draw(variation, ~key, size)] : word);
      return strlen(word);
    }
  }
  return 0;
}

char *vary_text(const char *text, GRand *random) {
  Variation variation = {g_rand_int(random), .out = g_string_new(NULL)};
  variation.share = (guint)g_rand_int_range(random, 1, 4);
  variation.by_place = g_rand_boolean(random);
  variation.multiplies = g_rand_int_range(random, 0, 3) == 0;
  variation.dtype = dtypes[g_rand_int_range(random, 0, G_N_ELEMENTS(dtypes))];
  const char *untyped = NULL; /* the bracket that closes a tensor without a type */
  for (const char *at = text; *at != '\0';) {
    gboolean starts_word = at == text || !is_in_word(at[-1]);
    if (at == untyped && *at == ')' && variation.dtype != NULL)
      g_string_append_printf(variation.out, ", dtype=dtypes.%s", variation.dtype);
    if (g_str_has_prefix(at, "empty("))
      untyped = at + strlen("empty(") + strspn(at + strlen("empty("), "0123456789, ");
    char *end = (char *)at + vary_word(&variation, at, starts_word);
    if (end == at && starts_word && g_ascii_isdigit(*at) && (at == text || at[-1] != '.')) {
      guint64 number = g_ascii_strtoull(at, &end, 10), varied = vary_number(&variation, number);
      if (varied != number)
        g_string_append_printf(variation.out, "%" G_GUINT64_FORMAT, varied);
      else
        g_string_append_len(variation.out, at, end - at);
    } else if (end == at) {
      variation.place = *at == '(' ? 0 : variation.place + (*at == ',');
      g_string_append_c(variation.out, *end++);
    }
    at = end;
  }
  return g_string_free(variation.out, FALSE);
}
