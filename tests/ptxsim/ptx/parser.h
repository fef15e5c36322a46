/* What the files of the parser share. */
#ifndef CILGPU_TESTS_PTXSIM_PTX_PARSER_H
#define CILGPU_TESTS_PTXSIM_PTX_PARSER_H

#include "tests/ptxsim/ptx/module.h"

#include <setjmp.h>

enum { TOKEN_LIMIT_BYTES = 1024 };

typedef enum SymbolKind {
    SYMBOL_REGISTER,
    SYMBOL_REGISTER_RANGE, /* as %r<10> declares */
    SYMBOL_VARIABLE,
    SYMBOL_DYNAMIC_SHARED,
    SYMBOL_FUNCTION
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    uint32_t index;       /* of a function, a register, or the first of a range */
    uint32_t count, bits; /* of registers */
    Space space;
    Slot slot;
    const char *name;
    struct Symbol *shadowed, *older;
} Symbol;

typedef struct Label {
    const char *name;
    bool is_defined;
    uint32_t place;
    LIST(uint32_t) table; /* the labels after .branchtargets */
} Label;

typedef struct Parser {
    Module *module;
    Function *function; /* NULL between functions */
    Arena scratch;
    Diag *diag;
    jmp_buf escape;

    char token[TOKEN_LIMIT_BYTES]; /* empty at the end */
    const char *rest;              /* the text after it */
    uint32_t line;

    ArenaMap symbols;
    Symbol *newest_symbol;
    ArenaMap label_numbers, constant_numbers, mnemonics;
    LIST(Label) labels; /* of the function */
    LIST(uint64_t) constants;
    uint32_t frame_bytes; /* up to the end of the variables in scope */
} Parser;

/* tokens.c */
PRINTS(2) _Noreturn void parser_fail(Parser *parser, const char *format, ...);
void advance(Parser *parser);
void skip_line(Parser *parser);
bool accept_token(Parser *parser, const char *text);
void expect_token(Parser *parser, const char *text);
bool is_at_number(const Parser *parser);
uint64_t parse_number(Parser *parser, Type type);

static inline bool is_at(const Parser *parser, const char *text)
{
    return parser->token[0] == text[0] && strcmp(parser->token, text) == 0;
}

/* symbols.c */
Symbol *find_symbol(Parser *parser, const char *name);
Symbol *define_symbol(Parser *parser, const char *name, Symbol value);
void forget_symbols_after(Parser *parser, const Symbol *mark);
uint32_t parse_label_name(Parser *parser); /* gives its index in `labels` */
void resolve_labels(Parser *parser);       /* at the end of a function */

/* mnemonics.c */
typedef struct OpcodeInfo {
    const char *signature;
    Domain domain;
    uint32_t least_target;
} OpcodeInfo;
extern const OpcodeInfo opcode_info[OPCODE_COUNT];

Type type_named(const char *name);           /* TYPE_NONE if unknown */
Space space_named(const char *name);         /* SPACE_GENERIC if unknown */
Instruction decode_mnemonic(Parser *parser); /* the token, such as add.sat.s32 */

/* operands.c */
enum { AS_SOURCE = 0, AS_RESULT = 1, MAY_BE_WIDER = 2 };
Operand parse_operand(Parser *parser, Instruction *instruction, Type type, unsigned role);
void parse_elements(Parser *parser, Instruction *instruction, Type type, unsigned role);
Operand parse_address(Parser *parser, Instruction *instruction);

/* instructions.c */
void parse_instruction(Parser *parser);

/* variables.c: each starts after the name of the state space */
Slot parse_variable(Parser *parser, Space space, bool is_extern);
void parse_registers(Parser *parser);

/* functions.c */
void parse_function(Parser *parser, bool is_entry);
void check_calls(Parser *parser, Function *function);

#endif
