// Integer arithmetic of the kinds that go into addresses. tests/peers/test_interpreter.py has the same in Python.
#include <cstdint>

extern "C" __global__ void arithmetic(int64_t *results, const int64_t *inputs, int64_t wide, int narrow)
{
    int64_t x = inputs[2 * threadIdx.x], y = inputs[2 * threadIdx.x + 1], *out = results + 64 * threadIdx.x;
    int a = x, b = y;
    unsigned u = a, v = b;
    *out++ = x + y - wide;
    *out++ = x * y + wide;
    *out++ = x / y;
    *out++ = (uint64_t)x % (uint64_t)y;
    *out++ = x / 1000;
    *out++ = __umul64hi(x, y);
    *out++ = x - 8 * y;
    *out++ = x + 4 * (int64_t)b;
    *out++ = x - 16 * (int64_t)b;
    *out++ = (int64_t)a * b;
    *out++ = (uint64_t)x << (v & 63);
    *out++ = x >> (v & 63);
    *out++ = min(x, y);
    *out++ = x < y ? wide : x >= wide;
    *out++ = a / b;
    *out++ = u % v;
    *out++ = a / 7 + a % 32;
    *out++ = __umulhi(u, v) + u;
    *out++ = max(a, b) - min(u, v);
    *out++ = max((int)(u + v), narrow);
    *out++ = abs(a);
    *out++ = (int8_t)a + (int16_t)b + (uint8_t)(a >> 8);
    *out++ = __popc(u) + 64 * __clz(v) + 4096 * __ffs(a);
    *out++ = __brev(u) ^ (~u & v);
    *out++ = __byte_perm(u, v, 0x6143);
    *out++ = __funnelshift_l(u, v, narrow);
    *out++ = (a > 0 && b > 0) != (u > v);
    *out++ = __shfl_xor_sync(~0u, a, 5) ^ __shfl_up_sync(~0u, b, 3, 8) ^ __shfl_sync(~0u, a, 9);
    *out++ = __ballot_sync(~0u, a < b);
    *out++ = (int)((u & 0xffff) * 0.75f);
    *out++ = wide * narrow - wide / 24 + ((uint64_t)wide >> narrow % 64);
    *out++ = (unsigned)wide / narrow + (wide > narrow);
    unsigned sum = 0;
    for (unsigned i = u & 15; i < 40; i += 1 + (v & 3))
        sum += i & 1 ? inputs[i] : -i;
    *out++ = sum;
    __syncwarp();
    *out++ = __reduce_add_sync(~0u, sum);
}
