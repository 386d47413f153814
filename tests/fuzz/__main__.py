"""Runs each target of the fuzzer in this build from fresh seeds: `make fuzz [FUZZ="SECONDS TARGET..."]`.

Without SECONDS the run is short and repeatable.
"""
import gzip
import json
import os
import re
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import archives, arrays, fatbin, foreign, snippets
from support.command import BUILD, FIXTURES, ROOT, STAGED, run
from support.raw import RawCore, sections_of

FOLDER = BUILD / "fuzzing"
SAMPLES = [FIXTURES / "planted.core", STAGED / "bad_address-debug.core"]
TARGETS = dict(re.findall(r'\{"(\w+)", fuzz_\w+(?:, "(\S+)")?\}', (ROOT / "tests/fuzz/main.c").read_text()))


def small_cores():
    for rows in ("oldest", "current"):
        for code in (14, 18, 12, 0):
            snippet = snippets.Snippet(snippets.LOAD_GENERIC, snippets.BARRIER)
            del snippet.add_fault(lambda lane: 4 * lane, code).lanes[2:]
            snippet.add_warp(2, count=1, calls=[snippet.pc(1)], local=bytes(8))
            snippet.grid.cluster_dim, snippet.core.memory = (2, 1, 1), {snippets.ARGUMENTS[0]: bytes(32)}
            yield RawCore(snippet.core, rows).to_bytes(table_first=code == 14)
    snippet = snippets.Snippet(snippets.SPILL, snippets.REFILL, snippets.LOAD, snippets.move_to(4), snippets.NOP)
    snippet.mark_spills(0, 1)
    del snippet.add_fault(lambda _: 1, error=2, stop=4).lanes[1:]
    yield RawCore(snippet.core).to_bytes()


def seeds(target):
    images = [snippets.image_of(core) for core in sorted(STAGED.glob("*.core"))]
    if TARGETS[target]:
        return [bytes([i]) + image.bytes_of(image.by_name[TARGETS[target]])
                for i, image in enumerate(map(snippets.image_of, SAMPLES)) if TARGETS[target] in image.by_name]
    if target == "locations":
        return [b"\6\x91\x10\0", b"\0\x90\x84\x80\x80\x28\0", b"\5\3\x40\0\6\0\0\x23\4\0"]
    if target == "expressions":
        return [b"\xa4" + line for line in (FIXTURES / "expressions.txt").read_bytes().splitlines()]
    if target == "container":
        return [*small_cores(), (STAGED / "deep_stack-bare.core").read_bytes(), SAMPLES[0].read_bytes()]
    if target == "wrappings":
        core = next(small_cores())[:200]
        tar = archives.tar_of({"a/b": gzip.compress(core), "a/c": archives.Link("../a/./b"),
                               "d": archives.HardLink("a/b")})[:2560]
        return [tar, gzip.compress(tar) * 2, archives.zip_of({"t": tar, "e": core})]
    if target == "notes":
        return [note for core in FIXTURES.glob("*-notes-*.core") for note in sections_of(core, 7)]
    if target == "symbols":
        return [bytes(image.data) for image in images if len(image.data) < 30000] + [
            (FIXTURES / "bad_address-lineinfo.cubin").read_bytes()]
    if target == "fatbin":
        cubin = (FIXTURES / "bad_address-lineinfo.cubin").read_bytes()
        return [b"5" * 40 + cubin, b"!<arch>\n" + cubin + fatbin.fatbin(fatbin.entry(cubin)), *(
            fatbin.fatbin(fatbin.entry(cubin, packing), fatbin.entry(b"text" * 9, packing, fatbin.PTX, sm=80))
            for packing in fatbin.PACKINGS)]
    if target == "file_ids":
        return [b"__nv_static_24__b5393a78_4_k_cu__Z2goPf__ZN33_INTERNAL_b5393a78_4_k_cu__Z2goPf"
                b"35_GLOBAL__N__b5393a78_4_k_cu__Z2goPf6helperEPf"]
    if target == "labels":
        return [b"ns::run<4, Binary<float, Mul<c10::Half> >, f<(Mode)1, &(g(int))>(int)::{lambda(char*)#2}, C<-8l>>",
                b"mmu-fault | triton_poi_fused_add_3, lib::A_1_NS::gemm_128x64_k4[abi:v1] | read"]
    if target == "launches":
        table = arrays.Array("float32", (3, 4), "F", data=1 << 46)
        launches = {foreign.numba_name("a.f", "8UniTupleIxLi1EE" + foreign.numba_array("f", 2, "F")):
                    foreign.split(bytes(8) + arrays.as_numba(table)),
                    "f_0a1b2c3d_cuda_kernel_forward": [bytes(24), arrays.as_warp(table)], "f": [arrays.as_cupy(table)],
                    "__omp_offloading_1_2__Z1fv_l3": [],
                    "_Z33cuda_parallel_launch_local_memoryI11ParallelForI1F1PI1TEEEvT_":
                    [arrays.words(7, 1 << 46, 7, 15, 0x101)]}
        return [name.encode() + bytes([0, *map(len, parts), 0]) + b"".join(parts) for name, parts in launches.items()]
    if target == "editor":
        frame = {"frameId": 1 << 20, "threadId": 1, "memoryReference": "local 0xfffc00 of thread 1", "count": 8}
        asked = [("initialize", {"pathFormat": "uri"}), ("launch", {"core": "a", "sourceDirs": ["b"]}),
                 ("configurationDone", {}), ("threads", {}), ("stackTrace", frame), ("exceptionInfo", frame),
                 ("scopes", frame), *(("variables", {"variablesReference": n, "start": 0}) for n in (1, 3, 4, 5)),
                 ("evaluate", {"expression": "$R0 + 1", **frame}), ("readMemory", frame),
                 ("disassemble", {"memoryReference": "0x10", "instructionOffset": -2, "instructionCount": 4})]
        lines = [json.dumps({"seq": 1, "type": "request", "command": c, "arguments": a}).encode() for c, a in asked]
        return [b"\n".join(lines), b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(line), line) for line in lines[:4])]
    if target == "records":
        return [*(path.read_bytes() for path in FIXTURES.glob("records-*.jsonl")),
                run("triage", STAGED, "--jsonl").stdout.encode()[:4000]]
    if target == "sass":
        return [struct.pack("B", sm) + image.bytes_of(section)[:2048] for image in images for sm in (75, 90, 120)
                for section in image.sections if section.name.startswith(".text")]
    (FOLDER / "plain").write_bytes(next(small_cores()) + bytes(600000))
    run("pack", FOLDER / "plain", "-o", FOLDER / "plain.lz4", "--force")
    return [(FOLDER / "plain.lz4").read_bytes()]


def fuzz(target, seconds):
    corpus = FOLDER / target
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    # Inputs that once found a fault stay among the seeds.
    found = [path.read_bytes() for path in sorted((ROOT / "tests/fuzz/found").glob(f"{target}-*"))]
    for number, seed in enumerate(seeds(target) + found):
        (corpus / str(number)).write_bytes(seed)
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=2000"]
    result = subprocess.run([BUILD / "fuzzer", *length, "-timeout=10", "-malloc_limit_mb=256",
                             f"-artifact_prefix={target}-", corpus], cwd=FOLDER, capture_output=True, text=True,
                            errors="replace", env={**os.environ, "FUZZ_TARGET": target, "FUZZ_SAMPLES": str(FOLDER)})
    lines = result.stderr.splitlines()
    print(f"{target}:", "\n".join(lines[-90:] if result.returncode else [n for n in lines if "DONE" in n]), flush=True)
    return result.returncode == 0


def main(seconds="0", *targets):
    FOLDER.mkdir(exist_ok=True)
    for name, path in {"0": SAMPLES[0], "1": SAMPLES[1], "notes": FIXTURES / "host-notes-1.core"}.items():
        shutil.copyfile(path, FOLDER / f"{name}.core")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda target: fuzz(target, int(seconds)), targets or TARGETS))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return not all(results)


sys.exit(main(*sys.argv[1:]))
