// A launch's parameters. Only the driver knows how many pointers it is given, and how much lies behind each.
#include "recorder/recorder.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool log_is_read;

struct arity {
    int parentheses, brackets; // open now
    uint32_t count;
};

// The parameters are the last list in parentheses.
static void count_in_name(const char *text, size_t length, void *context)
{
    struct arity *arity = context;
    for (const char *at = text; at < text + length; at++) {
        if (*at == '(' && arity->parentheses++ == 0) {
            *arity = (struct arity){.parentheses = 1};
        } else if (*at == ')') {
            arity->parentheses--;
        } else if (arity->parentheses) {
            if (arity->parentheses == 1)
                arity->brackets += (*at == '<' || *at == '{') - (*at == '>' || *at == '}');
            arity->count += !arity->count || (*at == ',' && arity->parentheses == 1 && !arity->brackets);
        }
    }
}

void parameters_spare_log(void)
{
    STORE(&log_is_read, true);
}

// From CUDA 12.4.
bool parameter_ask(word handle, bool is_function, size_t number, struct parameter *parameter)
{
    typedef int query(word handle, size_t number, size_t * offset, size_t * size);
    query *ask = (query *)driver_symbol(is_function ? "cuFuncGetParamInfo" : "cuKernelGetParamInfo");
    size_t offset = 0, size = 0;
    bool is_known = ask && ask(handle, number, &offset, &size) == DRIVER_SUCCESS &&
                    offset <= PARAMETER_BLOCK_BYTES && size <= PARAMETER_BLOCK_BYTES - offset;
    *parameter = (struct parameter){(uint16_t)offset, (uint16_t)size};
    return is_known;
}

// From CUDA 12.9 the driver logs a question about one parameter too many as an error, but only from 13.2 does
// it tell their count.
uint32_t parameters_count(word handle, bool is_function, const char *name)
{
    typedef int query(word handle, size_t * count);
    query *ask = (query *)driver_symbol(is_function ? "cuFuncGetParamCount" : "cuKernelGetParamCount");
    size_t count = 0;
    if (ask)
        return ask(handle, &count) == DRIVER_SUCCESS ? (uint32_t)MIN(count, PARAMETER_BLOCK_BYTES) : 0;
    if (driver_symbol("cuLogsCurrent")) {
        struct arity arity = {0};
        if (name && cplus_demangle_v3_callback(name, DMGL_PARAMS, count_in_name, &arity))
            return arity.count;
        if (LOAD(&log_is_read) || getenv("CUDA_LOG_FILE"))
            return 0;
    }
    while (count < PARAMETER_BLOCK_BYTES && parameter_ask(handle, is_function, count, &(struct parameter){0}))
        count++;
    return (uint32_t)count;
}

static void copy_all(struct journal *journal, const struct parameter *layout, size_t count,
                     void *const *pointers, struct api_call_row *row)
{
    size_t known = 0, size = 0;
    for (; known < count && pointers[known]; known++)
        size = MAX(size, (size_t)layout[known].offset + layout[known].size);
    uint8_t *block = row->parameters;
    if (size > LEADING_PARAMETER_BYTES) {
        row->block = __atomic_fetch_add(&journal->parameter_end, size, __ATOMIC_ACQ_REL);
        row->block_size = (uint32_t)size;
        block = memset(journal->parameters + row->block % JOURNAL_PARAMETER_BYTES, 0, size);
    }
    for (const struct parameter *one = layout; one < layout + known; one++) {
        memcpy(block + one->offset, pointers[one - layout], one->size);
        if (one->size && one->offset < LEADING_PARAMETER_BYTES)
            row->parameter_mask |=
                UINT64_MAX >> (LEADING_PARAMETER_BYTES - MIN(one->size, LEADING_PARAMETER_BYTES))
                                  << one->offset;
    }
    if (row->block_size)
        memcpy(row->parameters, block, LEADING_PARAMETER_BYTES);
}

void parameters_copy(struct journal *journal, const struct parameter *layout, size_t count,
                     struct launch_values values, struct api_call_row *row)
{
    enum { OPTION_BYTES = 1, OPTION_SIZE = 2 };
    void *bytes = NULL;
    size_t size = 0;
    for (void *const *option = values.options; option && option[0] && option[1]; option += 2)
        if ((word)option[0] == OPTION_BYTES)
            bytes = option[1];
        else if ((word)option[0] == OPTION_SIZE)
            size = *(const size_t *)option[1];
    if (values.pointers)
        copy_all(journal, layout, count, values.pointers, row);
    else if (size <= PARAMETER_BLOCK_BYTES)
        copy_all(journal, &(struct parameter){0, (uint16_t)size}, 1, &bytes, row);
}
