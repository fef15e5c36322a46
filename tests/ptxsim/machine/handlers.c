/* Chooses how each instruction is executed. Those that rows.c lacks go lane by lane. */
#include "tests/ptxsim/machine/arithmetic.h"
#include "tests/ptxsim/machine/machine.h"

#define LANE_HANDLER(name, compute)                                              \
    static void name(const Instruction *instruction, Warp *warp, uint32_t lanes) \
    {                                                                            \
        EACH_LANE (lane, lanes) {                                                \
            Sources sources = sources_of(instruction, warp, lane);               \
            warp->registers[instruction->operands[0]].lane[lane] =               \
                compute(instruction, &sources) & instruction->result_mask;       \
        }                                                                        \
    }

static inline Sources sources_of(const Instruction *instruction, Warp *warp, uint32_t lane)
{
    return (Sources){
        read_operand(instruction, warp, 1, lane), read_operand(instruction, warp, 2, lane),
        read_operand(instruction, warp, 3, lane), read_operand(instruction, warp, 4, lane),
        &warp->registers[REGISTER_CARRY].lane[lane]};
}

/* Each half is computed as a value of its own. */
static uint64_t compute_pair(const Instruction *instruction, const Sources *sources)
{
    Instruction half = *instruction;
    half.type = instruction->type == TYPE_F32X2   ? TYPE_F32
                : instruction->type == TYPE_S16X2 ? TYPE_S16
                                                  : TYPE_U16;
    uint64_t result = 0, mask = type_info[half.type].mask;
    for (uint32_t index = 0; index < 2; index++) {
        uint32_t shift = index * type_info[half.type].bits;
        Sources halves = {sources->a >> shift & mask, sources->b >> shift & mask,
                          sources->c >> shift & mask, 0, sources->carry};
        uint64_t value = (is_real(half.type) ? compute_real : compute_integer)(&half, &halves);
        result |= (value & mask) << shift;
    }
    return result;
}

LANE_HANDLER(on_integers, compute_integer)
LANE_HANDLER(on_reals, compute_real)
LANE_HANDLER(on_pairs, compute_pair)
LANE_HANDLER(convert, compute_conversion)

static bool combine(Mode combination, bool outcome, bool other)
{
    return combination == MODE_AND   ? outcome && other
           : combination == MODE_OR  ? outcome || other
           : combination == MODE_XOR ? outcome != other
                                     : outcome;
}

static void compare(const Instruction *instruction, Warp *warp, uint32_t lanes)
{
    EACH_LANE (lane, lanes) {
        Sources sources = sources_of(instruction, warp, lane);
        bool outcome = compute_comparison(instruction, &sources);
        bool other = (sources.c & 1) != instruction->negates_predicate;
        warp->registers[instruction->operands[0]].lane[lane] =
            combine(instruction->combination, outcome, other);
        warp->registers[instruction->second_result].lane[lane] =
            combine(instruction->combination, !outcome, other);
    }
}

static void pack(const Instruction *instruction, Warp *warp, uint32_t lanes)
{
    const TypeInfo *element = &type_info[instruction->source_type];
    EACH_LANE (lane, lanes) {
        uint64_t whole = 0;
        for (uint32_t index = 0; index < instruction->elements.count; index++)
            whole |= (row_of(warp, instruction->elements.items[index])->lane[lane] & element->mask)
                     << index * element->bits;
        warp->registers[instruction->operands[0]].lane[lane] = whole;
    }
}

static void unpack(const Instruction *instruction, Warp *warp, uint32_t lanes)
{
    const TypeInfo *element = &type_info[instruction->source_type];
    const Row *whole = row_of(warp, instruction->operands[1]);
    for (uint32_t index = 0; index < instruction->elements.count; index++)
        EACH_LANE (lane, lanes)
            warp->registers[instruction->elements.items[index]].lane[lane] =
                whole->lane[lane] >> index * element->bits & element->mask;
}

/* Memory is sequentially consistent, and time is not modelled. */
static void do_nothing(const Instruction *instruction, Warp *warp, uint32_t lanes)
{
    (void)instruction, (void)warp, (void)lanes;
}

static Handler *arithmetic_handler(const Instruction *instruction)
{
    Handler *on_rows = row_handler(instruction);
    if (on_rows)
        return on_rows;
    if (instruction->opcode == OP_COMPARE)
        return compare;
    if (instruction->opcode == OP_CONVERT)
        return convert;
    if (type_info[instruction->type].kind == KIND_PAIR)
        return on_pairs;
    return is_real(instruction->type) ? on_reals : on_integers;
}

static Handler *handler_for(const Instruction *instruction)
{
    switch (instruction->opcode) {
    case OP_PACK:
        return pack;
    case OP_UNPACK:
        return unpack;
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_REDUCE:
        return memory_handler(instruction);
    case OP_FENCE:
    case OP_MEMORY_BARRIER:
    case OP_SLEEP:
        return do_nothing;
    case OP_BRANCH:
    case OP_BRANCH_INDEXED:
    case OP_CALL:
    case OP_RETURN:
    case OP_EXIT:
    case OP_TRAP:
    case OP_END_OF_FUNCTION:
    case OP_BARRIER:
    case OP_WARP_BARRIER:
    case OP_SHUFFLE:
    case OP_VOTE:
    case OP_MATCH:
    case OP_WARP_REDUCE:
        return NULL;
    default:
        return arithmetic_handler(instruction);
    }
}

void choose_handlers(Module *module)
{
    for (uint32_t place = 0; place < module->code.count; place++)
        module->code.items[place].handler = handler_for(&module->code.items[place]);
}
