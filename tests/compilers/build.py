"""Compiles the kernels of kernels/ without a GPU: build.py COMPILER FOLDER. It runs in the compilers' own Python."""
import ctypes
import importlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

KERNELS = Path(__file__).resolve().parent / "kernels"
PREFIX = Path(sys.prefix)
CUDA_HEADERS = PREFIX / "targets/x86_64-linux/include"
KOKKOS_HEADERS = PREFIX.parent / "kokkos/usr/include/trilinos"
OPENMP_RUNTIME = PREFIX.parent / "libomp/usr/lib/llvm-19/lib/libomptarget-nvptx-sm_90.bc"
LEVELS = {"bare": [], "lines": ["-lineinfo"], "debug": ["-G"]}


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def assemble(ptx, path, level):
    path.with_suffix(".ptx").write_text(ptx)
    flags = ["-g"] if level == "debug" else LEVELS[level]
    run(PREFIX / "bin/ptxas", "-arch=sm_90", *flags, path.with_suffix(".ptx"), "-o", path)


def nvrtc(source, name, *options):
    library = ctypes.CDLL(str(PREFIX / "lib/libnvrtc.so.12"))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    library.nvrtcCreateProgram(ctypes.byref(program), source.encode(), str(name).encode(), 0, None, None)
    words = [option.encode() for option in ("-arch=sm_90", "-std=c++17", *options)]
    status = library.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
    what = "ProgramLog" if status else "CUBIN"
    getattr(library, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
    result = ctypes.create_string_buffer(size.value)
    getattr(library, f"nvrtcGet{what}")(program, result)
    assert status == 0, result.value.decode()
    return result.raw


def package(name):
    return Path(importlib.util.find_spec(name).origin).parent


def build_numba(folder):
    os.environ["CUDA_HOME"] = str(PREFIX)
    from numba import cuda, types
    cuda.dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
    kernels = importlib.import_module("in_numba")
    out, ids = types.float32[::1], types.int64[::1]

    def array(rank, order, element=types.float32):
        return types.Array(element, rank, order)

    signatures = {f"line-{order}": (array(1, order, types.int16), ids) for order in "CA"}
    for order in "CFA":
        signatures.update({f"{name}-{order}": (out, array(2, order), ids)
                           for name in ("gather", "last_row", "last_column", "stencil", "by_row", "total")})
        signatures[f"histogram-{order}"] = (array(2, order, types.int32), types.int32[::1])
        signatures[f"column-{order}"] = (out, types.float32, array(2, order), types.int32, ids)
        signatures[f"cube-{order}"] = (types.float64[::1], array(3, order, types.float64), types.int32[::1])
        signatures[f"five-{order}"] = (out, types.boolean, array(5, order), ids)
    signatures["mixed-C"] = (types.UniTuple(types.int64, 2), types.complex64, types.Tuple((ids, out)), out)
    signatures["nested-C"] = signatures["gather-C"]
    builds = [(name, "lines") for name in signatures] + [("gather-C", "bare"), ("gather-C", "debug")]
    for name, level in builds:
        ptx, _ = cuda.compile_ptx(getattr(kernels, name.split("-")[0]), types.void(*signatures[name]), cc=(9, 0),
                                  lineinfo=level == "lines", debug=level == "debug", opt=level != "debug")
        assemble(ptx, folder / f"{name}-{level}.cubin", level)


def build_warp(folder):
    import warp
    from warp._src.context import ModuleBuilder
    warp.config.kernel_cache_dir = str(folder / "cache")
    warp.config.enable_backward = False
    module = importlib.import_module("in_warp").gather.module
    for level, flags in LEVELS.items():
        module.options.update(mode="debug" if level == "debug" else "release", lineinfo=level != "bare")
        source = ModuleBuilder(module, module.resolve_options(warp.config)).codegen("cuda")
        (folder / f"{level}.cu").write_text(source)
        (folder / f"{level}.cubin").write_bytes(
            nvrtc(source, folder / f"{level}.cu", f"-I{package('warp') / 'native'}", f"-I{CUDA_HEADERS}",
                  "-D_DEBUG" if level == "debug" else "-DNDEBUG", "-default-device", "--restrict", *flags))


def build_triton(folder):
    os.environ.update(TRITON_CACHE_DIR=str(folder / "cache"), TRITON_PTXAS_PATH=str(PREFIX / "bin/ptxas"))
    import triton
    from triton.backends.compiler import GPUTarget
    source = triton.compiler.ASTSource(importlib.import_module("in_triton").gather,
                                       {"out": "*fp32", "table": "*fp32", "ids": "*i64", "BLOCK": "constexpr"},
                                       {"BLOCK": 32})
    compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"num_warps": 1})
    (folder / "lines.cubin").write_bytes(compiled.asm["cubin"])


def build_cupy(folder):
    """The source has the kind of name that CuPy gives it."""
    source = folder / f"{'5e' * 20}.cubin.cu"
    source.write_text((KERNELS / "in_cupy.cu").read_text())
    for level, flags in LEVELS.items():
        (folder / f"{level}.cubin").write_bytes(
            nvrtc(source.read_text(), source, f"-I{package('cupy') / '_core/include'}", f"-I{CUDA_HEADERS}", *flags))


def build_kokkos(folder):
    """Debian's Kokkos is configured for the CPU, so these headers take the place of its own."""
    headers = {"config": "#define KOKKOS_VERSION 30401\n" + "".join(
                   f"#define KOKKOS_{option}\n" for option in ("ENABLE_SERIAL", "ENABLE_CUDA", "ENABLE_CUDA_LAMBDA",
                                                               "ENABLE_CXX14", "ARCH_AMPERE", "ARCH_AMPERE80")),
               "Config_SetupBackend": "#include <setup/Kokkos_Setup_Cuda.hpp>\n",
               "Config_FwdBackend": "#include <fwd/Kokkos_Fwd_SERIAL.hpp>\n#include <fwd/Kokkos_Fwd_CUDA.hpp>\n",
               "Config_DeclareBackend": "#include <decl/Kokkos_Declare_SERIAL.hpp>\n"
                                        "#include <decl/Kokkos_Declare_CUDA.hpp>\n"}
    for name, text in headers.items():
        (folder / f"KokkosCore_{name}.h{'' if name == 'config' else 'pp'}").write_text(text)
    for level in ("lines", "debug"):
        run(PREFIX / "bin/nvcc", "-ccbin", "/usr/bin/g++", "-cubin", "-arch=sm_90", "-std=c++14", "--extended-lambda",
            "-w", "-DNDEBUG", "-DKOKKOS_CUDA_HALF_HPP_", f"-I{folder}", f"-I{KOKKOS_HEADERS}", *LEVELS[level],
            KERNELS / "in_kokkos.cu", "-o", folder / f"{level}.cubin")


def build_openmp(folder):
    """Two copies of one source have two inodes."""
    for name in ("first", "second"):
        source = folder / name / "in_openmp.cpp"
        source.parent.mkdir(exist_ok=True)
        source.write_text((KERNELS / source.name).read_text())
        run("clang++-19", "-O2", "-gline-tables-only", "-fopenmp", "--offload-arch=sm_90", "--offload-device-only",
            "-S", "-nogpulib", "--cuda-feature=+ptx80", "-w", "-Xclang", "-mlink-builtin-bitcode-postopt",
            "-Xclang", "-mlink-builtin-bitcode", "-Xclang", OPENMP_RUNTIME, source, "-o", source.with_suffix(".s"))
        assemble(source.with_suffix(".s").read_text(), folder / f"{name}.cubin", "lines")


if __name__ == "__main__":
    sys.path.insert(0, str(KERNELS))
    globals()["build_" + sys.argv[1]](Path(sys.argv[2]))
