import warp as wp


@wp.kernel
def gather(out: wp.array(dtype=float), table: wp.array2d(dtype=float), ids: wp.array(dtype=int)):
    i = wp.tid()
    row = ids[i]
    out[i] = table[row, 3]


@wp.func
def fetch(field: wp.array3d(dtype=wp.float64), j: int, k: int):
    return field[2, j, k]


@wp.kernel
def cube(out: wp.array(dtype=wp.float64), k: int, field: wp.array3d(dtype=wp.float64), ids: wp.array(dtype=int)):
    i = wp.tid()
    out[i] = fetch(field, ids[i], k)


@wp.kernel
def move(out: wp.array(dtype=wp.vec3), points: wp.array(dtype=wp.vec3), ids: wp.array(dtype=int)):
    i = wp.tid()
    out[i] = points[ids[i]]


@wp.struct
class Model:
    count: int
    ids: wp.array(dtype=int)
    mass: wp.array(dtype=float)


@wp.kernel
def weigh(model: Model, out: wp.array(dtype=float)):
    i = wp.tid()
    out[i] = model.mass[model.ids[i]]
