// Recurses down a list of twelve nodes, and then follows its null end.
#include "sample.h"

struct Node {
    const Node *next;
    int weight;
};

__device__ __forceinline__ int weight_of(const Node *node)
{
    return node->weight;
}

__device__ __noinline__ long total(const Node *node, int depth)
{
    long tag = 0x100000000L * depth + 7;
    short path[2] = {short(depth), short(-depth)};
    int weight = weight_of(node);
    long rest = total(node->next, depth + 1);
    return (rest ^ tag) * weight + path[weight & 1] + (node->next != nullptr);
}

__global__ void sum_list(long *out, const Node *head)
{
    long sum = total(head, 0);
    *out = sum + head->weight;
}

int main()
{
    const int count = 12;
    Node *nodes = device_zeros<Node>(count);
    for (int i = 0; i < count; i++) {
        Node node = {i + 1 < count ? nodes + i + 1 : nullptr, 100 + i};
        check(cudaMemcpy(nodes + i, &node, sizeof node, cudaMemcpyHostToDevice), "cudaMemcpy");
    }
    check(cudaDeviceSetLimit(cudaLimitStackSize, 4096), "cudaDeviceSetLimit");
    sum_list<<<1, 1>>>(device_zeros<long>(1), nodes);
    return wait_for_kernel();
}
