/* The framework's throws, and handlers. A throw is a fault: the host makes the exception after the
 * launch. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"
#include "ir/typing.h"

#include <ctype.h>
#include <string.h>

enum { HELPER_DEPTH_LIMIT = 2, ASCII_END = 0x80 };

static bool is_call(const CilInstruction *instruction)
{
    return instruction->action == CIL_DO_CALL || instruction->action == CIL_DO_CALL_VIRTUAL ||
           instruction->action == CIL_DO_NEW_OBJECT;
}

bool cil_is_exception(Compiler *compiler, const Type *type)
{
    while (type->info.base && strcmp(type->info.name, "System.Exception") != 0)
        type = cil_type(compiler, type->info.base);
    return !strcmp(type->info.name, "System.Exception");
}

char *cil_ascii_text(Compiler *compiler, Literal literal)
{
    const uint16_t *characters = literal.characters;
    uint32_t length = literal.length;
    char *text = ARENA_NEW(&compiler->module->arena, char, length + 1);
    for (uint32_t k = 0; k < length; k++)
        text[k] = (char)(characters[k] && characters[k] < ASCII_END ? characters[k] : '?');
    return text;
}

/* The framework builds its exceptions from resources, in helpers. Only their type and the name of
 * the parameter are taken, by reading that IL instead of importing it. */
typedef struct Thrown {
    const Type *type;
    bool is_unclear; /* a helper chooses the type */
    const char *parameter;
    uint32_t guarded_end; /* of the block's calls that may throw something else first; or 0 */
} Thrown;

static void note_parameter_name(Compiler *compiler, Literal literal, Thrown *thrown)
{
    const char *text = cil_ascii_text(compiler, literal);
    if (islower((unsigned char)text[0]) && !strchr(text, ' '))
        thrown->parameter = text;
}

/* Argument checks such as ThrowIfNegative get the parameter's name as a string argument. */
static void note_parameter_argument(Compiler *compiler, Thrown *thrown)
{
    const Frame *frame = compiler->frame;
    for (uint32_t k = 0; k < frame->method->parameter_count; k++) {
        const Literal *literal = cil_operand_literal(frame->arguments[k].value);
        if (literal)
            thrown->parameter = cil_ascii_text(compiler, *literal);
    }
}

/* Helpers take the name as a constant of an enum, among arguments of one instruction each. */
static void note_parameter_code(Compiler *compiler, const Method *callee,
                                const CilInstruction *arguments, Thrown *thrown)
{
    for (uint32_t k = 0; k < callee->parameter_count; k++) {
        const Type *type = callee->parameters[k];
        const char *name = NULL;
        if (arguments[k].action == CIL_DO_CONSTANT &&
            !strcmp(type->info.name, "System.ExceptionArgument") &&
            compiler->host->name_member(type->id, (int32_t)arguments[k].operand, &name))
            thrown->parameter = arena_string(&compiler->module->arena, name);
    }
}

static bool block_throws(Compiler *compiler, const Method *method, const BodyBlock *block,
                         Thrown *thrown, int depth);

/* Whether its name starts with Throw, or did before it was mangled as a local function. */
static bool has_throw_name(const Method *method)
{
    return cil_starts_with(method->info.name, "Throw") || strstr(method->info.name, ">g__Throw");
}

static bool makes_exception(Compiler *compiler, const Method *method)
{
    return !strcmp(method->info.name, ".ctor")
               ? cil_is_exception(compiler, method->owner)
               : cil_is_reference(method->result) && cil_is_exception(compiler, method->result);
}

/* The type of exception that the method makes; NULL unless all its paths make the same type. */
static const Type *exception_made_by(Compiler *compiler, Method *method, int depth)
{
    if (!strcmp(method->info.name, ".ctor"))
        return method->owner;
    const Body *body = depth > HELPER_DEPTH_LIMIT ? NULL : cil_body(compiler, method);
    const Type *made = NULL;
    for (uint32_t k = 0; body && k < body->instructions.count; k++) {
        const CilInstruction *instruction = &body->instructions.items[k];
        Method *callee =
            is_call(instruction) ? cil_token_method(compiler, method, instruction->operand) : NULL;
        if (!callee || !makes_exception(compiler, callee))
            continue;
        const Type *type = exception_made_by(compiler, callee, depth + 1);
        if (!type || (made && made != type))
            return NULL;
        made = type;
    }
    return made;
}

const Type *cil_exception_made_by(Compiler *compiler, Method *method)
{
    return exception_made_by(compiler, method, 0);
}

/* Whether every path throws InvalidOperationException. The paths then differ only in their
 * message, and can be read as one block. */
static bool only_chooses_message(Compiler *compiler, Method *helper, const Body *body)
{
    for (uint32_t k = 0; k < body->instructions.count; k++)
        if (body->instructions.items[k].action == CIL_DO_RETURN)
            return false;
    const Type *type = body->blocks.count > 1 ? exception_made_by(compiler, helper, 0) : NULL;
    return type && !strcmp(type->info.name, "System.InvalidOperationException");
}

static bool call_throws(Compiler *compiler, Method *callee, Thrown *thrown, int depth)
{
    bool makes = makes_exception(compiler, callee);
    bool is_helper = makes ? cil_is_reference(callee->result) : has_throw_name(callee);
    const Body *body = is_helper && depth < HELPER_DEPTH_LIMIT && !cil_has_intrinsic(callee)
                           ? cil_body(compiler, callee)
                           : NULL;
    if (body && block_throws(compiler, callee, body->blocks.items, thrown, depth + 1))
        return true;
    if (body && only_chooses_message(compiler, callee, body))
        return block_throws(compiler, callee, &(BodyBlock){.end = body->instructions.count}, thrown,
                            depth + 1);
    if (makes) {
        thrown->type = exception_made_by(compiler, callee, 0);
        thrown->is_unclear = !thrown->type;
    }
    return false;
}

static bool block_throws(Compiler *compiler, const Method *method, const BodyBlock *block,
                         Thrown *thrown, int depth)
{
    for (uint32_t k = block->first; k < block->end; k++) {
        const CilInstruction *instruction = &method->body->instructions.items[k];
        if (instruction->action == CIL_DO_THROW)
            return true;
        if (instruction->action == CIL_DO_STRING) {
            CilTokenInfo token = cil_token(compiler, method, instruction->operand);
            note_parameter_name(compiler, (Literal){token.string, token.string_length}, thrown);
        }
        if (!is_call(instruction))
            continue;
        Method *callee = cil_token_method(compiler, method, instruction->operand);
        if (k - block->first >= callee->parameter_count)
            note_parameter_code(compiler, callee, instruction - callee->parameter_count, thrown);
        if (call_throws(compiler, callee, thrown, depth))
            return true;
        if (!depth && cil_starts_with(callee->info.name, "ThrowIf"))
            *thrown = (Thrown){.guarded_end = k + 1};
    }
    return false;
}

/* These are thrown only because a kernel lacks the host's instruction sets, so they are refused. */
static bool blames_platform(const Type *exception)
{
    return !strcmp(exception->info.name, "System.PlatformNotSupportedException") ||
           !strcmp(exception->info.name, "System.Diagnostics.UnreachableException");
}

void cil_raise_if_block_throws(Compiler *compiler, const BodyBlock *block)
{
    const Method *method = compiler->frame->method;
    Thrown thrown = {0};
    if (!cil_is_framework(method->owner) || !block_throws(compiler, method, block, &thrown, 0) ||
        !(thrown.type || thrown.is_unclear))
        return;

    /* A method that does nothing but throw is one whose body the runtime replaces, unless it blames
     * an argument, as the indexer of an empty list does. */
    bool blames_argument =
        thrown.type && cil_starts_with(thrown.type->info.name, "System.Argument");
    if ((block == method->body->blocks.items && !has_throw_name(method) && !blames_argument) ||
        thrown.is_unclear || blames_platform(thrown.type))
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s", method->display_name);
    for (uint32_t k = block->first; k < thrown.guarded_end; k++) {
        compiler->frame->instruction = &method->body->instructions.items[k];
        cil_import_instruction(compiler, compiler->frame->instruction);
    }
    if (!thrown.parameter)
        note_parameter_argument(compiler, &thrown);
    cil_raise(compiler,
              (IrFault){arena_string(&compiler->module->arena, thrown.type->info.name),
                        .parameter = blames_argument ? thrown.parameter : NULL,
                        .message = arena_format(&compiler->module->arena,
                                                "%s was given a value that it does not accept.",
                                                method->display_name)});
}

/* What `foreach` and `using` generate: at most a test for null, and a call of Dispose. Giving an
 * array back to its pool is as good. An iterator moves each such handler to a method. */
static bool only_disposes(Compiler *compiler, const Method *method, uint32_t offset,
                          uint32_t length, bool follows_calls)
{
    const Body *body = method->body;
    bool disposes = false;
    for (uint32_t k = body->blocks.items[body->block_at[offset]].first;
         k < body->instructions.count && body->instructions.items[k].offset - offset < length;
         k++) {
        const CilInstruction *instruction = &body->instructions.items[k];
        if (!is_call(instruction))
            continue;
        Method *callee = cil_token_method(compiler, method, instruction->operand);
        const char *name = callee->info.name;
        if (follows_calls && name[0] == '<' && strstr(name, "__Finally") &&
            cil_body(compiler, callee))
            disposes = only_disposes(compiler, callee, 0, callee->body->info.code_bytes, false);
        else
            disposes = !strcmp(name, "Dispose") || !strcmp(name, "System.IDisposable.Dispose") ||
                       !strcmp(callee->owner->info.name, "System.Buffers.ArrayPool`1");
        if (!disposes)
            return false;
    }
    return disposes;
}

/* The framework's binary search catches what a comparison throws, and that of numbers cannot. */
static bool searches_numbers(Compiler *compiler)
{
    const Frame *frame = compiler->frame;
    const Method *method = frame->method;
    if (strcmp(method->owner->info.name, "System.Collections.Generic.GenericArraySortHelper`1") !=
            0 ||
        strcmp(method->info.name, "BinarySearch") != 0)
        return false;
    IrRef comparer = frame->arguments[method->parameter_count - 1].value.value;
    return ir_is_number(cil_type_argument(compiler, method->owner)->ir_type) &&
           ir_is_constant(compiler->builder.function, comparer, NULL);
}

void cil_check_handlers(Compiler *compiler, uint32_t offset)
{
    const CilBodyInfo *info = &compiler->frame->body->info;
    for (uint32_t k = 0; k < info->handler_count; k++) {
        CilHandler handler = info->handlers[k];
        bool is_finally = handler.kind == CIL_HANDLER_FINALLY || handler.kind == CIL_HANDLER_FAULT;
        if (handler.try_offset == offset &&
            !(is_finally ? only_disposes(compiler, compiler->frame->method, handler.handler_offset,
                                         handler.handler_length, true)
                         : searches_numbers(compiler)))
            cil_refuse(compiler, DIAG_EXCEPTION_HANDLER, "contain an exception handler (try/%s)",
                       is_finally ? "finally" : "catch");
    }
}
