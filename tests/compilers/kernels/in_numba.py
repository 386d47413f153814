from numba import cuda


def gather(out, table, ids):
    i = cuda.grid(1)
    out[i] = table[ids[i], 3]


def column(out, scale, table, row, ids):
    i = cuda.grid(1)
    out[i] = table[row, ids[i]] * scale


def line(values, ids):
    i = cuda.grid(1)
    values[ids[i]] = 1


def last_row(out, table, ids):
    i = cuda.grid(1)
    out[i] = table[-1, ids[i]]


def last_column(out, table, ids):
    i = cuda.grid(1)
    out[i] = table[ids[i], -1]


def cube(out, field, ids):
    i = cuda.grid(1)
    out[i] = field[2, ids[i], i]


def five(out, flag, field, ids):
    i = cuda.grid(1)
    if flag:
        out[i] = field[1, i, 2, ids[i], 1]


def stencil(out, table, ids):
    i = cuda.grid(1)
    out[i] = table[i + 1, ids[i] - 1]


def by_row(out, table, ids):
    i = cuda.grid(1)
    row = table[ids[i]]
    out[i] = row[2]


def total(out, table, ids):
    i = cuda.grid(1)
    for j in range(table.shape[1]):
        out[i] += table[ids[i], j]


def histogram(bins, ids):
    i = cuda.grid(1)
    cuda.atomic.add(bins, (ids[i], i), 1)


def mixed(size, z, pair, out):
    i = cuda.grid(1)
    out[i] = pair[1][pair[0][i]] + size[1] + z.real


@cuda.jit(device=True)
def fetch(table, row):
    return table[row, 3]


def make():
    def nested(out, table, ids):
        i = cuda.grid(1)
        out[i] = fetch(table, ids[i])
    return nested


nested = make()
