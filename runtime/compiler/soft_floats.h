/* Float arithmetic for targets that are looser than OpenCL. */
#ifndef WEFT_COMPILER_SOFT_FLOATS_H
#define WEFT_COMPILER_SOFT_FLOATS_H

#include "compiler/ir/ir.h"

#include <weft/plugin.h>

/* Makes up for the float traits that the target lacks. Afterwards there is no f16 or bf16, and
 * an fma remains only with WEFT_TARGET_FUSED_FMA. Without WEFT_TARGET_EXACT_DIVISION, what remains
 * of fdiv and sqrt is on f32, and may be a few ulp off. */
void lower_floats(ir_module *module, const weft_target *target, weft_optimizations flags);

#endif
