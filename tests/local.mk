if HAVE_CRITERION
include %D%/ir/local.mk
include %D%/front/local.mk
include %D%/prelude/local.mk
include %D%/passes/local.mk
include %D%/core/local.mk
include %D%/reference/local.mk
include %D%/cpu/local.mk
include %D%/vectoriser/local.mk
include %D%/differential/local.mk
include %D%/cli/local.mk
endif
include %D%/bench/local.mk
