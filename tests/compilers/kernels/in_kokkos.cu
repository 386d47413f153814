#include <Kokkos_Core.hpp>

using Ids = Kokkos::View<int *>;

void relax(Kokkos::View<double *> out, Kokkos::View<double **> table, Ids ids)
{
    Kokkos::parallel_for(32, KOKKOS_LAMBDA(int i) { out(i) = table(ids(i), 3); });
    Kokkos::parallel_for(32, KOKKOS_LAMBDA(int i) { out(i) = table(3, ids(i)); });
}

struct Cube {
    Kokkos::View<float ***, Kokkos::LayoutRight> field;
    int k;
    Ids ids;
    KOKKOS_FUNCTION void operator()(int i) const { field(2, ids(i), k) = 1; }
};

// Too large to be a parameter.
struct Large {
    Kokkos::View<float *> values;
    Ids ids;
    float weights[256];
    KOKKOS_FUNCTION void operator()(int i) const { values(ids(i)) = weights[7]; }
};

struct Shapes {
    Kokkos::View<float *[3]> points;
    Kokkos::View<float **, Kokkos::LayoutStride> slice;
    Ids ids;
    KOKKOS_FUNCTION void operator()(int i) const { points(i, 2) = slice(1, ids(i)); }
};

struct Check {
    Ids ids;
    KOKKOS_FUNCTION void operator()(int i) const
    {
        if (ids(i) > 100)
            Kokkos::abort("id too large");
    }
};

struct Four {
    Kokkos::View<double ****> field;
    Ids ids;
    KOKKOS_FUNCTION void operator()(int i) const { field(1, 2, ids(i), 3) = 1; }
};

struct Explain {
    Ids ids;
    KOKKOS_FUNCTION void operator()(int i) const
    {
        char message[] = "bad id in row ?";
        message[14] = '0' + i % 10;
        if (ids(i) > 100)
            Kokkos::abort(message);
    }
};

void launch(Four four, Explain explain, Cube cube, Large large, Shapes shapes, Check check)
{
    Kokkos::parallel_for(32, four);
    Kokkos::parallel_for(32, explain);
    Kokkos::parallel_for(32, cube);
    Kokkos::parallel_for(32, large);
    Kokkos::parallel_for(32, shapes);
    Kokkos::parallel_for(32, check);
}
