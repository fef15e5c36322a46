/* Names. A symbol lasts to the end of its braces, and a label to the end of its function. */
#include "tests/ptxsim/ptx/parser.h"

static uint64_t *binding_of(Parser *parser, const char *name)
{
    return arena_map_at(&parser->scratch, &parser->symbols, name, strlen(name) + 1);
}

Symbol *find_symbol(Parser *parser, const char *name)
{
    return (Symbol *)*binding_of(parser, name);
}

Symbol *define_symbol(Parser *parser, const char *name, Symbol value)
{
    value.name = arena_string(&parser->scratch, name);
    value.shadowed = find_symbol(parser, name);
    value.older = parser->newest_symbol;
    parser->newest_symbol = arena_copy(&parser->scratch, &value, sizeof value);
    *binding_of(parser, name) = (uintptr_t)parser->newest_symbol;
    return parser->newest_symbol;
}

void forget_symbols_after(Parser *parser, const Symbol *mark)
{
    for (; parser->newest_symbol != mark; parser->newest_symbol = parser->newest_symbol->older)
        *binding_of(parser, parser->newest_symbol->name) =
            (uintptr_t)parser->newest_symbol->shadowed;
}

uint32_t parse_label_name(Parser *parser)
{
    uint64_t *number = arena_map_at(&parser->scratch, &parser->label_numbers, parser->token,
                                    strlen(parser->token) + 1);
    if (!*number) {
        LIST_PUSH(&parser->scratch, parser->labels,
                  (Label){arena_string(&parser->scratch, parser->token)});
        *number = parser->labels.count;
    }
    advance(parser);
    return (uint32_t)*number - 1;
}

static const Label *defined_label(Parser *parser, uint32_t index, bool is_table)
{
    const Label *label = &parser->labels.items[index];
    if (!label->is_defined || (label->table.count != 0) != is_table)
        parser_fail(parser, "unknown label '%s'", label->name);
    return label;
}

void resolve_labels(Parser *parser)
{
    Module *module = parser->module;
    for (uint32_t place = parser->function->start; place < parser->function->end; place++) {
        Instruction *branch = &module->code.items[place];
        if (branch->opcode == OP_BRANCH)
            branch->target = defined_label(parser, branch->target, false)->place;
        if (branch->opcode != OP_BRANCH_INDEXED)
            continue;
        const Label *label = defined_label(parser, branch->target, true);
        for (uint32_t index = 0; index < label->table.count; index++)
            LIST_PUSH(&module->arena, branch->targets,
                      defined_label(parser, label->table.items[index], false)->place);
    }
    parser->labels.count = 0;
    parser->label_numbers = (ArenaMap){0};
}
