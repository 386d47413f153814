// All that we know of one compiler. To add one, write a file that defines its entry, and name that in
// compilers.c. Any member may be left out.
#ifndef COMPILERS_ENTRY_H
#define COMPILERS_ENTRY_H

#include "base/pattern.h"
#include "compilers/array.h"
#include "cubin/names.h"
#include "dwarf/scopes.h"
#include "sass/uses.h"

// What to set, in words that fit "build with ...".
struct switches {
    const char *lines;
    const char *variables;    // NULL when the compiler describes none
    const char *source;       // to keep a generated source that is otherwise deleted
    bool lines_may_not_apply; // only some of its kernels take that switch
};

// One argument as the user wrote it.
struct written_argument {
    uint32_t offset, size;           // in the launch's bytes
    const char *name, *type;         // NULL when unknown
    const struct type *declared;     // NULL without debug information
    const struct ptx_parameter *ptx; // NULL unless it is one parameter, and the image has its PTX
};

// Bytes that may describe an array. They count as one only if they are consistent.
struct descriptor {
    uint32_t offset;
    struct array_layout layout;
};

// A kernel and what it was given, for an entry to regroup.
struct launch_outline {
    struct arena *arena;
    const struct names *kernel;
    const struct variable *variables; // the kernel's own, with its parameters; none without debug information
    size_t variable_count;
    struct span bytes; // with zeros for what the core lacks
    // How the kernel's code uses the field that begins at an offset. NULL when it does not read it.
    const struct field *(*use_of)(struct launch_outline *launch, uint32_t offset);

    ARRAY(struct written_argument) arguments; // at first, the kernel's parameters
    ARRAY(struct descriptor) descriptors;     // besides those that declared types show
};

struct compiler_entry {
    // `file` is that of the kernel's first line, or NULL.
    bool (*made)(const char *symbol, const char *file);
    // Plain C kernels that no entry recognises may be its own too, so `regroup` sees those as well.
    bool leaves_no_mark;
    bool names_tell_surroundings; // a kernel may be named after operations that others do
    struct switches switches;
    const char *const *library_files, *const *library_functions; // patterns; each list ends with NULL
    const char *const *generated_files;                          // the host's code that it writes
    const char *const *user_functions; // that only look like another entry's library functions

    // Each of these three gives false, and changes nothing, for a name that is not this compiler's.
    // Adds an identifier as signatures have it. `is_scope`: "::" follows, and goes too if nothing is added.
    bool (*add_stable_word)(struct text *text, const char *word, bool is_scope);
    // Adds what the symbols of all builds of the function share.
    bool (*add_identity)(struct text *text, const char *symbol);
    // Makes the names those that the user wrote.
    bool (*rename)(struct arena *arena, struct names *names);
    // The same for the other functions in its images, whose names alone would not tell.
    void (*rename_callee)(struct arena *arena, struct names *names);
    const char *variable_prefix; // that it puts before the user's names

    // False unless the resolved type is its array.
    bool (*layout_of_type)(const struct type *type, struct array_layout *layout);
    // The constant that holds the arguments of a kernel without parameters, or NULL.
    const struct symbol *(*argument_buffer)(const struct image *image, const struct names *kernel);
    void (*regroup)(struct launch_outline *launch);
};

#endif
