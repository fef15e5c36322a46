/* Functions and their control flow. A check or a call splits its block, so a phi's operands are
 * filled in at the end, when every value and the last label of every block are known. */
#include "codegen/spirv/emitter.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"
#include "ir/group/group.h"

typedef struct PendingPhi {
    IrRef phi;
    uint32_t position; /* in the body, of its first operand */
} PendingPhi;

typedef struct Flow {
    SpirvEmitter *emitter;
    SpirvWriter *writer;
    const IrFunction *function;
    uint32_t result_type; /* 0 in the kernel */
    uint32_t *first_labels, *last_labels;
    uint32_t label;
    LIST(PendingPhi) phis;
} Flow;

static uint32_t result_type_of(SpirvWriter *writer, const IrFunction *function)
{
    SpirvWords members = {0};
    LIST_PUSH(&writer->arena, members, spirv_type(writer, IR_BOOL));
    for (uint32_t i = 0; i < function->results.count; i++)
        LIST_PUSH(&writer->arena, members, spirv_type(writer, function->results.items[i]));
    return spirv_global(writer, SpvOpTypeStruct, 0, members.count, members.items);
}

static void start_block(Flow *flow, uint32_t label)
{
    SPIRV_DO(flow->writer, SpvOpLabel, label);
    flow->label = label;
}

static void end_iteration(const Flow *flow)
{
    if (flow->result_type)
        SPIRV_DO(flow->writer, SpvOpReturnValue, spirv_null(flow->writer, flow->result_type));
    else
        spirv_put(flow->writer, flow->writer->code, SpvOpReturn, 0, NULL);
}

static void record_fault(const Flow *flow, IrRef ref)
{
    SpirvEmitter *emitter = flow->emitter;
    SpirvWriter *writer = flow->writer;
    const IrValue *value = ir_value(flow->function, ref);
    uint32_t fault = spirv_constant(writer, IR_I32, value->immediate + 1);
    uint32_t words[1 + IR_DETAIL_LIMIT] = {emitter->context[SPIRV_ITERATION]};
    uint32_t count = 1;
    for (uint32_t k = value->op == IR_CHECK; k < value->operand_count; k++)
        words[count++] = spirv_wide_operand(emitter, ref, k);
    if (count > 3)
        spirv_fill_record(writer, emitter->context[SPIRV_RECORD], fault, count, words);
    else
        SPIRV_VALUE(writer, SpvOpFunctionCall, spirv_type(writer, IR_VOID),
                    spirv_routine(emitter, SPIRV_RECORD_FAULT), emitter->context[SPIRV_RECORD],
                    fault, words[0], words[1], words[2]);
}

/* Where the condition fails, records the fault of `check`, if any, and ends the iteration. */
static void continue_if(Flow *flow, uint32_t condition, IrRef check)
{
    uint32_t next = spirv_new_id(flow->writer);
    uint32_t stop = spirv_new_id(flow->writer);
    SPIRV_DO(flow->writer, SpvOpBranchConditional, condition, next, stop);
    start_block(flow, stop);
    if (check)
        record_fault(flow, check);
    end_iteration(flow);
    start_block(flow, next);
}

static uint32_t call(Flow *flow, IrRef ref)
{
    SpirvEmitter *emitter = flow->emitter;
    SpirvWriter *writer = flow->writer;
    const IrValue *value = ir_value(flow->function, ref);
    SpirvWords operands = {0};
    LIST_PUSH(&writer->arena, operands, emitter->functions[value->immediate]);
    spirv_append(writer, &operands, SPIRV_CONTEXT_COUNT, emitter->context);
    for (uint32_t i = 0; i < emitter->shared.count; i++)
        LIST_PUSH(&writer->arena, operands, emitter->buffers[emitter->shared.items[i]]);
    for (uint32_t i = 0; i < value->operand_count; i++)
        LIST_PUSH(&writer->arena, operands, spirv_operand(emitter, ref, i));
    uint32_t type = result_type_of(writer, emitter->module->functions.items[value->immediate]);
    uint32_t results = spirv_value(writer, SpvOpFunctionCall, type, operands.count, operands.items);
    continue_if(flow,
                SPIRV_VALUE(writer, SpvOpCompositeExtract, spirv_type(writer, IR_BOOL), results, 0),
                IR_NONE);
    return results;
}

static void write_return(const Flow *flow, IrRef ref)
{
    SpirvWriter *writer = flow->writer;
    uint32_t type = flow->result_type;
    if (!type) {
        end_iteration(flow);
        return;
    }
    uint32_t results = SPIRV_VALUE(writer, SpvOpCompositeInsert, type,
                                   spirv_constant(writer, IR_BOOL, 1), spirv_null(writer, type), 0);
    for (uint32_t i = 0; i < ir_value(flow->function, ref)->operand_count; i++)
        results = SPIRV_VALUE(writer, SpvOpCompositeInsert, type,
                              spirv_operand(flow->emitter, ref, i), results, i + 1);
    SPIRV_DO(writer, SpvOpReturnValue, results);
}

static uint32_t start_phi(Flow *flow, IrRef phi)
{
    SpirvWriter *writer = flow->writer;
    const IrValue *value = ir_value(flow->function, phi);
    uint32_t count = value->operand_count * 2;
    uint32_t id = spirv_value(writer, SpvOpPhi, spirv_type(writer, value->type), count,
                              ARENA_NEW(&writer->arena, uint32_t, count));
    LIST_PUSH(&writer->arena, flow->phis, (PendingPhi){phi, writer->code->count - count});
    return id;
}

static void finish_phi(const Flow *flow, PendingPhi pending)
{
    const IrBlock *block = ir_block(flow->function, ir_value(flow->function, pending.phi)->block);
    uint32_t *words = flow->emitter->body.items + pending.position;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        *words++ = spirv_operand(flow->emitter, pending.phi, i);
        *words++ = flow->last_labels[block->predecessors.items[i]];
    }
}

static uint32_t write_value(Flow *flow, IrRef ref)
{
    SpirvEmitter *emitter = flow->emitter;
    SpirvWriter *writer = flow->writer;
    const IrValue *value = ir_value(flow->function, ref);
    const IrBlockRef *successors = ir_block(flow->function, value->block)->successors;
    switch (value->op) {
    case IR_CALL:
        return call(flow, ref);
    case IR_RESULT:
        return SPIRV_VALUE(writer, SpvOpCompositeExtract, spirv_type(writer, value->type),
                           spirv_operand(emitter, ref, 0), (uint32_t)value->immediate + 1);
    case IR_CHECK:
        continue_if(flow, spirv_operand(emitter, ref, 0), ref);
        return 0;
    case IR_REPORT:
        record_fault(flow, ref);
        return 0;
    case IR_FAULT:
        record_fault(flow, ref);
        end_iteration(flow);
        return 0;
    case IR_LAUNCH:
    case IR_GROUP:
    case IR_BARRIER:
    case IR_SHUFFLE:
    case IR_BALLOT:
    case IR_FENCE:
        return spirv_group(emitter, ref);
    case IR_JUMP:
        SPIRV_DO(writer, SpvOpBranch, flow->first_labels[successors[0]]);
        return 0;
    case IR_BRANCH:
        SPIRV_DO(writer, SpvOpBranchConditional, spirv_operand(emitter, ref, 0),
                 flow->first_labels[successors[0]], flow->first_labels[successors[1]]);
        return 0;
    case IR_RETURN:
        write_return(flow, ref);
        return 0;
    default:
        return ir_op_has(value->op, IR_MEMORY_OP) ? spirv_memory(emitter, ref)
                                                  : spirv_arithmetic(emitter, ref);
    }
}

static void write_block(Flow *flow, const IrCfg *cfg, IrBlockRef block)
{
    SpirvEmitter *emitter = flow->emitter;
    const IrFunction *function = flow->function;
    start_block(flow, flow->first_labels[block]);
    IR_EACH_PHI (function, block, phi)
        emitter->values[phi] = start_phi(flow, phi);
    if (emitter->options->forbids_reassociation && !emitter->options->fast_math &&
        ir_has_back_edge(function, cfg, block)) {
        IR_EACH_PHI (function, block, phi)
            if (ir_is_float(ir_type_of(function, phi)))
                emitter->values[phi] = spirv_disguise(emitter, phi);
    }
    IR_EACH_VALUE (function, block, ref)
        if (ir_value(function, ref)->op != IR_PHI)
            emitter->values[ref] = write_value(flow, ref);
    flow->last_labels[block] = flow->label;
}

static void write_blocks(Flow *flow)
{
    SpirvWriter *writer = flow->writer;
    const IrFunction *function = flow->function;
    IrCfg cfg = ir_cfg(function, &writer->arena);
    flow->first_labels = ARENA_NEW(&writer->arena, uint32_t, function->blocks.count);
    flow->last_labels = ARENA_NEW(&writer->arena, uint32_t, function->blocks.count);
    for (uint32_t i = 0; i < cfg.count; i++)
        flow->first_labels[cfg.order[i]] = spirv_new_id(writer);
    SPIRV_DO(writer, SpvOpBranch, flow->first_labels[IR_ENTRY_BLOCK]);
    for (uint32_t i = 0; i < cfg.count; i++)
        write_block(flow, &cfg, cfg.order[i]);
    for (uint32_t i = 0; i < flow->phis.count; i++)
        finish_phi(flow, flow->phis.items[i]);
    spirv_put(writer, writer->code, SpvOpFunctionEnd, 0, NULL);
}

static void describe_buffer(SpirvWriter *writer, uint32_t buffer, bool is_written)
{
    SPIRV_DECORATE(writer, buffer, SpvDecorationFuncParamAttr,
                   SpvFunctionParameterAttributeNoAlias);
    if (!is_written)
        SPIRV_DECORATE(writer, buffer, SpvDecorationFuncParamAttr,
                       SpvFunctionParameterAttributeNoWrite);
}

static void bind_buffers(SpirvEmitter *emitter, const uint32_t *arguments)
{
    const IrModule *module = emitter->module;
    Arena *arena = &emitter->writer->arena;
    const uint8_t *uses = ir_parameter_uses(module, arena);
    bool *is_written = ARENA_NEW(arena, bool, emitter->buffer_count);
    for (uint32_t i = 0, next = 0; i < module->parameters.count; i++) {
        if (module->parameters.items[i].kind == IR_PARAMETER_SCALAR)
            continue;
        emitter->buffers[i] = arguments[next];
        is_written[next] |= (uses[i] & ~IR_USE_LOAD) != 0;
        next += next + 1 < emitter->buffer_count;
    }
    bool shares_writes = codegen_shares_writes(module);
    for (uint32_t i = 0; i < emitter->buffer_count && emitter->options->distinct; i++)
        if (!is_written[i] || !shares_writes)
            describe_buffer(emitter->writer, arguments[i], is_written[i]);
}

static void declare_kernel(const Flow *flow, uint32_t *first, uint32_t *count)
{
    enum { FIRST, COUNT, RECORD, BLOCK, BUFFERS };
    SpirvEmitter *emitter = flow->emitter;
    SpirvWriter *writer = flow->writer;
    uint32_t wide = spirv_type(writer, IR_I64);
    uint32_t pointer = spirv_type(writer, IR_POINTER);
    SpirvWords types = {0};
    spirv_append(writer, &types, SPIRV_LIST(wide, wide, pointer, pointer));
    while (types.count < BUFFERS + emitter->buffer_count)
        LIST_PUSH(&writer->arena, types, pointer);
    uint32_t *given = ARENA_NEW(&writer->arena, uint32_t, types.count);
    spirv_begin_function(writer, emitter->functions[0], SpvFunctionControlMaskNone,
                         spirv_type(writer, IR_VOID), types.count, types.items, given);
    *first = given[FIRST];
    *count = given[COUNT];
    describe_buffer(writer, emitter->context[SPIRV_RECORD] = given[RECORD], true);
    describe_buffer(writer, emitter->context[SPIRV_BLOCK] = given[BLOCK], false);
    bind_buffers(emitter, given + BUFFERS);
}

static void start_kernel(Flow *flow)
{
    SpirvEmitter *emitter = flow->emitter;
    SpirvWriter *writer = flow->writer;
    uint32_t first = 0;
    uint32_t count = 0;
    declare_kernel(flow, &first, &count);
    writer->code = &emitter->body;
    uint32_t wide = spirv_type(writer, IR_I64);
    uint32_t triple = spirv_global(writer, SpvOpTypeVector, 0, SPIRV_LIST(wide, 3));
    uint32_t input =
        spirv_global(writer, SpvOpTypePointer, 0, SPIRV_LIST(SpvStorageClassInput, triple));
    emitter->work_item =
        spirv_global(writer, SpvOpVariable, input, SPIRV_LIST(SpvStorageClassInput));
    SPIRV_DECORATE(writer, emitter->work_item, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId);
    SPIRV_DECORATE(writer, emitter->work_item, SpvDecorationConstant);
    uint32_t item = SPIRV_VALUE(writer, SpvOpCompositeExtract, wide,
                                SPIRV_VALUE(writer, SpvOpLoad, triple, emitter->work_item), 0);
    if (!ir_group_launch(emitter->module))
        continue_if(flow,
                    SPIRV_VALUE(writer, SpvOpSLessThan, spirv_type(writer, IR_BOOL), item, count),
                    IR_NONE);
    uint32_t iteration = SPIRV_VALUE(writer, SpvOpIAdd, wide, first, item);
    emitter->context[SPIRV_ITERATION] = iteration;
    emitter->narrow_iteration =
        SPIRV_VALUE(writer, SpvOpUConvert, spirv_type(writer, IR_I32), iteration);
}

/* Left to themselves, drivers inline every call, however large the kernel grows. */
static void start_helper(Flow *flow, uint32_t id)
{
    SpirvEmitter *emitter = flow->emitter;
    SpirvWriter *writer = flow->writer;
    SpirvWords types = {0};
    LIST_PUSH(&writer->arena, types, spirv_type(writer, IR_I64));
    while (types.count < SPIRV_CONTEXT_COUNT + emitter->shared.count)
        LIST_PUSH(&writer->arena, types, spirv_type(writer, IR_POINTER));
    for (uint32_t i = 0; i < flow->function->arguments.count; i++)
        LIST_PUSH(&writer->arena, types, spirv_type(writer, flow->function->arguments.items[i]));
    uint32_t *given = ARENA_NEW(&writer->arena, uint32_t, types.count);
    flow->result_type = result_type_of(writer, flow->function);
    spirv_begin_function(writer, id, SpvFunctionControlDontInlineMask, flow->result_type,
                         types.count, types.items, given);
    for (uint32_t i = 0; i < SPIRV_CONTEXT_COUNT; i++)
        emitter->context[i] = *given++;
    for (uint32_t i = 0; i < emitter->shared.count; i++)
        emitter->buffers[emitter->shared.items[i]] = *given++;
    emitter->arguments = given;
    writer->code = &emitter->body;
}

void spirv_write_function(SpirvEmitter *emitter, uint32_t index)
{
    SpirvWriter *writer = emitter->writer;
    const IrFunction *function = emitter->function = emitter->module->functions.items[index];
    emitter->values = ARENA_NEW(&writer->arena, uint32_t, function->values.count);
    SpirvWords *parts[] = {&emitter->variables, &emitter->prologue, &emitter->body};
    SpirvWords *section = writer->code = &writer->sections[SPIRV_FUNCTIONS];
    Flow flow = {emitter, writer, function};
    if (index)
        start_helper(&flow, emitter->functions[index]);
    else
        start_kernel(&flow);
    write_blocks(&flow);
    for (uint32_t i = 0; i < 3; i++) {
        spirv_append(writer, section, parts[i]->count, parts[i]->items);
        parts[i]->count = 0;
    }
}
