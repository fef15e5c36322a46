/* Questions to the runtime that have one answer on a device, and its services that have none. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/import/throws/strict.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"
#include "cil/resolve/capture_plan.h"

#include <string.h>

static bool answer(Compiler *compiler, IntrinsicCall *call, bool value)
{
    call->result = cil_operand(cil_int32(compiler, value));
    return true;
}

static bool constant(Compiler *compiler, IntrinsicCall *call)
{
    return answer(compiler, call, call->detail);
}

static bool lacks_instructions(Compiler *compiler, IntrinsicCall *call)
{
    if (cil_is_strict_here(compiler))
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "take the host's path after %s",
                   call->method->display_name);
    return answer(compiler, call, false);
}

/* Stop and Break are traps, so a strict kernel sees only a loop that goes on. */
static bool loop_goes_on(Compiler *compiler, IntrinsicCall *call)
{
    return compiler->request->is_strict && answer(compiler, call, false);
}

static bool nothing(Compiler *compiler, IntrinsicCall *call)
{
    (void)compiler;
    (void)call;
    return true;
}

/* An iterator serves as its own first enumerator on the thread that made it, and else makes a copy.
 * Either is right, so all iterations may count as one thread. */
static bool thread_of_iterator(Compiler *compiler, IntrinsicCall *call)
{
    const Method *caller = compiler->frame ? compiler->frame->method : NULL;
    return caller && strcmp(caller->info.name, "MoveNext") != 0 &&
           (strstr(caller->owner->info.name, ">d") ||
            cil_starts_with(caller->owner->info.name, "System.Linq.Enumerable+")) &&
           answer(compiler, call, true);
}

static bool type_from_handle(Compiler *compiler, IntrinsicCall *call)
{
    (void)compiler;
    call->result = call->arguments[0];
    return call->result.kind == OPERAND_TYPE;
}

static bool type_of_object(Compiler *compiler, IntrinsicCall *call)
{
    Operand object = call->arguments[0];
    const Creation *creation =
        object.kind == OPERAND_VALUE ? cil_as_creation(compiler, object.value) : NULL;
    if (!creation || creation->kind != CREATION_OBJECT)
        return false;
    call->result = (Operand){.kind = OPERAND_TYPE, .type = creation->type};
    return true;
}

static IrRef number_of_type(Compiler *compiler, Operand type)
{
    return type.kind == OPERAND_TYPE ? cil_type_number(compiler, type.type)
                                     : cil_member(compiler, (Member){.kind = MEMBER_TYPE}, IR_I32,
                                                  cil_object(compiler, type), IR_NONE);
}

static bool types_equal(Compiler *compiler, IntrinsicCall *call)
{
    IrRef left = number_of_type(compiler, call->arguments[0]);
    IrRef right = number_of_type(compiler, call->arguments[1]);
    call->result = cil_boolean(
        compiler, ir_binary(&compiler->builder, call->detail ? IR_EQ : IR_NE, left, right));
    return true;
}

/* The framework's empty collections share an enumerator, which stores its index unchanged. */
static bool stay_at_end(Compiler *compiler, IntrinsicCall *call)
{
    const IrValue *receiver = ir_value(compiler->builder.function, cil_argument(compiler, call, 0));
    return receiver->op == IR_CAPTURE &&
           cil_is_framework_source(compiler, (uint32_t)receiver->immediate) &&
           answer(compiler, call, false);
}

static bool is_value_type(Compiler *compiler, IntrinsicCall *call)
{
    Operand type = call->arguments[0];
    return type.kind == OPERAND_TYPE && answer(compiler, call, !cil_is_reference(type.type));
}

static bool holds_references(Compiler *compiler, IntrinsicCall *call)
{
    return answer(
        compiler, call,
        cil_layout(compiler, cil_method_argument(compiler, call->method, 0))->has_objects);
}

static bool has_flag(Compiler *compiler, IntrinsicCall *call)
{
    const Operand *boxes = call->arguments;
    if (boxes[0].kind != OPERAND_BOXED || boxes[1].kind != OPERAND_BOXED ||
        boxes[0].type != boxes[1].type || !boxes[0].type->info.is_enum)
        return false;
    IrRef shared = ir_binary(&compiler->builder, IR_AND, boxes[0].leaves[0], boxes[1].leaves[0]);
    call->result =
        cil_boolean(compiler, ir_binary(&compiler->builder, IR_EQ, shared, boxes[1].leaves[0]));
    return true;
}

static bool raise_fault(Compiler *compiler, IntrinsicCall *call)
{
    cil_fault(compiler, call->detail);
}

static bool assertion(Compiler *compiler, IntrinsicCall *call)
{
    cil_check(compiler, cil_is_true(compiler, call->arguments[0]), FAULT_ASSERTION);
    return true;
}

/* An interpolated message is built only if its handler asks for it, by its last argument. */
static bool skip_assertion_message(Compiler *compiler, IntrinsicCall *call)
{
    uint32_t last = call->method->parameter_count - 1;
    cil_store(compiler, cil_argument(compiler, call, last), cil_operand(cil_int32(compiler, false)),
              cil_type_of_kind(compiler, CIL_BOOL));
    return true;
}

/* A subclass of Random that is a generator of its own has no use for the host's seed. */
static bool leave_unseeded(Compiler *compiler, IntrinsicCall *call)
{
    const Creation *creation = cil_as_creation(compiler, cil_argument(compiler, call, 0));
    return creation && creation->type != call->method->owner;
}

static void refuse_unseeded(Compiler *compiler, void *method)
{
    cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s without a seed",
               ((const Method *)method)->display_name);
}

/* Such a subclass may yet fall back on Random's own generator, whose state is then null. */
static bool call_if_seeded(Compiler *compiler, IntrinsicCall *call)
{
    Method *method = call->method;
    if (method->info.is_static || !strcmp(method->info.name, ".ctor"))
        return false;
    const Field *state =
        cil_field_named(compiler, method->owner, compiler->host->is_mono ? "_seedArray" : "_impl");
    IrRef is_seeded = cil_is_true(compiler, cil_load_field(compiler, call->arguments[0], state));
    IrBuilder *builder = &compiler->builder;
    IrBlockRef seeded = ir_add_block(builder->function), unseeded = ir_add_block(builder->function);
    ir_branch(builder, is_seeded, seeded, unseeded);
    builder->block = unseeded;
    cil_attempt(compiler, refuse_unseeded, method);
    builder->block = seeded;
    call->result = cil_inline(compiler, method, call->arguments);
    return true;
}

/* An exception to the rows that refuse a whole namespace. */
static bool import_as_written(Compiler *compiler, IntrinsicCall *call)
{
    call->result = cil_inline(compiler, call->method, call->arguments);
    return true;
}

static bool import_if_strict(Compiler *compiler, IntrinsicCall *call)
{
    return compiler->request->is_strict && import_as_written(compiler, call);
}

static bool is_in_loop(const Body *body, uint32_t offset)
{
    for (uint32_t k = 0; body && k < body->instructions.count; k++) {
        const CilInstruction *jump = &body->instructions.items[k];
        for (uint32_t n = 0; jump->offset >= offset && n < cil_target_count(jump); n++)
            if (cil_target(jump, n) <= offset)
                return true;
    }
    return false;
}

/* Whether one iteration may come to the builder's place again and again. */
static bool may_repeat(Compiler *compiler)
{
    for (const Site *site = compiler->builder.site; site; site = site->inlined_at)
        if (is_in_loop(cil_body(compiler, cil_method(compiler, (CilMethodId)site->origin)),
                       site->il_offset))
            return true;
    return compiler->outline != NULL;
}

/* A token is read for each launch, like a flag. The runtime knows a flag by its being a byte. */
static bool is_cancelled(Compiler *compiler, IntrinsicCall *call)
{
    enum { CANCELLED_ON_MONO = 2 };
    if (!compiler->request->is_strict || may_repeat(compiler))
        return false;
    IrBuilder *builder = &compiler->builder;
    const Field *field = cil_field_named(compiler, call->method->owner, "_state");
    Member first_byte = {.kind = MEMBER_QUERY,
                         .query = CIL_QUERY_FIELD,
                         .offset_bytes = field->info.offset_bytes,
                         .name = "IsCancellationRequested"};
    IrRef state = cil_member(compiler, first_byte, IR_I8, cil_argument(compiler, call, 0), IR_NONE);
    if (compiler->host->is_mono)
        state = ir_with_constant(builder, IR_AND, state, CANCELLED_ON_MONO);
    return cil_return(
        compiler, call,
        ir_unary(builder, IR_ZEXT, IR_I32, ir_with_constant(builder, IR_NE, state, 0)));
}

typedef enum Service { INPUT_OUTPUT, REFLECTION, THREADS, GARBAGE_COLLECTOR, CULTURES } Service;

static bool refuse_service(Compiler *compiler, IntrinsicCall *call)
{
    static const char *const reasons[] = {[INPUT_OUTPUT] = "does I/O",
                                          [REFLECTION] = "uses reflection",
                                          [THREADS] = "needs the host's threads",
                                          [GARBAGE_COLLECTOR] = "needs the garbage collector",
                                          [CULTURES] = "depends on the host's culture"};
    if (call->method->owner->info.is_third_party) /* it has only borrowed the namespace */
        return false;
    cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s, which %s", call->method->display_name,
               reasons[call->detail]);
}

const Intrinsic cil_runtime_intrinsics[] = {
    /* A device has none of the host's instruction sets, so the framework takes its plain paths. */
    {"System.Runtime.Intrinsics.X86.*", "get_IsSupported", 0, lacks_instructions, 0},
    {"System.Runtime.Intrinsics.Arm.*", "get_IsSupported", 0, lacks_instructions, 0},
    {"System.Runtime.Intrinsics.Wasm.*", "get_IsSupported", 0, lacks_instructions, 0},
    {"System.*", "get_IsHardwareAccelerated", 0, lacks_instructions, 0},
    {"ParallelGpu.Kernels.Item", "get_IsOnDevice", 0, constant, true},
    {"System.Threading.Tasks.ParallelLoopState", "get_Is*", 1, loop_goes_on, 0},
    {"System.Threading.Tasks.ParallelLoopState", "get_ShouldExit*", 1, loop_goes_on, 0},
    {"System.Threading.Tasks.ParallelLoopResult", "get_*", 1, import_as_written, 0},
    {"System.Threading.Tasks.ParallelOptions", "get_CancellationToken", 1, import_as_written, 0},
    {"System.Threading.Tasks.ParallelOptions", ".ctor", 1, nothing, 0},
    {"System.Threading.Tasks.ParallelOptions", "set_CancellationToken", 2, import_as_written, 0},
    {"System.Threading.Tasks.ParallelOptions", "set_MaxDegreeOfParallelism", 2, import_as_written,
     0},
    {"System.Threading.CancellationToken", "get_CanBeCanceled", 1, import_as_written, 0},
    {"System.Threading.CancellationToken", "get_IsCancellationRequested", 1, import_if_strict, 0},
    {"System.Threading.CancellationToken", "ThrowIfCancellationRequested", 1, import_if_strict, 0},
    {"System.Threading.CancellationTokenSource", "get_Token", 1, import_if_strict, 0},
    {"System.Threading.CancellationTokenSource", "ThrowIfDisposed", 1, import_if_strict, 0},
    {"System.Threading.CancellationToken", ".ctor", 2, import_if_strict, 0},
    {"System.Threading.CancellationTokenSource", "get_IsCancellationRequested", 1, is_cancelled, 0},
    {"System.Runtime.CompilerServices.Unsafe", "SkipInit", 1, nothing, 0},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "IsReferenceOrContainsReferences", 0,
     holds_references, 0},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "IsBitwiseEquatable", 0, constant, false},
    {"<PrivateImplementationDetails>", "ThrowSwitchExpressionException", 1, raise_fault,
     FAULT_UNMATCHED_SWITCH},
    {"System.Environment", "get_CurrentManagedThreadId", 0, thread_of_iterator, 0},
    {"System.SZGenericArrayEnumeratorBase", "MoveNext", 1, stay_at_end, 0},
    {"System.Linq.Enumerable", "get_IsSizeOptimized", 0, constant, false},
    {"System.Linq.Enumerable", "TryGetSpan", 2, constant, false},
    {"System.Type", "GetTypeFromHandle", 1, type_from_handle, 0},
    {"System.Object", "GetType", 1, type_of_object, 0},
    {"System.Type", "op_Equality", 2, types_equal, true},
    {"System.Type", "op_Inequality", 2, types_equal, false},
    {"System.Type", "get_IsValueType", 1, is_value_type, 0},
    {"System.Enum", "HasFlag", 2, has_flag, 0},
    {"System.Random", ".ctor", 1, leave_unseeded, 0},
    {"System.Random", "*", ANY_ARITY, call_if_seeded, 0},
    {"System.Diagnostics.Debug", "Assert", ANY_ARITY, assertion, 0},
    {"System.Diagnostics.Debug", "Fail", ANY_ARITY, raise_fault, FAULT_ASSERTION},
    {"System.Diagnostics.Debug+AssertInterpolatedStringHandler", ".ctor", 5, skip_assertion_message,
     0},
    {"System.Type", "*", ANY_ARITY, refuse_service, REFLECTION},
    {"System.Object", "GetType", 1, refuse_service, REFLECTION},
    {"System.Activator", "*", ANY_ARITY, refuse_service, REFLECTION},
    {"System.Reflection.*", "*", ANY_ARITY, refuse_service, REFLECTION},
    {"System.Console", "*", ANY_ARITY, refuse_service, INPUT_OUTPUT},
    {"System.IO.*", "*", ANY_ARITY, refuse_service, INPUT_OUTPUT},
    {"System.Net.*", "*", ANY_ARITY, refuse_service, INPUT_OUTPUT},
    {"System.Diagnostics.*", "*", ANY_ARITY, refuse_service, INPUT_OUTPUT},
    {"System.Threading.*", "*", ANY_ARITY, refuse_service, THREADS},
    {"System.SR", "*", ANY_ARITY, refuse_service, CULTURES},
    {"System.Globalization.CultureInfo", "get_Current*", 0, refuse_service, CULTURES},
    {"System.GC", "*", ANY_ARITY, refuse_service, GARBAGE_COLLECTOR},
    {0},
};
