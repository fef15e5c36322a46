/* The importer's view of a program that runs on Mono. */
#ifndef CILGPU_HOSTGLUE_MONO_METADATA_H
#define CILGPU_HOSTGLUE_MONO_METADATA_H

#include "cil/host.h"
#include "hostglue/mono/api.h"

/* Its ids are MonoClass, MonoMethod and MonoClassField pointers. It serves any thread that is
 * attached to Mono, after mono_api_bind, and enters a region for each question. */
extern const CilHost mono_metadata;

/* Judges by the type's assembly. Call it within a region. */
bool mono_is_framework_or_shim(MonoClass *type);

#endif
