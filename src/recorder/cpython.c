// Finds the process's Python interpreter, and tells whether we can read it.
#include "recorder/cpython.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

// From each version's headers. The tests hold what is read against that version's own account of its frames.
static const struct cpython_layout layouts[] = {
    {10, {24}, {32, 24, 96}, {40, 104, 112, 120, 0, 176}, {48, 72}},
    {11, {56, true, 8}, {32, 48, 56, 69, 68}, {72, 112, 128, 136, 168, 184}, {48, 72}},
    {12, {56, true, 0}, {0, 8, 56, 70}, {68, 112, 128, 136, 176, 192}, {40, 56}},
    {13, {72}, {0, 8, 56, 70}, {68, 112, 128, 136, 184, 200}, {40, 56}},
    {14, {72}, {0, 8, 56, 74}, {68, 112, 128, 136, 192, 208}, {40, 56}},
};

struct python_search {
    struct cpython python;
    bool is_over;
    uint32_t places_seen; // the global scope, and then the journal's modules
};
const size_t python_search_size = sizeof(struct python_search);

// Layouts are fixed from the first release candidate on. `version` begins as "3.14.0" or "3.15.0a1" does.
static const struct cpython_layout *layout_of(const char *version)
{
    char *rest;
    if (strncmp(version, "3.", 2) != 0)
        return NULL;
    long minor = strtol(version + 2, &rest, 10);
    rest += strspn(rest, ".0123456789");
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (layouts[i].minor == minor && *rest != 'a' && *rest != 'b')
            return &layouts[i];
    return NULL;
}

// False when that scope has no interpreter.
static bool examine(struct recording *recording, void *scope)
{
    symbol_finder *find = libc_dlsym();
    const char *(*get_version)(void) = (const char *(*)(void))find(scope, "Py_GetVersion");
    if (!get_version && !find(scope, "PyPy_GetVersion"))
        return false;
    struct cpython python = {.is_initialized = (int (*)(void))find(scope, "Py_IsInitialized"),
                             .own_thread = (py_pointer(*)(void))find(scope, "PyGILState_GetThisThreadState"),
                             .code_type = find(scope, "PyCode_Type")};
    bool is_debug = find(scope, "_Py_NegativeRefcount"), is_free = find(scope, "_Py_MergeZeroLocalRefcount");
    py_pointer string_type = find(scope, "PyUnicode_Type"), bytes_type = find(scope, "PyBytes_Type");
    bool is_cpython = string_type && bytes_type && python.is_initialized && python.own_thread &&
                      python.code_type && find(scope, "_PyEval_EvalFrameDefault") &&
                      find(scope, "_PyRuntime");
    recording_lock();
    if (!recording->python->is_over) {
        // It fills a buffer of its own, so only one thread asks.
        const char *version = get_version ? get_version() : "";
        const struct cpython_layout *layout = is_cpython && !is_debug && !is_free ? layout_of(version) : NULL;
        if (layout && MEMBER(int64_t, python.code_type, TYPE_BASIC_SIZE) == layout->code.size) {
            python.layout = layout;
            python.hash_string = MEMBER(hash_function *, string_type, TYPE_HASH);
            python.hash_bytes = MEMBER(hash_function *, bytes_type, TYPE_HASH);
            recording->python->python = python;
        } else {
            char name[64];
            snprintf(name, sizeof name, "%s%s%.*s",
                     is_debug  ? "a debug build of "
                     : is_free ? "free-threaded "
                               : "",
                     get_version ? "Python " : "PyPy", (int)strcspn(version, " "), version);
            STORE(&recording->journal->unknown_python, journal_add_string(recording->journal, name));
        }
        STORE(&recording->python->is_over, true);
    }
    recording_unlock();
    return true;
}

// A program may load an interpreter late, and privately. Its handle is kept, so that it stays.
static bool examine_module(struct recording *recording, const struct host_module_row *module)
{
    const char *path = recording->journal->strings + module->path, *name = basename(path);
    void *library =
        strstr(name, "python") || strstr(name, "pypy") ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_found = library && examine(recording, library);
    if (library && !is_found)
        dlclose(library);
    return is_found;
}

const struct cpython *cpython_find(struct recording *recording)
{
    struct python_search *search = recording->python;
    uint32_t place = LOAD(&search->places_seen), places = 1 + LOAD(&recording->journal->module_count);
    if (place < places && !LOAD(&search->is_over)) {
        while (place < places && !(place ? examine_module(recording, &recording->journal->modules[place - 1])
                                         : examine(recording, RTLD_DEFAULT)))
            place++;
        dlerror();
        STORE(&search->places_seen, places);
    }
    return LOAD(&search->is_over) && search->python.layout ? &search->python : NULL;
}
