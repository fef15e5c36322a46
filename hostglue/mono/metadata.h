/* The importer's view of a program that runs on Mono. */
#ifndef CILGPU_HOSTGLUE_MONO_METADATA_H
#define CILGPU_HOSTGLUE_MONO_METADATA_H

#include "cil/host.h"

/* Its ids are MonoClass, MonoMethod and MonoClassField pointers. It serves any thread that is
 * attached to Mono, after mono_api_bind, and enters a region for each question. */
extern const CilHost mono_metadata;

#endif
