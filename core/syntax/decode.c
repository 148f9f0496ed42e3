/* From the bytes of a file, as editors and pastes leave them, to clean text on the same lines.
 *
 * This is the one place where a kernel, a rule file or IR text is made valid UTF-8. Then whatever
 * surrounds pasted code is blanked: the prose and the output of a Markdown report, and Python's
 * prompts. */
#include "core/base/error.h"
#include "core/syntax/source.h"

/* Characters */

static gboolean is_binary(const char *data, gsize size) {
  for (gsize i = 0; i < size; i++)
    if ((guchar)data[i] < ' ' && (data[i] == '\0' || strchr("\t\n\r\f\v\033", data[i]) == NULL))
      return TRUE;
  return FALSE;
}

/* Drops byte-order marks, and makes every line end "\n". */
static void drop_marks_and_returns(char *text) {
  char *kept = text;
  for (const char *at = text; *at != '\0'; at++) {
    if (strncmp(at, "\ufeff", 3) == 0)
      at += 2;
    else if (at[0] != '\r' || at[1] != '\n')
      *kept++ = (char)(*at == '\r' ? '\n' : *at);
  }
  *kept = '\0';
}

/* What surrounds pasted code. Lines are blanked with spaces, so that positions stay as they were.
 */

static char *next_line(char *line) {
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

static char *skip_indent(char *line) {
  return line + strspn(line, " \t");
}

static void blank_line(char *line) {
  memset(line, ' ', strcspn(line, "\n"));
}

static gboolean starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* More backticks on the line make it a span of code within the prose. */
static gboolean is_fence(char *line) {
  char *mark = skip_indent(line);
  char *label = mark + strspn(mark, "`");
  return starts_with(mark, "~~~") || (label >= mark + 3 && label[strcspn(label, "`\n")] != '`');
}

/* NULL if there is none, or if it may be part of a docstring. */
static char *find_opening_fence(char *text) {
  for (char *line = text; *line != '\0'; line = next_line(line)) {
    if (is_fence(line))
      return line;
    gsize length = strcspn(line, "\n");
    if (memmem(line, length, "\"\"\"", 3) != NULL || memmem(line, length, "'''", 3) != NULL)
      return NULL;
  }
  return NULL;
}

static void blank_lines(char *line, const char *end) {
  for (; line < end; line = next_line(line))
    blank_line(line);
}

/* Keeps what was typed, if the lines up to `end` are a transcript of Python's prompt. */
static void strip_prompts(char *text, const char *end) {
  if (!starts_with(text + strspn(text, " \t\n"), ">>> "))
    return;
  for (char *line = text; line < end; line = next_line(line)) {
    char *prompt = skip_indent(line);
    if (starts_with(prompt, ">>> ") || starts_with(prompt, "... "))
      memset(prompt, ' ', 3);
    else
      blank_line(line);
  }
}

/* A report's fenced blocks hold its code, in pieces, and also what that printed. Output that is
 * taken for code gets an error at its line, whereas code that is taken for output would be lost in
 * silence. So a block is code unless it is clearly something else. */

typedef struct {
  char *label; /* the rest of the opening fence's line */
  char *body, *end;
} Block;

static Block block_at(char *fence) {
  char *label = skip_indent(fence);
  Block block = {skip_indent(label + strspn(label, "`~")), next_line(fence)};
  for (block.end = block.body; *block.end != '\0' && !is_fence(block.end);)
    block.end = next_line(block.end);
  return block;
}

typedef struct {
  GRegex *printed; /* how numbers, arrays, tensors and tracebacks start */
  GRegex *prose;   /* how a message or a command starts */
  GRegex *tensors; /* what only a script has */
} Signs;

static Signs signs_new(void) {
  const GRegexCompileFlags start = G_REGEX_RAW | G_REGEX_ANCHORED;
  return (Signs){
      g_regex_new(
          "\\s*+(Traceback |File \"|<|(array|tensor)\\(|\\[[\\[ ]*+(-?[\\d.]|-?inf|nan|True|False))",
          start, 0, NULL),
      g_regex_new("\\s*+(?!(import|from|assert|print|def|class|for|while|if|with|try|del)\\b)"
                  "([$*]|\\w++ ++[\\w\"']|[\\w.]++:[^=\\n]*+\\n)",
                  start, 0, NULL),
      g_regex_new("^\\s*+>>> |\\bTensor[.(]|\\.(numpy|tolist|item|realize|assign)\\(",
                  G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL)};
}

static void signs_clear(Signs *signs) {
  g_regex_unref(signs->printed);
  g_regex_unref(signs->prose);
  g_regex_unref(signs->tensors);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Signs, signs_clear)

static gboolean has_sign(const GRegex *sign, Block block) {
  return g_regex_match_full(sign, block.body, block.end - block.body, 0, 0, NULL, NULL);
}

static gboolean is_code(const Signs *signs, Block block) {
  gboolean is_python = g_ascii_strncasecmp(block.label, "py", 2) == 0 ||
                       g_ascii_strncasecmp(block.label, "ipy", 3) == 0 ||
                       starts_with(block.label, "uop") || starts_with(block.label, "rules");
  if (has_sign(signs->printed, block))
    return FALSE;
  if (is_python || has_sign(signs->tensors, block))
    return TRUE;
  return *block.label == '\n' && !has_sign(signs->prose, block);
}

static char *next_fence(char *line) {
  while (*line != '\0' && !is_fence(line))
    line = next_line(line);
  return line;
}

static gboolean has_code(const Signs *signs, char *fence) {
  for (; *fence != '\0'; fence = next_fence(next_line(block_at(fence).end)))
    if (is_code(signs, block_at(fence)))
      return TRUE;
  return FALSE;
}

/* Keeps the blocks of code of a Markdown text or, if none looks like code, the first block. */
static void strip_markdown(char *text) {
  char *first = find_opening_fence(text);
  if (first == NULL)
    return;
  char *body = next_line(first);
  if (body[strspn(body, " \t\n")] == '\0') {
    blank_line(first); /* only the closing fence was copied */
    return;
  }
  g_auto(Signs) signs = signs_new();
  gboolean keeps_first = !has_code(&signs, first);
  char *kept_until = text;
  for (char *fence = first; *fence != '\0';) {
    Block block = block_at(fence);
    if (is_code(&signs, block) || (keeps_first && fence == first)) {
      blank_lines(kept_until, block.body);
      strip_prompts(block.body, block.end);
      kept_until = block.end;
    }
    fence = next_fence(next_line(block.end));
  }
  blank_lines(kept_until, kept_until + strlen(kept_until));
}

Source *source_decode(const char *name, GBytes *bytes, GError **error) {
  gsize size = 0;
  const char *data = g_bytes_get_data(bytes, &size);
  if (size > MAX_SOURCE_BYTES) {
    fail(error, ERROR_INPUT, "%s: too large for a text file: the limit is %d MiB", name,
         MAX_SOURCE_BYTES >> 20);
    return NULL;
  }
  size -= size > 0 && data[size - 1] == '\032'; /* how DOS ends a file */
  if (is_binary(data, size)) {
    fail(error, ERROR_INPUT,
         "%s: not a text file in UTF-8. If it is UTF-16, convert it with "
         "`iconv -f UTF-16 -t UTF-8 OLD > NEW`",
         name);
    return NULL;
  }
  g_autofree char *text = g_utf8_make_valid(size > 0 ? data : "", (gssize)size);
  drop_marks_and_returns(text);
  strip_markdown(text);
  strip_prompts(text, text + strlen(text));
  return source_new(name, text);
}
