/* The tokens of the text form. After the first failure every token is the end of the text, so a
 * parser need only ask once, and its loops end by themselves. */
#ifndef CILGPU_IR_TEXT_LEX_H
#define CILGPU_IR_TEXT_LEX_H

#include "ir/ir.h"

typedef enum IrTokenKind {
    IR_TOKEN_END,
    IR_TOKEN_NEWLINE,
    IR_TOKEN_WORD, /* a keyword, a label, a number, or a name with its sign: %x $x !x @x */
    IR_TOKEN_STRING,
    IR_TOKEN_MARK
} IrTokenKind;

typedef struct IrScanner {
    const char *cursor;
    Arena *arena;
    Diag *diag;
    bool failed;
    uint32_t line;
    IrTokenKind kind;
    const char *text; /* in the arena; a string's is unescaped */
} IrScanner;

bool ir_scan_is(const IrScanner *scanner, const char *word_or_mark);
bool ir_scan_accept(IrScanner *scanner, const char *word_or_mark);
void ir_scan_expect(IrScanner *scanner, const char *word_or_mark);
const char *ir_scan_take(IrScanner *scanner, IrTokenKind kind, const char *description);

/* A word that starts with `sign`. */
const char *ir_scan_name(IrScanner *scanner, char sign);

bool ir_scan_at_line_end(const IrScanner *scanner);

/* Also skips the blank lines that follow. */
void ir_scan_end_line(IrScanner *scanner);

/* Only the first failure is kept. */
void ir_scan_fail(IrScanner *scanner, const char *problem, const char *subject);

#endif
