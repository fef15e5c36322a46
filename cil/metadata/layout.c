/* The leaves of a type, at the offsets that the host runtime gave its fields. */
#include "cil/compiler.h"
#include "cil/metadata/names.h"
#include "ir/typing.h"

#include <string.h>

static const Layout *nested_layout(Compiler *compiler, Type *type, uint32_t depth);

static void add_leaf(Compiler *compiler, Layout *layout, Leaf leaf)
{
    if (layout->leaves.count == CIL_LEAF_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT, "use a struct of more than %d fields", CIL_LEAF_LIMIT);
    LIST_PUSH(&compiler->arena, layout->leaves, leaf);
    layout->has_objects |= leaf.type->ir_type == IR_OBJECT;
    layout->has_pointers |= leaf.type->ir_type == IR_POINTER;
}

/* A fixed buffer, like an inline array, declares one field and has room for many. */
static uint32_t repeat_count(const Type *type, const Field *field)
{
    if (type->info.repeat_count)
        return type->info.repeat_count;
    if (type->info.field_count > 1 || field->type->ir_type == IR_VOID)
        return 1;
    return (type->info.size_bytes - field->info.offset_bytes) /
           ir_type_info[field->type->ir_type].size_bytes;
}

static void add_fields(Compiler *compiler, Layout *layout, const Type *type, uint32_t depth)
{
    for (uint32_t k = 0; k < type->info.field_count; k++) {
        const Field *field = cil_field(compiler, type->info.fields[k]);
        const Layout *inner = nested_layout(compiler, field->type, depth + 1);
        const char *name = cil_field_name(compiler, field);
        uint32_t repeats = inner->leaves.count ? repeat_count(type, field) : 0;
        for (uint32_t copy = 0; copy < repeats; copy++) {
            uint32_t start = field->info.offset_bytes + (copy * (type->info.size_bytes / repeats));
            for (uint32_t n = 0; n < inner->leaves.count; n++) {
                Leaf leaf = inner->leaves.items[n];
                add_leaf(compiler, layout,
                         (Leaf){start + leaf.offset_bytes, leaf.type,
                                cil_join_names(compiler, name, leaf.name)});
            }
        }
    }
}

/* A declared size may go well past the fields, and unsafe code keeps data there. */
static void add_tail(Compiler *compiler, Layout *layout, const Type *type)
{
    uint32_t end = 0;
    for (uint32_t k = 0; k < layout->leaves.count; k++) {
        Leaf leaf = layout->leaves.items[k];
        if (leaf.offset_bytes + cil_stride(leaf.type) > end)
            end = leaf.offset_bytes + cil_stride(leaf.type);
    }
    if (type->info.size_bytes < end + (end ? sizeof(int64_t) : 2))
        return;
    while (end < type->info.size_bytes) {
        bool whole_word =
            end % sizeof(int32_t) == 0 && end + sizeof(int32_t) <= type->info.size_bytes;
        Type *filler = cil_type_of_kind(compiler, whole_word ? CIL_I32 : CIL_U8);
        add_leaf(compiler, layout, (Leaf){end, filler, ""});
        end += cil_stride(filler);
    }
}

/* Lays a Vector128<T> out as lanes of T, not as its opaque words, so that it stays in registers. */
static Type *lane_type(Compiler *compiler, const Type *type)
{
    if (!(cil_starts_with(type->info.name, "System.Runtime.Intrinsics.Vector") ||
          !strcmp(type->info.name, "System.Numerics.Vector`1")) ||
        !type->info.argument_count)
        return NULL;
    Type *lane = cil_type_argument(compiler, type);
    return ir_is_number(lane->ir_type) ? lane : NULL;
}

static void add_struct(Compiler *compiler, Layout *layout, const Type *type, uint32_t depth)
{
    Type *lane = lane_type(compiler, type);
    if (lane) {
        for (uint32_t offset = 0; offset < type->info.size_bytes; offset += cil_stride(lane))
            add_leaf(compiler, layout, (Leaf){offset, lane, ""});
        return;
    }
    add_fields(compiler, layout, type, depth);
    if (!layout->has_objects && !layout->has_pointers)
        add_tail(compiler, layout, type);
}

static const Layout *nested_layout(Compiler *compiler, Type *type, uint32_t depth)
{
    if (type->layout)
        return type->layout;
    if (depth > CIL_NESTING_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT, "use structs nested more than %d deep", CIL_NESTING_LIMIT);

    Layout *layout = ARENA_NEW(&compiler->arena, Layout, 1);
    if (!strcmp(type->info.name, "System.ByReference`1")) /* Mono declares it as an IntPtr */
        add_leaf(compiler, layout, (Leaf){0, cil_type_of_kind(compiler, CIL_POINTER), ""});
    else if (type->info.kind == CIL_STRUCT)
        add_struct(compiler, layout, type, depth);
    else if (type->info.kind != CIL_VOID)
        add_leaf(compiler, layout, (Leaf){0, type, ""});
    type->layout = layout;
    return layout;
}

const Layout *cil_layout(Compiler *compiler, Type *type)
{
    return nested_layout(compiler, type, 0);
}
