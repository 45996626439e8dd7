#include "parser/lexer.h"

enum { END = -1, FIRST_NON_ASCII = 0x80 };

/* Longest first. */
static const struct {
  const char *written, *meaning;
} PUNCTUATORS[] = {{"%:%:", "##"}, {"<<="},     {">>="},     {"..."},     {"->"},     {"++"}, {"--"}, {"<<"},
                   {">>"},         {"<="},      {">="},      {"=="},      {"!="},     {"&&"}, {"||"}, {"+="},
                   {"-="},         {"*="},      {"/="},      {"%="},      {"&="},     {"|="}, {"^="}, {"##"},
                   {"<:", "["},    {":>", "]"}, {"<%", "{"}, {"%>", "}"}, {"%:", "#"}};

static bool is_blank(int c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\0'; }
static bool is_line_end(int c) { return c == '\n' || c == '\r'; }
static bool is_digit(int c) { return c >= '0' && c <= '9'; }

static bool is_name_part(int c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c >= FIRST_NON_ASCII;
}

static uint32_t after_continuations(const Lexer *lexer, uint32_t at) {
  const char *bytes = lexer->bytes;
  while (at < lexer->length && bytes[at] == '\\') {
    uint32_t end = at + 1;
    while (end < lexer->length && (bytes[end] == ' ' || bytes[end] == '\t')) end++;
    if (end == lexer->length || !is_line_end(bytes[end])) break;
    at = end + 1 + (bytes[end] == '\r' && end + 1 < lexer->length && bytes[end + 1] == '\n');
  }
  return at;
}

static int peek(const Lexer *lexer, int ahead) {
  uint32_t at = after_continuations(lexer, lexer->at);
  for (; ahead > 0 && at < lexer->length; ahead--) at = after_continuations(lexer, at + 1);
  return at < lexer->length ? (unsigned char)lexer->bytes[at] : END;
}

/* Clang takes these for white space: no-break spaces and their kin, in UTF-8. */
static const char *const WIDE_BLANKS[] = {
    "\xc2\x85", "\u00a0", "\u1680", "\u180e", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005",
    "\u2006",   "\u2007", "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};

/* The bytes of the white space character that comes next, or 0. */
static int space_length(const Lexer *lexer) {
  int first = peek(lexer, 0);
  for (int w = 0; first >= FIRST_NON_ASCII && w < COUNT_OF(WIDE_BLANKS); w++) {
    const unsigned char *blank = (const unsigned char *)WIDE_BLANKS[w];
    int length = 0;
    while (blank[length] && peek(lexer, length) == blank[length]) length++;
    if (!blank[length]) return length;
  }
  return is_blank(first) || is_line_end(first);
}

static void advance(Lexer *lexer, int count) {
  for (; count > 0; count--) {
    lexer->at = after_continuations(lexer, lexer->at);
    lexer->at += lexer->at < lexer->length;
  }
}

static TokenKind read_comment(Lexer *lexer) {
  bool is_block = peek(lexer, 1) == '*';
  advance(lexer, 2);
  for (int c = peek(lexer, 0); c != END; c = peek(lexer, 0)) {
    if (is_block ? c == '*' && peek(lexer, 1) == '/' : is_line_end(c)) break;
    advance(lexer, 1);
  }
  if (is_block) advance(lexer, 2);
  return TOKEN_COMMENT;
}

/* An unclosed quote, as in prose under `#if 0`, ends with its line. */
static TokenKind read_quoted(Lexer *lexer) {
  int quote = peek(lexer, 0);
  advance(lexer, 1);
  for (int c = peek(lexer, 0); c != END && !is_line_end(c); c = peek(lexer, 0)) {
    advance(lexer, c == '\\' && !is_line_end(peek(lexer, 1)) ? 2 : 1);
    if (c == quote) break;
  }
  return quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
}

static TokenKind read_number(Lexer *lexer) {
  for (int previous = 0, c = peek(lexer, 0);; previous = c, c = peek(lexer, 0)) {
    bool is_sign = (c == '+' || c == '-') && previous && strchr("eEpP", previous);
    bool is_separator = c == '\'' && lexer->has_digit_separators && is_name_part(peek(lexer, 1));
    if (space_length(lexer) || (!is_name_part(c) && c != '.' && !is_sign && !is_separator))
      return TOKEN_NUMBER;
    advance(lexer, 1);
  }
}

static TokenKind read_name(Lexer *lexer) {
  int first = peek(lexer, 0);
  if (first == 'L' || first == 'u' || first == 'U') {
    int prefix = first == 'u' && peek(lexer, 1) == '8' ? 2 : 1;
    if (peek(lexer, prefix) == '"' || peek(lexer, prefix) == '\'') {
      advance(lexer, prefix);
      return read_quoted(lexer);
    }
  }
  while (is_name_part(peek(lexer, 0)) && !space_length(lexer)) advance(lexer, 1);
  return TOKEN_NAME;
}

/* Returns NULL for a punctuator of one character. */
static const char *read_punctuator(Lexer *lexer) {
  int first = peek(lexer, 0);
  for (int p = 0; p < COUNT_OF(PUNCTUATORS); p++) {
    const char *written = PUNCTUATORS[p].written;
    if (written[0] != first) continue;
    int length = 1;
    while (written[length] && peek(lexer, length) == written[length]) length++;
    if (written[length]) continue;
    advance(lexer, length);
    return PUNCTUATORS[p].meaning ? PUNCTUATORS[p].meaning : written;
  }
  advance(lexer, 1);
  return NULL;
}

static const char *text_of(const Lexer *lexer, Span span) {
  char *text = arena_alloc(lexer->arena, span.end - span.begin + 1), *end = text;
  for (uint32_t at = span.begin; at < span.end; at = after_continuations(lexer, at + 1))
    *end++ = lexer->bytes[at];
  return text;
}

Lexer lexer_new(Arena *arena, const char *bytes, size_t length) {
  bool has_mark = length >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3);
  return (Lexer){arena, bytes, (uint32_t)length, has_mark ? 3 : 0};
}

Token lexer_next(Lexer *lexer) {
  Token token = {TOKEN_END, ""};
  int c = peek(lexer, 0);
  for (; space_length(lexer); c = peek(lexer, 0)) {
    token.follows_space = true;
    if (is_line_end(c)) lexer->is_inside_line = false;
    advance(lexer, space_length(lexer));
  }
  token.span.begin = token.span.end = lexer->at = after_continuations(lexer, lexer->at);
  token.starts_line = !lexer->is_inside_line || c == END;
  if (c == END) return token;

  const char *text = NULL;
  if (c == '/' && (peek(lexer, 1) == '*' || peek(lexer, 1) == '/')) {
    token.kind = read_comment(lexer);
  } else if (c == '"' || c == '\'') {
    token.kind = read_quoted(lexer);
  } else if (is_digit(c) || (c == '.' && is_digit(peek(lexer, 1)))) {
    token.kind = read_number(lexer);
  } else if (is_name_part(c)) {
    token.kind = read_name(lexer);
  } else {
    token.kind = TOKEN_PUNCTUATOR;
    text = read_punctuator(lexer);
  }
  token.span.end = lexer->at;
  token.text = text ? text : text_of(lexer, token.span);
  lexer->is_inside_line |= token.kind != TOKEN_COMMENT;
  return token;
}

Tokens lexer_split(Arena *arena, const char *text) {
  Lexer lexer = lexer_new(arena, text, strlen(text));
  Tokens tokens = {0};
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer))
    if (token.kind != TOKEN_COMMENT) PUSH(arena, tokens, token);
  return tokens;
}

bool word_is_among(const char *word, const char *words) {
  size_t length = strlen(word);
  if (!length) return false;
  for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
    if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  return false;
}
