/* Blocks print in reverse postorder and a phi's operands in the order of their blocks, so the text
 * does not depend on the history of a function. */
#include "ir/analysis/cfg.h"
#include "ir/evaluate.h"
#include "ir/text/syntax.h"
#include "ir/text/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Output {
    char *text;
    size_t length, capacity;
    bool has_failed;
} Output;

typedef struct Printer {
    const IrModule *module;
    Output *output;
    Arena arena;
    const IrFunction *function;
    uint32_t *value_numbers, *block_numbers;
} Printer;

static bool make_room(Output *output, size_t length)
{
    size_t capacity = (2 * (output->length + length)) + BUFSIZ;
    char *text = output->has_failed ? NULL : realloc(output->text, capacity);
    output->has_failed = !text;
    if (text)
        *output = (Output){text, output->length, capacity};
    return text != NULL;
}

/* The output remembers a failure, which ir_print reads at the end. */
__attribute__((format(printf, 2, 3))) static void put(const Printer *printer, const char *format,
                                                      ...)
{
    Output *output = printer->output;
    for (size_t length = 0;
         output->length + length < output->capacity || make_room(output, length);) {
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(output->text + output->length, output->capacity - output->length,
                                   format, arguments);
        va_end(arguments);
        if (output->length + length < output->capacity) {
            output->length += length;
            return;
        }
    }
}

static bool is_plain(unsigned char byte)
{
    return byte >= ' ' && byte != 0x7f && byte != '"' && byte != '\\';
}

static void put_string(const Printer *printer, const char *prefix, const char *text)
{
    put(printer, "%s\"", prefix);
    while (text && *text) {
        size_t length = 0;
        while (is_plain(text[length]))
            length++;
        put(printer, "%.*s", (int)length, text);
        text += length;
        if (*text)
            put(printer, "\\%02x", (unsigned char)*text++);
    }
    put(printer, "\"");
}

/* The fewest digits that read back alike; the bits, for infinities and NaNs. */
static void put_float(const Printer *printer, IrType type, int64_t bits)
{
    double value = ir_float_from_bits(type, bits);
    if (!isfinite(value)) {
        put(printer, "0x%" PRIx64, (uint64_t)bits);
        return;
    }
    char text[32];
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (ir_float_to_bits(type, strtod(text, NULL)) == bits)
            break;
    }
    put(printer, "%s", text);
}

static void put_operation(const Printer *printer, const IrValue *value)
{
    int64_t immediate = value->immediate;
    put(printer, "%s", ir_op_info[value->op].text);
    switch (ir_immediate_kind(value->op)) {
    case IR_IMMEDIATE_NONE:
        break;
    case IR_IMMEDIATE_NUMBER:
        put(printer, "[%" PRId64 "]", immediate);
        break;
    case IR_IMMEDIATE_MATH:
        put(printer, "[%s]", ir_math_info[immediate].text);
        break;
    case IR_IMMEDIATE_ATOMIC:
        put(printer, "[%s]", ir_atomic_text[immediate]);
        break;
    case IR_IMMEDIATE_FAULT:
        put(printer, "[!%" PRId64 "]", immediate);
        break;
    case IR_IMMEDIATE_FUNCTION:
        put(printer, "[@%" PRId64 "]", immediate);
        break;
    }
}

static void put_constant(const Printer *printer, IrType type, int64_t bits)
{
    if (type == IR_BOOL) {
        put(printer, "%s", bits ? "true" : "false");
        return;
    }
    if (ir_is_float(type))
        put_float(printer, type, bits);
    else
        put(printer, "%" PRId64, bits);
    put(printer, ":%s", ir_type_info[type].text);
}

static void put_operand(const Printer *printer, IrRef ref)
{
    const IrValue *value = ir_value(printer->function, ref);
    if (!ref || !ir_op_has(value->op, IR_BLOCKLESS)) {
        put(printer, "%%%u", printer->value_numbers[ref]);
    } else if (value->op == IR_CONSTANT) {
        put_constant(printer, value->type, value->immediate);
    } else if (value->op == IR_PARAMETER) {
        put(printer, "$%" PRId64, value->immediate);
    } else {
        put_operation(printer, value);
        if (value->op == IR_CAPTURE)
            put(printer, ":%s", ir_type_info[value->type].text);
    }
}

static int compare_words(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* Each predecessor's number in the high half and its position in the low, sorted. */
static const uint64_t *sorted_edges(Printer *printer, IrBlockRef block)
{
    const IrBlockList *predecessors = &ir_block(printer->function, block)->predecessors;
    uint64_t *edges = ARENA_NEW(&printer->arena, uint64_t, predecessors->count);
    for (uint32_t position = 0; position < predecessors->count; position++)
        edges[position] =
            (uint64_t)printer->block_numbers[predecessors->items[position]] << 32 | position;
    qsort(edges, predecessors->count, sizeof *edges, compare_words);
    return edges;
}

static void put_value(const Printer *printer, IrRef ref, const uint64_t *edges)
{
    const IrFunction *function = printer->function;
    const IrValue *value = ir_value(function, ref);
    put(printer, "    ");
    if (value->type != IR_VOID)
        put(printer, "%%%u:%s = ", printer->value_numbers[ref], ir_type_info[value->type].text);
    else if (printer->value_numbers[ref])
        put(printer, "%%%u = ", printer->value_numbers[ref]);
    put_operation(printer, value);
    const char *separator = " ";
    for (uint32_t index = 0; index < value->operand_count; index++, separator = ", ") {
        put(printer, "%s", separator);
        if (value->op == IR_PHI)
            put(printer, "b%u ", (uint32_t)(edges[index] >> 32));
        put_operand(printer, ir_operand(function, ref,
                                        value->op == IR_PHI ? (uint32_t)edges[index] : index));
    }
    const IrBlock *block = ir_block(function, value->block);
    for (uint32_t side = 0; ref == block->last && side < block->successor_count; side++) {
        put(printer, "%sb%u", separator, printer->block_numbers[block->successors[side]]);
        separator = ", ";
    }
    put(printer, "\n");
}

/* Numbers the blocks and their values; unreachable blocks come last. */
static IrBlockList lay_out(Printer *printer)
{
    const IrFunction *function = printer->function;
    Arena *arena = &printer->arena;
    IrCfg cfg = ir_cfg(function, arena);
    IrBlockList blocks = {0};
    for (uint32_t position = 0; position < cfg.count; position++)
        LIST_PUSH(arena, blocks, cfg.order[position]);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        if (cfg.position[block] == IR_UNREACHED && ir_block(function, block)->first)
            LIST_PUSH(arena, blocks, block);

    printer->value_numbers = ARENA_NEW(arena, uint32_t, function->values.count);
    printer->block_numbers = ARENA_NEW(arena, uint32_t, function->blocks.count);
    uint32_t value_count = 0;
    for (uint32_t position = 0; position < blocks.count; position++) {
        printer->block_numbers[blocks.items[position]] = position + 1;
        IR_EACH_VALUE (function, blocks.items[position], ref) {
            const IrValue *value = ir_value(function, ref);
            if (value->type != IR_VOID || value->op == IR_CALL || value->op == IR_INVOKE)
                printer->value_numbers[ref] = ++value_count;
        }
    }
    return blocks;
}

static void put_types(const Printer *printer, const char *prefix, const IrTypeList *types)
{
    for (uint32_t index = 0; index < types->count; index++)
        put(printer, "%s%s%s", index ? ", " : prefix, ir_type_info[types->items[index]].text,
            index + 1 == types->count ? ")" : "");
}

static void put_function(Printer *printer, uint32_t index)
{
    const IrFunction *function = printer->function = printer->module->functions.items[index];
    put(printer, "\nfunction @%u", index);
    put_string(printer, " ", function->name);
    put_types(printer, " (", &function->arguments);
    put_types(printer, " returns (", &function->results);
    if (function->lanes)
        put(printer, " lanes %u", function->lanes);
    put(printer, " {\n");
    IrBlockList blocks = lay_out(printer);
    for (uint32_t position = 0; position < blocks.count; position++) {
        put(printer, "b%u:\n", position + 1);
        const uint64_t *edges = sorted_edges(printer, blocks.items[position]);
        IR_EACH_VALUE (function, blocks.items[position], ref)
            put_value(printer, ref, edges);
    }
    put(printer, "}\n");
    arena_release(&printer->arena);
}

static bool put_module(void *state)
{
    Printer *printer = state;
    const IrModule *module = printer->module;
    put_string(printer, "module ", module->name);
    put(printer, " %s\n", ir_type_info[module->index_type].text);
    for (uint32_t index = 0; index < module->parameters.count; index++) {
        const IrParameter *parameter = &module->parameters.items[index];
        put(printer, "parameter $%u %s", index, ir_parameter_kind_text[parameter->kind]);
        if (parameter->type != IR_VOID)
            put(printer, " %s", ir_type_info[parameter->type].text);
        put_string(printer, " ", parameter->name);
        put(printer, "\n");
    }
    for (uint32_t index = 0; index < module->faults.count; index++) {
        const IrFault *fault = &module->faults.items[index];
        put(printer, "fault !%u", index);
        put_string(printer, " ", fault->exception);
        put_string(printer, " ", fault->message);
        if (fault->collection)
            put_string(printer, " collection ", fault->collection);
        if (fault->parameter)
            put_string(printer, " parameter ", fault->parameter);
        put(printer, "\n");
    }
    for (uint32_t index = 0; index < module->functions.count; index++)
        put_function(printer, index);
    return true;
}

char *ir_print(const IrModule *module, Diag *diag)
{
    Output output = {0};
    Printer printer = {.module = module, .output = &output};
    bool is_whole = ir_protect_text(put_module, &printer, diag) && !output.has_failed;
    arena_release(&printer.arena);
    if (is_whole)
        return output.text;
    free(output.text);
    diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory for the text of a kernel");
    return NULL;
}
