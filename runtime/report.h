/* The record behind runtime_last_run. */
#ifndef CILGPU_RUNTIME_REPORT_H
#define CILGPU_RUNTIME_REPORT_H

#include "runtime/kernel/program.h"

void report_begin(const RuntimeProgram *program, const IrVerdict *verdict);

/* Makes the record independent of a program that is about to be destroyed. */
void report_forget_program(const RuntimeProgram *program);

/* Adds the times and the counts, for a loop that takes several launches. */
void report_add(RunRecord *total, const RunRecord *part);

#endif
