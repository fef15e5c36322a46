/* From text to tokens. A word keeps its dots, so a mnemonic with its modifiers is one token. */
#include "tests/ptxsim/ptx/parser.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void parser_fail(Parser *parser, const char *format, ...)
{
    char cause[SIMULATOR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    diag_fail(parser->diag, DIAG_DEVICE, NULL, "line %u: %s", parser->line, cause);
    longjmp(parser->escape, 1);
}

static bool is_in_word(char letter)
{
    return isalnum((uint8_t)letter) || letter == '_' || letter == '$' || letter == '%' ||
           letter == '.';
}

static const char *skip_blanks_and_comments(Parser *parser, const char *text)
{
    for (const char *end = NULL;;) {
        if (isspace((uint8_t)*text))
            parser->line += *text++ == '\n';
        else if (text[0] == '/' && text[1] == '/')
            text = strchrnul(text, '\n');
        else if (text[0] == '/' && text[1] == '*' && (end = strstr(text + 2, "*/")))
            for (; text < end + 2; text++)
                parser->line += *text == '\n';
        else
            return text;
    }
}

static const char *end_of_token(const char *text)
{
    if (*text == '"') {
        for (text++; *text && *text != '"'; text++)
            text += text[0] == '\\' && text[1];
    } else if (is_in_word(*text)) {
        while (is_in_word(*text) || (text[0] == ':' && text[1] == ':'))
            text += *text == ':' ? 2 : 1;
        return text;
    }
    return *text ? text + 1 : text;
}

void advance(Parser *parser)
{
    const char *start = skip_blanks_and_comments(parser, parser->rest);
    if (!isascii(*start))
        parser_fail(parser, "a character is not ASCII");
    parser->rest = end_of_token(start);
    size_t length = parser->rest - start;
    if (length >= sizeof parser->token)
        parser_fail(parser, "a token is too long");
    memcpy(parser->token, start, length);
    parser->token[length] = '\0';
}

void skip_line(Parser *parser)
{
    parser->rest = strchrnul(parser->rest, '\n');
    advance(parser);
}

bool accept_token(Parser *parser, const char *text)
{
    if (!is_at(parser, text))
        return false;
    advance(parser);
    return true;
}

void expect_token(Parser *parser, const char *text)
{
    if (!accept_token(parser, text))
        parser_fail(parser, "expected '%s' at '%s'", text, parser->token);
}

bool is_at_number(const Parser *parser)
{
    return is_at(parser, "-") || isdigit((uint8_t)parser->token[0]);
}

/* A real is written as its bits, after 0f or 0d. */
uint64_t parse_number(Parser *parser, Type type)
{
    bool is_negative = accept_token(parser, "-");
    const char *token = parser->token;
    if (!isdigit((uint8_t)token[0]))
        parser_fail(parser, "expected a number at '%s'", token);
    bool is_single = strncasecmp(token, "0f", 2) == 0, is_double = strncasecmp(token, "0d", 2) == 0;
    char *end = NULL;
    uint64_t value =
        is_single || is_double ? strtoull(token + 2, &end, 16) : strtoull(token, &end, 0);
    if (*end && strcmp(end, "U") != 0)
        parser_fail(parser, "unknown form of number '%s'", token);
    if (is_real(type) && (is_negative || !(is_single || is_double)))
        parser_fail(parser, "an integer stands where a real is needed");
    if (is_single && type == TYPE_F64)
        value = double_bits(as_float(value));
    if (is_double && type == TYPE_F32)
        value = float_bits((float)as_double(value));
    advance(parser);
    return is_negative ? -value : value;
}
