/* Names as users wrote them, and the names by which compilers mark what they generated. */
#ifndef CILGPU_CIL_METADATA_NAMES_H
#define CILGPU_CIL_METADATA_NAMES_H

#include "cil/metadata/metadata.h"

bool cil_starts_with(const char *text, const char *prefix);

/* The name has no namespace: "List<Int32>", "Outer.Inner". */
const char *cil_type_name(Compiler *compiler, const Type *type);

/* Empty for a field that users never see. The same text is the same pointer. */
const char *cil_field_name(Compiler *compiler, const Field *field);

/* "outer.inner", where either may be empty or NULL. */
const char *cil_join_names(Compiler *compiler, const char *outer, const char *inner);

bool cil_is_framework(const Type *type);

/* Code that users cannot change: the framework, its substitutes, and F#'s and VB's libraries. */
bool cil_is_library(const Type *type);

/* A class that holds a method's captured variables, or its lambdas that capture none. */
bool cil_is_closure(const Type *type);

/* Where a C# compiler keeps a delegate so as to allocate it only once. */
bool cil_is_delegate_cache(const Field *field);

#endif
