/* What each target gives the pipeline. The writers take IR that has had the target's passes. */
#ifndef CILGPU_CODEGEN_TARGETS_H
#define CILGPU_CODEGEN_TARGETS_H

#include "codegen/codegen.h"
#include "ir/simd/simd.h"

CodegenEmitter ptx_write_assembly, ptx_write_llvm;
CodegenEmitter spirv_write_binary, opencl_write_source;
CodegenEmitter native_write_object, native_write_assembly;

IrSimdOptions native_simd_options(const CodegenOptions *options);

#endif
