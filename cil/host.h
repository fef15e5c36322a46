/* What the importer needs to know about a managed program, from Mono or from CoreCLR. Answering
 * runs none of the program's code. Pointers in an answer hold until the thread's next call. */
#ifndef CILGPU_CIL_HOST_H
#define CILGPU_CIL_HOST_H

#include "ir/support/diag.h"

/* The host's own handles: never NULL, valid while their assemblies are loaded, with all generic
 * arguments filled in, and equal exactly when they name the same thing. */
typedef struct CilHostType *CilTypeId;
typedef struct CilHostMethod *CilMethodId;
typedef struct CilHostField *CilFieldId;

/* An enum has the kind of its underlying type. */
typedef enum CilKind {
    CIL_VOID,
    CIL_BOOL,
    CIL_CHAR,
    CIL_I8,
    CIL_U8,
    CIL_I16,
    CIL_U16,
    CIL_I32,
    CIL_U32,
    CIL_I64,
    CIL_U64,
    CIL_NINT,
    CIL_NUINT,
    CIL_F32,
    CIL_F64,
    CIL_POINTER, /* unmanaged, function pointers too */
    CIL_STRUCT,
    CIL_CLASS, /* interfaces, delegates, string and object too */
    CIL_ARRAY
} CilKind;

/* A type as a signature or a field uses it. */
typedef struct CilTypeUse {
    CilTypeId type;
    bool by_ref;
} CilTypeUse;

typedef struct CilTypeInfo {
    const char *name; /* "System.Collections.Generic.List`1", "Outer+Inner"; no arguments */
    CilKind kind;
    bool is_enum, is_delegate, is_sealed;
    bool is_vector;      /* an array of one dimension that always starts at zero */
    bool is_third_party; /* its assembly is not the framework's or the shim, whatever its name */
    uint32_t rank;       /* of an array */
    uint32_t size_bytes; /* a value's stride in an array; for a class, enough for its fields */
    CilTypeId base;      /* or NULL */
    CilTypeId element;   /* of an array; the result of a function pointer */
    uint32_t argument_count;
    const CilTypeId *arguments; /* generic ones; the parameters of a function pointer */
    uint32_t field_count;
    const CilFieldId *fields; /* the instance fields that it declares */
    uint32_t repeat_count;    /* of an inline array's one field; else 0 */
} CilTypeInfo;

typedef struct CilFieldInfo {
    const char *name;
    CilTypeId owner;
    CilTypeUse type;
    bool is_static;
    bool is_detached;      /* added by Hot Reload, so kept outside its object, at no offset */
    uint32_t offset_bytes; /* as the runtime lays it out, not counting any object header */
    const uint8_t *data;   /* a field mapped from the image: its type's size in bytes; or NULL */
} CilFieldInfo;

typedef struct CilMethodInfo {
    const char *name; /* an explicit implementation keeps its prefix */
    CilTypeId owner;
    bool is_static;
    bool is_virtual; /* may be overridden: not final. Static abstract methods too. */
    CilTypeUse result;
    uint32_t parameter_count; /* without `this` */
    const CilTypeUse *parameters;
    uint32_t argument_count;
    const CilTypeId *arguments; /* its own generic ones */
} CilMethodInfo;

/* The numbers of ECMA-335 II.25.4.6. */
typedef enum CilHandlerKind {
    CIL_HANDLER_CATCH = 0,
    CIL_HANDLER_FILTER = 1,
    CIL_HANDLER_FINALLY = 2,
    CIL_HANDLER_FAULT = 4
} CilHandlerKind;

typedef struct CilHandler {
    CilHandlerKind kind;
    uint32_t try_offset, try_length, handler_offset, handler_length;
} CilHandler;

typedef struct CilBodyInfo {
    const uint8_t *code;
    uint32_t code_bytes; /* 0: the method has no IL */
    uint32_t local_count;
    const CilTypeUse *locals;
    uint32_t handler_count;
    const CilHandler *handlers; /* innermost first */
    bool is_editable;           /* Hot Reload or a debugger may replace it */
} CilBodyInfo;

/* One of these is set. */
typedef struct CilTokenInfo {
    CilTypeId type;
    CilMethodId method; /* an array's Get, Set, Address and .ctor too */
    CilFieldId field;
    const uint16_t *string; /* non-NULL even when empty */
    uint32_t string_length;
} CilTokenInfo;

typedef struct CilLine {
    const char *file;
    uint32_t line;
} CilLine;

/* How a runtime older than .NET 10 may convert numbers. */
typedef struct CilConversions {
    bool wraps;           /* a float outside an integer type's range does not saturate */
    bool rounds_twice;    /* a ulong becomes a float by way of double */
    bool converts_signed; /* a ulong becomes a double as a long, to which 2^64 is then added */
} CilConversions;

/* The functions that take a Diag fail with DIAG_METADATA, naming what could not be loaded. */
typedef struct CilHost {
    /* Mono converts a ulong to float by way of double, and checks some arguments differently. */
    bool is_mono;

    CilConversions (*conversions)(void); /* may be NULL */

    bool (*describe_type)(CilTypeId type, CilTypeInfo *info, Diag *diag);
    bool (*describe_field)(CilFieldId field, CilFieldInfo *info, Diag *diag);
    bool (*describe_method)(CilMethodId method, CilMethodInfo *info, Diag *diag);
    bool (*read_body)(CilMethodId method, CilBodyInfo *info, Diag *diag);

    /* A token of `user`'s IL, in its generic context. */
    bool (*resolve_token)(CilMethodId user, uint32_t token, CilTokenInfo *info, Diag *diag);

    /* What a virtual, interface or static abstract `method` means for exactly `type`, a class or
     * a value type but no array. A value type's own methods take `this` unboxed. */
    bool (*resolve_virtual)(CilTypeId type, CilMethodId method, CilMethodId *target, Diag *diag);

    /* Whether an object of exactly `type` is a `target`. */
    bool (*is_instance)(CilTypeId type, CilTypeId target);

    /* False unless the enum has a member of that value. */
    bool (*name_member)(CilTypeId enumeration, int32_t value, const char **name);

    /* The shim's C# that stands in for a framework method, or NULL. The function may be NULL too.
     */
    bool (*find_substitute)(CilMethodId method, CilMethodId *substitute, Diag *diag);

    /* What the method's GpuRecursionDepth attribute says, or 0. The function may be NULL. */
    uint32_t (*recursion_depth)(CilMethodId method);

    /* False where there are no symbols. */
    bool (*find_line)(CilMethodId method, uint32_t il_offset, CilLine *line);
} CilHost;

#endif
