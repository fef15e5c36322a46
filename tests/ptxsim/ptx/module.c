/* A whole module: its header and what stands outside functions. */
#include "tests/ptxsim/ptx/parser.h"

#include <stdlib.h>

enum { FRAME_ALIGNMENT = 16 };

static void parse_header(Parser *parser)
{
    Module *module = parser->module;
    char *rest = NULL;
    expect_token(parser, ".version");
    module->version = 10 * strtoul(parser->token, &rest, 10);
    module->version += *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
    advance(parser);
    expect_token(parser, ".target");
    if (strncmp(parser->token, "sm_", 3) != 0)
        parser_fail(parser, "unknown target '%s'", parser->token);
    module->target = strtoul(parser->token + 3, &rest, 10);
    /* A target with a suffix, such as sm_90a, is for that card alone. */
    if (*rest ? module->target != ptxsim.sm : module->target > ptxsim.sm)
        parser_fail(parser, "%s is not a target for this card", parser->token);
    do {
        advance(parser);
    } while (accept_token(parser, ","));
    expect_token(parser, ".address_size");
    expect_token(parser, "64");
}

static void parse_directive(Parser *parser)
{
    if (accept_token(parser, ".visible") || accept_token(parser, ".weak"))
        return;
    bool is_extern = accept_token(parser, ".extern");
    Space space = parser->token[0] == '.' ? space_named(parser->token + 1) : SPACE_GENERIC;
    if (accept_token(parser, ".entry")) {
        parse_function(parser, true);
    } else if (accept_token(parser, ".func")) {
        parse_function(parser, false);
    } else if (is_at(parser, ".file")) {
        skip_line(parser);
    } else if (accept_token(parser, ".section")) {
        while (*parser->token && !accept_token(parser, "}"))
            advance(parser);
    } else if (space == SPACE_CONSTANT || space == SPACE_SHARED || space == SPACE_GLOBAL) {
        advance(parser);
        parse_variable(parser, space, is_extern);
        expect_token(parser, ";");
    } else {
        parser_fail(parser, "unknown directive '%s'", parser->token);
    }
}

static bool parse(void *state)
{
    Parser *parser = state;
    Module *module = parser->module;
    if (setjmp(parser->escape))
        return false;
    module->text = arena_string(&module->arena, parser->rest);
    advance(parser);
    parse_header(parser);
    while (*parser->token)
        parse_directive(parser);
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (module->functions.items[index]->is_entry)
            check_calls(parser, module->functions.items[index]);

    module->frame_bytes = round_up(module->frame_bytes, FRAME_ALIGNMENT);
    module->constants = ARENA_NEW(&module->arena, Row, parser->constants.count);
    for (uint32_t index = 0; index < parser->constants.count; index++)
        module->constants[index].all = parser->constants.items[index];
    return true;
}

Module *module_parse(const char *text, Diag *diag)
{
    Module *module = allocate_zeroed(1, sizeof *module);
    module->register_count = FIRST_DECLARED_REGISTER;
    Parser parser = {.module = module, .diag = diag, .rest = text, .line = 1};
    bool parsed = arena_protect(parse, &parser, diag);
    arena_release(&parser.scratch);
    if (parsed)
        return module;
    module_destroy(module);
    return NULL;
}

void module_destroy(Module *module)
{
    arena_release(&module->arena);
    free(module);
}
