#include "ir/guard/nodes.h"

GuardRef guard_append(GuardNodes *nodes, GuardNode node)
{
    LIST_PUSH(nodes->arena, nodes->list, node);
    LIST_PUSH(nodes->arena, nodes->constants, INTERVAL_EMPTY);
    return nodes->list.count - 1;
}

GuardRef guard_carry(GuardNodes *nodes, IrType type)
{
    return guard_append(nodes,
                        (GuardNode){.kind = GUARD_CARRY, .bits = (uint16_t)guard_bits(type)});
}

GuardRef guard_range(GuardNodes *nodes, int64_t low, int64_t high)
{
    if (low > high)
        return GUARD_EMPTY;
    IrInterval interval = {low, high};
    uint64_t *known = arena_map_at(nodes->arena, &nodes->by_interval, &interval, sizeof interval);
    if (!*known) {
        *known = guard_append(nodes, (GuardNode){.kind = GUARD_CONSTANT});
        nodes->constants.items[*known] = interval;
    }
    return (GuardRef)*known;
}

GuardRef guard_number(GuardNodes *nodes, int64_t number)
{
    return guard_range(nodes, number, number);
}

void guard_start_nodes(GuardNodes *nodes, Arena *arena)
{
    *nodes = (GuardNodes){.arena = arena};
    guard_append(nodes, (GuardNode){.kind = GUARD_CONSTANT});
    guard_number(nodes, 0);
    guard_number(nodes, 1);
}

static bool is_constant(const GuardNodes *nodes, GuardRef ref)
{
    return nodes->list.items[ref].kind == GUARD_CONSTANT;
}

GuardRef guard_node(GuardNodes *nodes, GuardNode node)
{
    if (node.kind != GUARD_INPUT && is_constant(nodes, node.a) && is_constant(nodes, node.b)) {
        IrInterval folded = guard_compute(&node, nodes->constants.items);
        return guard_range(nodes, folded.low, folded.high);
    }
    uint64_t *known = arena_map_at(nodes->arena, &nodes->by_node, &node, sizeof node);
    if (!*known)
        *known = guard_append(nodes, node);
    return (GuardRef)*known;
}

unsigned guard_bits(IrType type)
{
    return ir_type_info[type].size_bytes ? ir_type_info[type].size_bytes * 8 : 8;
}

GuardRef guard_unknown(GuardNodes *nodes, IrType type)
{
    IrInterval all = type == IR_BOOL ? (IrInterval){0, 1} : interval_full(guard_bits(type));
    return guard_range(nodes, all.low, all.high);
}

GuardRef guard_input(GuardNodes *nodes, uint32_t parameter, IrType type)
{
    return guard_node(
        nodes,
        (GuardNode){.kind = GUARD_INPUT, .bits = (uint16_t)guard_bits(type), .target = parameter});
}

GuardRef guard_apply(GuardNodes *nodes, IrOp op, IrType type, GuardRef a, GuardRef b)
{
    if (type == IR_I64 && b == (op == IR_MUL ? GUARD_TRUE : GUARD_FALSE) &&
        (op == IR_MUL || op == IR_ADD))
        return a;
    return guard_node(
        nodes, (GuardNode){GUARD_APPLY, (uint8_t)op, (uint16_t)guard_bits(type), a, b, 0, 0});
}

GuardRef guard_truncate(GuardNodes *nodes, IrType type, GuardRef a)
{
    return guard_node(nodes,
                      (GuardNode){GUARD_TRUNCATE, 0, (uint16_t)guard_bits(type), a, a, 0, 0});
}

GuardRef guard_element(GuardNodes *nodes, GuardRef base, GuardRef index, int64_t stride_bytes)
{
    GuardRef stride = guard_number(nodes, stride_bytes);
    if (stride_bytes < 0)
        return guard_apply(nodes, IR_ADD, IR_I64, base,
                           guard_apply(nodes, IR_MUL, IR_I64, index, stride));
    return guard_node(nodes, (GuardNode){GUARD_ELEMENT, 0, 64, base, index, stride, 0});
}

GuardSplit guard_split(GuardNodes *nodes, IrOp op, IrType type, GuardRef whole, GuardRef by)
{
    GuardRef minus_one = guard_number(nodes, -1);
    if (op == IR_AND)
        return (GuardSplit){guard_apply(nodes, IR_AND, type, whole,
                                        guard_apply(nodes, IR_SUB, type, minus_one, by)),
                            GUARD_TRUE, guard_apply(nodes, IR_AND, type, whole, by)};
    if (op == IR_ASHR || op == IR_LSHR) {
        GuardRef unit = guard_apply(nodes, IR_SHL, type, GUARD_TRUE, by);
        return (GuardSplit){guard_apply(nodes, op, type, whole, by), unit,
                            guard_apply(nodes, IR_AND, type, whole,
                                        guard_apply(nodes, IR_ADD, type, unit, minus_one))};
    }
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    return (GuardSplit){guard_apply(nodes, is_signed ? IR_SDIV : IR_UDIV, type, whole, by), by,
                        guard_apply(nodes, is_signed ? IR_SREM : IR_UREM, type, whole, by)};
}

GuardRef guard_combine(GuardNodes *nodes, GuardKind kind, GuardRef a, GuardRef b)
{
    if (a == b)
        return a;
    if (a == GUARD_EMPTY || b == GUARD_EMPTY)
        return kind == GUARD_JOIN || kind == GUARD_JOIN_BITS ? a + b : GUARD_EMPTY;
    if (kind == GUARD_GATE && is_constant(nodes, b))
        return a;
    return guard_node(nodes, (GuardNode){.kind = (uint8_t)kind, .a = a, .b = b});
}

GuardRef guard_may_be(GuardNodes *nodes, GuardRef condition, bool truth)
{
    return guard_combine(nodes, GUARD_MEET, condition, truth ? GUARD_TRUE : GUARD_FALSE);
}
