/* One pass over a body is enough to know its stack (ECMA-335 III.1.7.5). */
#include "cil/search/flow.h"

#include "cil/il/decode.h"
#include "cil/metadata/names.h"

#include <string.h>

/* A generic method may call ever larger instances of itself. */
enum { FOLLOW_DEPTH_LIMIT = 8, FOLLOW_COUNT_LIMIT = 1 << 16 };

typedef enum Role {
    ORDINARY,
    FRAMEWORK,
    COLLECTION,
    SHIM,
    LAUNCH,
    STRICT_LAUNCH,
    MAKES_DELEGATE,
    CALLS_DELEGATE
} Role;

typedef struct Callee {
    CilMethodId id;
    CilTypeId owner;
    Role role;
    uint32_t parameter_count;
    const CilTypeId *delegate_types;
    bool is_static, is_virtual, returns_value;
    bool is_worth_following; /* a generic instance, or one that takes or gives a delegate */
    bool is_queued;
    uint32_t depth;  /* calls away from a listed method */
    FlowSite origin; /* of one that is not listed */
} Callee;

/* A call of a delegate that takes a delegate, and so may be a loop or a wrapper of one. */
typedef struct IndirectCall {
    FlowPlace callee;
    FlowCall call;
} IndirectCall;

/* What the latest store to a local put there, while only stores to fields have followed. */
typedef struct Reload {
    int64_t local;
    FlowPlace value;
    bool follows_field;
} Reload;

typedef struct FlowGraph {
    Flow flow;
    const CilHost *host;
    Arena *arena;
    bool enters_shim;
    ArenaMap methods, gap_places, bound_calls;
    LIST(IndirectCall) indirect_calls;
    Places places;
    LIST(Callee *) queue;
    FlowPlaces stack;
    Callee *method;  /* being read */
    uint32_t offset; /* in it */
    uint32_t followed_count;
    Diag failure; /* the latest */
} FlowGraph;

static void push(FlowGraph *graph, FlowPlace place)
{
    LIST_PUSH(graph->arena, graph->stack, place);
}

/* The stack may be empty in a handler, and after a call whose signature is unknown. */
static FlowPlace peek(const FlowGraph *graph, uint32_t depth)
{
    return depth < graph->stack.count ? graph->stack.items[graph->stack.count - 1 - depth]
                                      : FLOW_NOWHERE;
}

static void drop(FlowGraph *graph, uint32_t count)
{
    graph->stack.count -= count < graph->stack.count ? count : graph->stack.count;
}

static void note_unreadable(FlowGraph *graph)
{
    if (!graph->flow.unreadable)
        graph->flow.unreadable = arena_copy(graph->arena, &graph->failure, sizeof(Diag));
}

static void note_gap(FlowGraph *graph, uint32_t value_count)
{
    const char *message = graph->failure.message;
    uint64_t *place = arena_map_at(graph->arena, &graph->gap_places, message, strlen(message));
    if (!*place) {
        *place = places_add(&graph->places);
        const Diag *cause = arena_copy(graph->arena, &graph->failure, sizeof *cause);
        LIST_PUSH(graph->arena, graph->flow.gaps, (FlowGap){(FlowPlace)*place, cause});
    }
    for (uint32_t i = 0; i < value_count; i++)
        places_connect(&graph->places, peek(graph, i), (FlowPlace)*place);
}

static Role role_of(const FlowGraph *graph, const char *name, const CilTypeInfo *owner)
{
    if (owner->is_delegate && strcmp(name, ".ctor") == 0)
        return MAKES_DELEGATE;
    if (owner->is_delegate && strcmp(name, "Invoke") == 0)
        return CALLS_DELEGATE;
    if (strcmp(owner->name, "ParallelGpu.Executor") == 0 && strcmp(name, "Launch") == 0)
        return LAUNCH;
    if (strcmp(owner->name, "ParallelGpu.AutoCall") == 0 && strcmp(name, "Run") == 0)
        return STRICT_LAUNCH;
    if (cil_starts_with(owner->name, "ParallelGpu.") && !graph->enters_shim)
        return SHIM;
    if (cil_starts_with(owner->name, "System.Collections."))
        return COLLECTION;
    return cil_starts_with(owner->name, "System.") ? FRAMEWORK : ORDINARY;
}

/* A type that will not load is no delegate and not void. */
static CilTypeInfo type_of(FlowGraph *graph, CilTypeUse use)
{
    CilTypeInfo type;
    bool loaded = graph->host->describe_type(use.type, &type, &graph->failure);
    return loaded ? type : (CilTypeInfo){.kind = CIL_CLASS};
}

static Callee *load_method(FlowGraph *graph, CilMethodId id)
{
    CilMethodInfo info;
    CilTypeInfo owner;
    if (!graph->host->describe_method(id, &info, &graph->failure))
        return NULL;
    const char *name = arena_string(graph->arena, info.name);
    uint32_t count = info.parameter_count;
    const CilTypeUse *parameters =
        arena_copy(graph->arena, info.parameters, count * sizeof *parameters);
    if (!graph->host->describe_type(info.owner, &owner, &graph->failure))
        return NULL;

    CilTypeId *delegate_types = ARENA_NEW(graph->arena, CilTypeId, count);
    Callee method = {.id = id,
                     .owner = info.owner,
                     .role = role_of(graph, name, &owner),
                     .parameter_count = count,
                     .delegate_types = delegate_types,
                     .is_static = info.is_static,
                     .is_virtual = info.is_virtual};
    CilTypeInfo result = type_of(graph, info.result);
    method.returns_value = result.kind != CIL_VOID;
    method.is_worth_following = info.argument_count || owner.argument_count || result.is_delegate;
    bool has_role = method.role == ORDINARY || method.role == SHIM || method.role == CALLS_DELEGATE;
    for (uint32_t i = 0; i < count && has_role; i++) {
        if (type_of(graph, parameters[i]).is_delegate) {
            delegate_types[i] = parameters[i].type;
            method.is_worth_following = true;
        }
    }
    return arena_copy(graph->arena, &method, sizeof method);
}

static Callee *method_of(FlowGraph *graph, CilMethodId id)
{
    uint64_t *known =
        arena_map_at(graph->arena, &graph->methods, (const void *)&id, sizeof(CilMethodId));
    if (!*known)
        *known = (uintptr_t)load_method(graph, id);
    return (Callee *)(uintptr_t)*known;
}

static bool resolve(FlowGraph *graph, const CilInstruction *instruction, CilTokenInfo *token)
{
    return graph->host->resolve_token(graph->method->id, (uint32_t)instruction->operand, token,
                                      &graph->failure);
}

static Callee *operand_method(FlowGraph *graph, const CilInstruction *instruction)
{
    CilTokenInfo token;
    if (!resolve(graph, instruction, &token))
        return NULL;
    if (token.method)
        return method_of(graph, token.method);
    diag_fail(&graph->failure, DIAG_INVALID_IL, NULL, "%s names no method", instruction->text);
    return NULL;
}

static FlowSite site_here(const FlowGraph *graph)
{
    return graph->method->depth ? graph->method->origin
                                : (FlowSite){graph->method->id, graph->offset};
}

static void follow(FlowGraph *graph, Callee *callee)
{
    if (callee->is_queued || callee->role != ORDINARY || !callee->is_worth_following ||
        graph->method->depth == FOLLOW_DEPTH_LIMIT || graph->followed_count == FOLLOW_COUNT_LIMIT)
        return;
    graph->followed_count++;
    callee->is_queued = true;
    callee->depth = graph->method->depth + 1;
    callee->origin = site_here(graph);
    LIST_PUSH(graph->arena, graph->queue, callee);
}

static FlowCall call_here(const FlowGraph *graph, const Callee *callee)
{
    uint32_t count = callee->parameter_count;
    FlowPlace *arguments = ARENA_NEW(graph->arena, FlowPlace, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = peek(graph, count - 1 - i);
    return (FlowCall){callee->id, site_here(graph), count, callee->delegate_types, arguments};
}

static bool takes_delegate(const Callee *callee)
{
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        if (callee->delegate_types[i])
            return true;
    return false;
}

/* Connects the arguments on the stack, and returns the place of the result. */
static FlowPlace pass_arguments(FlowGraph *graph, const Callee *callee, bool constructs)
{
    uint32_t count = callee->parameter_count;
    switch (callee->role) {
    case LAUNCH:
    case STRICT_LAUNCH:
        graph->flow.launches_strictly |= callee->role == STRICT_LAUNCH;
        for (uint32_t i = 0; i < count; i++)
            places_connect(&graph->places, peek(graph, i), FLOW_LAUNCH);
        return FLOW_NOWHERE;
    case SHIM:
        if (callee->is_worth_following)
            LIST_PUSH(graph->arena, graph->flow.calls, call_here(graph, callee));
        return FLOW_NOWHERE;
    case CALLS_DELEGATE:
        if (takes_delegate(callee))
            LIST_PUSH(graph->arena, graph->indirect_calls,
                      (IndirectCall){peek(graph, count), call_here(graph, callee)});
        return FLOW_NOWHERE;
    case MAKES_DELEGATE:
        return peek(graph, 0);
    case COLLECTION: {
        FlowPlace contents =
            constructs || callee->is_static ? places_add(&graph->places) : peek(graph, count);
        for (uint32_t i = 0; i < count; i++)
            places_connect(&graph->places, peek(graph, i), contents);
        return contents;
    }
    case ORDINARY:
        for (uint32_t i = 0; i < count; i++)
            places_connect(
                &graph->places, peek(graph, count - 1 - i),
                places_named(&graph->places, PLACE_ARGUMENT, callee, i + !callee->is_static));
        return places_named(&graph->places, PLACE_RESULT, callee, 0);
    default:
        return FLOW_NOWHERE;
    }
}

static void read_call(FlowGraph *graph, const CilInstruction *instruction)
{
    bool is_named = instruction->action != CIL_DO_CALL_POINTER;
    Callee *callee = is_named ? operand_method(graph, instruction) : NULL;
    if (!callee) {
        if (is_named)
            note_gap(graph, graph->stack.count);
        graph->stack.count = 0;
        return;
    }
    bool constructs = instruction->action == CIL_DO_NEW_OBJECT;
    follow(graph, callee);
    if (constructs && callee->role == ORDINARY)
        LIST_PUSH(graph->arena, graph->flow.constructed, callee->owner);
    FlowPlace result = pass_arguments(graph, callee, constructs);
    drop(graph, callee->parameter_count + (!callee->is_static && !constructs));
    if (constructs || callee->returns_value)
        push(graph, result);
}

static FlowPlace read_pointer(FlowGraph *graph, const CilInstruction *instruction)
{
    Callee *target = operand_method(graph, instruction);
    if (!target) {
        note_unreadable(graph);
        return FLOW_NOWHERE;
    }
    if (target->role == CALLS_DELEGATE) /* new Action<int>(another) */
        return peek(graph, 0);
    follow(graph, target);
    FlowPointer pointer = {target->id, site_here(graph), target->is_virtual && instruction->pops};
    FlowPlace place = places_add(&graph->places);
    graph->places.all.items[place].pointer = arena_copy(graph->arena, &pointer, sizeof pointer);
    return place;
}

static FlowPlace read_field(FlowGraph *graph, const CilInstruction *instruction)
{
    CilTokenInfo token;
    if (resolve(graph, instruction, &token))
        return places_named(&graph->places, PLACE_FIELD, token.field, 0);
    note_gap(graph, !instruction->pushes);
    return FLOW_NOWHERE;
}

/* The place that an instruction loads from or stores to. */
static FlowPlace accessed_place(FlowGraph *graph, const CilInstruction *instruction)
{
    switch (instruction->action) {
    case CIL_DO_LOAD_ARGUMENT:
    case CIL_DO_ARGUMENT_ADDRESS:
    case CIL_DO_STORE_ARGUMENT:
        return places_named(&graph->places, PLACE_ARGUMENT, graph->method,
                            (uint64_t)instruction->operand);
    case CIL_DO_LOAD_LOCAL:
    case CIL_DO_LOCAL_ADDRESS:
    case CIL_DO_STORE_LOCAL:
        return places_named(&graph->places, PLACE_LOCAL, graph->method,
                            (uint64_t)instruction->operand);
    case CIL_DO_LOAD_FIELD:
    case CIL_DO_FIELD_ADDRESS:
    case CIL_DO_STORE_FIELD:
    case CIL_DO_LOAD_STATIC:
    case CIL_DO_STATIC_ADDRESS:
    case CIL_DO_STORE_STATIC:
        return read_field(graph, instruction);
    case CIL_DO_LOAD_ELEMENT:
    case CIL_DO_ELEMENT_ADDRESS:
    case CIL_DO_STORE_ELEMENT:
    case CIL_DO_LOAD_INDIRECT:
    case CIL_DO_STORE_INDIRECT:
    case CIL_DO_DUPLICATE:
    case CIL_DO_CAST:
    case CIL_DO_TEST_TYPE:
        return peek(graph, (uint32_t)instruction->pops - 1);
    case CIL_DO_NEW_ARRAY:
        return places_add(&graph->places);
    case CIL_DO_METHOD_POINTER:
    case CIL_DO_VIRTUAL_POINTER:
        return read_pointer(graph, instruction);
    case CIL_DO_RETURN:
        return places_named(&graph->places, PLACE_RESULT, graph->method, 0);
    default:
        return FLOW_NOWHERE;
    }
}

static void read_instruction(FlowGraph *graph, const CilInstruction *instruction)
{
    if (instruction->pops == CIL_BY_SIGNATURE && instruction->action != CIL_DO_RETURN) {
        read_call(graph, instruction);
        return;
    }
    FlowPlace place = accessed_place(graph, instruction);
    if (!instruction->pushes)
        places_connect(&graph->places, peek(graph, 0), place);
    drop(graph, (uint32_t)instruction->pops);
    for (int i = 0; i < instruction->pushes; i++)
        push(graph, place);
}

static FlowPlace join_place(FlowGraph *graph, uint32_t offset, uint32_t depth)
{
    return places_named(&graph->places, PLACE_JOIN, graph->method, (uint64_t)offset << 32 | depth);
}

static void carry_stack(FlowGraph *graph, uint32_t target)
{
    for (uint32_t depth = 0; depth < graph->stack.count; depth++)
        places_connect(&graph->places, peek(graph, depth), join_place(graph, target, depth));
}

/* By offset, whether a jump leads there. NULL if the code is damaged. */
static const bool *find_targets(FlowGraph *graph, const uint8_t *code, uint32_t code_bytes)
{
    bool *is_target = ARENA_NEW(graph->arena, bool, code_bytes);
    CilInstruction instruction;
    for (uint32_t offset = 0; offset < code_bytes; offset = instruction.next_offset) {
        if (!cil_decode(code, code_bytes, offset, &instruction))
            return NULL;
        for (uint32_t i = 0; i < cil_target_count(&instruction); i++)
            is_target[cil_target(&instruction, i)] = true;
    }
    return is_target;
}

/* Roslyn passes all of a method's cached lambdas through one local, as in `stloc; stfld; ldloc`. So
 * such a load gives just what was stored. */
static void read_reload(FlowGraph *graph, const CilInstruction *instruction, Reload *reload)
{
    if (reload->follows_field && reload->value && instruction->action == CIL_DO_LOAD_LOCAL &&
        instruction->operand == reload->local) {
        push(graph, reload->value);
        return;
    }
    if (instruction->action == CIL_DO_STORE_LOCAL)
        *reload = (Reload){instruction->operand, peek(graph, 0)};
    else if (instruction->action == CIL_DO_STORE_FIELD)
        reload->follows_field = true;
    else
        *reload = (Reload){0};
    read_instruction(graph, instruction);
}

static void read_method(FlowGraph *graph)
{
    CilBodyInfo body;
    if (!graph->host->read_body(graph->method->id, &body, &graph->failure)) {
        note_unreadable(graph);
        return;
    }
    const uint8_t *code = arena_copy(graph->arena, body.code, body.code_bytes);
    uint16_t *heights = ARENA_NEW(graph->arena, uint16_t, body.code_bytes); /* after jumps */
    graph->stack.count = 0;

    const bool *is_target = find_targets(graph, code, body.code_bytes);
    if (!is_target) {
        diag_fail(&graph->failure, DIAG_INVALID_IL, NULL, "a method's IL is damaged");
        note_unreadable(graph);
        return;
    }

    Reload reload = {0};
    CilInstruction instruction;
    for (uint32_t offset = 0;
         offset < body.code_bytes && cil_decode(code, body.code_bytes, offset, &instruction);
         offset = instruction.next_offset) {
        if (is_target[offset])
            reload = (Reload){0};
        if (heights[offset]) {
            carry_stack(graph, offset);
            graph->stack.count = 0;
            for (uint32_t depth = heights[offset]; depth-- > 0;)
                push(graph, join_place(graph, offset, depth));
        }
        graph->offset = offset;
        read_reload(graph, &instruction, &reload);
        for (uint32_t i = 0; i < cil_target_count(&instruction); i++) {
            carry_stack(graph, cil_target(&instruction, i));
            heights[cil_target(&instruction, i)] = (uint16_t)graph->stack.count;
        }
        if (!cil_falls_through(&instruction))
            graph->stack.count = 0;
    }
}

/* A delegate may leave out the first parameter of its method, so they are matched from the last. */
static void bind_call(FlowGraph *graph, FlowCall call, const Callee *target)
{
    if (target->role == SHIM && target->parameter_count == call.parameter_count) {
        call.callee = target->id;
        call.delegate_types = target->delegate_types;
        LIST_PUSH(graph->arena, graph->flow.calls, call);
    }
    uint32_t slot = target->parameter_count + !target->is_static;
    for (uint32_t i = call.parameter_count; target->role == ORDINARY && i > 0 && slot > 0;)
        places_connect(&graph->places, call.arguments[--i],
                       places_named(&graph->places, PLACE_ARGUMENT, target, --slot));
}

/* Returns whether any call has got a new target, which may bring targets to others. */
static bool bind_indirect_calls(FlowGraph *graph)
{
    bool changed = false;
    for (uint32_t i = 0; i < graph->indirect_calls.count; i++) {
        IndirectCall indirect = graph->indirect_calls.items[i];
        FlowPointers targets = flow_pointers_to(&graph->flow, indirect.callee);
        for (uint32_t k = 0; k < targets.count; k++) {
            uintptr_t key[] = {i, (uintptr_t)targets.items[k]->method};
            if ((*arena_map_at(graph->arena, &graph->bound_calls, key, sizeof key))++)
                continue;
            bind_call(graph, indirect.call, method_of(graph, targets.items[k]->method));
            changed = true;
        }
    }
    return changed;
}

Flow *flow_create(const CilHost *host, Arena *arena, const CilMethodId *methods, uint32_t count,
                  bool enters_shim)
{
    FlowGraph *graph = ARENA_NEW(arena, FlowGraph, 1);
    graph->flow.graph = graph;
    graph->host = host;
    graph->arena = arena;
    graph->enters_shim = enters_shim;
    graph->places = places_create(arena);

    for (uint32_t i = 0; i < count; i++) {
        Callee *method = method_of(graph, methods[i]);
        if (!method) {
            note_unreadable(graph);
            continue;
        }
        method->role = ORDINARY; /* whatever namespace the program has chosen */
        method->is_queued = true;
        LIST_PUSH(arena, graph->queue, method);
    }
    for (uint32_t i = 0; i < graph->queue.count; i++) {
        graph->method = graph->queue.items[i];
        read_method(graph);
    }
    while (bind_indirect_calls(graph))
        continue;
    return &graph->flow;
}

FlowPointers flow_pointers_to(Flow *flow, FlowPlace place)
{
    FlowGraph *graph = flow->graph;
    FlowPlaces leading = places_leading_to(&graph->places, place);
    FlowPointers pointers = {0};
    for (uint32_t i = 0; i < leading.count; i++) {
        const FlowPointer *pointer = graph->places.all.items[leading.items[i]].pointer;
        if (pointer)
            LIST_PUSH(graph->arena, pointers, pointer);
    }
    return pointers;
}

bool flow_parameter_reaches(Flow *flow, CilMethodId method, uint32_t parameter, FlowPlace place)
{
    FlowGraph *graph = flow->graph;
    const Callee *callee = method_of(graph, method);
    if (!callee)
        return false;
    FlowPlace argument =
        places_named(&graph->places, PLACE_ARGUMENT, callee, parameter + !callee->is_static);
    FlowPlaces leading = places_leading_to(&graph->places, place);
    for (uint32_t i = 0; i < leading.count; i++)
        if (leading.items[i] == argument)
            return true;
    return false;
}
