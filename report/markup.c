#include "report/markup.h"

#include <math.h>
#include <string.h>

const char *html_escape(Arena *arena, const char *text) {
  Text out = text_new(arena);
  for (const char *c = text_valid_utf8(arena, text); *c; c++) {
    switch (*c) {
    case '&': text_add(&out, "&amp;"); break;
    case '<': text_add(&out, "&lt;"); break;
    case '>': text_add(&out, "&gt;"); break;
    case '"': text_add(&out, "&quot;"); break;
    default: text_add_char(&out, ((unsigned char)*c < ' ' && *c != '\t') || *c == 0x7f ? ' ' : *c);
    }
  }
  return out.bytes;
}

const char *html_prose(Arena *arena, const char *text) {
  Text out = text_new(arena);
  const char *rest = html_escape(arena, text);
  for (const char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`'));
       rest = close + 1)
    text_format(&out, "%.*s<code>%.*s</code>", (int)(open - rest), rest, (int)(close - open - 1), open + 1);
  text_add(&out, rest);
  return out.bytes;
}

const char *html_amount(Arena *arena, double value) {
  static const char *const PREFIXES[] = {"&#160;n", "&#160;µ", "&#160;m", "",        "&#160;k",
                                         "&#160;M", "&#160;G", "&#160;T", "&#160;P", "&#160;E"};
  enum { PLAIN = 3 };
  if (!isfinite(value)) return "no score";
  if (value <= 0) return "0";
  /* 999.7 would print as 1e+03. */
  int power = (int)floor(log10(value / 0.9995) / 3);
  if (power < -PLAIN || power + PLAIN >= COUNT_OF(PREFIXES)) return arena_format(arena, "%.3g", value);
  return arena_format(arena, "%.3g%s", value / pow(1000, power), PREFIXES[power + PLAIN]);
}
