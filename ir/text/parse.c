/* Builds exactly what is written, without folding, and leaves the types to the verifier. A name may
 * be used before its definition: until then it is a placeholder, which the definition replaces. */
#include "ir/build.h"
#include "ir/optimize.h"
#include "ir/text/lex.h"
#include "ir/text/syntax.h"
#include "ir/text/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The first use of a name that must be defined later. */
typedef struct Mention {
    const char *name;
    uint32_t line;
    IrFunction *function;
    uint32_t ref; /* the placeholder, the block or the call */
} Mention;

typedef LIST(Mention) MentionList;

typedef struct PendingPhi {
    IrRef phi;
    IrBlockList labels;
    IrRefList operands;
} PendingPhi;

typedef struct Parser {
    IrScanner scanner;
    Arena arena;
    IrModule *module;
    ArenaMap globals; /* parameters, faults and functions, each to its index plus one */
    MentionList calls;
    /* Of the function being read: */
    IrBuilder builder;
    ArenaMap locals; /* values and labels */
    MentionList values, labels;
    LIST(PendingPhi) phis;
} Parser;

static void fail(Parser *parser, const char *problem, const char *subject)
{
    ir_scan_fail(&parser->scanner, problem, subject);
}

static void fail_at(Parser *parser, uint32_t line, const char *problem, const char *subject)
{
    parser->scanner.line = line;
    fail(parser, problem, subject);
}

static const char *take_word(Parser *parser, const char *description)
{
    return ir_scan_take(&parser->scanner, IR_TOKEN_WORD, description);
}

static const char *take_string(Parser *parser)
{
    return arena_string(&parser->module->arena,
                        ir_scan_take(&parser->scanner, IR_TOKEN_STRING, "a quoted string"));
}

/* Every table of names has the text first in its rows. Gives 0 after a failure. */
static uint32_t find_row(Parser *parser, const char *word, const char *problem, const void *rows,
                         size_t row_bytes, size_t table_bytes)
{
    for (uint32_t index = 0; index * row_bytes < table_bytes; index++) {
        const char *text = NULL;
        memcpy((void *)&text, (const char *)rows + (index * row_bytes), sizeof text);
        if (strcmp(text, word) == 0)
            return index;
    }
    fail(parser, problem, word);
    return 0;
}

#define FIND(parser, word, what, table) \
    find_row(parser, word, "unknown " what, (const void *)(table), sizeof *(table), sizeof(table))

static IrType take_type(Parser *parser)
{
    return (IrType)FIND(parser, take_word(parser, "a type"), "type", ir_type_info);
}

static int64_t to_integer(Parser *parser, const char *word)
{
    char *end = NULL;
    errno = 0;
    uint64_t bits = strtoull(word, &end, strncmp(word, "0x", 2) == 0 ? 16 : 10);
    if (errno || end == word || *end)
        fail(parser, "not an integer:", word);
    return (int64_t)bits;
}

static uint64_t *entry(Parser *parser, ArenaMap *map, const char *name)
{
    return arena_map_at(&parser->arena, map, name, strlen(name));
}

static const char *define_global(Parser *parser, char sign, uint32_t index)
{
    const char *name = ir_scan_name(&parser->scanner, sign);
    uint64_t *known = entry(parser, &parser->globals, name);
    if (*known)
        fail(parser, "a second definition of", name);
    *known = index + 1;
    return name;
}

static uint32_t find_global(Parser *parser, const char *name)
{
    uint64_t known = *entry(parser, &parser->globals, name);
    if (!known)
        fail(parser, "nothing defines", name);
    return (uint32_t)known - 1;
}

static void mention(Parser *parser, MentionList *list, const char *name, uint32_t ref)
{
    LIST_PUSH(&parser->arena, *list,
              (Mention){name, parser->scanner.line, parser->builder.function, ref});
}

static IrRef named_value(Parser *parser, const char *name)
{
    IrFunction *function = parser->builder.function;
    uint64_t *known = entry(parser, &parser->locals, name);
    if (!*known) {
        *known = function->values.count;
        mention(parser, &parser->values, name, function->values.count);
        LIST_PUSH(&parser->module->arena, function->values, (IrValue){.op = IR_PHI});
    }
    return (IrRef)*known;
}

/* The first label of a function is its entry block. */
static IrBlockRef named_block(Parser *parser, const char *name)
{
    if (strchr("%$!@", *name)) {
        fail(parser, "not a label:", name);
        return IR_ENTRY_BLOCK;
    }
    uint64_t *known = entry(parser, &parser->locals, name);
    if (!*known) {
        *known = parser->builder.block ? ir_add_block(parser->builder.function) : IR_ENTRY_BLOCK;
        mention(parser, &parser->labels, name, (IrBlockRef)*known);
    }
    return (IrBlockRef)*known;
}

static IrBlockRef take_label(Parser *parser)
{
    return named_block(parser, take_word(parser, "a label"));
}

static int64_t take_immediate(Parser *parser, IrOp op, const char **callee)
{
    IrImmediateKind kind = ir_immediate_kind(op);
    if (kind == IR_IMMEDIATE_NONE)
        return 0;
    int64_t immediate = 0;
    ir_scan_expect(&parser->scanner, "[");
    if (kind == IR_IMMEDIATE_MATH)
        immediate = FIND(parser, take_word(parser, "a function"), "function", ir_math_info);
    else if (kind == IR_IMMEDIATE_ATOMIC)
        immediate = FIND(parser, take_word(parser, "an atomic"), "atomic", ir_atomic_text);
    else if (kind == IR_IMMEDIATE_FAULT)
        immediate = find_global(parser, ir_scan_name(&parser->scanner, '!'));
    else if (kind == IR_IMMEDIATE_FUNCTION)
        *callee = ir_scan_name(&parser->scanner, '@');
    else
        immediate = to_integer(parser, take_word(parser, "a number"));
    ir_scan_expect(&parser->scanner, "]");
    return immediate;
}

static IrType take_annotation(Parser *parser)
{
    ir_scan_expect(&parser->scanner, ":");
    return take_type(parser);
}

static IrRef take_constant(Parser *parser, const char *word)
{
    IrType type = take_annotation(parser);
    if (!ir_is_float(type) || strncmp(word, "0x", 2) == 0)
        return ir_constant(parser->builder.function, type, to_integer(parser, word));
    char *end = NULL;
    double value = strtod(word, &end);
    if (end == word || *end)
        fail(parser, "not a number:", word);
    return ir_float_constant(parser->builder.function, type, value);
}

static IrRef take_argument(Parser *parser)
{
    IrFunction *function = parser->builder.function;
    int64_t index = take_immediate(parser, IR_ARGUMENT, &(const char *){NULL});
    if ((uint64_t)index < function->arguments.count)
        return ir_blockless(function, IR_ARGUMENT, function->arguments.items[index], index);
    fail(parser, "the function has no such argument", "");
    return IR_NONE;
}

static IrRef take_operand(Parser *parser)
{
    IrFunction *function = parser->builder.function;
    const char *word = take_word(parser, "an operand");
    if (*word == '%')
        return named_value(parser, word);
    if (*word == '$') {
        uint32_t index = find_global(parser, word);
        return parser->scanner.failed ? IR_NONE : ir_parameter(function, index);
    }
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        return ir_constant(function, IR_BOOL, *word == 't');
    if (strcmp(word, ir_op_info[IR_ITERATION].text) == 0)
        return ir_blockless(function, IR_ITERATION, parser->module->index_type, 0);
    if (strcmp(word, ir_op_info[IR_LANE].text) == 0)
        return ir_blockless(function, IR_LANE, IR_I32, 0);
    if (strcmp(word, ir_op_info[IR_ARGUMENT].text) == 0)
        return take_argument(parser);
    if (strcmp(word, ir_op_info[IR_CAPTURE].text) == 0) {
        int64_t immediate = take_immediate(parser, IR_CAPTURE, &(const char *){NULL});
        return ir_blockless(function, IR_CAPTURE, take_annotation(parser), immediate);
    }
    return take_constant(parser, word);
}

/* With a label before each, if `labels` is given. */
static IrRefList take_operands(Parser *parser, IrBlockList *labels)
{
    IrRefList operands = {0};
    if (ir_scan_at_line_end(&parser->scanner))
        return operands;
    do {
        if (labels)
            LIST_PUSH(&parser->arena, *labels, take_label(parser));
        LIST_PUSH(&parser->arena, operands, take_operand(parser));
    } while (ir_scan_accept(&parser->scanner, ","));
    return operands;
}

static void take_branch(Parser *parser)
{
    IrRef condition = take_operand(parser);
    ir_scan_expect(&parser->scanner, ",");
    IrBlockRef if_true = take_label(parser);
    ir_scan_expect(&parser->scanner, ",");
    IrBlockRef if_false = take_label(parser);
    if (if_true == if_false) {
        fail(parser, "a branch needs two different targets", "");
        return;
    }
    IrFunction *function = parser->builder.function;
    ir_branch(&parser->builder, IR_NONE, if_true, if_false);
    ir_value(function, ir_block(function, parser->builder.block)->last)->operands[0] = condition;
}

static void take_instruction(Parser *parser, IrOp op, IrType type)
{
    IrBuilder *builder = &parser->builder;
    if (op == IR_JUMP) {
        ir_jump(builder, take_label(parser));
    } else if (op == IR_BRANCH) {
        take_branch(parser);
    } else if (op == IR_PHI) {
        uint32_t count = ir_block(builder->function, builder->block)->predecessors.count;
        PendingPhi pending = {.phi = ir_insert(builder, op, type, 0, count, NULL)};
        pending.operands = take_operands(parser, &pending.labels);
        LIST_PUSH(&parser->arena, parser->phis, pending);
    } else {
        const char *callee = NULL;
        int64_t immediate = take_immediate(parser, op, &callee);
        IrRefList operands = take_operands(parser, NULL);
        IrRef ref = ir_insert(builder, op, type, immediate, operands.count, operands.items);
        if (callee)
            mention(parser, &parser->calls, callee, ref);
    }
}

static void define_value(Parser *parser, const char *name, IrRef ref)
{
    IrRef placeholder = named_value(parser, name);
    IrValue *value = ir_value(parser->builder.function, placeholder);
    if (value->replacement)
        fail(parser, "a second definition of", name);
    value->replacement = ref;
}

static void start_block(Parser *parser, const char *label)
{
    IrBlockRef block = named_block(parser, label);
    if (ir_block(parser->builder.function, block)->first)
        fail(parser, "a second definition of", label);
    parser->builder.block = block;
}

/* Sites carry the line of each value to the verifier. */
static void take_line(Parser *parser)
{
    IrScanner *scanner = &parser->scanner;
    IrBuilder *builder = &parser->builder;
    const char *name = NULL;
    IrType type = IR_VOID;
    const char *word = take_word(parser, "an operation, a label or }");
    if (*word == '%') {
        name = word;
        type = ir_scan_is(scanner, ":") ? take_annotation(parser) : IR_VOID;
        ir_scan_expect(scanner, "=");
        word = take_word(parser, "an operation");
    } else if (ir_scan_accept(scanner, ":")) {
        start_block(parser, word);
        return;
    }
    IrOp op = (IrOp)FIND(parser, word, "operation", ir_op_info);
    if (!builder->block)
        builder->block = IR_ENTRY_BLOCK;
    IrRef last = ir_block(builder->function, builder->block)->last;
    if (last && ir_has(builder->function, last, IR_ENDS_BLOCK))
        fail(parser, "expected a label after the end of a block", "");
    if (scanner->failed)
        return;
    builder->site = ARENA_NEW(&parser->arena, Site, 1);
    *builder->site =
        (Site){.method = builder->function->name, .line = scanner->line, .file = "text"};
    take_instruction(parser, op, type);
    if (name)
        define_value(parser, name, ir_block(builder->function, builder->block)->last);
}

/* `given` is by block, and all none before and after. */
static void fill_phi(Parser *parser, const PendingPhi *pending, IrRef *given)
{
    const IrFunction *function = parser->builder.function;
    const IrValue *phi = ir_value(function, pending->phi);
    const IrBlockList *predecessors = &ir_block(function, phi->block)->predecessors;
    bool matches =
        pending->labels.count == predecessors->count && phi->operand_count == predecessors->count;
    for (uint32_t index = 0; index < pending->labels.count; index++)
        given[pending->labels.items[index]] = pending->operands.items[index];
    for (uint32_t position = 0; matches && position < predecessors->count; position++) {
        phi->operands[position] = given[predecessors->items[position]];
        given[predecessors->items[position]] = IR_NONE;
        matches = phi->operands[position] != IR_NONE;
    }
    if (!matches)
        fail_at(parser, phi->site->line,
                "a phi starts its block and has one operand for each predecessor", "");
}

static void finish_function(Parser *parser)
{
    const IrFunction *function = parser->builder.function;
    for (uint32_t index = 0; index < parser->values.count; index++) {
        const Mention *value = &parser->values.items[index];
        if (!ir_value(function, value->ref)->replacement)
            fail_at(parser, value->line, "nothing defines", value->name);
    }
    for (uint32_t index = 0; index < parser->labels.count; index++) {
        const Mention *label = &parser->labels.items[index];
        if (!ir_block(function, label->ref)->first)
            fail_at(parser, label->line, "no operation follows the label", label->name);
    }
    IrRef *given = ARENA_NEW(&parser->arena, IrRef, function->blocks.count);
    for (uint32_t index = 0; index < parser->phis.count && !parser->scanner.failed; index++)
        fill_phi(parser, &parser->phis.items[index], given);
    parser->locals = (ArenaMap){0};
    parser->values.count = parser->labels.count = parser->phis.count = 0;
}

static void take_types(Parser *parser, IrTypeList *types)
{
    ir_scan_expect(&parser->scanner, "(");
    if (ir_scan_accept(&parser->scanner, ")"))
        return;
    do
        LIST_PUSH(&parser->module->arena, *types, take_type(parser));
    while (ir_scan_accept(&parser->scanner, ","));
    ir_scan_expect(&parser->scanner, ")");
}

/* The quoted name that may follow a definition; else the defined name without its sign. */
static const char *take_title(Parser *parser, const char *name)
{
    if (parser->scanner.kind == IR_TOKEN_STRING)
        return take_string(parser);
    return arena_string(&parser->module->arena, *name ? name + 1 : name);
}

static void take_function(Parser *parser)
{
    IrScanner *scanner = &parser->scanner;
    const char *name = define_global(parser, '@', parser->module->functions.count);
    IrFunction *function = ir_add_function(parser->module, take_title(parser, name));
    parser->builder = (IrBuilder){.function = function};
    if (ir_scan_is(scanner, "("))
        take_types(parser, &function->arguments);
    if (ir_scan_accept(scanner, "returns"))
        take_types(parser, &function->results);
    if (ir_scan_accept(scanner, "lanes"))
        function->lanes =
            (uint32_t)to_integer(parser, ir_scan_take(scanner, IR_TOKEN_WORD, "a number of lanes"));
    ir_scan_expect(scanner, "{");
    ir_scan_end_line(scanner);
    while (!scanner->failed && !ir_scan_accept(scanner, "}")) {
        take_line(parser);
        ir_scan_end_line(scanner);
    }
    finish_function(parser);
}

static void take_parameter(Parser *parser)
{
    const char *name = define_global(parser, '$', parser->module->parameters.count);
    IrParameter parameter = {
        .kind = (IrParameterKind)FIND(parser, take_word(parser, "a kind of parameter"),
                                      "kind of parameter", ir_parameter_kind_text)};
    if (parser->scanner.kind == IR_TOKEN_WORD)
        parameter.type = take_type(parser);
    parameter.name = take_title(parser, name);
    LIST_PUSH(&parser->module->arena, parser->module->parameters, parameter);
}

static void take_fault(Parser *parser)
{
    define_global(parser, '!', parser->module->faults.count);
    IrFault fault = {.exception = take_string(parser)};
    fault.message = take_string(parser);
    if (ir_scan_accept(&parser->scanner, "collection"))
        fault.collection = take_string(parser);
    if (ir_scan_accept(&parser->scanner, "parameter"))
        fault.parameter = take_string(parser);
    LIST_PUSH(&parser->module->arena, parser->module->faults, fault);
}

static void resolve_calls(Parser *parser)
{
    uint32_t last_line = parser->scanner.line;
    for (uint32_t index = 0; index < parser->calls.count; index++) {
        const Mention *call = &parser->calls.items[index];
        parser->scanner.line = call->line;
        ir_value(call->function, call->ref)->immediate = find_global(parser, call->name);
    }
    parser->scanner.line = last_line;
}

static void verify(Parser *parser)
{
    Diag *diag = parser->scanner.diag;
    if (parser->scanner.failed || ir_verify(parser->module, false, diag))
        return;
    if (diag->code != DIAG_INTERNAL) {
        parser->scanner.failed = true;
        return;
    }
    diag->message[strcspn(diag->message, ";")] = '\0'; /* before the remedy and the site */
    fail_at(parser, diag->line ? diag->line : parser->scanner.line, diag->message, "");
}

static void forget_sites(const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        for (IrRef ref = 0; ref < function->values.count; ref++) {
            IrValue *value = ir_value(function, ref);
            value->site = NULL;
            for (uint32_t position = 0; position < value->operand_count; position++)
                value->operands[position] = ir_operand(function, ref, position);
        }
}

static bool take_module(void *state)
{
    Parser *parser = state;
    IrScanner *scanner = &parser->scanner;
    ir_scan_end_line(scanner);
    ir_scan_expect(scanner, "module");
    parser->module->name = take_string(parser);
    parser->module->index_type = take_type(parser);
    for (ir_scan_end_line(scanner); scanner->kind != IR_TOKEN_END; ir_scan_end_line(scanner)) {
        if (ir_scan_accept(scanner, "parameter"))
            take_parameter(parser);
        else if (ir_scan_accept(scanner, "fault"))
            take_fault(parser);
        else if (ir_scan_accept(scanner, "function"))
            take_function(parser);
        else
            fail(parser, "expected parameter, fault or function", "");
    }
    resolve_calls(parser);
    verify(parser);
    forget_sites(parser->module);
    return !scanner->failed;
}

IrModule *ir_parse(const char *text, Diag *diag)
{
    Parser parser = {.module = ir_module_create("", IR_I32, diag)};
    if (!parser.module)
        return NULL;
    parser.scanner = (IrScanner){
        .cursor = text, .arena = &parser.arena, .diag = diag, .kind = IR_TOKEN_NEWLINE, .text = ""};
    bool parsed = ir_protect_text(take_module, &parser, diag);
    arena_release(&parser.arena);
    if (parsed)
        return parser.module;
    ir_module_destroy(parser.module);
    return NULL;
}
