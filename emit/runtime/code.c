#include "emit/runtime/code.h"

#include "emit/runtime/helpers.h"

#include <string.h>

bool line_is_continued(const char *text, const char *line) {
  const char *end = line;
  if (end > text && end[-1] == '\n') end--;
  if (end > text && end[-1] == '\r') end--;
  while (end > text && (end[-1] == ' ' || end[-1] == '\t')) end--;
  if (end > text && end[-1] == '\\') return true;
  return end - text >= 3 && end[-3] == '?' && end[-2] == '?' && end[-1] == '/';
}

void code_add(Code *code, const char *lines) {
  if (!code->text.arena) code->text = text_new(code->arena);
  for (const char *line = lines; *line;) {
    size_t length = strcspn(line, "\n");
    if (length && *line != '#' && !line_is_continued(lines, line))
      for (int level = 0; level < code->level; level++) text_add_char(&code->text, '\t');
    text_add_bytes(&code->text, line, length);
    text_add_char(&code->text, '\n');
    line += length + (line[length] == '\n');
  }
}

void code_line(Code *code, const char *format, ...) {
  Text lines = text_new(code->arena);
  va_list values;
  va_start(values, format);
  text_vformat(&lines, format, values);
  va_end(values);
  code_add(code, lines.length ? lines.bytes : "\n");
}

void code_open(Code *code, const char *format, ...) {
  Text lines = text_new(code->arena);
  va_list values;
  va_start(values, format);
  text_vformat(&lines, format, values);
  va_end(values);
  text_add(&lines, lines.length ? " {" : "{");
  code_add(code, lines.bytes);
  code->level++;
}

void code_open_block(Code *code) {
  code_add(code, "{");
  code->level++;
}

void code_else(Code *code) {
  code->level--;
  code_add(code, "} else {");
  code->level++;
}

void code_close(Code *code) {
  code->level--;
  code_add(code, "}");
}

const char *code_helper(Code *code, Helper helper) {
  *code->helpers |= (uint64_t)1 << helper;
  return helper_name(code->arena, code->unit, helper);
}
