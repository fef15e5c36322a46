/* What must hold of any module that a fuzzer's input leads to. */
#ifndef CILGPU_TESTS_FUZZ_PIPELINE_H
#define CILGPU_TESTS_FUZZ_PIPELINE_H

#include "ir/ir.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT(*-identifier-naming)

/* Aborts with the message unless `holds`. */
void fuzz_require(bool holds, const char *message);

/* Its text parses, and prints the same again. */
void fuzz_round_trip(const IrModule *module);

/* The guard and the SPIR-V emitter take an optimised module. */
void fuzz_back_end(const IrModule *module);

#endif
