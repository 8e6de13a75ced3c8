/* A d3dcompiler_47.dll for Wine, whose own cannot compile a compute shader. It hands the source to
 * the host's program that $WEFT_TEST_VKD3D names, which takes "SOURCE CODE LOG ENTRY PROFILE".
 *
 * With $WEFT_TEST_POSE_AS_MICROSOFT it takes [allow_uav_condition], as Microsoft's compiler does,
 * and refuses a source that asks for that and lacks it. With $WEFT_TEST_REFUSAL it refuses every
 * source, and that is its log. */
#define COBJMACROS
#define CONST_VTABLE
#include <d3dcompiler.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Blobs ---- */

typedef struct blob {
    ID3D10Blob face;
    LONG owners;
    SIZE_T bytes;
    char data[];
} blob;

static HRESULT WINAPI query_blob(ID3D10Blob *self, REFIID id, void **found)
{
    (void)self, (void)id;
    *found = NULL;
    return E_NOINTERFACE;
}

static ULONG WINAPI retain_blob(ID3D10Blob *self)
{
    return InterlockedIncrement(&((blob *)self)->owners);
}

static ULONG WINAPI release_blob(ID3D10Blob *self)
{
    LONG owners = InterlockedDecrement(&((blob *)self)->owners);
    if (!owners)
        free(self);
    return owners;
}

static void *WINAPI blob_data(ID3D10Blob *self)
{
    return ((blob *)self)->data;
}

static SIZE_T WINAPI blob_bytes(ID3D10Blob *self)
{
    return ((blob *)self)->bytes;
}

static blob *create_blob(size_t bytes)
{
    static const ID3D10BlobVtbl methods = {query_blob, retain_blob, release_blob, blob_data,
                                           blob_bytes};
    blob *made = malloc(sizeof *made + bytes);
    if (made)
        *made = (blob){{&methods}, 1, bytes};
    return made;
}

static ID3DBlob *read_blob(const WCHAR *path)
{
    FILE *file = _wfopen(path, L"rb");
    if (!file)
        return NULL;
    long bytes = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    blob *made = bytes > 0 ? create_blob(bytes) : NULL;
    rewind(file);
    if (made)
        made->bytes = fread(made->data, 1, bytes, file);
    (void)fclose(file);
    return (ID3DBlob *)made;
}

static HRESULT refuse(const char *reason, ID3DBlob **log)
{
    blob *made = log ? create_blob(strlen(reason) + 1) : NULL;
    if (made) {
        memcpy(made->data, reason, made->bytes);
        *log = &made->face;
    }
    return E_FAIL;
}

/* ---- Compiling ---- */

enum { SOURCE, CODE, LOG, FILE_COUNT };

typedef void any_function(void);

static any_function *find_in_wine(const char *library, const char *name)
{
    return (any_function *)GetProcAddress(GetModuleHandleA(library), name);
}

static bool is_set(const char *variable, char *value, DWORD capacity)
{
    return GetEnvironmentVariableA(variable, value, capacity) > 0;
}

static bool write_source(const WCHAR *path, const char *source, size_t bytes,
                         const D3D_SHADER_MACRO *macros)
{
    FILE *file = _wfopen(path, L"wb");
    if (!file)
        return false;
    for (; macros && macros->Name; macros++)
        (void)fprintf(file, "#define %s %s\n", macros->Name, macros->Definition);
    bool is_whole = fwrite(source, 1, bytes, file) == bytes;
    return fclose(file) == 0 && is_whole;
}

/* A host's program that CreateProcess() starts cannot be waited for. */
static bool run_host_compiler(WCHAR paths[FILE_COUNT][MAX_PATH], const char *entry,
                              const char *profile)
{
    char *(*host_path)(const WCHAR *) =
        (char *(*)(const WCHAR *))find_in_wine("kernel32", "wine_get_unix_file_name");
    LONG(*spawn)
    (const char *const *, int) =
        (LONG(*)(const char *const *, int))find_in_wine("ntdll", "__wine_unix_spawnvp");
    WCHAR program[4 * MAX_PATH] = L"Z:";
    if (!host_path || !spawn ||
        !GetEnvironmentVariableW(L"WEFT_TEST_VKD3D", program + 2, ARRAYSIZE(program) - 2))
        return false;
    char *names[] = {host_path(program), host_path(paths[SOURCE]), host_path(paths[CODE]),
                     host_path(paths[LOG])};
    const char *words[] = {names[0], names[1], names[2], names[3], entry, profile, NULL};
    bool has_compiled = spawn(words, true) == 0;
    for (size_t i = 0; i < ARRAYSIZE(names); i++)
        HeapFree(GetProcessHeap(), 0, names[i]);
    return has_compiled;
}

static HRESULT compile(const char *source, size_t bytes, const D3D_SHADER_MACRO *macros,
                       const char *entry, const char *profile, ID3DBlob **code, ID3DBlob **log)
{
    WCHAR folder[MAX_PATH], paths[FILE_COUNT][MAX_PATH] = {0};
    bool has_compiled = GetTempPathW(MAX_PATH, folder);
    for (int i = 0; i < FILE_COUNT; i++)
        has_compiled = has_compiled && GetTempFileNameW(folder, L"d3d", 0, paths[i]);
    has_compiled = has_compiled && write_source(paths[SOURCE], source, bytes, macros) &&
                   run_host_compiler(paths, entry, profile);
    *code = has_compiled ? read_blob(paths[CODE]) : NULL;
    if (log)
        *log = read_blob(paths[LOG]);
    for (int i = 0; i < FILE_COUNT; i++)
        DeleteFileW(paths[i]);
    return *code ? S_OK : E_FAIL;
}

__declspec(dllexport) HRESULT WINAPI
    /* NOLINTNEXTLINE(clang-diagnostic-dll-attribute-on-redeclaration): the header is a user's. */
    D3DCompile(const void *source, SIZE_T bytes, const char *name, const D3D_SHADER_MACRO *macros,
               ID3DInclude *include, const char *entry, const char *profile, UINT flags,
               UINT effect_flags, ID3DBlob **code, ID3DBlob **log)
{
    (void)name, (void)include, (void)effect_flags;
    *code = NULL;
    char refusal[8192];
    if (is_set("WEFT_TEST_REFUSAL", refusal, sizeof refusal))
        return refuse(refusal, log);
    if (!(flags & D3DCOMPILE_IEEE_STRICTNESS))
        return refuse("IEEE strictness was not asked for", log);
    if (!is_set("WEFT_TEST_POSE_AS_MICROSOFT", NULL, 0))
        return compile(source, bytes, macros, entry, profile, code, log);

    /* The plugin's sources end with a zero byte. */
    bool is_allowed = macros && strcmp(macros->Definition, "[allow_uav_condition]") == 0;
    if (strstr(source, "WEFT_UAV_LOOP") && !is_allowed)
        return refuse("error X3671: a loop's end may depend on a UAV", log);
    static const D3D_SHADER_MACRO without_attribute[] = {{"WEFT_UAV_LOOP", ""}, {0}};
    return compile(source, bytes, without_attribute, entry, profile, code, log);
}
