/* Refusals whose code's usual advice would not fit. */
#ifndef CILGPU_CIL_ADVICE_H
#define CILGPU_CIL_ADVICE_H

#include "cil/compiler.h"

/* Rewords a Refusal if its site calls something that is listed, and gives it a remedy. */
CompilerWork cil_advise;

/* The same for enumerating a captured query. It needs the site within the framework. */
CompilerWork cil_advise_on_query;

#endif
