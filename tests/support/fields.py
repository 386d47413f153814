"""Every field of a core, by a name that does not depend on the order of its sections.

As a program, `fields.py DRIVER.core OURS.core` counts the fields that differ, by kind. It needs only Python.
"""
import collections
import hashlib
import mmap
import struct
import sys

KINDS = ("managed global local shared registers plain image calls device context sm grid block warp lane module "
         "predicates parameters uniform uniform_predicates bank metadata barriers").split()
# Each row's layout, its fields, and those that tell it from its siblings.
ROWS = dict(
    device=("3Q15I", "name chip isa id bus slot sms warps lanes registers predicates major minor instruction status "
            "uniform_registers uniform_predicates barriers", "id"),
    context=("4Q2I", "handle shared_window local_window global_window device thread", "handle"),
    module=("Q", "handle", "handle"),
    grid=("7Q15I4x3I", "id context function entry module parent parameter_offset type origin status registers gx gy gz "
          "bx by bz blocking thread cx cy cz px py pz", "id"),
    bank=("Q2I", "address size id", "id"),
    sm=("I4x2IQ4IQ", "id exception pc_valid pc target_valid tx ty tz text", "id"),
    block=("Q3I4x3I4x3I", "grid x y z cx cy cz dx dy dz", "grid x y z"),
    warp=("Q5I4xI4xI4x5I4xQ", "error_pc id valid active broken pc_valid registers shared_size syscall ready exited "
          "collective barrier_scope barrier_text", "id"),
    lane=("2Q9I", "pc offset id x y z exception depth syscall_depth codes state", "id"),
    calls=("2QI", "offset address level", "level"))
STRINGS = {"name", "chip", "isa", "text", "barrier_text"}
Section = collections.namedtuple("Section", "name type address offset size link info stride")


def row_of(kind, data, strings):
    """Without the fields that its driver did not have."""
    layout, names, _ = ROWS[kind]
    size = struct.calcsize("<" + layout)
    low, high = (struct.unpack("<" + layout, data[:size].ljust(size, fill)) for fill in (b"\0", b"\1"))
    return {name: strings[value:strings.index(b"\0", value)] if name in STRINGS else value
            for name, value, other in zip(names.split(), low, high) if value == other}


def fields_of(path):
    with open(path, "rb") as file:
        data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    table, count, names = struct.unpack_from("<40xQ12x2H", data)
    count = count or struct.unpack_from("<32xQ", data, table)[0]
    sections = [Section._make(struct.unpack_from("<2I8x3Q2I8xQ", data, table + 64 * i)) for i in range(count)]
    names = sections[sections[0].link if names == 0xFFFF else names].offset
    strings = next(data[s.offset:s.offset + s.size] for s in sections
                   if data[names + s.name:names + s.name + 8] == b".strtab\0")
    children, fields = collections.defaultdict(list), {}
    for index, section in enumerate(sections):
        if 0 < section.type - 0x80000000 <= len(KINDS) and section.size:
            children[section.link, section.info].append((index, section, KINDS[section.type - 0x80000001]))

    def walk(parent, owner):
        for index, section, kind in children[parent]:
            content = data[section.offset:section.offset + section.size]
            if kind in ("global", "managed"):
                fields[(hex(section.address), kind)] = (len(content), hashlib.sha256(content).hexdigest())
            elif kind == "local":
                fields[(*owner, kind)] = (section.address, content)
            elif kind not in ROWS:
                fields[(*owner, kind)] = content
            for number in range(section.size // section.stride if kind in ROWS else 0):
                row = row_of(kind, content[number * section.stride:(number + 1) * section.stride], strings)
                name = (*owner, (kind, *(row[key] for key in ROWS[kind][2].split())))
                if kind != "calls" or row["level"] < fields[(*owner, "lane.depth")]:
                    fields.update({(*name, f"{kind}.{field}"): value for field, value in row.items()})
                walk((index, number), name)

    walk((0, 0), ())
    return fields


def agree(name, theirs, ours, fields):
    """Bytes that no code can use do not count: those below the stack pointer, and after the last parameter."""
    if name[-1] == "local":
        bottom = max(theirs[0], struct.unpack_from("<4xI", fields[(*name[:-1], "registers")])[0])
        live = theirs[1][bottom - theirs[0]:]
        return ours == (bottom, live) if live else ours is None
    if name[-1] == "parameters" and ours:
        return theirs.startswith(ours)
    if name[-1] == "plain" and ours:
        return ours.rstrip(b"\0") == theirs.rstrip(b"\0")
    return theirs == ours


def differences(theirs, ours):
    """By kind of field: (name, their value, ours) for each of theirs that we lack or contradict."""
    found = collections.defaultdict(list)
    for name, value in theirs.items():
        if name[-1] != "metadata" and not agree(name, value, ours.get(name), theirs):
            found[name[-1]].append((name, value, ours.get(name)))
    return found


def main(theirs, ours):
    fields = fields_of(theirs)
    found = differences(fields, fields_of(ours))
    print(f"{len(fields)} fields, of which {sum(map(len, found.values()))} differ")
    for kind, cases in sorted(found.items()):
        print(f"{kind}: {len(cases)}, such as {str(cases[0])[:400]}")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
