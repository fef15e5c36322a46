/* The text form. Printing renumbers, so equal kernels print alike, and parsing inverts it. */
#ifndef CILGPU_IR_TEXT_TEXT_H
#define CILGPU_IR_TEXT_TEXT_H

#include "ir/ir.h"

/* The caller frees the text. Sites are left out. */
char *ir_print(const IrModule *module, Diag *diag);

/* The module is verified; anything else is DIAG_SYNTAX with a line number. */
IrModule *ir_parse(const char *text, Diag *diag);

#endif
