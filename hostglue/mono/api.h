/* Mono's embedding API as a table, `mono.class_get_name(...)`, so that the engine loads in a
 * process without Mono. */
#ifndef CILGPU_HOSTGLUE_MONO_API_H
#define CILGPU_HOSTGLUE_MONO_API_H

#include "ir/support/diag.h"

#include <mono/jit/jit.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/class.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/exception.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/object.h>
#include <mono/metadata/reflection.h>
#include <mono/metadata/threads.h>
#include <mono/utils/mono-logger.h>

/* Exported by Mono, but missing from its headers. */
void *mono_threads_enter_gc_unsafe_region(void **stack_mark);
void mono_threads_exit_gc_unsafe_region(void *cookie, void **stack_mark);
void *mono_threads_enter_gc_safe_region(void **stack_mark);
void mono_threads_exit_gc_safe_region(void *cookie, void **stack_mark);
int mono_gc_register_root(char *start, size_t size_bytes, void *descriptor, int source, void *key,
                          const char *name);
void *mono_vtable_get_static_field_data(MonoVTable *vtable);
MonoGenericContext *mono_method_get_context(MonoMethod *method);
MonoMethodSignature *mono_method_signature_checked_slow(MonoMethod *method, MonoError *error);

// clang-format off
#define MONO_FUNCTIONS(X) /* without their "mono_" */ \
    X(threads_enter_gc_unsafe_region) X(threads_exit_gc_unsafe_region) X(thread_attach) \
    X(jit_init_version) X(config_parse) X(trace_set_log_handler) X(assembly_open_full) \
    X(assembly_get_image) X(image_get_filename) X(image_get_table_info) X(image_is_dynamic) \
    X(image_get_name) \
    X(metadata_decode_row_col) X(metadata_guid_heap) X(metadata_free_mh) X(module_get_object) \
    X(error_init) X(error_cleanup) X(error_get_error_code) X(error_get_message) \
    X(class_init) X(class_get) X(class_get_type_token) X(class_get_nesting_type) \
    X(class_is_enum) X(class_is_delegate) X(class_is_assignable_from) X(class_num_fields) \
    X(class_instance_size) X(class_array_element_size) X(object_new_fast) \
    X(type_get_type) X(type_get_underlying_type) X(type_is_byref) \
    X(field_get_flags) X(field_get_data) X(method_get_flags) X(method_get_token) \
    X(method_get_context) X(method_get_object) X(method_signature_checked_slow) \
    X(signature_get_param_count) X(signature_get_params) X(signature_get_return_type) \
    X(method_get_header_checked) X(method_header_get_code) X(method_header_get_locals) \
    X(method_header_get_num_clauses) X(method_header_get_clauses) \
    \
    X(domain_get) X(get_root_domain) X(get_corlib) X(free) X(runtime_invoke) \
    \
    X(threads_enter_gc_safe_region) X(threads_exit_gc_safe_region) X(gc_register_root) \
    X(array_element_size) X(vtable_get_static_field_data) X(array_new_full) X(array_class_get) \
    X(signature_is_instance) X(object_isinst) X(thread_detach) \
    X(gchandle_new) X(gchandle_free) X(gchandle_get_target) \
    X(object_get_class) X(object_get_virtual_method) X(object_unbox) X(value_box) \
    X(array_addr_with_size) X(array_length) X(string_chars) X(string_length) X(string_to_utf8) \
    X(string_new) X(get_uintptr_class) \
    \
    X(class_from_mono_type) X(class_from_name) X(class_get_field_from_name) X(class_get_fields) \
    X(class_get_flags) X(class_get_image) X(class_get_method_from_name) X(class_get_name) \
    X(class_get_namespace) X(class_get_parent) X(class_get_rank) X(class_get_type) \
    X(class_get_element_class) X(class_is_valuetype) X(class_vtable) \
    X(field_get_offset) X(field_get_parent) X(field_get_type) X(field_get_name) \
    X(method_get_class) X(method_get_name) X(method_signature) \
    X(type_get_object) X(reflection_type_get_type) X(reflection_type_from_name)
// clang-format on

#define MONO_AS_MEMBER(name) __typeof__(mono_##name) *(name);
typedef struct MonoApi {
    MONO_FUNCTIONS(MONO_AS_MEMBER)
} MonoApi;

extern MonoApi mono;

/* Fills the table from the Mono already in this process; DIAG_HOST if there is none. */
bool mono_api_bind(Diag *diag);

/* Loads Mono's library into the process first. */
bool mono_api_load(Diag *diag);

/* Embedding calls and raw object pointers are safe only between these two, which nest. The region
 * must be a local variable. It holds up every collection, so leave it before long work. */
typedef struct MonoRegion {
    void *stack_mark[2];
    void *cookie;
} MonoRegion;

void mono_api_enter(MonoRegion *region);
void mono_api_leave(MonoRegion *region);

#endif
