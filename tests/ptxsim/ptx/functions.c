/* Kernels and device functions: their heads, their bodies and the calls among them. */
#include "tests/ptxsim/ptx/parser.h"

static void parse_label(Parser *parser)
{
    uint32_t index = parse_label_name(parser);
    Label *label = &parser->labels.items[index];
    if (label->is_defined)
        parser_fail(parser, "'%s' is defined twice", label->name);
    label->is_defined = true;
    label->place = parser->module->code.count;
    expect_token(parser, ":");
    if (!accept_token(parser, ".branchtargets"))
        return;
    do {
        uint32_t target = parse_label_name(parser); /* it may move the labels */
        LIST_PUSH(&parser->scratch, parser->labels.items[index].table, target);
    } while (accept_token(parser, ","));
    expect_token(parser, ";");
}

static void parse_declaration(Parser *parser)
{
    if (accept_token(parser, ".reg"))
        parse_registers(parser);
    else if (accept_token(parser, ".local"))
        parser->function->local_bytes += parse_variable(parser, SPACE_LOCAL, false).size_bytes;
    else if (accept_token(parser, ".param"))
        parse_variable(parser, SPACE_LOCAL, false);
    else if (accept_token(parser, ".shared"))
        parse_variable(parser, SPACE_SHARED, false);
    else if (accept_token(parser, ".pragma"))
        advance(parser);
    else
        parser_fail(parser, "unknown directive '%s'", parser->token);
    expect_token(parser, ";");
}

static void parse_braces(Parser *parser)
{
    const Symbol *mark = parser->newest_symbol;
    uint32_t frame_bytes = parser->frame_bytes;
    expect_token(parser, "{");
    while (!accept_token(parser, "}")) {
        if (is_at(parser, "{"))
            parse_braces(parser);
        else if (is_at(parser, ".loc"))
            skip_line(parser);
        else if (parser->token[0] == '.')
            parse_declaration(parser);
        else if (parser->rest[strspn(parser->rest, " \t")] == ':')
            parse_label(parser);
        else
            parse_instruction(parser);
    }
    forget_symbols_after(parser, mark);
    parser->frame_bytes = frame_bytes;
}

static void parse_body(Parser *parser)
{
    Module *module = parser->module;
    Function *function = parser->function;
    if (function->is_defined)
        parser_fail(parser, "'%s' is defined twice", function->name);
    function->is_defined = true;
    function->start = module->code.count;
    parse_braces(parser);
    LIST_PUSH(&module->arena, module->code,
              (Instruction){.opcode = OP_END_OF_FUNCTION, .line = parser->line});
    function->end = module->code.count;
    resolve_labels(parser);
}

/* The name comes after the result, but its scope is wider, so this looks ahead for it. */
static Function *declare_function(Parser *parser, bool is_entry)
{
    Module *module = parser->module;
    const char *start = parser->rest - strlen(parser->token);
    uint32_t line = parser->line;
    if (is_at(parser, "(")) {
        parser->rest = strchrnul(parser->rest, ')');
        advance(parser);
        expect_token(parser, ")");
    }
    const Symbol *symbol = find_symbol(parser, parser->token);
    if (!symbol) {
        symbol = define_symbol(parser, parser->token,
                               (Symbol){SYMBOL_FUNCTION, module->functions.count});
        Function function = {module, arena_string(&module->arena, parser->token), is_entry,
                             .link = (Operand)module->register_count++};
        LIST_PUSH(&module->arena, module->functions,
                  arena_copy(&module->arena, &function, sizeof function));
    }
    if (symbol->kind != SYMBOL_FUNCTION)
        parser_fail(parser, "'%s' is defined twice", symbol->name);
    parser->rest = start;
    parser->line = line;
    advance(parser);
    return module->functions.items[symbol->index];
}

static Slot parse_parameter(Parser *parser)
{
    expect_token(parser, ".param");
    return parse_variable(parser, parser->function->is_entry ? SPACE_PARAMETER : SPACE_LOCAL,
                          false);
}

static void parse_signature(Parser *parser)
{
    Function *function = parser->function;
    if (accept_token(parser, "(")) {
        function->result = parse_parameter(parser);
        expect_token(parser, ")");
    }
    advance(parser); /* over the name */
    function->parameters.count = function->parameter_bytes = 0;
    if (accept_token(parser, "("))
        for (; !accept_token(parser, ")"); accept_token(parser, ","))
            LIST_PUSH(&parser->module->arena, function->parameters, parse_parameter(parser));
}

static void parse_tuning_directive(Parser *parser)
{
    if (accept_token(parser, ".noreturn"))
        return;
    bool is_required = is_at(parser, ".reqntid"), is_limit = is_at(parser, ".maxntid");
    if (!is_required && !is_limit && !is_at(parser, ".minnctapersm") && !is_at(parser, ".maxnreg"))
        parser_fail(parser, "unknown directive '%s'", parser->token);
    advance(parser);
    uint32_t sizes[3] = {1, 1, 1}, count = 0;
    do {
        sizes[count++] = (uint32_t)parse_number(parser, TYPE_U32);
    } while (count < COUNT_OF(sizes) && accept_token(parser, ","));
    if (is_required)
        memcpy(parser->function->required_block, sizes, sizeof sizes);
    if (is_required || is_limit)
        parser->function->thread_limit = sizes[0] * sizes[1] * sizes[2];
}

void parse_function(Parser *parser, bool is_entry)
{
    Module *module = parser->module;
    Function *function = parser->function = declare_function(parser, is_entry);
    const Symbol *mark = parser->newest_symbol;
    parser->frame_bytes = module->frame_bytes;
    function->shared_bytes = module->shared_bytes;
    parse_signature(parser);
    while (parser->token[0] == '.')
        parse_tuning_directive(parser);
    if (!accept_token(parser, ";"))
        parse_body(parser);

    uint32_t parameter_limit_bytes = module->version >= 81 && module->target >= 70 ? 32764 : 4096;
    if (function->parameter_bytes > parameter_limit_bytes)
        parser_fail(parser, "'%s' has %u bytes of parameters", function->name,
                    function->parameter_bytes);
    if (function->shared_bytes > STATIC_SHARED_LIMIT_BYTES)
        parser_fail(parser, "'%s' has %u bytes of static shared memory", function->name,
                    function->shared_bytes);
    function->dynamic_shared_limit_bytes = STATIC_SHARED_LIMIT_BYTES - function->shared_bytes;
    forget_symbols_after(parser, mark);
    parser->function = NULL;
}

/* It also adds the local memory of the callees to the function's own. */
void check_calls(Parser *parser, Function *function)
{
    if (function->visit == VISITED)
        return;
    if (function->visit == VISITING)
        parser_fail(parser, "recursion, as in '%s', is not simulated", function->name);
    if (!function->is_defined)
        parser_fail(parser, "unresolved extern function '%s'", function->name);
    function->visit = VISITING;
    uint32_t deepest_bytes = 0;
    for (uint32_t place = function->start; place < function->end; place++) {
        const Instruction *call = &parser->module->code.items[place];
        if (call->opcode != OP_CALL)
            continue;
        Function *callee = parser->module->functions.items[call->target];
        check_calls(parser, callee);
        deepest_bytes = greater(deepest_bytes, callee->local_bytes);
    }
    function->local_bytes += deepest_bytes;
    function->visit = VISITED;
}
