/* Reads a program. The steps whose parentheses are open stand on a list, so nesting costs no stack.

     program = { term }
     term    = "L" number | name [ "(" [ item { "," item } ] ")" ]
     item    = number | term { term }                                     */
#include "grammar/program.h"

#include "base/spelling.h"

#include <string.h>

enum { LONGEST_QUOTE = 40, LARGEST_NUMBER = 1000000000 };

typedef struct {
  Step step;
  const char *parenthesis;
  bool has_program;
} OpenStep;

/* What came last within the innermost parentheses. */
typedef enum { AFTER_OPENING, AFTER_COMMA, AFTER_NUMBER, AFTER_STEP } Place;

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  const char *text, *at;
  LIST(Step) steps;
  LIST(OpenStep) open;
  Place place;
} Reader;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static int quoted(size_t length) { return length < LONGEST_QUOTE ? (int)length : LONGEST_QUOTE; }

static void skip_space(Reader *reader) { reader->at += strspn(reader->at, " \t\r\n\f\v"); }

static bool fail(const Reader *reader, const char *where, const char *name, const char *text) {
  Position position = {1, 1};
  for (const char *at = reader->text; at < where; at++)
    position =
        *at == '\n' ? (Position){position.line + 1, 1} : (Position){position.line, position.column + 1};
  diagnose(reader->diagnostics, SEVERITY_ERROR, "<program>", position, name, "%s", text);
  return false;
}

static bool fail_unexpected(const Reader *reader, const char *wanted) {
  unsigned char c = (unsigned char)*reader->at;
  const char *seen = c > ' ' && c < 127 ? arena_format(reader->arena, "'%c'", c)
                                        : arena_format(reader->arena, "the byte 0x%02x", c);
  return fail(reader, reader->at, "bad-program",
              arena_format(reader->arena, "expected %s, but found %s", wanted, seen));
}

static const char *wanted(const Reader *reader) {
  if (!reader->open.count) return "a step such as L1 or Tile(32,32)";
  return reader->place == AFTER_NUMBER || reader->place == AFTER_STEP ? "',' or ')'" : "a number or a step";
}

/* Saturates just above LARGEST_NUMBER. */
static int number_value(const char *digits, size_t length) {
  int64_t value = 0;
  for (size_t i = 0; i < length && value <= LARGEST_NUMBER; i++) value = 10 * value + (digits[i] - '0');
  return value > LARGEST_NUMBER ? LARGEST_NUMBER + 1 : (int)value;
}

static size_t digit_count(const char *text) { return strspn(text, "0123456789"); }

/* The name of the step that `name` most likely misspells, or NULL. */
static const char *step_suggestion(const char *name, size_t length) {
  Spelling spelling = spelling_of(name, length);
  for (int i = 0; i < operator_count(); i++) spelling_consider(&spelling, operator_at(i)->name);
  return spelling.nearest;
}

static bool fail_unknown(const Reader *reader, const char *name, size_t length) {
  const char *near = step_suggestion(name, length);
  if (length > 1 && *name == 'l' && digit_count(name + 1) == length - 1)
    near = arena_format(reader->arena, "L%.*s", quoted(length - 1), name + 1);
  const char *advice =
      near ? arena_format(reader->arena, "did you mean '%s'?", near) : "--help lists the steps";
  return fail(reader, name, "unknown-step",
              arena_format(reader->arena, "unknown step '%.*s'; %s", quoted(length), name, advice));
}

static bool read_anchor(Reader *reader, const char *name, size_t length) {
  int number = number_value(name + 1, length - 1);
  if (number < 1 || number > LARGEST_NUMBER)
    return fail(
        reader, name, "bad-argument",
        arena_format(reader->arena, "there is no loop %.*s; loops count from L1", quoted(length), name));
  PUSH(reader->arena, reader->steps, step_anchor(number));
  return true;
}

static bool read_name(Reader *reader) {
  const char *name = reader->at;
  if (reader->place == AFTER_NUMBER) return fail_unexpected(reader, wanted(reader));
  if (reader->open.count && reader->place != AFTER_STEP) {
    OpenStep *outer = &reader->open.items[reader->open.count - 1];
    if (outer->has_program)
      return fail(reader, name, "bad-program",
                  "a step takes one inner program; separate its steps by spaces");
    outer->has_program = true;
  }
  while (is_letter(*reader->at) || is_digit(*reader->at)) reader->at++;
  size_t length = (size_t)(reader->at - name);
  if (length > 1 && *name == 'L' && digit_count(name + 1) == length - 1) {
    if (!read_anchor(reader, name, length)) return false;
  } else {
    int op = operator_find(name, length);
    if (op < 0) return fail_unknown(reader, name, length);
    PUSH(reader->arena, reader->steps, (Step){.op = op});
  }
  reader->place = AFTER_STEP;
  skip_space(reader);
  if (*reader->at != '(') return true;
  OpenStep opened = {reader->steps.items[--reader->steps.count], reader->at++};
  PUSH(reader->arena, reader->open, opened);
  reader->place = AFTER_OPENING;
  return true;
}

static bool fail_too_many(const Reader *reader, Step step) {
  int most = step_is_anchor(step) ? 0 : operator_at(step.op)->max_arguments;
  const char *name = step_is_anchor(step) ? step_print(reader->arena, step) : operator_at(step.op)->name;
  return fail(
      reader, reader->at, "bad-argument",
      most ? arena_format(reader->arena, "%s takes at most %d number%s", name, most, most > 1 ? "s" : "")
           : arena_format(reader->arena, "%s takes no number", name));
}

static bool read_number(Reader *reader) {
  if (!reader->open.count || reader->place == AFTER_NUMBER || reader->place == AFTER_STEP)
    return fail_unexpected(reader, wanted(reader));
  Step *step = &reader->open.items[reader->open.count - 1].step;
  if (step_is_anchor(*step) || step->arguments.count == operator_at(step->op)->max_arguments)
    return fail_too_many(reader, *step);
  const Operator *op = operator_at(step->op);
  size_t sign = *reader->at == '-', length = sign + digit_count(reader->at + sign);
  int value = number_value(reader->at + sign, length - sign) * (sign ? -1 : 1);
  if (value < op->least || value > op->greatest)
    return fail(reader, reader->at, "bad-argument",
                arena_format(reader->arena, "%s takes numbers from %d to %d, not %.*s", op->name, op->least,
                             op->greatest, quoted(length), reader->at));
  step->arguments.values[step->arguments.count++] = value;
  reader->at += length;
  reader->place = AFTER_NUMBER;
  return true;
}

static bool read_token(Reader *reader) {
  char c = *reader->at;
  if (is_letter(c)) return read_name(reader);
  if (is_digit(c) || (c == '-' && is_digit(reader->at[1]))) return read_number(reader);
  bool follows_item = reader->place == AFTER_NUMBER || reader->place == AFTER_STEP;
  if (reader->open.count && c == ',' && follows_item) {
    reader->place = AFTER_COMMA;
  } else if (reader->open.count && c == ')' && reader->place != AFTER_COMMA) {
    PUSH(reader->arena, reader->steps, reader->open.items[--reader->open.count].step);
    reader->place = AFTER_STEP;
  } else {
    return fail_unexpected(reader, wanted(reader));
  }
  reader->at++;
  return true;
}

bool program_parse(Arena *arena, const char *text, Program *program, Diagnostics *diagnostics) {
  Reader reader = {.arena = arena, .diagnostics = diagnostics, .text = text, .at = text};
  for (skip_space(&reader); *reader.at; skip_space(&reader))
    if (!read_token(&reader)) return false;
  if (reader.open.count)
    return fail(&reader, reader.open.items[reader.open.count - 1].parenthesis, "bad-program",
                "this '(' is never closed");
  *program = (Program){reader.steps.items, reader.steps.count};
  return true;
}
