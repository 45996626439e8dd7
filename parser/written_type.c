/* A variable's type as the user wrote it, so that a copy of the variable follows the same -D. */
#include "parser/convert.h"

#include "base/text.h"

static const char CONST_WORDS[] = "const __const __const__";
static const char STORAGE_WORDS[] = "register auto static";
/* With these the words alone do not give the type, or give more. */
static const char UNFIT_WORDS[] =
    "typeof __typeof __typeof__ typeof_unqual __auto_type constexpr { cleanup __cleanup__";

typedef struct {
  Converter *converter;
  Text text;
  bool has_dropped_const, has_failed;
} Writer;

static void add_text(Writer *writer, const char *more) {
  Text *text = &writer->text;
  if (text->length && more[0] && !strchr("*(", text->bytes[text->length - 1])) text_add_char(text, ' ');
  text_add(text, more);
}

static void add_spelling(Writer *writer, Range range) {
  Spelling spelling = spell(writer->converter, range, (Cursors){0});
  writer->has_failed |= !spelling.text || spelling.is_fragment;
  if (!writer->has_failed) add_text(writer, spelling.text);
}

/* An empty macro before a star, as in `char FAR *p`, is a qualifier under some other -D. */
static void add_words(Writer *writer, Range range) {
  for (int at = range.first; at < range.end; at++) {
    const char *macro = word_at(writer->converter, at)->empty_macro;
    if (!macro || !word_is(writer->converter, at, "*")) continue;
    add_spelling(writer, (Range){range.first, at});
    add_text(writer, macro);
    add_text(writer, "*");
    range.first = at + 1;
  }
  add_spelling(writer, range);
}

/* Leaves out storage classes, and const from `const_from` on. */
static void add_without_qualifiers(Writer *writer, Range range, int const_from) {
  for (int at = range.first; at < range.end; at++) {
    const Word *word = word_at(writer->converter, at);
    bool is_const = at >= const_from && word_is_among(word->text, CONST_WORDS);
    if (!is_const && !word_is_among(word->text, STORAGE_WORDS)) continue;
    writer->has_dropped_const |= is_const;
    add_words(writer, (Range){range.first, at});
    range.first = at + 1;
  }
  add_words(writer, range);
}

void note_written_type(Converter *converter, Var *var, Range specifiers, Range declarator) {
  var->before_name = var->after_name = NULL;
  int name = declarator.end - 1;
  while (name >= declarator.first && !word_is(converter, name, var->name)) name--;
  if (!var->type_may_change || name < declarator.first || words_include(converter, specifiers, UNFIT_WORDS) ||
      words_include(converter, declarator, UNFIT_WORDS))
    return;
  int top_level = name;
  while (top_level > declarator.first && !word_is(converter, top_level - 1, "*")) top_level--;
  bool is_pointer = top_level > declarator.first, is_array = word_is(converter, name + 1, "[");
  bool decays = var->declared_type != NULL;
  if (decays ? !is_array : is_array && word_is(converter, name + 2, "]")) return;

  Writer before = {converter, text_new(converter->arena)};
  Text after = text_new(converter->arena);
  add_without_qualifiers(&before, specifiers, is_pointer || decays ? declarator.end : specifiers.first);
  add_without_qualifiers(&before, (Range){declarator.first, name}, decays ? declarator.end : top_level);
  int rest = decays ? word_after(converter, name + 1) : name + 1;
  if (decays) {
    text_add(&before.text, rest < declarator.end ? " (*" : " *");
    text_add(&after, rest < declarator.end ? ")" : "");
  }
  Spelling spelling = spell(converter, (Range){rest, declarator.end}, (Cursors){0});
  bool keeps_const = var->type->is_const && !decays && !before.has_dropped_const;
  if (before.has_failed || !before.text.length || !spelling.text || spelling.is_fragment || keeps_const)
    return;
  for (const Type *type = var->type; type; type = type->element)
    if (type->kind == TYPE_ARRAY && !type->size) return;
  text_add(&after, spelling.text);
  var->before_name = before.text.bytes;
  var->after_name = after.bytes;
}

void note_written_parameter(Converter *converter, VarEntry *entry) {
  const Preprocessed *preprocessed = converter->preprocessed;
  int first =
      preprocessed_find(preprocessed, clang_getRangeStart(clang_getCursorExtent(entry->cursor)), NULL);
  int name = preprocessed_find(preprocessed, clang_getCursorLocation(entry->cursor), entry->var.name);
  if (first == NOWHERE || !word_is_among(word_at(converter, first - 1)->text, "( ,")) return;
  Range words = {first, word_find(converter, first, ",")};
  if (first < name && name < words.end)
    note_written_type(converter, &entry->var, (Range){first, first}, words);
}
