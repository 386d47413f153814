// A warp-specialized GEMM for Hopper, which is all CUTLASS's own code.
#include <cutlass/cutlass.h>

#include <cutlass/device_kernel.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

using namespace cutlass;
using TileSize = cute::Shape<cute::_128, cute::_128, cute::_64>;
using ClusterSize = cute::Shape<cute::_2, cute::_1, cute::_1>;
using Epilogue = epilogue::collective::CollectiveBuilder<
    arch::Sm90, arch::OpClassTensorOp, TileSize, ClusterSize, epilogue::collective::EpilogueTileAuto, float, float, half_t,
    layout::RowMajor, 8, half_t, layout::RowMajor, 8, epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using Mainloop = gemm::collective::CollectiveBuilder<
    arch::Sm90, arch::OpClassTensorOp, half_t, layout::RowMajor, 8, half_t, layout::ColumnMajor, 8, float, TileSize, ClusterSize,
    gemm::collective::StageCount<4>, gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;

void *kernel()
{
    return (void *)device_kernel<gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, Mainloop, Epilogue>>;
}
