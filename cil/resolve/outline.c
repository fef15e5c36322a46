/* Function specialisation. A large helper with many callers is not inlined, but becomes a function
 * for each set of sources that its references hold and of memories that its pointers point into. So
 * a function is as fully resolved as inlined code. */
#include "cil/import/import.h"
#include "cil/recursion.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/links.h"
#include "cil/resolve/pointers/native.h"
#include "cil/resolve/resolve.h"

enum { NULL_SOURCE = -1 };

typedef struct Signature {
    LIST(int64_t) key;
    LIST(int64_t) sources;
    LIST(Pointee) pointees;
    IrRefList operands;
} Signature;

static void pass(Compiler *compiler, Signature *signature, IrRef operand, Pointee pointee)
{
    LIST_PUSH(&compiler->arena, signature->operands, operand);
    LIST_PUSH(&compiler->arena, signature->pointees, pointee);
}

/* It travels as its distance from the captured pointer. That hides its range from the guard, so a
 * method that can be inlined is. */
static Outlining add_native(Resolver *resolver, Signature *signature, const Method *method,
                            IrRef pointer)
{
    Compiler *compiler = resolver->compiler;
    uint32_t buffer = 0;
    IrRef offset =
        method->recursion.depth ? cil_native_offset(resolver, pointer, &buffer) : IR_NONE;
    if (!offset)
        return OUTLINE_NEVER;
    LIST_PUSH(&compiler->arena, signature->key, -1 - (int64_t)buffer);
    LIST_PUSH(&compiler->arena, signature->sources, buffer);
    pass(compiler, signature, offset, (Pointee){0});
    return OUTLINE_DONE;
}

/* Null counts as a source, except beside the linked objects, of which it is one. */
static bool is_of_one_source(const Compiler *compiler, const Origins *origins)
{
    return origins->list.count + origins->may_be_null == 1 ||
           (origins->list.count == 1 &&
            cil_source(compiler, origins->list.items[0].source)->kind == CIL_SOURCE_LINKED);
}

static Outlining add_leaf(Resolver *resolver, Signature *signature, const Method *method,
                          IrRef leaf)
{
    Compiler *compiler = resolver->compiler;
    int64_t source = NULL_SOURCE;
    if (cil_ir_type(compiler, leaf) == IR_OBJECT) {
        const Origins *origins = cil_origins(resolver, leaf);
        if (!origins->known)
            return OUTLINE_WAIT;
        if (origins->has_creation || !is_of_one_source(compiler, origins))
            return OUTLINE_NEVER;
        if (origins->list.count) {
            source = origins->list.items[0].source;
            if (method->recursion.depth)
                cil_learn_link_from_recursion(compiler, method, (uint32_t)source);
            IrRef index = cil_instance_index(resolver, leaf, origins->list.items[0]);
            if (index)
                pass(compiler, signature, index, (Pointee){0});
        }
        LIST_PUSH(&compiler->arena, signature->key, source);
    } else if (cil_ir_type(compiler, leaf) == IR_POINTER) {
        Pointee pointee = cil_pointee(compiler, leaf);
        if (pointee.unknown)
            return OUTLINE_WAIT;
        if (cil_may_be_native(resolver, leaf))
            return add_native(resolver, signature, method, leaf);
        if (pointee.in_private == pointee.in_device)
            return OUTLINE_NEVER;
        LIST_PUSH(&compiler->arena, signature->key,
                  (pointee.alignment * 8) + (pointee.in_private * 4) +
                      ((pointee.variable != 0) * 2) + (pointee.read_only != 0));
        pass(compiler, signature, leaf, pointee);
    } else {
        pass(compiler, signature, leaf, (Pointee){0});
    }
    LIST_PUSH(&compiler->arena, signature->sources, source);
    return OUTLINE_DONE;
}

static uint32_t function_for(Compiler *compiler, Method *method, const Signature *signature)
{
    IrModule *module = compiler->module;
    const Layout *results = cil_layout(compiler, method->result);
    uint64_t *number =
        arena_map_at(&compiler->arena, &compiler->outline_numbers, signature->key.items,
                     signature->key.count * sizeof *signature->key.items);
    if (*number)
        return (uint32_t)*number;
    *number = module->functions.count;
    Outline *outline = ARENA_NEW(&compiler->arena, Outline, 1);
    *outline =
        (Outline){method, ir_add_function(module, method->display_name), compiler->builder.site,
                  signature->sources.items, signature->pointees.items};
    for (uint32_t k = 0; k < signature->operands.count; k++)
        LIST_PUSH(&module->arena, outline->function->arguments,
                  cil_ir_type(compiler, signature->operands.items[k]));
    for (uint32_t k = 0; k < results->leaves.count; k++)
        LIST_PUSH(&module->arena, outline->function->results,
                  results->leaves.items[k].type->ir_type);
    LIST_PUSH(&compiler->arena, compiler->outlines, outline);
    return module->functions.count - 1;
}

/* A function does not check its `ref` arguments for null. */
static bool may_pass_null_ref(Compiler *compiler, IrRef ref, const Method *method)
{
    uint32_t leaf = 0;
    for (uint32_t k = 0; k < method->parameter_count; k++) {
        if (method->parameters[k]->pointee &&
            cil_may_be_null(compiler, ir_operand(compiler->builder.function, ref, leaf)))
            return true;
        leaf += cil_layout(compiler, method->parameters[k])->leaves.count;
    }
    return false;
}

Outlining cil_outline(Resolver *resolver, IrRef ref, Method *method)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;

    if (method->recursion.depth &&
        !(cil_can_be_function(compiler, method) && cil_may_outline_recursion(compiler, method)))
        return OUTLINE_NEVER;
    Signature signature = {0};
    LIST_PUSH(&compiler->arena, signature.key, (intptr_t)method);
    uint32_t leaf_count = ir_value(function, ref)->operand_count - 1;
    for (uint32_t k = 0; k < leaf_count; k++) {
        Outlining outcome = add_leaf(resolver, &signature, method, ir_operand(function, ref, k));
        if (outcome != OUTLINE_DONE)
            return outcome;
    }
    if (may_pass_null_ref(compiler, ref, method))
        return OUTLINE_NEVER;

    IrRef call = ir_emit(builder, IR_CALL, IR_VOID, function_for(compiler, method, &signature),
                         signature.operands.count, signature.operands.items);
    const Layout *layout = cil_layout(compiler, method->result);
    IrRef *results = ARENA_NEW(&compiler->arena, IrRef, layout->leaves.count);
    for (uint32_t k = 0; k < layout->leaves.count; k++)
        results[k] =
            ir_emit(builder, IR_RESULT, layout->leaves.items[k].type->ir_type, k, 1, &call);
    cil_store(compiler, ir_operand(function, ref, leaf_count),
              cil_assemble(compiler, results, method->result), method->result);
    ir_remove(function, ref);
    return OUTLINE_DONE;
}

static IrRef next_argument(IrFunction *function, uint32_t *position)
{
    IrRef argument =
        ir_blockless(function, IR_ARGUMENT, function->arguments.items[*position], *position);
    ++*position;
    return argument;
}

static IrRef next_leaf(Compiler *compiler, const Type *type, int64_t source, uint32_t *position)
{
    IrFunction *function = compiler->builder.function;
    if (source == NULL_SOURCE)
        return cil_is_reference(type) ? ir_constant(function, IR_OBJECT, 0)
                                      : next_argument(function, position);
    if (!cil_is_reference(type))
        return cil_move_pointer(compiler, cil_native_start(compiler, (uint32_t)source),
                                next_argument(function, position), false);
    bool is_many = cil_source(compiler, (uint32_t)source)->many;
    return cil_instance(compiler, (uint32_t)source,
                        is_many ? next_argument(function, position) : IR_NONE);
}

void cil_import_outline(Compiler *compiler, void *state)
{
    const Outline *outline = state;
    IrFunction *function = outline->function;
    Method *method = outline->method;
    Operand *arguments = ARENA_NEW(&compiler->arena, Operand, method->parameter_count);
    const int64_t *source = outline->sources;
    uint32_t position = 0;
    for (uint32_t k = 0; k < method->parameter_count; k++) {
        const Layout *layout = cil_layout(compiler, method->parameters[k]);
        IrRef *leaves = ARENA_NEW(&compiler->arena, IrRef, layout->leaves.count);
        for (uint32_t n = 0; n < layout->leaves.count; n++)
            leaves[n] = next_leaf(compiler, layout->leaves.items[n].type, *source++, &position);
        arguments[k] = cil_assemble(compiler, leaves, method->parameters[k]);
    }
    const IrRef *results =
        cil_flatten(compiler, cil_inline(compiler, method, arguments), method->result);
    ir_emit(&compiler->builder, IR_RETURN, IR_VOID, 0, function->results.count, results);
}

void cil_type_outline_arguments(Compiler *compiler)
{
    for (uint32_t n = 0; n < compiler->outlines.count; n++) {
        const Outline *outline = compiler->outlines.items[n];
        IrFunction *function = compiler->module->functions.items[n + 1];
        for (uint32_t k = 0; k < function->arguments.count; k++) {
            if (!outline->pointees[k].in_private)
                continue;
            function->arguments.items[k] = IR_PRIVATE;
            IrRef untyped = ir_blockless(function, IR_ARGUMENT, IR_POINTER, k);
            ir_replace(function, untyped, ir_blockless(function, IR_ARGUMENT, IR_PRIVATE, k));
        }
    }
}
