/* The user's own text for a node, with its changes spliced in. */
#include "ast/node.h"
#include "ast/printer.h"
#include "ast/syntax.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const Node *parsed, *replacement;
  const char *text;
  bool must_enclose;
} Edit;

typedef LIST(Edit) Edits;

static bool has_own_changes(const Node *node, const Node *parsed) {
  bool has_stand_ins = node->is_respelled && (node->kind == NODE_INTEGER || node->kind == NODE_DECLARE ||
                                              (node->kind == NODE_CAST && node->name));
  return has_stand_ins || node->kind != parsed->kind || node->op != parsed->op || node->var != parsed->var ||
         node->kid_count != parsed->kid_count || node->function != parsed->function ||
         node->field != parsed->field || node->value != parsed->value || node->is_arrow != parsed->is_arrow ||
         (node->kind == NODE_CAST && node->type != parsed->type);
}

/* Whether the text would fall apart, or hold a directive, as a macro's argument. */
static bool splits_argument(const char *text) {
  for (int depth = 0; *text; text++) {
    depth += (*text == '(') - (*text == ')');
    if ((*text == ',' && depth <= 0) || *text == '#') return true;
  }
  return false;
}

static bool add_edit(Printer *printer, const Node *parent, int k, const Node *parsed, Edits *edits) {
  const Node *kid = parent->kids[k];
  Edit edit = {parsed, kid, print_bare_kid(printer, parent, k), syntax_must_enclose(parent, k)};
  if (!edit.text || parsed->argument_uses < 0) return false;
  if (parsed->argument_uses && splits_argument(edit.text)) {
    if (node_is_statement(kid) || kid->kind == NODE_INIT_LIST) return false;
    edit.must_enclose = true;
  }
  PUSH(printer->arena, *edits, edit);
  return true;
}

/* Finds the outermost changed nodes below `node` that have text of their own. */
static bool collect_edits(Printer *printer, const Node *node, Edits *edits) {
  const Node *parsed = node->original ? node->original : node;
  if (has_own_changes(node, parsed)) return false;
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node->kids[k], *old = parsed->kids[k];
    if (kid == old && (!kid || !kid->is_respelled)) continue;
    if (!kid || !old) return false;
    if (span_exists(old->span)) {
      if (!add_edit(printer, node, k, old, edits)) return false;
    } else if ((kid != old && kid->original != old) || kid->macro || syntax_must_enclose(node, k) ||
               !collect_edits(printer, kid, edits)) {
      return false;
    }
  }
  return true;
}

static int compare_edits(const void *left, const void *right) {
  Span a = ((const Edit *)left)->parsed->span, b = ((const Edit *)right)->parsed->span;
  return (a.begin > b.begin) - (a.begin < b.begin);
}

static int copies_of(const Node *node) { return node->argument_uses > 0 ? node->argument_uses : 1; }

/* Leaves one edit for each piece of text. Fails unless all uses of a macro's argument changed alike. */
static bool merge_edits(const Node *whole, Edits *edits) {
  if (edits->count) qsort(edits->items, (size_t)edits->count, sizeof(Edit), compare_edits);
  int kept = 0;
  for (int first = 0, next = 0; first < edits->count; first = next) {
    Edit edit = edits->items[first];
    Span span = edit.parsed->span;
    for (; next < edits->count && edits->items[next].parsed->span.begin < span.end; next++) {
      const Edit *other = &edits->items[next];
      if (other->parsed->span.begin != span.begin || other->parsed->span.end != span.end ||
          strcmp(other->text, edit.text) != 0)
        return false;
      edit.must_enclose |= other->must_enclose;
    }
    if (!span_contains(whole->span, span) || (next - first) * copies_of(whole) != copies_of(edit.parsed))
      return false;
    edits->items[kept++] = edit;
  }
  edits->count = kept;
  return true;
}

static size_t indentation_length(const char *line) { return strspn(line, " \t"); }

/* Copies with "\n" for line ends and without up to `margin` blanks after each. Continuations go, since
   indenting the line after one could change a token. */
static bool copy_text(Text *text, const Source *source, Span span, size_t margin) {
  for (const char *c = source->bytes + span.begin, *end = source->bytes + span.end; c < end; c++) {
    const char *line_end = *c == '\\' ? c + 1 + indentation_length(c + 1) : c;
    if (!*c || !strncmp(c, "?\?/", 3)) return false;
    if (*line_end != '\n' && *line_end != '\r') {
      text_add_char(text, *c);
      continue;
    }
    bool is_continuation = line_end != c;
    c = line_end + (line_end[0] == '\r' && line_end[1] == '\n');
    if (is_continuation) continue;
    text_add_char(text, '\n');
    size_t blanks = indentation_length(c + 1);
    c += blanks < margin ? blanks : margin;
  }
  return true;
}

static bool ends_in_exponent(const char *text, size_t length) {
  size_t start = length;
  while (start && (syntax_would_join('a', text[start - 1]) || text[start - 1] == '.')) start--;
  return start < length && text[start] >= '0' && text[start] <= '9' && strchr("eEpP", text[length - 1]);
}

static void keep_apart(Text *text, char next) {
  if (!text->length) return;
  if (syntax_would_join(text->bytes[text->length - 1], next) ||
      ((next == '+' || next == '-') && ends_in_exponent(text->bytes, text->length)))
    text_add_char(text, ' ');
}

static void add_replacement(Printer *printer, Text *text, const Edit *edit, char next) {
  const char *replacement =
      edit->must_enclose ? print_enclosed(printer, edit->replacement, edit->text) : edit->text;
  const char *line = strchr(replacement, '\n') ? strrchr(text->bytes, '\n') : NULL;
  const char *indentation =
      line ? arena_substring(printer->arena, line + 1, indentation_length(line + 1)) : "";
  keep_apart(text, replacement[0]);
  print_indented(text, replacement, indentation);
  keep_apart(text, next);
}

const char *print_spliced(Printer *printer, const Node *node) {
  Edits edits = {0};
  if (!collect_edits(printer, node, &edits) || !merge_edits(node, &edits)) return NULL;
  const Source *source = printer->unit->source;
  Span line = source_line(source, source_position(source, node->span.begin).line);
  size_t margin = indentation_length(source->bytes + line.begin);
  Text text = text_new(printer->arena);
  uint32_t at = node->span.begin;
  bool copies_watched = span_exists(printer->watched) && span_contains(node->span, printer->watched);
  for (int e = 0; e < edits.count; e++) {
    Span span = edits.items[e].parsed->span;
    if (!copy_text(&text, source, (Span){at, span.begin}, margin)) return NULL;
    at = span.end;
    copies_watched &= !span_contains(span, printer->watched);
    add_replacement(printer, &text, &edits.items[e], at < node->span.end ? source->bytes[at] : '\0');
  }
  if (!copy_text(&text, source, (Span){at, node->span.end}, margin)) return NULL;
  printer->has_copied_watched |= copies_watched;
  return text.bytes;
}
