// Just enough of C's tokens to find declarations in preprocessed text.
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

// A token is a word, a literal or one other character. It is empty at the end of the text.
typedef struct {
    const char *begin, *end;
} token;

// SPAN gives the arguments of %.*s.
#define SPAN(begin, end) (int)((end) - (begin)), (begin)

static inline bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }
static inline bool is_word(token t) { return is_word_character(*t.begin); }
static inline bool is_end(token t) { return !*t.begin; }

static inline bool is(token t, const char *text) {
    size_t length = t.end - t.begin;
    return strlen(text) == length && !memcmp(t.begin, text, length);
}

// token_at skips spaces, line markers and pragmas.
static inline token token_at(const char *p) {
    while (isspace((unsigned char)*p) || *p == '#') p = *p == '#' ? strchrnul(p, '\n') : p + 1;
    const char *end = p;
    if (is_word_character(*p)) {
        while (is_word_character(*end)) end++;
    } else if (*p == '"' || *p == '\'') {
        for (end++; *end && *end != *p; end++)
            if (*end == '\\' && end[1]) end++;
        if (*end) end++;
    } else if (*p) {
        end++;
    }
    return (token){p, end};
}

static inline token after(token t) { return token_at(t.end); }

// find returns the first token, from t on and outside brackets opened since, that is one of the
// characters.
static inline token find(token t, const char *characters) {
    for (int depth = 0; !is_end(t); t = after(t)) {
        if (!depth && strchr(characters, *t.begin)) break;
        if (strchr("([{", *t.begin)) depth++;
        if (strchr(")]}", *t.begin)) depth--;
    }
    return t;
}

// closing returns the parenthesis that matches an opening one.
static inline token closing(token open) { return find(after(open), ")"); }
