/* A method's IL, decoded once and cut into basic blocks. */
#ifndef CILGPU_CIL_IMPORT_BODY_H
#define CILGPU_CIL_IMPORT_BODY_H

#include "cil/compiler.h"
#include "cil/il/decode.h"

typedef struct BodyBlock {
    uint32_t first, end;  /* instructions */
    uint32_t entry_count; /* the edges into it; the method's or a handler's entry is one */
} BodyBlock;

typedef struct Body {
    CilBodyInfo info;
    LIST(CilInstruction) instructions;
    LIST(BodyBlock) blocks;
    uint32_t *block_at;        /* by IL offset, where one starts */
    bool *argument_varies;     /* it is assigned, or its address is taken */
    LIST(CilKind) temporaries; /* the last locals, which the IL does not declare */
} Body;

/* NULL for a method without IL. */
const Body *cil_body(Compiler *compiler, Method *method);

#endif
