/* What Mono's embedding API cannot tell, or tells only by aborting on failure, asked of
 * System.Reflection instead. Call these inside a region. */
#ifndef CILGPU_HOSTGLUE_MONO_METADATA_REFLECTION_H
#define CILGPU_HOSTGLUE_MONO_METADATA_REFLECTION_H

#include "cil/host.h"
#include "hostglue/mono/api.h"

bool reflect_type_arguments(MonoClass *type, CilTypeInfo *info, Diag *diag);
bool reflect_method_arguments(MonoMethod *method, CilMethodInfo *info, Diag *diag);

/* `user` gives the generic context, and may be NULL. */
bool reflect_token(MonoImage *image, MonoMethod *user, uint32_t token, CilTokenInfo *info,
                   Diag *diag);

/* Whether a generic parameter of the method or of its type has no argument. */
bool reflect_is_open(MonoMethod *method);

bool reflect_member_name(MonoClass *enumeration, int32_t value, const char **name);
bool reflect_substitute(MonoMethod *method, CilMethodId *substitute, Diag *diag);
uint32_t reflect_recursion_depth(MonoMethod *method);

/* A number that the current domain has and no other ever will; 0 on failure. */
uintptr_t reflect_domain_number(Diag *diag);

/* Both set `diag` and return false. The first takes a cause in Mono's words, or NULL; the second, a
 * broken type. */
bool reflect_fail(const char *cause, bool is_damage, Diag *diag);
bool reflect_type_failure(MonoClass *type, Diag *diag);

#endif
