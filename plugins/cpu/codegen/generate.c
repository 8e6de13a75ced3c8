/* The code generator's one export: IR text in, an ELF object out.
 *
 * LLVM gets explicit vector code, so it runs only a short list of clean-up passes. */
#include "plugins/cpu/codegen/emit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLEAN_UP "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>"
static const char llvm_passes[] = "function(loop-mssa(licm),early-cse)";
static const char llvm_loop_passes[] =
    "function(loop-mssa(loop-rotate,licm)," CLEAN_UP ",loop(indvars),loop-vectorize," CLEAN_UP
    ",loop-mssa(licm))";

/* Images are ELF on every OS, because the plugin loads them itself. macOS and Windows own x18. */
static const struct {
    const char *triple, *cpu, *features;
} machines[] = {
    [CPU_ISA_SSE4] = {"x86_64-unknown-linux-gnu", "x86-64-v2", ""},
    [CPU_ISA_AVX2] = {"x86_64-unknown-linux-gnu", "x86-64-v3", ""},
    [CPU_ISA_AVX512] = {"x86_64-unknown-linux-gnu", "x86-64-v4", ""},
    [CPU_ISA_NEON] = {"aarch64-unknown-linux-gnu", "generic", "+reserve-x18"},
};

/* Holds what LLVM owns, so that it is freed however the arena's work ends. */
typedef struct job {
    arena memory;
    const weft_compile_request *request;
    cpu_kernel kernel;
    emitter out;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef object;
    char *llvm_message;
    bool is_abandoned; /* LLVM was left in the middle of its work, so nothing of it can be freed. */
} job;

/* LLVM has one handler of fatal errors for the whole process, which gets no data of ours. */
static _Thread_local job *current_job;

/* LLVM ends the process if this returns, as it would have for any other user of it. */
static void escape_fatal_error(const char *reason)
{
    job *j = current_job;
    if (!j) {
        (void)fprintf(stderr, "LLVM ERROR: %s\n", reason);
        return;
    }
    j->is_abandoned = true;
    arena_fail(&j->memory, WEFT_ERROR_INTERNAL, "LLVM failed on '%s': %s", j->request->name,
               reason);
}

/* Without this, LLVM prints its warnings, and exits after an error. */
static void keep_error(LLVMDiagnosticInfoRef diagnostic, void *data)
{
    job *j = data;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError && !j->llvm_message)
        j->llvm_message = LLVMGetDiagInfoDescription(diagnostic);
}

static void initialize_native_target(void)
{
    LLVMInstallFatalErrorHandler(escape_fatal_error);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

static void initialize_other_targets(void)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
}

static bool has_target(cpu_isa isa)
{
    LLVMTargetRef target = NULL;
    return !LLVMGetTargetFromTriple(machines[isa].triple, &target, NULL);
}

/* Only a bundle needs another architecture than this machine's, so others do not wait for that. */
static bool initialize_llvm(cpu_isa isa)
{
    static pthread_once_t native = PTHREAD_ONCE_INIT, others = PTHREAD_ONCE_INIT;
    pthread_once(&native, initialize_native_target);
    if (has_target(isa))
        return true;
    pthread_once(&others, initialize_other_targets);
    return has_target(isa);
}

static _Noreturn void fail_in_llvm(job *j, const char *what)
{
    arena_fail(&j->memory, WEFT_ERROR_INTERNAL, "LLVM could not %s for '%s': %s", what,
               j->request->name, j->llvm_message);
}

static void create_module(job *j)
{
    const char *triple = machines[j->kernel.isa].triple;
    LLVMTargetRef target = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &j->llvm_message))
        fail_in_llvm(j, "find the target");
    j->machine = LLVMCreateTargetMachine(target, triple, machines[j->kernel.isa].cpu,
                                         machines[j->kernel.isa].features, LLVMCodeGenLevelDefault,
                                         LLVMRelocPIC, LLVMCodeModelSmall);
    emitter *e = &j->out;
    e->kernel = &j->kernel;
    e->memory = &j->memory;
    e->objects = ARENA_ARRAY(e->memory, LLVMValueRef, j->kernel.module->objects.count);
    e->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(e->context, keep_error, j);
    e->module = LLVMModuleCreateWithNameInContext("kernel", e->context);
    e->builder = LLVMCreateBuilderInContext(e->context);
    LLVMSetTarget(e->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(j->machine);
    LLVMSetModuleDataLayout(e->module, layout);
    LLVMDisposeTargetData(layout);
}

static void add_info(const emitter *e, const cpu_image_info *info)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext2(e->context, (const char *)info, sizeof *info, true);
    LLVMValueRef global = LLVMAddGlobal(e->module, LLVMTypeOf(bytes), CPU_IMAGE_INFO);
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, _Alignof(cpu_image_info));
}

static void run_passes(job *j, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(j->out.module, passes, j->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        j->llvm_message = LLVMCreateMessage(message);
        LLVMDisposeErrorMessage(message);
        fail_in_llvm(j, "run its passes");
    }
}

static void optimize(job *j, cpu_image_info *info)
{
    if (pass_checks_are_on() &&
        LLVMVerifyModule(j->out.module, LLVMReturnStatusAction, &j->llvm_message))
        fail_in_llvm(j, "accept the code");
    LLVMDisposeMessage(j->llvm_message);
    j->llvm_message = NULL;

    run_passes(j, "function(" CLEAN_UP ")");
    if (emit_spare_huge_functions(&j->out)) {
        size_t length = strlen(info->explanation);
        (void)snprintf(info->explanation + length, sizeof info->explanation - length,
                       "; too large for LLVM to optimise fully");
    }
    run_passes(j, j->out.notes & EMIT_LEAVES_LOOPS ? llvm_loop_passes : llvm_passes);
}

static void generate(void *data)
{
    job *j = data;
    j->kernel.module = ir_parse(&j->memory, j->request->source);
    cpu_lower(&j->kernel);

    create_module(j);
    cpu_image_info info;
    emit_entry(&j->out, &info);
    emit_callees(&j->out);
    optimize(j, &info);
    add_info(&j->out, &info);
    if (LLVMTargetMachineEmitToMemoryBuffer(j->machine, j->out.module, LLVMObjectFile,
                                            &j->llvm_message, &j->object) ||
        j->llvm_message)
        fail_in_llvm(j, "write machine code");
}

static void free_llvm_parts(job *j)
{
    LLVMDisposeMessage(j->llvm_message);
    LLVMDisposeMemoryBuffer(j->object);
    LLVMDisposeBuilder(j->out.builder);
    LLVMDisposeModule(j->out.module);
    LLVMContextDispose(j->out.context);
    LLVMDisposeTargetMachine(j->machine);
}

WEFT_PLUGIN_EXPORT cpu_generate_function weft_cpu_generate;

weft_status weft_cpu_generate(const char *build_id, const weft_compile_request *request,
                              cpu_isa isa, void **image, size_t *bytes, weft_plugin_error *error)
{
    if (strcmp(build_id, ir_build_id) != 0)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the cpu plugin is from build %s of Weft and its code generator "
                                "from build %s: install both from one build",
                                build_id, ir_build_id);
    if (!initialize_llvm(isa))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "this LLVM was built without %s",
                                machines[isa].triple);
    if (!request)
        return WEFT_OK;

    job j = {.request = request,
             .kernel = {.isa = isa,
                        .flags = request->optimizations,
                        .bindings = request->bindings,
                        .binding_count = request->binding_count}};
    current_job = &j;
    weft_status status = arena_run(&j.memory, generate, &j);
    current_job = NULL;
    if (status != WEFT_OK) {
        weft_plugin_fail(error, status, "%s", j.memory.message);
    } else {
        *bytes = LLVMGetBufferSize(j.object);
        *image = malloc(*bytes);
        if (*image)
            memcpy(*image, LLVMGetBufferStart(j.object), *bytes);
        else
            status = weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory while compiling");
    }
    if (!j.is_abandoned)
        free_llvm_parts(&j);
    arena_free(&j.memory);
    return status;
}
