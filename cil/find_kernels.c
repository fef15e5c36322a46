/* Finds the delegates that reach a loop, without running the program.
 *
 * Each local, argument, result and field is one place, whatever the time or the object, and each
 * assignment is an edge between places. A collection or a reference is the same place as its
 * contents. The kernels are the method pointers from which edges lead to a loop's argument, which
 * covers every way in which compilers cache delegates, and users' wrappers too.
 *
 * One pass over a body is enough to know its stack (ECMA-335 III.1.7.5). */
#include "cil/cil.h"
#include "cil/decode.h"

#include <string.h>

/* A generic method may call ever larger instances of itself. */
enum { FOLLOW_DEPTH_LIMIT = 8, FOLLOW_COUNT_LIMIT = 1 << 16 };

typedef uint32_t PlaceId;
enum { NOWHERE, LOOP_BODY };

typedef enum PlaceKind { LOCAL, ARGUMENT, RESULT, FIELD, JOIN } PlaceKind;

typedef struct Place {
    LIST(PlaceId) sources;
    bool reached;
    bool is_pointer; /* holds the address of a method that could be a kernel */
} Place;

typedef enum Role { ORDINARY, FRAMEWORK, COLLECTION, LOOP, MAKES_DELEGATE, CALLS_DELEGATE } Role;

typedef struct Method {
    CilMethodId id;
    Role role;
    uint32_t parameter_count;
    bool is_static, returns_value;
    bool is_worth_following; /* a generic instance, or one that takes or gives a delegate */
    bool is_queued;
    uint32_t depth;      /* calls away from a listed method */
    CilKernelUse origin; /* of one that is not listed: the listed call that leads to it */
} Method;

typedef struct Pointer {
    PlaceId place;
    CilKernelUse use;
} Pointer;

/* Where values go that are handed to a member that would not load. */
typedef struct Gap {
    PlaceId place;
    const Diag *cause;
} Gap;

typedef struct Finder {
    const CilSearch *search;
    Arena arena;
    ArenaMap place_ids, methods, gap_places;
    LIST(Place) places;
    LIST(Method *) queue;
    LIST(Pointer) pointers;
    LIST(Gap) gaps;
    LIST(PlaceId) stack;
    Method *method;  /* being read */
    uint32_t offset; /* in it */
    Diag failure;    /* the latest */
    bool is_incomplete;
    Diag *diag;
} Finder;

static PlaceId new_place(Finder *finder)
{
    LIST_PUSH(&finder->arena, finder->places, (Place){0});
    return finder->places.count - 1;
}

static PlaceId place_of(Finder *finder, PlaceKind kind, const void *owner, uint64_t number)
{
    uint64_t key[] = {kind, (uintptr_t)owner, number};
    uint64_t *id = arena_map_at(&finder->arena, &finder->place_ids, key, sizeof key);
    if (!*id)
        *id = new_place(finder);
    return (PlaceId)*id;
}

static void flow(Finder *finder, PlaceId from, PlaceId to)
{
    if (from != NOWHERE && to != NOWHERE)
        LIST_PUSH(&finder->arena, finder->places.items[to].sources, from);
}

static void push(Finder *finder, PlaceId place)
{
    LIST_PUSH(&finder->arena, finder->stack, place);
}

/* The stack runs dry in a handler, and after a call whose signature is unknown. */
static PlaceId peek(const Finder *finder, uint32_t depth)
{
    return depth < finder->stack.count ? finder->stack.items[finder->stack.count - 1 - depth]
                                       : NOWHERE;
}

static void drop(Finder *finder, uint32_t count)
{
    finder->stack.count -= count < finder->stack.count ? count : finder->stack.count;
}

static void note_unreadable(Finder *finder)
{
    if (!finder->is_incomplete)
        *finder->diag = finder->failure;
    finder->is_incomplete = true;
}

static void note_gap(Finder *finder, uint32_t value_count)
{
    const char *message = finder->failure.message;
    uint64_t *place = arena_map_at(&finder->arena, &finder->gap_places, message, strlen(message));
    if (!*place) {
        *place = new_place(finder);
        const Diag *cause = arena_copy(&finder->arena, &finder->failure, sizeof *cause);
        LIST_PUSH(&finder->arena, finder->gaps, (Gap){(PlaceId)*place, cause});
    }
    for (uint32_t i = 0; i < value_count; i++)
        flow(finder, peek(finder, i), (PlaceId)*place);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_delegate(Finder *finder, CilTypeUse use)
{
    CilTypeInfo info;
    return finder->search->host->describe_type(use.type, &info, &finder->failure) &&
           info.is_delegate;
}

static Role role_of(const char *name, const CilTypeInfo *owner)
{
    if (owner->is_delegate && strcmp(name, ".ctor") == 0)
        return MAKES_DELEGATE;
    if (owner->is_delegate && strcmp(name, "Invoke") == 0)
        return CALLS_DELEGATE;
    if (strcmp(name, "For") == 0 && (strcmp(owner->name, "ParallelGpu.Gpu") == 0 ||
                                     strcmp(owner->name, "ParallelGpu.GpuParallel") == 0))
        return LOOP;
    if (starts_with(owner->name, "System.Collections."))
        return COLLECTION;
    return starts_with(owner->name, "System.") ? FRAMEWORK : ORDINARY;
}

static Method *load_method(Finder *finder, CilMethodId id)
{
    const CilHost *host = finder->search->host;
    CilMethodInfo info;
    CilTypeInfo type;
    if (!host->describe_method(id, &info, &finder->failure))
        return NULL;
    const char *name = arena_string(&finder->arena, info.name);
    uint32_t count = info.parameter_count;
    const CilTypeUse *parameters =
        arena_copy(&finder->arena, info.parameters, count * sizeof *parameters);
    if (!host->describe_type(info.owner, &type, &finder->failure))
        return NULL;

    Method method = {.id = id,
                     .role = role_of(name, &type),
                     .parameter_count = count,
                     .is_static = info.is_static,
                     .is_worth_following = info.argument_count || type.argument_count};
    if (!host->describe_type(info.result.type, &type, &finder->failure))
        return NULL;
    method.returns_value = type.kind != CIL_VOID;
    method.is_worth_following |= type.is_delegate;
    if (method.role == LOOP && !(count && is_delegate(finder, parameters[count - 1])))
        method.role = ORDINARY;
    for (uint32_t i = 0; i < count && method.role == ORDINARY; i++)
        method.is_worth_following |= is_delegate(finder, parameters[i]);
    return arena_copy(&finder->arena, &method, sizeof method);
}

static Method *method_of(Finder *finder, CilMethodId id)
{
    uint64_t *known = arena_map_at(&finder->arena, &finder->methods, (const void *)&id, sizeof(id));
    if (!*known)
        *known = (uintptr_t)load_method(finder, id);
    return (Method *)(uintptr_t)*known;
}

static bool resolve(Finder *finder, const CilInstruction *instruction, CilTokenInfo *token)
{
    return finder->search->host->resolve_token(finder->method->id, (uint32_t)instruction->operand,
                                               token, &finder->failure);
}

static Method *operand_method(Finder *finder, const CilInstruction *instruction)
{
    CilTokenInfo token;
    if (!resolve(finder, instruction, &token))
        return NULL;
    if (token.method)
        return method_of(finder, token.method);
    diag_fail(&finder->failure, DIAG_INVALID_IL, NULL, "%s names no method", instruction->text);
    return NULL;
}

static CilKernelUse use_here(const Finder *finder, CilMethodId kernel)
{
    if (!finder->method->depth)
        return (CilKernelUse){kernel, finder->method->id, finder->offset};
    return (CilKernelUse){kernel, finder->method->origin.caller, finder->method->origin.il_offset};
}

static void follow(Finder *finder, Method *callee)
{
    if (callee->is_queued || callee->role != ORDINARY || !callee->is_worth_following ||
        finder->method->depth == FOLLOW_DEPTH_LIMIT ||
        finder->queue.count >= finder->search->method_count + FOLLOW_COUNT_LIMIT)
        return;
    callee->is_queued = true;
    callee->depth = finder->method->depth + 1;
    callee->origin = use_here(finder, NULL);
    LIST_PUSH(&finder->arena, finder->queue, callee);
}

/* Connects the arguments on the stack, and returns the place of the result. */
static PlaceId pass_arguments(Finder *finder, const Method *callee, bool constructs)
{
    uint32_t count = callee->parameter_count;
    switch (callee->role) {
    case LOOP:
        flow(finder, peek(finder, 0), LOOP_BODY);
        return NOWHERE;
    case MAKES_DELEGATE:
        return peek(finder, 0);
    case COLLECTION: {
        PlaceId contents =
            constructs || callee->is_static ? new_place(finder) : peek(finder, count);
        for (uint32_t i = 0; i < count; i++)
            flow(finder, peek(finder, i), contents);
        return contents;
    }
    case ORDINARY:
        for (uint32_t i = 0; i < count; i++)
            flow(finder, peek(finder, count - 1 - i),
                 place_of(finder, ARGUMENT, callee, i + !callee->is_static));
        return place_of(finder, RESULT, callee, 0);
    default:
        return NOWHERE;
    }
}

static void read_call(Finder *finder, const CilInstruction *instruction)
{
    Method *callee = operand_method(finder, instruction);
    if (!callee) {
        note_gap(finder, finder->stack.count);
        finder->stack.count = 0;
        return;
    }
    bool constructs = instruction->action == CIL_DO_NEW_OBJECT;
    follow(finder, callee);
    PlaceId result = pass_arguments(finder, callee, constructs);
    drop(finder, callee->parameter_count + (!callee->is_static && !constructs));
    if (constructs || callee->returns_value)
        push(finder, result);
}

static PlaceId read_pointer(Finder *finder, const CilInstruction *instruction)
{
    Method *target = operand_method(finder, instruction);
    if (!target) {
        note_unreadable(finder);
        return NOWHERE;
    }
    if (target->role == CALLS_DELEGATE) /* new Action<int>(another) */
        return peek(finder, 0);
    follow(finder, target);
    Pointer pointer = {new_place(finder), use_here(finder, target->id)};
    finder->places.items[pointer.place].is_pointer =
        target->parameter_count == 1 && !target->returns_value;
    LIST_PUSH(&finder->arena, finder->pointers, pointer);
    return pointer.place;
}

static PlaceId read_field(Finder *finder, const CilInstruction *instruction)
{
    CilTokenInfo token;
    if (resolve(finder, instruction, &token))
        return place_of(finder, FIELD, token.field, 0);
    note_gap(finder, !instruction->pushes);
    return NOWHERE;
}

/* The place that an instruction loads from or stores to. */
static PlaceId accessed_place(Finder *finder, const CilInstruction *instruction)
{
    switch (instruction->action) {
    case CIL_DO_LOAD_ARGUMENT:
    case CIL_DO_ARGUMENT_ADDRESS:
    case CIL_DO_STORE_ARGUMENT:
        return place_of(finder, ARGUMENT, finder->method, (uint64_t)instruction->operand);
    case CIL_DO_LOAD_LOCAL:
    case CIL_DO_LOCAL_ADDRESS:
    case CIL_DO_STORE_LOCAL:
        return place_of(finder, LOCAL, finder->method, (uint64_t)instruction->operand);
    case CIL_DO_LOAD_FIELD:
    case CIL_DO_FIELD_ADDRESS:
    case CIL_DO_STORE_FIELD:
    case CIL_DO_LOAD_STATIC:
    case CIL_DO_STATIC_ADDRESS:
    case CIL_DO_STORE_STATIC:
        return read_field(finder, instruction);
    case CIL_DO_LOAD_ELEMENT:
    case CIL_DO_ELEMENT_ADDRESS:
    case CIL_DO_STORE_ELEMENT:
    case CIL_DO_LOAD_INDIRECT:
    case CIL_DO_STORE_INDIRECT:
    case CIL_DO_DUPLICATE:
    case CIL_DO_CAST:
    case CIL_DO_TEST_TYPE:
        return peek(finder, (uint32_t)instruction->pops - 1);
    case CIL_DO_NEW_ARRAY:
        return new_place(finder);
    case CIL_DO_METHOD_POINTER:
    case CIL_DO_VIRTUAL_POINTER:
        return read_pointer(finder, instruction);
    case CIL_DO_RETURN:
        return place_of(finder, RESULT, finder->method, 0);
    default:
        return NOWHERE;
    }
}

static void read_instruction(Finder *finder, const CilInstruction *instruction)
{
    if (instruction->pops == CIL_BY_SIGNATURE && instruction->action != CIL_DO_RETURN) {
        read_call(finder, instruction);
        return;
    }
    PlaceId place = accessed_place(finder, instruction);
    if (!instruction->pushes)
        flow(finder, peek(finder, 0), place);
    drop(finder, (uint32_t)instruction->pops);
    for (int i = 0; i < instruction->pushes; i++)
        push(finder, place);
}

static PlaceId join_place(Finder *finder, uint32_t offset, uint32_t depth)
{
    return place_of(finder, JOIN, finder->method, (uint64_t)offset << 32 | depth);
}

static void carry_stack(Finder *finder, uint32_t target)
{
    for (uint32_t depth = 0; depth < finder->stack.count; depth++)
        flow(finder, peek(finder, depth), join_place(finder, target, depth));
}

static void read_method(Finder *finder)
{
    CilBodyInfo body;
    if (!finder->search->host->read_body(finder->method->id, &body, &finder->failure)) {
        note_unreadable(finder);
        return;
    }
    const uint8_t *code = arena_copy(&finder->arena, body.code, body.code_bytes);
    uint16_t *heights = ARENA_NEW(&finder->arena, uint16_t, body.code_bytes); /* after jumps */
    finder->stack.count = 0;

    CilInstruction instruction;
    for (uint32_t offset = 0; offset < body.code_bytes; offset = instruction.next_offset) {
        if (!cil_decode(code, body.code_bytes, offset, &instruction)) {
            diag_fail(&finder->failure, DIAG_INVALID_IL, NULL, "a method's IL is damaged");
            note_unreadable(finder);
            return;
        }
        if (heights[offset]) {
            carry_stack(finder, offset);
            finder->stack.count = 0;
            for (uint32_t depth = heights[offset]; depth-- > 0;)
                push(finder, join_place(finder, offset, depth));
        }
        finder->offset = offset;
        read_instruction(finder, &instruction);
        for (uint32_t i = 0; i < cil_target_count(&instruction); i++) {
            carry_stack(finder, cil_target(&instruction, i));
            heights[cil_target(&instruction, i)] = (uint16_t)finder->stack.count;
        }
        if (!cil_falls_through(&instruction))
            finder->stack.count = 0;
    }
}

/* Marks all that leads to `end`. True if that takes in a possible kernel not marked before. */
static bool trace_back(Finder *finder, PlaceId end)
{
    bool met_pointer = false;
    finder->stack.count = 0;
    push(finder, end);
    while (finder->stack.count) {
        Place *place = &finder->places.items[finder->stack.items[--finder->stack.count]];
        if (place->reached)
            continue;
        place->reached = true;
        met_pointer |= place->is_pointer;
        for (uint32_t i = 0; i < place->sources.count; i++)
            push(finder, place->sources.items[i]);
    }
    return met_pointer;
}

static void report_kernels(Finder *finder)
{
    ArenaMap reported = {0};
    trace_back(finder, LOOP_BODY);
    for (uint32_t i = 0; i < finder->pointers.count; i++) {
        const Pointer *pointer = &finder->pointers.items[i];
        if (finder->places.items[pointer->place].reached &&
            !(*arena_map_at(&finder->arena, &reported, (const void *)&pointer->use.kernel,
                            sizeof(CilMethodId)))++)
            finder->search->found(finder->search->state, &pointer->use);
    }
}

static bool find(void *state)
{
    Finder *finder = state;
    while (finder->places.count <= LOOP_BODY)
        new_place(finder);
    for (uint32_t i = 0; i < finder->search->method_count; i++) {
        Method *method = method_of(finder, finder->search->methods[i]);
        if (method) {
            method->is_queued = true;
            LIST_PUSH(&finder->arena, finder->queue, method);
        } else {
            note_unreadable(finder);
        }
    }
    for (uint32_t i = 0; i < finder->queue.count; i++) {
        finder->method = finder->queue.items[i];
        read_method(finder);
    }

    report_kernels(finder);
    for (uint32_t i = 0; i < finder->gaps.count; i++) {
        if (trace_back(finder, finder->gaps.items[i].place)) {
            finder->failure = *finder->gaps.items[i].cause;
            note_unreadable(finder);
        }
    }
    return !finder->is_incomplete;
}

bool cil_find_kernels(const CilSearch *search, Diag *diag)
{
    Finder finder = {.search = search, .diag = diag};
    bool complete = arena_protect(find, &finder, diag);
    arena_release(&finder.arena);
    return complete;
}
