/* Mono's symbol files, version 50. A method's lines are a program in the manner of DWARF. */
#include "hostglue/reply_buffer.h"
#include "hostglue/symbols/symbols.h"

/* Byte offsets in the file's header. */
enum {
    VERSION_AT = 8,
    MODULE_ID_AT = 16,
    SOURCES_AT = 60,
    METHODS_AT = 72,
    LINE_BASE_AT = 96,
    LINE_RANGE_AT = 100,
    OPCODE_BASE_AT = 104
};

enum { VERSION = 50, SOURCE_BYTES = 8, METHOD_BYTES = 12, HIDDEN_LINE = 0xFEEFEE };
enum { EXTENDED, EMIT, ADVANCE_OFFSET, ADVANCE_LINE, SET_SOURCE, ADVANCE_MOST = 8 };
enum { EXTENDED_END = 1, EXTENDED_TOGGLE_HIDDEN = 0x40 };

typedef struct Machine {
    Bytes program;
    uint32_t line_base, line_range, opcode_base;
    uint32_t offset, line, source;
    bool hidden;
} Machine;

/* The header gives a table as an offset and a size. */
static Bytes table_at(Bytes symbols, uint32_t position)
{
    return bytes_slice(symbols, bytes_number(symbols, position, 4),
                       bytes_number(symbols, position + 4, 4));
}

static Bytes find_program(Bytes symbols, uint32_t token)
{
    for (Bytes methods = table_at(symbols, METHODS_AT); methods.size;) {
        Bytes method = bytes_take(&methods, METHOD_BYTES);
        if (bytes_number(method, 0, 4) == token)
            return bytes_from(symbols, bytes_number(method, 8, 4));
    }
    return (Bytes){0};
}

static void run_extended(Machine *machine)
{
    uint32_t size = bytes_take_number(&machine->program, 1);
    uint32_t opcode = bytes_number(bytes_take(&machine->program, size), 0, 1);
    if (opcode == EXTENDED_END)
        machine->program = (Bytes){0};
    else if (opcode == EXTENDED_TOGGLE_HIDDEN)
        machine->hidden = !machine->hidden;
}

/* Runs one instruction. True if the machine then stands at a statement. */
static bool run_instruction(Machine *machine)
{
    uint32_t opcode = bytes_take_number(&machine->program, 1);
    if (opcode >= machine->opcode_base) {
        opcode -= machine->opcode_base;
        machine->offset += opcode / machine->line_range;
        machine->line += machine->line_base + opcode % machine->line_range;
        return true;
    }
    if (opcode == EXTENDED)
        run_extended(machine);
    else if (opcode == ADVANCE_OFFSET)
        machine->offset += bytes_take_leb128(&machine->program);
    else if (opcode == ADVANCE_LINE)
        machine->line += bytes_take_leb128(&machine->program);
    else if (opcode == SET_SOURCE)
        machine->source = bytes_take_leb128(&machine->program);
    else if (opcode == ADVANCE_MOST)
        machine->offset += (UINT8_MAX - machine->opcode_base) / machine->line_range;
    return opcode == EMIT;
}

static const char *source_name(Bytes symbols, uint32_t source)
{
    Bytes entry =
        bytes_slice(table_at(symbols, SOURCES_AT), (source - 1ULL) * SOURCE_BYTES, SOURCE_BYTES);
    Bytes data = bytes_from(symbols, bytes_number(entry, 4, 4));
    uint32_t length = bytes_take_leb128(&data);
    Bytes name = bytes_take(&data, length);
    if (!entry.size || !name.size)
        return NULL;
    Diag ignored;
    return reply_format(&ignored, "%.*s", (int)name.size, (const char *)name.start);
}

bool symbols_read_mdb(Bytes symbols, const SymbolsQuery *query, CilLine *line)
{
    Machine machine = {.program = find_program(symbols, query->token),
                       .line_base = bytes_number(symbols, LINE_BASE_AT, 4),
                       .line_range = bytes_number(symbols, LINE_RANGE_AT, 4),
                       .opcode_base = bytes_number(symbols, OPCODE_BASE_AT, 4),
                       .line = 1,
                       .source = 1};
    if (bytes_number(symbols, VERSION_AT, 4) != VERSION || !machine.line_range ||
        !bytes_equal(bytes_slice(symbols, MODULE_ID_AT, GUID_BYTES), query->id))
        return false;

    uint32_t found_source = 0;
    while (machine.program.size) {
        if (run_instruction(&machine) && !machine.hidden && machine.line != HIDDEN_LINE &&
            (machine.offset <= query->il_offset || !found_source)) {
            found_source = machine.source;
            line->line = machine.line;
        }
    }
    line->file = source_name(symbols, found_source);
    return line->file != NULL;
}
