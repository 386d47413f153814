"""Names as template libraries and generators make them, mangled by g++."""
import functools
import subprocess

TYPES = """
template <int... N> struct Shape {};
template <int N> struct C {};
template <class... T> struct tuple {};
template <class T, int N> struct Array {};
template <class T> struct complex {};
struct Half {}; struct float_e4m3_t {}; struct RowMajor {}; struct LoadWithoutCast {}; struct Relu {}; struct Gelu {};
enum class Mode { sum, max };
template <class T> struct MulFunctor {};
template <class T> struct DivFunctor {};
template <class A, class B, class F> struct BinaryFunctor {};
template <int Stages, class Cluster> struct PipelinedLoop {};
template <class Loop, class Tile, class A, class B> struct Collective {};
template <class T> struct Epilogue {};
template <class Problem, class Mainloop, class Epilogue> struct Gemm {};
template <class... T> struct Product {};
template <class Kernel> struct only_on_sm90 {};
template <int M, int N, class... T> struct kernel_traits {};
namespace lib {
template <int Width, class... T> void elementwise() {}
template <class... T> void device_kernel() {}
template <Mode M, class T> void reduce() {}
template <float (*F)(float)> void apply() {}
template <class F> void launch(F f) { auto call = [f](int) {}; elementwise<4, decltype(call)>(); }
}
float sigmoid(float);
"""


@functools.cache
def mangled(call):
    """The name of the last kernel of `lib` that the statements call, in a function named `scale_rows`."""
    code = subprocess.run(["g++", "-std=c++17", "-S", "-o-", "-xc++", "-"], check=True, text=True, capture_output=True,
                          input=f"{TYPES}\nvoid scale_rows() {{ using namespace lib; {call}; }}").stdout
    return [line[:-1] for line in code.splitlines()
            if line.startswith("_ZN3lib") and line.endswith(":") and not line.startswith("_ZN3lib6launch")][-1]


def elementwise(functor, width=4):
    return mangled(f"elementwise<{width}, BinaryFunctor<float, float, {functor}<float>>, Array<char *, 3>>()")
