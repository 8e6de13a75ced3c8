/* From HLSL to DXBC, with the system's D3DCompile: Microsoft's on Windows, vkd3d's under Wine. */
#include "plugins/directcompute/directcompute.h"

#include <string.h>

static const D3D_SHADER_MACRO loop_macros[] = {{"WEFT_UAV_LOOP", "[allow_uav_condition]"}, {0}};

static HRESULT run(const directcompute_compiler *compiler, const char *source, const char *entry,
                   const D3D_SHADER_MACRO *macros, ID3DBlob **code, ID3DBlob **log)
{
    return compiler->compile(source, strlen(source), "hlsl", macros, NULL, entry, "cs_5_0",
                             D3DCOMPILE_IEEE_STRICTNESS, 0, code, log);
}

/* Microsoft's compiler needs the attribute and vkd3d's refuses it. Both libraries have one name and
 * claim one maker, so only a trial tells them apart. */
static bool takes_attributes(directcompute_compiler *compiler)
{
    static const char trial[] =
        "RWStructuredBuffer<uint> words : register(u0);\n"
        "[numthreads(64, 1, 1)] void main(uint3 id : SV_GroupThreadID)\n"
        "{ [loop] WEFT_UAV_LOOP for (uint i = id.x; words[i] != 0u; i += 64u) words[i] = 0u; }\n";
    if (!compiler->takes_attributes) {
        ID3DBlob *code = NULL;
        HRESULT result = run(compiler, trial, "main", loop_macros, &code, NULL);
        release_object(code);
        if (result != E_OUTOFMEMORY)
            compiler->takes_attributes = SUCCEEDED(result) ? 1 : -1;
    }
    return compiler->takes_attributes > 0;
}

/* Warnings come first, and may be more than a message holds. */
static weft_status report(ID3DBlob *log, weft_plugin_error *error)
{
    const char *text = ID3D10Blob_GetBufferPointer(log);
    const char *end = text + strnlen(text, ID3D10Blob_GetBufferSize(log));
    static const char mark[] = "error X";
    for (const char *at = text, *line = text; at + strlen(mark) <= end; at++) {
        line = *at == '\n' ? at + 1 : line;
        if (memcmp(at, mark, strlen(mark)) == 0) {
            text = line;
            break;
        }
    }
    while (end > text && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    return weft_plugin_fail(error, WEFT_ERROR_COMPILE,
                            "D3DCompile refused the translation that `weft emit` shows: %.*s",
                            (int)(end - text), text);
}

weft_status directcompute_compile(directcompute_compiler *compiler,
                                  const weft_compile_request *request, ID3DBlob **code,
                                  weft_plugin_error *error)
{
    if (!compiler->compile)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the system has no d3dcompiler_47.dll, so only saved kernels run");
    bool has_macro = strstr(request->source, loop_macros->Name) && takes_attributes(compiler);
    ID3DBlob *log = NULL;
    HRESULT result =
        run(compiler, request->source, request->entry, has_macro ? loop_macros : NULL, code, &log);
    weft_status status = WEFT_OK;
    if (FAILED(result))
        status = log && result != E_OUTOFMEMORY ? report(log, error)
                                                : directcompute_fail(result, "compile", error);
    release_object(log);
    return status;
}
