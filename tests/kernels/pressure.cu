// Built with few registers, so that variables spill. Also arrays long enough to be cut, and awkward layouts.
#include <cuda_fp16.h>

struct Root {
    int id;
    __device__ virtual int get() { return id; }
};
struct Left : virtual Root {
    int left;
};
struct Right : virtual Root {
    int right;
};
struct Diamond : Left, Right {
    int own;
};
struct Item {
    short tag;
    char code[3];
    float *data;
    bool valid;
};
enum Wide : long { BIG = 1L << 40, NEGATIVE = -5 };
enum Mask : unsigned { TOP = 0x80000000u, ONE = 1 };
struct Packed {
    long long large : 33;
    signed char small : 4;
    unsigned : 5;
    int middle : 17;
    Wide wide : 50;
};

__device__ __noinline__ void keep(const void *pointer) { *(volatile char *)pointer; }

__device__ __noinline__ long crowded(int *cells, int count, Item item, half2 halves, char4 bytes, Wide wide, Mask mask, bool flag)
{
    int square[16][16];
    char text[300], names[3][8];
    Item items[12];
    Packed packed;
    Diamond diamond;
    unsigned __int128 huge = count;
    int(&row)[16] = square[1];
    int &&temporary = count + 1;
    auto add = [=](int x) { return x + count + *cells; };
    short narrow = bytes.x;
    keep(square), keep(text), keep(names), keep(items), keep(&packed), keep(&diamond), keep(&huge);
    long a = cells[0], b = cells[1], c = cells[2], d = cells[3], e = cells[4], f = cells[5], g = cells[6];
    keep(cells);
    return a + b + c + d + e + f + g + row[0] + temporary + add(2) + int(halves.x) + narrow + item.tag + wide + mask + flag;
}

__global__ void launch(int *cells, int count, Item item, half2 halves, Wide wide, Mask mask)
{
    cells[0] = crowded(cells, count, item, halves, make_char4(1, 2, 3, count), wide, mask, count & 1);
}
