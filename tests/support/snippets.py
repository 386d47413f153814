"""Cores around a few chosen instructions, which need no compiler. The encodings are nvcc's, for sm_90."""
import struct

from . import model
from .command import STAGED
from .cubin import Cubin
from .raw import RawCore, section_type, sections_of

NOP = 0x7918
EXIT = 0x3800000_000000000000794D
CALL = 0x3C00000_0000002400307944  # CALL.REL.NOINC
TRAP = 0x300000_000000040000795C  # BPT.TRAP 0x1
UNKNOWN = 0x79FF
LOAD = 0xC1E1900_0000000404087981  # LDG.E R8, desc[UR4][R4.64]
LOAD_OVER_ADDRESS = 0xC1E1900_0000000404047981  # LDG.E R4, desc[UR4][R4.64]
LOAD_128 = 0xC1E1D00_0000200404107981  # LDG.E.128 R16, desc[UR4][R4.64+0x20]
LOAD_VOLATILE = 0xC1F5900_0000000404007981  # LDG.E.STRONG.SYS R0, desc[UR4][R4.64]
LOAD_GENERIC = 0xC101900_0000000404087980  # LD.E R8, desc[UR4][R4.64]
LOAD_CONSTANT = 0x800_00C00000040F7B82  # LDC R15, c[0x3][R4]
STORE = 0xC101904_0000001804007986  # STG.E desc[UR4][R4.64], R24
STORE_SHARED = 0x800_0000000C04007388  # STS [R4], R12
STORE_LOCAL = 0x100800_0000001D04007387  # STL [R4], R29
SPILL = 0x100A00_0000080401007387  # STL.64 [R1+0x8], R4
REFILL = 0x100A00_0000080001047983  # LDL.64 R4, [R1+0x8]
ATOMIC_GENERIC = 0x81EE1C6_FFFFF41104FF798A  # ATOM.E.ADD.STRONG.GPU PT, RZ, desc[UR6][R4.64+-0xc], R17
COPY = 0xB901C48_01000000040F7FAE  # LDGSTS.E.BYPASS.128 [R15+0x1000], desc[UR8][R4.64]
BULK_COPY = 0x8000207_00000004080073BA  # UBLKCP.S.G [UR4], [UR8], UR7
GROUP_MMA = 0xC0008FF_00200000041879F0  # HGMMA.64x16x16.F32 R24, gdesc[UR4], RZ, !UPT, gsb0
CLUSTER_WAIT = 0x8000000_0000000000007DC7  # UCGABAR_WAIT
MBARRIER_WAIT = 0x8000145_00000004FF0075A7  # SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR5], R4
BARRIER = 0x10000_0000000000007B1D  # BAR.SYNC.DEFER_BLOCKING 0x0
WARP_SYNC = 0x3800000_0000000000007941  # BSYNC B0
SET_P0 = 0x3F05270_000000FF0F00720C  # ISETP.NE.AND P0, PT, R15, RZ, PT
ADD_FLOATS = 0x0000000205107221  # FADD R16, R5, R2
ARGUMENTS = 0x7F3000000000, 0x7F3000200000


def move_to(register):
    return 0xF00_0000000100007802 | register << 16


def if_p0(instruction):
    return instruction & ~0xF000


def branch(instructions_on):
    """Counted from the instruction after it."""
    words = instructions_on * 4
    return 0x3800000_0000000000007947 | (words & 0xFF) << 16 | (words >> 8 & (1 << 48) - 1) << 34


def image_of(core):
    return Cubin(sections_of(core, section_type("image"))[0])


class Snippet:
    """The kernel of a sample, with other code at its start."""

    def __init__(self, *code, sample="misaligned-bare", name=None):
        self.image = image_of(STAGED / f"{sample}.core")
        if name:
            self.image.rename(next(f for f in self.image.functions if f.is_kernel), name)
        self.entry = next(f.value for f in self.image.functions if f.is_kernel)
        at = next(s.offset for s in self.image.sections if s.address == self.entry)
        self.image.data[at:at + 16 * len(code)] = b"".join(word.to_bytes(16, "little") for word in code)
        self.block = model.Block((0, 0, 0), [], shared_size=0x800)
        self.grid = model.Grid(self.image, self.entry, [self.block], block_dim=(256, 1, 1),
                               parameters=struct.pack("<QQi", *ARGUMENTS, 12))
        self.device = model.Device([self.grid])
        self.core = model.Core([self.device])

    def pc(self, instruction):
        return self.entry + 16 * instruction

    def mark_spills(self, *instructions):
        """As the compiler does for its own stores to the stack, and their loads."""
        info = next(section for section in self.image.sections if section.name.startswith(".nv.info."))
        marks = b"".join(struct.pack("<II", 1, 16 * instruction) for instruction in instructions)
        self.image.replace(info, self.image.bytes_of(info) + struct.pack("<BBH", 4, 0x55, len(marks)) + marks)

    def add_warp(self, stop, **lane_fields):
        self.block.warps.append(model.warp_at(self.pc(stop), len(self.block.warps), **lane_fields))
        return self.block.warps[-1]

    def add_fault(self, address_of, code=14, stop=1, error=0):
        """A warp whose lanes have address_of(lane) in R4:R5."""
        warp = self.add_warp(stop, exception=code)
        warp.error_pc = None if error is None else self.pc(error)
        for lane in warp.lanes:
            lane.registers[1] = model.STACK_TOP
            lane.registers[4:6] = struct.unpack("<2I", struct.pack("<Q", address_of(lane.id) % 2**64))
        return warp

    def save(self, folder, **how):
        return RawCore(self.core, **how).save(folder / "snippet.core")
