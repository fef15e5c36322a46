/* Types, fields and methods, asked of the host once for each compilation. A lookup that fails
 * refuses the code that needed it. */
#ifndef CILGPU_CIL_METADATA_METADATA_H
#define CILGPU_CIL_METADATA_METADATA_H

#include "cil/host.h"
#include "ir/ir.h"

typedef struct Compiler Compiler;
typedef struct Type Type;

/* One scalar or reference within a value. Values move leaf by leaf, so the IR has no structs. */
typedef struct Leaf {
    uint32_t offset_bytes;
    Type *type;
    const char *name; /* "Position.X"; empty for a whole scalar */
} Leaf;

typedef struct Layout {
    LIST(Leaf) leaves; /* those of a union overlap */
    bool has_objects, has_pointers;
} Layout;

struct Type {
    CilTypeId id; /* NULL for a managed pointer, and for a type known only by its kind */
    CilTypeInfo info;
    IrType ir_type; /* in memory; void for a struct */
    Type *pointee;  /* of a managed pointer */
    Type *pointer;
    Layout *layout;
    uint32_t generic_weight;         /* the types named in its arguments, written out in full */
    struct Initialiser *initialiser; /* once the kernel might trigger it */
};

typedef struct Field {
    CilFieldId id;
    CilFieldInfo info;
    Type *owner, *type;
} Field;

typedef struct Method {
    CilMethodId id;
    CilMethodInfo info;
    Type *owner, *result;
    uint32_t parameter_count; /* with `this` */
    Type **parameters;
    const char *display_name;
    uint32_t generic_weight; /* with its owner's */
    struct Body *body;
    uint32_t inlined_cost; /* what inlining it has cost so far */
    uint32_t last_inlined_cost;
    struct {
        uint32_t depth; /* 0 until it is called within itself */
        bool is_direct; /* with no virtual call or delegate between */
        uint32_t inlined_cost;
    } recursion;
} Method;

typedef struct Literal {
    const uint16_t *characters;
    uint32_t length;
} Literal;

Type *cil_type(Compiler *compiler, CilTypeId id);
Type *cil_type_of_kind(Compiler *compiler, CilKind kind);
Type *cil_type_use(Compiler *compiler, CilTypeUse use);
Field *cil_field(Compiler *compiler, CilFieldId id);
Method *cil_method(Compiler *compiler, CilMethodId id);

/* Generic arguments. */
Type *cil_type_argument(Compiler *compiler, const Type *type);
Type *cil_method_argument(Compiler *compiler, const Method *method, uint32_t position);

CilTokenInfo cil_token(Compiler *compiler, const Method *user, int64_t token);
Type *cil_token_type(Compiler *compiler, const Method *user, int64_t token);
Field *cil_token_field(Compiler *compiler, const Method *user, int64_t token);
Method *cil_token_method(Compiler *compiler, const Method *user, int64_t token);

Method *cil_override(Compiler *compiler, const Type *type, const Method *method);
Field *cil_field_named(Compiler *compiler, const Type *type, const char *name);

const Layout *cil_layout(Compiler *compiler, Type *type);

/* The bytes that a variable or an array element of the type takes. */
uint32_t cil_stride(const Type *type);
bool cil_is_reference(const Type *type);
bool cil_is_signed(CilKind kind);
bool cil_is_numeric(CilKind kind);   /* an integer or a float */
bool cil_is_primitive(CilKind kind); /* numeric, a bool or a char */

#endif
