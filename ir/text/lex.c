#include "ir/text/lex.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void ir_scan_fail(IrScanner *scanner, const char *problem, const char *subject)
{
    if (!scanner->failed)
        diag_fail(scanner->diag, DIAG_SYNTAX, NULL, "line %u: %s%s%s", scanner->line, problem,
                  *subject ? " " : "", subject);
    scanner->failed = true;
    scanner->kind = IR_TOKEN_END;
    scanner->text = "";
}

static void take_bytes(IrScanner *scanner, IrTokenKind kind, size_t length)
{
    scanner->kind = kind;
    scanner->text = memcpy(ARENA_NEW(scanner->arena, char, length + 1), scanner->cursor, length);
    scanner->cursor += length;
}

/* The escapes are a backslash and two hexadecimal digits. */
static void scan_string(IrScanner *scanner)
{
    const char *source = scanner->cursor + 1;
    const char *end = source + strcspn(source, "\"\n");
    if (*end != '"') {
        ir_scan_fail(scanner, "a string has no closing quote", "");
        return;
    }
    char *text = ARENA_NEW(scanner->arena, char, (size_t)(end - source) + 1);
    for (char *next = text; source < end; next++) {
        *next = *source++;
        if (*next != '\\')
            continue;
        if (!isxdigit((unsigned char)source[0]) || !isxdigit((unsigned char)source[1])) {
            ir_scan_fail(scanner, "an escape needs two hexadecimal digits", "");
            return;
        }
        *next = (char)strtol((char[]){source[0], source[1], '\0'}, NULL, 16);
        source += 2;
    }
    scanner->kind = IR_TOKEN_STRING;
    scanner->text = text;
    scanner->cursor = end + 1;
}

static size_t word_length(const char *text)
{
    size_t length = strchr("%$!@", *text) ? 1 : 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.+-", text[length])))
        length++;
    return length;
}

/* Returns the text of the token that it leaves. */
static const char *advance(IrScanner *scanner)
{
    const char *left = scanner->text;
    if (scanner->failed)
        return left;
    scanner->line += scanner->kind == IR_TOKEN_NEWLINE;
    scanner->cursor += strspn(scanner->cursor, " \t\r");
    if (*scanner->cursor == ';')
        scanner->cursor += strcspn(scanner->cursor, "\n");
    char first = *scanner->cursor;
    if (!first)
        take_bytes(scanner, IR_TOKEN_END, 0);
    else if (first == '\n')
        take_bytes(scanner, IR_TOKEN_NEWLINE, 1);
    else if (first == '"')
        scan_string(scanner);
    else if (strchr(":=,[](){}", first))
        take_bytes(scanner, IR_TOKEN_MARK, 1);
    else if (word_length(scanner->cursor))
        take_bytes(scanner, IR_TOKEN_WORD, word_length(scanner->cursor));
    else
        ir_scan_fail(scanner, "unexpected character", "");
    return left;
}

bool ir_scan_is(const IrScanner *scanner, const char *word_or_mark)
{
    return scanner->kind != IR_TOKEN_STRING && strcmp(scanner->text, word_or_mark) == 0;
}

bool ir_scan_accept(IrScanner *scanner, const char *word_or_mark)
{
    if (!ir_scan_is(scanner, word_or_mark))
        return false;
    advance(scanner);
    return true;
}

void ir_scan_expect(IrScanner *scanner, const char *word_or_mark)
{
    if (!ir_scan_accept(scanner, word_or_mark))
        ir_scan_fail(scanner, "expected", word_or_mark);
}

const char *ir_scan_take(IrScanner *scanner, IrTokenKind kind, const char *description)
{
    if (scanner->kind != kind)
        ir_scan_fail(scanner, "expected", description);
    return advance(scanner);
}

const char *ir_scan_name(IrScanner *scanner, char sign)
{
    if (scanner->kind != IR_TOKEN_WORD || scanner->text[0] != sign)
        ir_scan_fail(scanner, "expected a name that starts with", (char[]){sign, '\0'});
    return advance(scanner);
}

bool ir_scan_at_line_end(const IrScanner *scanner)
{
    return scanner->kind == IR_TOKEN_NEWLINE || scanner->kind == IR_TOKEN_END;
}

void ir_scan_end_line(IrScanner *scanner)
{
    if (!ir_scan_at_line_end(scanner))
        ir_scan_fail(scanner, "expected the end of the line before", scanner->text);
    while (scanner->kind == IR_TOKEN_NEWLINE)
        advance(scanner);
}
