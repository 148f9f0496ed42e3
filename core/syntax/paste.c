/* Blanks what surrounds pasted code: the prose and the output of a Markdown report, the prompts of
 * Python and IPython, and the shell around `python -c`.
 *
 * Every line keeps its number. It also keeps its columns, unless the code has blocks: then each
 * piece must start at the same margin, and so its prompts and indentation are taken out. */
#include "core/syntax/paste.h"

/* Text holds no such bytes, so they can mark the ones whose fate is decided at the end. */
enum { MARGIN = 1, DROPPED = 2 };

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

/* Transcripts */

static char *first_line(char *text, const char *end) {
  while (text < end && text[strspn(text, " \t\001")] == '\n')
    text = next_line(text);
  return text;
}

static char *skip_margin(char *line) {
  return line + strspn(line, " \t\001");
}

/* Past the prompt and its space; NULL if the line has none. */
static char *after_prompt(char *line, gboolean may_continue) {
  char *at = skip_margin(line);
  if (starts_with(at, "In [") && starts_with(at + 4 + strspn(at + 4, "0123456789 *"), "]:"))
    at = strchr(at, ':') + 1;
  else if (starts_with(at, ">>>") || (may_continue && starts_with(at, "...")))
    at += 3 + (at[0] == '.' && at[3] == ':');
  else
    return NULL;
  return *at == ' ' ? at + 1 : *at == '\n' || *at == '\0' ? at : NULL;
}

static gboolean is_transcript(char *line, const char *end) {
  const char *start = skip_margin(line);
  if (starts_with(start, "$ ") || starts_with(start, "Python 3."))
    while (line < end && after_prompt(line, FALSE) == NULL)
      line = next_line(line);
  return line < end && after_prompt(line, FALSE) != NULL;
}

/* Keeps what was typed. In a page of a notebook, that stands on the lines below a prompt. */
static void strip_prompts(char *line, const char *end) {
  for (gboolean in_cell = FALSE; line < end; line = next_line(line)) {
    char *typed = after_prompt(line, TRUE);
    if (typed != NULL && *skip_margin(line) != '.')
      in_cell = *skip_margin(line) == 'I' && *skip_indent(typed) == '\n';
    in_cell &= !starts_with(skip_margin(line), "Out[");
    if (typed != NULL)
      memset(line, MARGIN, (gsize)(typed - line));
    else if (!in_cell)
      blank_line(line);
  }
}

/* Shell commands */

/* A prompt, variables, and then `python -c` with its opening quote; or `export` and variables. */
static GRegex *command_pattern(void) {
  return g_regex_new(
      "[ \\t\\x01]*+(?:[^\\n\"'#=]{0,200}?(?:[$%>]|\u276f) ++)?(?:(?:export|env) ++)?"
      "((?:\\w++=(?:\"[^\"\\s;]*+\"|[^\\s\"';]*+) *+)*+)"
      "(?:(?:uv run ++)?[\\w./~-]{0,200}python[\\d.]*+ ++(?:-[abd-zA-Z] ++)*+-c ++([\"'])|(?=\\n))",
      G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
}

typedef struct {
  char *variables; /* those that it sets, up to `variables_end` */
  char *variables_end;
  char *code, *code_end; /* both at the end of the line, for an `export` */
} Command;

/* NULL unless the shell's word ends there too. */
static char *closing_quote(char *code, const char *end) {
  char *at = code;
  while (at < end && *at != code[-1])
    at += code[-1] == '"' && *at == '\\' && at + 1 < end ? 2 : 1;
  return at < end && (at[1] == '\0' || g_ascii_isspace(at[1])) ? at : NULL;
}

static gboolean find_command(const GRegex *pattern, char *line, const char *end, Command *command) {
  g_autoptr(GMatchInfo) match = NULL;
  gint from = 0;
  gint to = 0;
  if (!g_regex_match_full(pattern, line, next_line(line) - line, 0, 0, &match, NULL))
    return FALSE;
  g_match_info_fetch_pos(match, 1, &from, &to);
  *command = (Command){line + from, line + to, line + to, line + to};
  if (g_match_info_get_match_count(match) < 3)
    return to > from && g_strstr_len(line, from, "export ") != NULL;
  g_match_info_fetch_pos(match, 2, NULL, &to);
  command->code = line + to;
  return (command->code_end = closing_quote(command->code, end)) != NULL;
}

/* Its variables become IPython's `%env A=1 ;`, for which `python -c "` or `export` leaves room. */
static void keep_code(char *line, Command command) {
  gboolean has_escapes = command.code > command.variables_end && command.code[-1] == '"';
  for (char *at = command.code; has_escapes && at < command.code_end; at++)
    if (*at == '\\' && strchr("\\\"$`", at[1]) != NULL)
      *at++ = DROPPED;
  g_autofree char *variables =
      g_strndup(command.variables, (gsize)(command.variables_end - command.variables));
  memset(line, *variables != '\0' ? ' ' : MARGIN, (gsize)(command.code - line));
  if (*variables != '\0') {
    memcpy(line, "%env ", 5);
    memcpy(line + 5, variables, strlen(variables));
    command.code[-1] = ';';
  }
  blank_line(command.code_end);
}

static void strip_commands(char *first, const char *end) {
  if (memmem(first, (gsize)(end - first), " -c ", 4) == NULL)
    return;
  g_autoptr(GRegex) pattern = command_pattern();
  Command command;
  char *line = first;
  while (line < end && !find_command(pattern, line, end, &command) &&
         starts_with(skip_margin(first), "$ "))
    line = next_line(line);
  if (line >= end || !find_command(pattern, line, end, &command))
    return;
  for (line = first; line < end; line = next_line(line)) {
    if (find_command(pattern, line, end, &command)) {
      keep_code(line, command);
      line = command.code_end;
    } else {
      blank_line(line);
    }
  }
}

static void strip_session(char *text, const char *end) {
  char *first = first_line(text, end);
  if (first >= end)
    return;
  if (is_transcript(first, end))
    strip_prompts(first, end);
  else
    strip_commands(first, end);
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
      g_regex_new(
          "^\\s*+(>>> |In \\[)|\\bTensor[.(]|import Tensor|\\.(numpy|tolist|item|realize|assign)\\(",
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
  /* Code may start with a list too, but a printed one is not followed by tensors' methods. */
  gboolean is_script = *skip_indent(block.body) == '[' && has_sign(signs->tensors, block);
  if (has_sign(signs->printed, block) && !is_script)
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

/* A block in a list is indented as its fence is. */
static void mark_margin(char *fence, Block block) {
  gsize indent = (gsize)(skip_indent(fence) - fence);
  for (char *line = block.body; line < block.end; line = next_line(line))
    memset(line, MARGIN, MIN(indent, (gsize)(skip_indent(line) - line)));
}

/* Keeps the blocks of code of a Markdown text or, if none looks like code, the first block. */
static gboolean strip_markdown(char *text) {
  char *first = find_opening_fence(text);
  if (first == NULL)
    return FALSE;
  char *body = next_line(first);
  if (body[strspn(body, " \t\n")] == '\0') {
    blank_line(first); /* only the closing fence was copied */
    return FALSE;
  }
  g_auto(Signs) signs = signs_new();
  gboolean keeps_first = !has_code(&signs, first);
  char *kept_until = text;
  for (char *fence = first; *fence != '\0';) {
    Block block = block_at(fence);
    if (is_code(&signs, block) || (keeps_first && fence == first)) {
      mark_margin(fence, block);
      blank_lines(kept_until, block.body);
      strip_session(block.body, block.end);
      kept_until = block.end;
    }
    fence = next_fence(next_line(block.end));
  }
  blank_lines(kept_until, kept_until + strlen(kept_until));
  return TRUE;
}

static gboolean has_blocks(const char *text) {
  for (const char *colon = strchr(text, ':'); colon != NULL; colon = strchr(colon + 1, ':'))
    if (strchr("#\n", colon[1 + strspn(colon + 1, " \t")]) != NULL)
      return TRUE;
  return FALSE;
}

void strip_surroundings(char *text) {
  if (!strip_markdown(text))
    strip_session(text, text + strlen(text));
  gboolean keeps_columns = !has_blocks(text);
  char *kept = text;
  for (const char *at = text; *at != '\0'; at++)
    if (*at != DROPPED && (*at != MARGIN || keeps_columns))
      *kept++ = (char)(*at == MARGIN ? ' ' : *at);
  *kept = '\0';
}
