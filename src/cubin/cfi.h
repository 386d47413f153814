// .debug_frame: how to get a caller's registers from its callee's.
#ifndef CUBIN_CFI_H
#define CUBIN_CFI_H

#include "base/text.h"
#include "cubin/image.h"
#include "cubin/storage.h"

enum rule_kind { RULE_LOST, RULE_UNCHANGED, RULE_SAVED, RULE_MOVED };

struct rule {
    enum rule_kind kind;
    uint32_t operand; // saved: the offset from the CFA, modulo 2^32; moved: the storage that has the value
};

struct frame_rules {
    uint32_t cfa_storage, cfa_offset;
    struct rule slots[SLOT_COUNT];
};

struct cfi;

// NULL when memory runs out.
struct cfi *cfi_open(struct span section, const char *label, struct damage *damage);
// Accepts NULL.
void cfi_close(struct cfi *cfi);
// The rules in force at an address, or NULL when there are none that we can use. They live as long as `cfi`.
const struct frame_rules *cfi_rules(struct cfi *cfi, uint64_t address);
// Writes a .debug_frame for the functions that start at wanted addresses. False when it would exceed `room`.
bool cfi_write(const struct cfi *cfi, bool (*is_wanted)(const void *context, uint64_t start),
               const void *context, size_t room, struct text *section);

#endif
