#include "cil/resolve/pointers/native.h"

#include "cil/import/throws/faults.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/pointers/distances.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"
#include "ir/optimize.h"
#include "ir/os/mappings.h"

static IrRef convert(Compiler *compiler, MemberKind kind, IrType type, IrRef value)
{
    if (ir_is_constant(compiler->builder.function, value, &(int64_t){0}) &&
        !ir_value(compiler->builder.function, value)->immediate)
        return ir_constant(compiler->builder.function, type, 0);
    return cil_member(compiler, (Member){.kind = kind}, type, value, IR_NONE);
}

IrRef cil_to_pointer(Compiler *compiler, IrRef number)
{
    return convert(compiler, MEMBER_POINTER, IR_POINTER, number);
}

IrRef cil_to_number(Compiler *compiler, IrRef pointer)
{
    return convert(compiler, MEMBER_NUMBER, IR_I64, pointer);
}

static const Input *as_input(const Compiler *compiler, IrRef ref, CilQuery query)
{
    const IrValue *value = ir_value(compiler->builder.function, ref);
    const Input *input = value->op == IR_CAPTURE && value->type != IR_OBJECT
                             ? &compiler->inputs.items[value->immediate]
                             : NULL;
    return input && input->route.query == query ? input : NULL;
}

/* Whether it is what cil_native_memory gave. */
static bool is_native_start(const Compiler *compiler, IrRef pointer)
{
    const IrFunction *function = compiler->builder.function;
    return ir_value(function, pointer)->op == IR_ELEMENT &&
           as_input(compiler, ir_operand(function, pointer, 1), CIL_QUERY_LEAD);
}

static IrDerived sum_rule(const IrFunction *function, IrRef ref, const void *compiler)
{
    IrOp op = ir_value(function, ref)->op;
    if (ir_op_has(op, IR_CHOICE) || op == IR_ADD)
        return IR_DERIVED_FROM_ANY;
    return op == IR_SUB || (ir_op_has(op, IR_ADDRESS_STEP) && !is_native_start(compiler, ref))
               ? IR_DERIVED_FROM_FIRST
               : IR_DERIVED_FROM_NONE;
}

/* The values that a pointer or a sum is a choice among, without what was added to a pointer. */
static IrRefList leaves_of(const Compiler *compiler, IrRef start, Arena *arena)
{
    return ir_derive(compiler->builder.function, start, sum_rule, compiler, arena).roots;
}

/* What a pointer may be, besides null. */
enum { ROOT_NATIVE = 1, ROOT_FUNCTION = 2, ROOT_OTHER = 4 };

static unsigned roots_of(const Compiler *compiler, IrRef pointer)
{
    Arena arena = {0};
    IrRefList leaves = leaves_of(compiler, pointer, &arena);
    unsigned roots = 0;
    for (uint32_t k = 0; k < leaves.count; k++) {
        if (is_native_start(compiler, leaves.items[k]))
            roots |= ROOT_NATIVE;
        else if (cil_as_member(compiler, leaves.items[k], MEMBER_FUNCTION))
            roots |= ROOT_FUNCTION;
        else if (!ir_is_constant(compiler->builder.function, leaves.items[k], NULL))
            roots |= ROOT_OTHER;
    }
    arena_release(&arena);
    return roots;
}

bool cil_may_be_native(Resolver *resolver, IrRef pointer)
{
    return roots_of(resolver->compiler, pointer) & ROOT_NATIVE;
}

static bool is_device_load(Compiler *compiler, IrRef load)
{
    Pointee pointee = cil_pointee(compiler, ir_operand(compiler->builder.function, load, 0));
    return pointee.in_device && !pointee.in_private && !pointee.unknown;
}

/* How much a term looks like the address in a sum. */
typedef enum Rank { RANK_OFFSET, RANK_PRODUCT, RANK_ADDRESS, RANK_POINTER, RANK_UNKNOWN } Rank;

static Rank rank_of_term(Compiler *compiler, IrRef term, bool is_last_try)
{
    const IrFunction *function = compiler->builder.function;
    const IrValue *value = ir_value(function, term);
    switch (value->op) {
    case IR_CONSTANT:
        return value->immediate < (int64_t)OS_LOWEST_ADDRESS ? RANK_OFFSET : RANK_PRODUCT;
    case IR_SEXT:
    case IR_ZEXT:
    case IR_ITERATION:
        return RANK_OFFSET;
    case IR_MUL:
    case IR_SHL: /* of a quotient, it rounds an address */
        return ir_has(function, ir_operand(function, term, 0), IR_DIVISION | IR_SHIFT)
                   ? RANK_ADDRESS
                   : RANK_PRODUCT;
    case IR_MEMBER:
        if (cil_as_member(compiler, term, MEMBER_NUMBER))
            return RANK_POINTER;
        return is_last_try ? RANK_ADDRESS : RANK_UNKNOWN;
    case IR_LOAD:
        return is_last_try || is_device_load(compiler, term) ? RANK_ADDRESS : RANK_UNKNOWN;
    default:
        return RANK_ADDRESS;
    }
}

static Rank rank_of(Compiler *compiler, IrRef sum, bool is_last_try)
{
    Arena arena = {0};
    IrRefList terms = leaves_of(compiler, sum, &arena);
    Rank rank = RANK_OFFSET;
    for (uint32_t k = 0; k < terms.count; k++) {
        Rank own = rank_of_term(compiler, terms.items[k], is_last_try);
        rank = own > rank ? own : rank;
    }
    arena_release(&arena);
    return rank;
}

/* Puts the compiler's builder where `ref` is first available. */
static void build_after(Compiler *compiler, IrRef ref)
{
    IrFunction *function = compiler->builder.function;
    Site *site = compiler->builder.site;
    const IrValue *value = ir_value(function, ref);
    compiler->builder = ir_builder_before(
        function, value->block ? value->next : ir_block(function, IR_ENTRY_BLOCK)->first);
    compiler->builder.site = site;
}

static IrRef pointer_rule(IrShadows *shadows, IrRef number)
{
    Compiler *compiler = shadows->context;
    IrFunction *function = compiler->builder.function;
    IrOp op = ir_value(function, number)->op;
    if (op == IR_CONSTANT && !ir_value(function, number)->immediate)
        return ir_constant(function, IR_POINTER, 0);
    if (cil_as_member(compiler, number, MEMBER_NUMBER))
        return ir_operand(function, number, 0);
    if (op == IR_ADD || op == IR_SUB) {
        Rank left = rank_of(compiler, ir_operand(function, number, 0), true);
        Rank right = rank_of(compiler, ir_operand(function, number, 1), true);
        uint32_t side = op == IR_ADD && right > left;
        if (side || left > right) {
            IrRef base = ir_operand_shadow(shadows, number, side);
            build_after(compiler, number);
            return cil_move_pointer(compiler, base, ir_operand(function, number, !side),
                                    op == IR_SUB);
        }
    }
    build_after(compiler, number);
    const Input *field = as_input(compiler, number, CIL_QUERY_FIELD);
    IrRef start = cil_native_memory(compiler, field);
    return field ? start : ir_element(&compiler->builder, start, number, 1);
}

/* With the detail set, this leaves out what was added to the address, and any memory but the
 * native has one that is not null. Function pointers get numbers only to be compared. */
static IrRef number_rule(IrShadows *shadows, IrRef pointer)
{
    Compiler *compiler = shadows->context;
    IrFunction *function = compiler->builder.function;
    IrOp op = ir_value(function, pointer)->op;
    if (is_native_start(compiler, pointer)) {
        const Input *input =
            as_input(compiler, ir_operand(function, pointer, 0), CIL_QUERY_POINTER);
        if (!input)
            return ir_constant(function, IR_I64, 0);
        CilInput route = input->route;
        route.query = CIL_QUERY_FIELD;
        return cil_read_input(compiler, route, IR_I64, IR_NONE, NULL);
    }
    if (cil_as_member(compiler, pointer, MEMBER_FUNCTION))
        return ir_constant(function, IR_I64,
                           (intptr_t)cil_as_member(compiler, pointer, MEMBER_FUNCTION)->field);
    if (!ir_op_has(op, IR_ADDRESS_STEP))
        return ir_constant(function, IR_I64, op == IR_CONSTANT ? 0 : OS_LOWEST_ADDRESS);
    IrRef base = ir_operand_shadow(shadows, pointer, 0);
    bool is_address = ir_is_constant(function, base, NULL) &&
                      is_native_start(compiler, ir_operand(function, pointer, 0));
    return shadows->detail && !is_address ? base : ir_step_shadow(shadows, pointer);
}

static IrRef number_of(Resolver *resolver, IrRef pointer)
{
    return ir_shadow(cil_shadows(resolver, number_rule, IR_I64, 0), pointer);
}

static IrRef base_number_of(Resolver *resolver, IrRef pointer)
{
    return ir_shadow(cil_shadows(resolver, number_rule, IR_I64, true), pointer);
}

IrRef cil_native_offset(Resolver *resolver, IrRef pointer, uint32_t *buffer)
{
    Compiler *compiler = resolver->compiler;
    const IrFunction *function = compiler->builder.function;
    IrRefList leaves = leaves_of(compiler, pointer, resolver->arena);
    IrRef start = leaves.items[0];
    for (uint32_t k = 0; k < leaves.count; k++)
        if (!is_native_start(compiler, leaves.items[k]) ||
            ir_operand(function, leaves.items[k], 0) != ir_operand(function, start, 0))
            return IR_NONE;
    *buffer = (uint32_t)ir_value(function, ir_operand(function, start, 0))->immediate;
    IrRef number = number_of(resolver, pointer);
    return ir_binary(&compiler->builder, IR_SUB, number, number_of(resolver, start));
}

static IrRef callee_rule(IrShadows *shadows, IrRef pointer)
{
    IrFunction *function = shadows->function;
    return cil_as_member(shadows->context, pointer, MEMBER_FUNCTION)
               ? ir_operand(function, pointer, 0)
               : ir_constant(function, IR_OBJECT, 0);
}

/* Two storages have no distance that all devices agree on, but two addresses have. */
static IrRef relate(Resolver *resolver, IrOp op, IrRef left, IrRef right)
{
    Compiler *compiler = resolver->compiler;
    unsigned left_roots = roots_of(compiler, left), right_roots = roots_of(compiler, right);
    unsigned roots = left_roots | right_roots;
    IrRef related =
        left_roots && right_roots ? cil_relate_pointers(resolver, op, left, right) : IR_NONE;
    if (related || !roots || (roots & ROOT_OTHER))
        return related;
    IrRef number = number_of(resolver, left);
    return ir_binary(&compiler->builder, op, number, number_of(resolver, right));
}

static IrRef answer_distance(Resolver *resolver, IrOp op, IrRef left, IrRef right)
{
    Compiler *compiler = resolver->compiler;
    IrRef related = relate(resolver, op, left, right);
    if (!related && !cil_pointee(compiler, left).unknown && !cil_pointee(compiler, right).unknown)
        cil_refuse(compiler, DIAG_INSTRUCTION,
                   "order or subtract pointers that may be into different arrays");
    return related;
}

static IrRef answer(Resolver *resolver, IrRef ref, bool is_last_try)
{
    Compiler *compiler = resolver->compiler;
    const IrFunction *function = compiler->builder.function;
    IrRef operand = ir_operand(function, ref, 0);
    Member member = compiler->members.items[ir_value(function, ref)->immediate];
    switch (member.kind) {
    case MEMBER_POINTER:
        return rank_of(compiler, operand, is_last_try) == RANK_UNKNOWN
                   ? IR_NONE
                   : ir_shadow(cil_shadows(resolver, pointer_rule, IR_POINTER, 0), operand);
    case MEMBER_NUMBER:
        return roots_of(compiler, operand) & ~ROOT_NATIVE ? IR_NONE : number_of(resolver, operand);
    case MEMBER_CALLEE:
        if (roots_of(compiler, operand) & ROOT_NATIVE)
            cil_refuse(compiler, DIAG_DELEGATE,
                       "call a function pointer that it did not take with & itself");
        return roots_of(compiler, operand) & ROOT_OTHER
                   ? IR_NONE
                   : ir_shadow(cil_shadows(resolver, callee_rule, IR_OBJECT, 0), operand);
    case MEMBER_DISTANCE:
        return answer_distance(resolver, member.number, operand, ir_operand(function, ref, 1));
    default:
        return IR_NONE;
    }
}

static IrType moved_type(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    if (op != IR_LOAD && op != IR_STORE)
        return IR_VOID;
    return op == IR_LOAD ? ir_type_of(function, ref) : ir_operand_type(function, ref, 1);
}

/* Unrolling may yet take other pointers out of private memory, so then all are left as they are. */
static bool stores_only_native(Compiler *compiler)
{
    const IrFunction *function = compiler->builder.function;
    IR_EACH_OP (function, IR_STORE, store) {
        IrRef stored = ir_operand(function, store, 1);
        if (ir_type_of(function, stored) == IR_POINTER &&
            ir_value(function, ir_base(function, stored))->op != IR_LOAD &&
            (roots_of(compiler, stored) & ~ROOT_NATIVE))
            return false;
    }
    return true;
}

static bool keeps_numbers(Resolver *resolver, IrRef access, bool is_last_try)
{
    Compiler *compiler = resolver->compiler;
    const IrFunction *function = compiler->builder.function;
    IrRef place = ir_strip_offsets(function, ir_operand(function, access, 0), NULL);
    if (!cil_as_member(compiler, place, MEMBER_ADDRESS))
        return is_device_load(compiler, access) || (is_last_try && stores_only_native(compiler));
    const Origins *origins = cil_origins(resolver, ir_operand(function, place, 0));
    return origins->known && !origins->has_creation;
}

static bool move_as_number(Resolver *resolver, IrRef access, bool is_last_try)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    if (moved_type(function, access) != IR_POINTER || !keeps_numbers(resolver, access, is_last_try))
        return false;
    if (ir_value(function, access)->op == IR_STORE) {
        IrRef number = cil_to_number(compiler, ir_operand(function, access, 1));
        ir_value(function, access)->operands[1] = number;
        return true;
    }
    IrRef number =
        ir_load(&compiler->builder, IR_I64, ir_operand(function, access, 0), sizeof(int64_t));
    ir_replace(function, access, cil_to_pointer(compiler, number));
    return true;
}

bool cil_resolve_native(Resolver *resolver, IrRef ref, bool is_last_try)
{
    IrFunction *function = resolver->compiler->builder.function;
    if (ir_value(function, ref)->op != IR_MEMBER)
        return move_as_number(resolver, ref, is_last_try);
    IrRef found = answer(resolver, ref, is_last_try);
    if (found)
        ir_replace(function, ref, found);
    return found != IR_NONE;
}

/* The host finds a null pointer by touching it. An atomic operation's alignment is known only now.
 */
static void check_access(Resolver *resolver, IrRef access)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    IrRef pointer = ir_operand(builder->function, access, 0);
    if (!cil_may_be_native(resolver, pointer))
        return;
    IrRef above =
        ir_with_constant(builder, IR_SUB, base_number_of(resolver, pointer), OS_LOWEST_ADDRESS);
    cil_check(compiler,
              ir_with_constant(builder, IR_ULT, above, OS_ADDRESS_END - OS_LOWEST_ADDRESS),
              FAULT_NULL);
    int64_t size_bytes = ir_access_bytes(builder->function, access);
    if (!ir_is_atomic(ir_value(builder->function, access)->op) ||
        cil_pointee(compiler, pointer).alignment >= size_bytes)
        return;
    IrRef rest = ir_with_constant(builder, IR_AND, number_of(resolver, pointer), size_bytes - 1);
    cil_check(compiler, ir_with_constant(builder, IR_EQ, rest, 0), FAULT_MISALIGNED);
}

/* A pointer into native memory is never the IR's null. */
static void compare_as_numbers(Resolver *resolver, IrRef comparison)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    IrOp op = ir_value(function, comparison)->op;
    IrRef left = ir_operand(function, comparison, 0), right = ir_operand(function, comparison, 1);
    IrRef same = relate(resolver, op, left, right);
    unsigned left_roots = roots_of(compiler, left), right_roots = roots_of(compiler, right);
    if (!same && !(left_roots && right_roots) && ((left_roots | right_roots) & ROOT_NATIVE))
        same = ir_with_constant(&compiler->builder, op,
                                base_number_of(resolver, left_roots ? left : right), 0);
    if (same)
        ir_replace(function, comparison, same);
}

static void refuse_question(Compiler *compiler, void *state)
{
    IrRef question = *(const IrRef *)state;
    if (cil_as_member(compiler, question, MEMBER_NUMBER))
        cil_refuse(compiler, DIAG_INSTRUCTION,
                   "use the address of an array, a variable or a method as a number, or keep it in "
                   "an array");
    if (cil_as_member(compiler, question, MEMBER_FUNCTION) ||
        cil_as_member(compiler, question, MEMBER_CALLEE))
        cil_refuse(compiler, DIAG_DELEGATE, "keep a function pointer in an array");
}

static bool uses_native(const Compiler *compiler)
{
    for (uint32_t k = 0; k < compiler->members.count; k++)
        if (cil_is_native_question(compiler->members.items[k].kind))
            return true;
    return false;
}

void cil_finish_native(Compiler *compiler)
{
    bool may_be_native = uses_native(compiler);
    IrFunction *function = compiler->builder.function;
    Resolver resolver = {.compiler = compiler, .arena = &compiler->resolver_arena};
    IrRefList values = ir_values_in_order(function, resolver.arena);
    for (uint32_t k = 0; k < values.count; k++) {
        IrRef ref = values.items[k];
        IrOp op = ir_value(function, ref)->op;
        compiler->builder = ir_builder_before(function, ref);
        if (may_be_native && (op == IR_LOAD || op == IR_STORE || ir_is_atomic(op)))
            check_access(&resolver, ref);
        else if ((op == IR_EQ || op == IR_NE) && ir_operand_type(function, ref, 0) == IR_POINTER)
            compare_as_numbers(&resolver, ref);
    }
    arena_release(resolver.arena);
    if (!may_be_native)
        return;
    ir_simplify(function);
    while (ir_sroa(function))
        ir_simplify(function);
    IR_EACH_OP (function, IR_MEMBER, question) {
        compiler->builder = ir_builder_before(function, question);
        cil_attempt(compiler, refuse_question, &question);
    }
}
