#include "cubin/fatbin.h"

#include "core/container.h"

#include <ar.h>
#include <ctype.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { KIND_PTX = 1, KIND_CUBIN = 2, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };
enum { WINDOW = 64 << 10, LARGEST_CUBIN = INT32_MAX };

struct fatbin_header {
    uint64_t signature, size;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t compressed_size, options_offset, code_version, sm, name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
};

// The magic number, version 1, and the size of the header.
static const uint64_t fatbin_signature = 0x00100001ba55ed50;

struct scan {
    struct store *store;
    uint64_t start, end;
    struct stored_code *code;
    failure *damage; // the first
};

static bool is_fatbin(struct span bytes)
{
    return bytes.size >= sizeof(struct fatbin_header) &&
           load_unsigned(bytes.bytes, sizeof fatbin_signature) == fatbin_signature;
}

static bool has_fatbin_magic(struct span bytes)
{
    struct cursor cursor = cursor_at(bytes, 0);
    return cursor_u32(&cursor) == (uint32_t)fatbin_signature;
}

static struct span span_from(struct span span, size_t offset)
{
    return offset < span.size ? (struct span){span.bytes + offset, span.size - offset} : (struct span){0};
}

// A compiler's cache may put a checksum, in hexadecimal, before each cubin.
static size_t digest_size(struct span start)
{
    size_t size = 0;
    while (size < start.size && isxdigit(start.bytes[size]))
        size++;
    return size;
}

bool may_hold_cubins(struct span start)
{
    struct cursor type = cursor_at(start, offsetof(Elf64_Ehdr, e_type));
    if (start.size >= SELFMAG && memcmp(start.bytes, ELFMAG, SELFMAG) == 0)
        return cursor_u16(&type) != ET_CORE;
    return has_fatbin_magic(start) || (start.size >= SARMAG && memcmp(start.bytes, ARMAG, SARMAG) == 0) ||
           is_cubin(span_from(start, digest_size(start)));
}

static void note_damage(struct scan *scan, uint64_t offset, const char *problem)
{
    if (!scan->damage)
        scan->damage = fail(CUDBGCORE_DAMAGED, "at byte %" PRIu64 ": %s", offset - scan->start, problem);
}

static void add_cubin(struct scan *scan, struct stored_cubin cubin)
{
    if (cubin.size > LARGEST_CUBIN || cubin.stored_size > LARGEST_CUBIN) {
        note_damage(scan, cubin.offset, "a cubin is larger than 2 GiB");
        return;
    }
    struct stored_cubin *slot = ARRAY_PUSH(&scan->code->cubins);
    if (slot)
        *slot = cubin;
    else if (!scan->damage)
        scan->damage = fail_memory();
}

static void add_entry(struct scan *scan, const struct entry_header *entry, uint64_t payload)
{
    scan->code->has_ptx |= entry->kind == KIND_PTX;
    if (entry->kind != KIND_CUBIN)
        return;
    struct stored_cubin cubin = {payload, entry->padded_size, entry->padded_size, .sm = (uint8_t)entry->sm};
    if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        cubin.packing = entry->flags & FLAG_LZ4 ? CUBIN_LZ4 : CUBIN_ZSTD;
        cubin.stored_size = MIN(entry->compressed_size, entry->padded_size);
        cubin.size = entry->unpacked_size;
    }
    add_cubin(scan, cubin);
}

// These two return where the search goes on.

static uint64_t add_fatbin(struct scan *scan, uint64_t offset, uint64_t size)
{
    uint64_t at = offset + sizeof(struct fatbin_header);
    struct entry_header entry;
    for (uint64_t left = size; left; left -= entry.header_size + entry.padded_size) {
        uint64_t room = MIN(left, scan->end - at);
        if (room < sizeof entry || !store_read(scan->store, at, sizeof entry, &entry) ||
            entry.header_size < sizeof entry || !range_fits(entry.header_size, entry.padded_size, room)) {
            note_damage(scan, at, "a fatbin is cut or damaged");
            break;
        }
        add_entry(scan, &entry, at + entry.header_size);
        at += entry.header_size + entry.padded_size;
    }
    return at;
}

// Within another file, a cubin ends with its tables. A header without them is some program's template.
static uint64_t add_bare_cubin(struct scan *scan, uint64_t offset, const Elf64_Ehdr *header, bool is_alone)
{
    uint64_t size = scan->end - offset, sections = (uint64_t)header->e_shnum * sizeof(Elf64_Shdr),
             segments = (uint64_t)header->e_phnum * sizeof(Elf64_Phdr);
    if (!is_alone) {
        if (!sections || header->e_shoff < sizeof *header || !range_fits(header->e_shoff, sections, size) ||
            !range_fits(header->e_phoff, segments, size))
            return offset + 1;
        size = MAX(header->e_shoff + sections, header->e_phoff + segments);
    }
    add_cubin(scan, (struct stored_cubin){offset, size, size});
    return offset + size;
}

// Looks at each byte of one window, up to the first find.
static uint64_t scan_window(struct scan *scan, uint64_t offset)
{
    uint64_t size = MIN(scan->end - offset, WINDOW + sizeof(Elf64_Ehdr));
    struct span window = {store_view(scan->store, offset, size), size};
    if (!window.bytes) {
        note_damage(scan, offset, "it cannot be read");
        return scan->end;
    }
    if (offset == scan->start && has_fatbin_magic(window) && !is_fatbin(window))
        note_damage(scan, offset, "a fatbin is cut, or of an unknown version");
    const uint32_t elf_magic = (uint32_t)load_unsigned(ELFMAG, SELFMAG);
    for (size_t i = 0; i < WINDOW && i + sizeof(struct fatbin_header) <= size; i++) {
        uint32_t magic = (uint32_t)load_unsigned(window.bytes + i, sizeof magic);
        if (magic == (uint32_t)fatbin_signature && is_fatbin(span_from(window, i)))
            return add_fatbin(scan, offset + i,
                              load_unsigned(window.bytes + i + sizeof fatbin_signature, sizeof(uint64_t)));
        if (magic == elf_magic && is_cubin(span_from(window, i))) {
            Elf64_Ehdr header;
            memcpy(&header, window.bytes + i, sizeof header);
            return add_bare_cubin(scan, offset + i, &header,
                                  offset == scan->start && i == digest_size(window));
        }
    }
    return offset + WINDOW;
}

failure *find_stored_code(struct store *store, uint64_t start, uint64_t end, struct stored_code *code)
{
    struct scan scan = {store, start, end, code};
    for (uint64_t at = start; at < end && code->cubins.count <= LIMIT_ARCHIVE_ENTRIES;)
        at = scan_window(&scan, at);
    return scan.damage;
}

static bool unpack(const struct stored_cubin *cubin, const uint8_t *stored, uint8_t *bytes)
{
    if (cubin->packing == CUBIN_ZSTD) {
        size_t size = ZSTD_decompress(bytes, cubin->size, stored, cubin->stored_size);
        heap_note(ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation);
        return size == cubin->size;
    }
    return LZ4_decompress_safe((const char *)stored, (char *)bytes, (int)cubin->stored_size,
                               (int)cubin->size) == (int)cubin->size;
}

failure *stored_cubin_read(struct store *store, const struct stored_cubin *cubin, uint8_t **out)
{
    uint8_t *stored = heap_bytes(cubin->stored_size + 1);
    uint8_t *bytes = cubin->packing == CUBIN_PLAIN ? stored : heap_bytes(cubin->size + 1);
    failure *error = NULL;
    if (!stored || !bytes)
        error = fail_memory();
    else if (!store_read(store, cubin->offset, cubin->stored_size, stored))
        error = fail(CUDBGCORE_DAMAGED, "it cannot be read");
    else if (bytes != stored && !unpack(cubin, stored, bytes))
        error = fail(CUDBGCORE_DAMAGED, "its compressed bytes are damaged");
    if (bytes != stored)
        free(stored);
    if (error)
        free(bytes);
    else
        *out = bytes;
    return error;
}
