"""--symbols and symbolize, on the files that users have."""
import gzip
import resource
import struct
import subprocess
import zipfile

import pytest

from support import stand_in
from support.command import FIXTURES, STAGED, answer, first_fault, run, text
from support.cubin import SYMBOL, Cubin
from support.fatbin import PTX, entry, fatbin
from support.snippets import Snippet, image_of

CORE, BARE = STAGED / "bad_address-lineinfo.core", STAGED / "bad_address-bare.core"
LINES, DEBUG = ((FIXTURES / f"bad_address-{build}.cubin").read_bytes() for build in ("lineinfo", "debug"))
OTHER, NO_LINES = (bytes(image_of(core).data) for core in (STAGED / "trap-lineinfo.core", BARE))
SOME_PTX = entry(b".version 9.0\n" * 4, "zstd", PTX, sm=90)
NO_TOOLS = {"env": {"PATH": ""}}


def for_sm(cubin, sm):
    return cubin[:49] + bytes([sm]) + cubin[50:]


def with_other_code(cubin):
    image = Cubin(cubin)
    image.data[next(s.offset for s in image.sections if s.name.startswith(".text.")) + 0x45] ^= 1
    return bytes(image.data)


def from_other_file(cubin):
    return cubin.replace(b"bad_address.cu", b"odd_address.cu")


def renamed(cubin, name):
    """Gives its kernel another name, in a copy of the string table."""
    image = Cubin(cubin)
    table = image.by_name[".symtab"]
    strings = image.sections[table.link]
    number = next(i for i, symbol in enumerate(image.symbols) if symbol.is_kernel)
    struct.pack_into("<I", image.data, table.offset + SYMBOL.size * number, strings.size)
    struct.pack_into("<QQ", image.data, image.table + 64 * strings.index + 24, len(image.data),
                     strings.size + len(name) + 1)
    return bytes(image.data) + image.bytes_of(strings) + name.encode() + b"\0"


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def crowded(packing):
    return fatbin(entry(OTHER, packing), SOME_PTX) + fatbin(
        entry(for_sm(from_other_file(LINES), 80), packing), SOME_PTX, entry(LINES, packing))


def host_file(folder, data, *flags, section=".nv_fatbin"):
    write(folder / "data", data)
    source = write(folder / "host.c", f'asm(".section {section},\\"a\\"\\n.incbin \\"{folder}/data\\"\\n.text");\n'
                                      "int main(void) { return 0; }\n".encode())
    return stand_in.compile_host(folder / "host", source, *flags)


def static_library(folder):
    subprocess.run(["ar", "rc", folder / "lib.a", host_file(folder, crowded("lz4"), "-c")], check=True)
    return folder / "lib.a"


def wheel(folder):
    with zipfile.ZipFile(folder / "a.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/__init__.py", "")
        archive.writestr("a/other.cubin", OTHER)
        archive.write(host_file(folder, crowded("zstd"), "-shared"), "a/_C.so")
    return folder / "a.whl"


def cache(folder):
    for name, data in {"A/k.cubin": OTHER, "B/k.cubin": LINES, "B/k.json": b"{}", "B/lock": b"", "C/k.cubin": NO_LINES,
                       "D/k.cubin": LINES, "app.core": CORE.read_bytes().replace(b"bad_a", b"odd_a")}.items():
        write(folder / "cache" / name, data)
    (folder / "cache/gone").symlink_to("nothing")
    return folder / "cache"


HOLDERS = {
    "cubin": lambda folder: write(folder / "k", LINES),
    "fatbin": lambda folder: write(folder / "k", crowded("plain")),
    "lz4 fatbin": lambda folder: write(folder / "k", crowded("lz4")),
    "zstd fatbin": lambda folder: write(folder / "k", crowded("zstd")),
    "gzipped fatbin": lambda folder: write(folder / "k", gzip.compress(crowded("plain"))),
    "program": lambda folder: host_file(folder, crowded("lz4"), "-s"),
    "library": lambda folder: host_file(folder, crowded("zstd"), "-shared"),
    "cubins as data": lambda folder: host_file(folder, OTHER + b"x" * 65531 + LINES, "-shared", section=".rodata"),
    "CuPy's cache": lambda folder: write(folder / "cache/k.cubin", b"5" * 40 + LINES).parent,
    "static library": static_library, "wheel": wheel, "cache": cache}


@pytest.mark.parametrize("kind", HOLDERS)
def test_lines_come_from(tmp_path, kind):
    path, expected = HOLDERS[kind](tmp_path), first_fault(CORE)
    report = answer("inspect", BARE, "--symbols", path, **NO_TOOLS)
    assert (report["faults"][0]["frames"], report["warnings"]) == (expected["frames"], [])
    where = f"embed+{expected['location'][-1]['offset']}"
    result, = answer("symbolize", path, where, "--arch", "sm_90a", **NO_TOOLS)["results"]
    assert [(frame["function"], frame["line"]) for frame in result["frames"]] == [("cell_at", 12), ("embed", 18)]
    assert "bad_address.cu:12" in text("disasm", path, where, "--arch=90", **NO_TOOLS)


def test_bare_code_has_no_lines_of_its_own():
    assert [(f["function"], f["line"]) for f in first_fault(BARE)["location"]] == [("embed", None)]


@pytest.mark.parametrize("data, words", [
    (with_other_code(LINES), "different, first at offset 0x40"), (DEBUG, "its code is different"),
    (NO_LINES, "no line table"),
    (fatbin(entry(DEBUG), entry(NO_LINES, "lz4")), "(cubin 2): refused for lookup: it has no"),
    (OTHER, "none of the kernels"), (CORE.read_bytes(), "holds no cubin"), (b"text", "holds no cubin"),
    (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"), (fatbin(SOME_PTX), "PTX and no machine code"),
    (fatbin(entry(LINES, "zstd")[:80]).replace(b"\xba\1", b"\xba\2", 1), "unknown version"),
    (fatbin(entry(for_sm(LINES, 120)), entry(for_sm(LINES, 80))), "for sm_80, sm_120, and the core's code for sm_90"),
    (fatbin(entry(LINES, "zstd", unpacked_size=1 << 40)), "larger than 2 GiB")], ids=lambda value: str(value)[-20:])
def test_refusals(tmp_path, data, words):
    assert words in run("inspect", BARE, "--symbols", write(tmp_path / "k", data), status=1).stderr


def test_a_bomb_is_refused_unopened(tmp_path):
    path = write(tmp_path / "k", fatbin(*[entry(b"x" * 99, "zstd", sm=90, unpacked_size=1 << 30)] * 3000))
    assert "--max-unpacked" in run("symbolize", path, "lookup", status=1).stderr


def test_only_the_cores_architecture_is_unpacked(tmp_path):
    path = write(tmp_path / "k", fatbin(entry(b"no cubin" * 9, "lz4", sm=80), entry(LINES, "lz4")))
    assert answer("bt", BARE, "--symbols", path)["complete"]


@pytest.mark.parametrize("spoil", [
    lambda bad: bad[:-100], lambda bad: bad[:20] + bytes(12) + bad[32:], lambda bad: bad[:88] + bytes(9) + bad[97:]],
    ids=["cut", "header", "payload"])
@pytest.mark.parametrize("packing", ["lz4", "zstd"])
def test_damage_costs_only_its_own_cubin_and_is_told(tmp_path, spoil, packing):
    path = write(tmp_path / "k", fatbin(entry(LINES)) + spoil(fatbin(entry(OTHER, packing))))
    report = answer("bt", BARE, "--symbols", path)
    assert report["frames"][-1]["line"] == 26 and "damaged" in report["warnings"][0]
    assert "damaged" in answer("symbolize", path, "lookup", status=3)["warnings"][0]


def test_damaged_symbols_do_not_make_the_core_damaged(tmp_path):
    write(tmp_path / "cache/hang.cubin", image_of(STAGED / "hang-lineinfo.core").data)
    write(tmp_path / "cache/cut.cubin", LINES[:3000])
    report = answer("inspect", STAGED / "hang-bare.core", "--symbols", tmp_path / "cache")
    assert (report["verdict"], report["complete"]) == ("no_fault", True) and "cut.cubin" in report["warnings"][0]


def test_a_folder_of_compressed_files_is_explained(tmp_path):
    write(tmp_path / "k.cubin.gz", gzip.compress(LINES))
    assert "not opened" in run("bt", BARE, "--symbols", tmp_path, status=1).stderr


def test_the_same_code_at_other_lines_is_not_guessed_at(tmp_path):
    """A cache keeps a kernel from before and after an edit that only moved it."""
    write(tmp_path / "cache/old/k.cubin", from_other_file(LINES))
    write(tmp_path / "cache/new/k.cubin", LINES)
    for command in (["inspect", BARE, "--symbols", tmp_path / "cache"], ["symbolize", tmp_path / "cache", "lookup"]):
        refusal = run(*command, status=1).stderr
        assert "old/k.cubin" in refusal and "new/k.cubin" in refusal


def test_the_cores_own_lines_come_first(tmp_path):
    """They are the ones that ran, whatever a cache has from before or after an edit."""
    for name, data in {"old": from_other_file(LINES), "new": LINES}.items():
        write(tmp_path / "cache" / name, data)
        report = answer("inspect", CORE, "--symbols", tmp_path / "cache")
        assert (report["faults"][0]["frames"], report["warnings"]) == (first_fault(CORE)["frames"], [])


def test_a_kernel_may_be_named_by_its_label(tmp_path):
    path = write(tmp_path / "k", fatbin(*(entry(renamed(LINES, f"_Z18elementwise_kernelILi4E10{name}FunctorIfEEvT0_"))
                                          for name in ("Add", "Mul"))))
    assert "ambiguous" in run("symbolize", path, "elementwise_kernel", status=1).stderr
    result, = answer("symbolize", path, "elementwise_kernel[MulFunctor<float>]")["results"]
    assert "MulFunctor" in result["frames"][-1]["mangled"]


def test_of_a_kernels_builds_the_identical_one_is_taken(tmp_path):
    for name, data in {"a": from_other_file(with_other_code(LINES)), "b": DEBUG, "c": LINES}.items():
        write(tmp_path / "cache" / name, data)
    assert first_fault(BARE, "--symbols", tmp_path / "cache")["frames"] == first_fault(CORE)["frames"]
    assert "different builds" in run("symbolize", tmp_path / "cache", "lookup", status=1).stderr


def test_an_offset_needs_its_architecture(tmp_path):
    path = write(tmp_path / "k", fatbin(entry(for_sm(from_other_file(LINES), 80)), entry(LINES), entry(OTHER)))
    assert "--arch: k has sm_80, sm_90" in run("symbolize", path, "lookup", status=1).stderr
    assert "odd_address.cu" in text("symbolize", path, "lookup", "--arch", "sm_80")
    assert "trap.cu" in text("symbolize", path, "check_header")
    for arguments, status, words in [
            ([path, "lookup", "--arch=sm_75"], 1, "no code for sm_75"), ([path, "lookup", "--arch=h100"], 2, "sm_90"),
            ([CORE, "lookup", "--arch=sm_80"], 1, "built for sm_90"), ([path, "0x10"], 1, "SYMBOL+0xOFFSET"),
            ([path, "nothing"], 1, "no function"), (["/bin/sh", "main"], 1, "no cubin or fatbin")]:
        assert words in run("symbolize", *arguments, status=status).stderr


def test_a_large_cache_needs_few_descriptors(tmp_path):
    with zipfile.ZipFile(tmp_path / "cache.zip", "w") as archive:
        for number in range(100):
            archive.write(write(tmp_path / f"cache/{number}/k.cubin", LINES if number == 99 else OTHER))
    for name in ("cache", "cache.zip"):
        assert "bad_address.cu:26" in text("bt", BARE, "--symbols", tmp_path / name,
                                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30)))


def counted(name):
    return f"{len(name)}{name}"


def anonymous(digest, file="k_cu", tail="_Z2goPf", name="4fill"):
    return f"_ZN3fp8{counted(f'_GLOBAL__N__{digest}_{len(file)}_{file}_{tail}')}{name}EPf"


def static(digest):
    return f"__nv_static_24__{digest}_4_k_cu__Z2goPf_" + f"_ZN33_INTERNAL_{digest}_4_k_cu__Z2goPf4fillEPf"


def file_found(tmp_path, name, *cubins, status=0):
    snippet = Snippet(sample="bad_address-bare")
    snippet.add_fault(lambda lane: 0)
    snippet.image.data = bytearray(renamed(snippet.image.data, name))
    path = write(tmp_path / "k", fatbin(*map(entry, cubins)))
    result = run("bt", snippet.save(tmp_path), "--symbols", path, status=status)
    return result.stderr if status else result.stdout


@pytest.mark.parametrize("ours, theirs", [
    (anonymous("b5393a78"), anonymous("33ad48d6")), (static("b5393a78"), static("33ad48d6")),
    (anonymous("b5393a78", tail="18a1491d_942"), anonymous("b5393a78", tail="18a1491d_24216")),
    (anonymous("b5393a78", "x" * 90), anonymous("33ad48d6", "x" * 90)),
    (anonymous("b5393a78"), anonymous("33ad48d6", "copy_cu"))], ids=["hash", "rdc", "pid", "long", "renamed"])
def test_a_rebuild_names_anonymous_namespaces_otherwise(tmp_path, ours, theirs):
    assert "bad_address.cu" in file_found(tmp_path, ours, renamed(LINES, theirs))
    assert "bad_address.cu" in text("symbolize", tmp_path / "k", ours)


def test_only_the_hash_may_differ(tmp_path):
    ours, rebuilt, namesake = anonymous("b5393a78"), anonymous("33ad48d6"), anonymous("33ad48d6", "other_cu")
    stranger = renamed(from_other_file(LINES), namesake)
    assert "none of" in file_found(tmp_path, ours, renamed(LINES, anonymous("33ad48d6", name="4kill")), status=1)
    assert "bad_address.cu" in file_found(tmp_path, ours, stranger, renamed(LINES, rebuilt))
    assert "different" in file_found(tmp_path, ours, stranger, renamed(with_other_code(LINES), rebuilt), status=1)


def test_an_image_that_lost_its_relocations_still_matches(tmp_path):
    """An instruction that holds an address is then known only from the other build."""
    snippet = Snippet(sample="bad_address-debug")
    snippet.add_fault(lambda lane: 0)
    image = snippet.image = snippet.grid.image = Cubin(DEBUG).loaded()
    path = write(tmp_path / "k", DEBUG)
    table = next(section for section in image.sections if section.name.startswith(".rela.text._Z6lookup"))
    image.data[image.sections[table.info].offset + struct.unpack_from("<Q", image.data, table.offset)[0] + 5] ^= 1
    for lost in (table, image.by_name[".debug_info"], image.by_name[".debug_line"]):
        struct.pack_into("<Q", image.data, image.table + 64 * lost.index + 32, 0)
    assert answer("bt", snippet.save(tmp_path), "--symbols", path)["frames"][0]["line"]
