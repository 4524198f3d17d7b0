/* Works out what the author of a syntax error probably meant. An error's message stays that of the
 * reference implementation, and only its hint and position are chosen here. */

#include "vm/stack/bytecode/writer.h"
#include "vm/stack/lox/mistakes.h"
#include "vm/stack/lox/state.h"
#include "vm/support/errors.h"
#include "vm/support/utf8.h"

/* These bound the work for one error, however long its statement is. */
enum { MOST_TOKENS_BEFORE = 48, TOKENS_AFTER = 12, MOST_BYTES_BEFORE = 4096 };

/* The tokens of the statement that has the error, as far as they are near it. */
typedef struct {
    sy_lox_token tokens[MOST_TOKENS_BEFORE + 1 + TOKENS_AFTER];
    size_t count;
    size_t failing; /* the index of the token that has the error */
    bool has_start; /* the first token begins the statement */
} token_window;

static const char *end_of(const sy_lox_token *token) {
    return token->text.bytes + token->text.length;
}

/* Whether a line ends between the two tokens. */
static bool are_on_different_lines(const sy_lox_token *first, const sy_lox_token *second) {
    size_t gap = (size_t)(second->text.bytes - end_of(first));
    return memchr(end_of(first), '\n', gap) != NULL || memchr(end_of(first), '\r', gap) != NULL;
}

static bool ends_statement(const sy_lox_token *token) {
    return sy_is_one_of(token->text, SY_TEXT(";|{|}"));
}

/* Scans the source again, since the parser keeps only two tokens. */
static void fill_window(const sy_lox *self, const sy_lox_token *failing, token_window *window) {
    sy_scanner scanner = self->scanner;
    window->has_start = failing->text.bytes - self->declaration_start <= MOST_BYTES_BEFORE;
    scanner.next = window->has_start ? self->declaration_start : self->previous.text.bytes;
    scanner.end =
        SY_MIN(scanner.end - failing->text.bytes, MOST_BYTES_BEFORE) + failing->text.bytes;
    sy_lox_token token = sy_scan(&scanner);
    for (; token.text.bytes < failing->text.bytes; token = sy_scan(&scanner)) {
        if (ends_statement(&token) || window->count == MOST_TOKENS_BEFORE) {
            window->count = 0;
            window->has_start = ends_statement(&token);
        }
        if (!ends_statement(&token)) {
            window->tokens[window->count++] = token;
        }
    }
    window->failing = window->count;
    for (; window->count <= window->failing + TOKENS_AFTER; token = sy_scan(&scanner)) {
        window->tokens[window->count++] = token;
    }
}

/* ---- The table of mistakes ---- */

static bool fits_element(const sy_lox_token *token, sy_text element) {
    static const char *const kinds[SY_TOKEN_KIND_COUNT] = {
        [SY_TOKEN_IDENTIFIER] = "NAME", [SY_TOKEN_NUMBER] = "NUMBER", [SY_TOKEN_STRING] = "STRING"};
    sy_text spelling = sy_texts_equal(token->text, SY_TEXT("|")) ? SY_TEXT("BAR") : token->text;
    return sy_is_one_of(spelling, element) ||
           (kinds[token->kind] != NULL && sy_is_one_of(sy_text_of(kinds[token->kind]), element));
}

/* Whether the rest of a pattern, whose match began at `first`, matches from `next` on. */
static bool matches(const token_window *window, const char *pattern, size_t first, size_t next) {
    if (*pattern == '\0') {
        return next > window->failing;
    }
    sy_text element = {pattern, strcspn(pattern, " ")};
    const char *rest = pattern + element.length + (pattern[element.length] == ' ');
    if (sy_texts_equal(element, SY_TEXT("START"))) {
        return next == 0 && window->has_start && matches(window, rest, first, next);
    }
    if (sy_texts_equal(element, SY_TEXT("ERROR"))) {
        return next == window->failing && matches(window, rest, first, next);
    }
    if (next == window->count) {
        return false;
    }
    const sy_lox_token *token = &window->tokens[next];
    if (sy_texts_equal(element, SY_TEXT("..."))) {
        bool may_skip = next <= window->failing ||
                        (!ends_statement(token) && !are_on_different_lines(token - 1, token));
        return matches(window, rest, first, next) ||
               (may_skip && matches(window, pattern, first, next + 1));
    }
    bool fits = sy_texts_equal(element, SY_TEXT("ANY")) ||
                (fits_element(token, element) &&
                 (next == first || !are_on_different_lines(token - 1, token)));
    return fits && matches(window, rest, first, next + 1);
}

/* Returns the variable, field or item that is written just before the token at `end`, such as
 * this.counts[i]. If there is none, it is a name that follows a two-token operator, as in ++i. */
static sy_text find_target(const token_window *window, size_t end) {
    size_t start = end;
    for (int brackets = 0; start > 0; start--) {
        sy_token_kind kind = window->tokens[start - 1].kind;
        brackets += kind == SY_TOKEN_RIGHT_BRACKET;
        if (brackets == 0 && kind != SY_TOKEN_IDENTIFIER && kind != SY_TOKEN_THIS &&
            kind != SY_TOKEN_DOT) {
            break;
        }
        brackets -= kind == SY_TOKEN_LEFT_BRACKET;
    }
    if (start < end && window->tokens[start].kind != SY_TOKEN_DOT) {
        const char *bytes = window->tokens[start].text.bytes;
        return (sy_text){bytes, (size_t)(end_of(&window->tokens[end - 1]) - bytes)};
    }
    const sy_lox_token *following = &window->tokens[end + 2];
    return start == end && following->kind == SY_TOKEN_IDENTIFIER ? following->text : SY_TEXT("x");
}

static void set_hint_with_target(sy_error *error, const char *hint, sy_text target) {
    sy_excerpt shown = sy_excerpt_of(target);
    sy_writer text = {0};
    for (; *hint != '\0'; hint++) {
        sy_write_bytes(&text, *hint == '$' ? shown.text : hint,
                       *hint == '$' ? strlen(shown.text) : 1);
    }
    if (!text.failed) {
        sy_error_set_hint(error, "%.*s", (int)text.length, text.bytes);
    }
    free(text.bytes);
}

static bool explain_known_mistake(const token_window *window, sy_error *error) {
    for (const sy_lox_mistake *mistake = sy_lox_mistakes; mistake->pattern != NULL; mistake++) {
        for (size_t first = 0; first <= window->failing; first++) {
            if (matches(window, mistake->pattern, first, first)) {
                set_hint_with_target(error, mistake->hint, find_target(window, first));
                return true;
            }
        }
    }
    return false;
}

/* ---- Mistakes that take more than a pattern to recognise ---- */

static void move_error(sy_error *error, sy_place place) {
    error->reference_line = place.line == error->line ? 0 : error->line;
    error->line = place.line;
    error->column = place.column;
}

/* A string that lacks its closing quote runs on to the end of the source, or else to the opening
 * quote of the next string, whose text is then taken for code. */
static bool explain_string(sy_lox *self, const sy_lox_token *token, sy_error *error) {
    const sy_lox_token *string = &self->previous;
    bool follows_string = token == &self->current && string->kind == SY_TOKEN_STRING &&
                          token->kind != SY_TOKEN_END && !are_on_different_lines(string, token);
    if (follows_string && end_of(string)[-2] == '\\') {
        sy_error_set_hint(error, "A string has no escapes, so \\\" ends it. For a quote, join "
                                 "chr(34) to it: \"say \" + chr(34).");
        return true;
    }
    if (!follows_string || string->start.line == string->place.line) {
        if (token->kind != SY_TOKEN_UNTERMINATED_STRING) {
            return false;
        }
        string = token;
    }
    move_error(error, string->start);
    /* After one missing quote, the source's last quote opens a string too. */
    if (!self->has_blamed_string) {
        sy_error_set_hint(error, "The string that opens on line %" PRIu32 " needs a closing \".",
                          string->start.line);
    }
    self->has_blamed_string = true;
    return true;
}

/* Word processors and web pages put these in place of what was typed. */
static const char *describe_character(uint32_t code) {
    static const struct {
        uint32_t first, last;
        const char *description;
    } known[] = {
        {0x00A0, 0x00A0, "a no-break space. Type a plain space"},
        {0x2000, 0x200A, "a typesetter's space. Type a plain one"},
        {0x200B, 0x200F, "invisible. Delete it"},
        {0x2010, 0x2015, "a dash. Type - in its place"},
        {0x2018, 0x201F, "a curly quote. Type \" in its place"},
        {0x202F, 0x202F, "a no-break space. Type a plain space"},
        {0x2212, 0x2212, "a typesetter's minus. Type - in its place"},
        {0xFEFF, 0xFEFF, "invisible. Delete it"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(known); index++) {
        if (known[index].first <= code && code <= known[index].last) {
            return known[index].description;
        }
    }
    return "not ASCII, so it can stand only in a string or a comment";
}

static bool explain_character(const sy_lox *self, const sy_lox_token *token, sy_error *error) {
    sy_text rest = {token->text.bytes, (size_t)(self->scanner.end - token->text.bytes)};
    uint32_t code = 0;
    if (token->kind != SY_TOKEN_UNEXPECTED || sy_decode_wide_character(rest, &code) == 0) {
        return false;
    }
    sy_error_set_hint(error, "U+%04" PRIX32 " is %s.", code, describe_character(code));
    return true;
}

static sy_place place_after(const sy_lox_token *token) {
    sy_place place = token->start;
    for (const char *byte = token->text.bytes; byte < end_of(token); byte++) {
        place.column = *byte == '\n' ? 1 : place.column + !sy_continues_character(*byte);
    }
    return (sy_place){token->place.line, place.column};
}

/* Whether what follows the token on its line looks like Python's division, as in `a // 2;`. */
static bool is_followed_by_floor_division(const sy_lox_token *token, const sy_lox_token *next) {
    sy_text rest = {end_of(token), 0};
    while (rest.bytes + rest.length < next->text.bytes && rest.bytes[rest.length] != '\n') {
        rest.length++;
    }
    while (rest.length > 0 && (uint8_t)rest.bytes[rest.length - 1] <= ' ') {
        rest.length--;
    }
    return rest.length > 0 &&
           (rest.bytes[rest.length - 1] == ';' || rest.bytes[rest.length - 1] == '{');
}

/* The parser only misses a semicolon or a bracket when it reads the next token, which may be many
 * lines further on. */
static bool explain_line_end(const sy_lox *self, const sy_lox_token *token, const char *message,
                             sy_error *error) {
    const sy_lox_token *last = &self->previous;
    sy_text start = {message, SY_MIN(strlen(message), strlen("Expect ';'"))};
    if (token != &self->current ||
        !sy_is_one_of(start, SY_TEXT("Expect ';'|Expect ')'|Expect ']'"))) {
        return false;
    }
    char missing = message[start.length - 2];
    bool ends_line = token->kind == SY_TOKEN_END || are_on_different_lines(last, token);
    if (!ends_line && (missing != ';' || token->kind != SY_TOKEN_RIGHT_BRACE)) {
        return false;
    }
    move_error(error, place_after(last));
    if (is_followed_by_floor_division(last, token)) {
        sy_error_set_hint(error,
                          "// starts a comment. To divide and round down, write floor(a / b).");
    } else {
        sy_error_set_hint(error, "Line %" PRIu32 " needs a '%c'%s after '%s'.", error->line,
                          missing, missing == ';' ? "" : " or a ','",
                          sy_excerpt_of(last->text).text);
    }
    return true;
}

#define METHOD_HINT                                                                         \
    "A class holds only methods, written as area() { ... } with no keyword. Set fields in " \
    "init(), as in this.size = 0;."

/* Returns a hint that depends only on what the parser expected, or NULL. */
static const char *hint_for_message(const char *message) {
    static const struct {
        const char *start;
        const char *hint;
    } hints[] = {
        {"Expect '(' after 'if'", "Put the condition in parentheses: if (x > 0) { ... }."},
        {"Expect '(' after 'while'", "Put the condition in parentheses: while (x > 0) { ... }."},
        {"Expect '(' after 'for'", "Write for (var i = 0; i < n; i = i + 1) { ... }."},
        {"Expect '}' after", "A '{' further up has no '}' to close it."},
        {"Invalid assignment",
         "To compare, write ==. Only a variable, a field or an item can be assigned to."},
        {"Can't return from top", "To end the program early, write exit();."},
        {"Already a variable", "To change its value, leave out var."},
        {"Can't read local",
         "To change the outer variable, leave out var. For a new one, choose another name."},
    };
    for (size_t index = 0; index < SY_COUNT_OF(hints); index++) {
        if (sy_text_starts_with(sy_text_of(message), sy_text_of(hints[index].start))) {
            return hints[index].hint;
        }
    }
    return NULL;
}

static const char *hint_for_token(const sy_lox_token *token, const char *message) {
    bool is_keyword = token->kind >= SY_TOKEN_AND;
    if (is_keyword && strstr(message, " name") != NULL && strchr(message, '(') == NULL) {
        return "This is one of Lox's own words. Choose another name.";
    }
    if (strcmp(message, "Expect expression.") != 0) {
        return hint_for_message(message);
    }
    return sy_is_one_of(token->text, SY_TEXT("var|fun|class"))
               ? "A declaration cannot stand here. As the body of an if or a loop, it needs braces."
               : NULL;
}

void sy_lox_add_hint(sy_lox *self, const sy_lox_token *token, const char *message,
                     sy_error *error) {
    if (explain_string(self, token, error) || explain_character(self, token, error)) {
        return;
    }
    token_window window = {0};
    fill_window(self, token, &window);
    /* A later error may only follow from an earlier one, so its message is no guide. */
    bool is_first = self->errors->count == 1;
    const char *hint = NULL;
    if (self->at_method_name && token->kind != SY_TOKEN_END) {
        hint = METHOD_HINT;
    } else if (!explain_known_mistake(&window, error) &&
               !explain_line_end(self, token, message, error) && is_first) {
        hint = hint_for_token(token, message);
    }
    if (hint != NULL) {
        sy_error_set_hint(error, "%s", hint);
    }
}
