"""Snippets that look something up in a table, for the tests of how an address is derived."""
import struct

from support import snippets as s
from support.command import first_fault
from support.snippets import Snippet

GET_TABLE = 0xA00_00008400_FF047B82  # LDC.64 R4, c[0x0][0x210]
GET_INDICES = 0xA00_00008600_FF027B82  # LDC.64 R2, c[0x0][0x218]
LOAD_INDEX = 0xC1E1900_00000004_02067981  # LDG.E R6, desc[UR4][R2.64]
LOAD_TABLE = 0xC1E1B00_00000004_02047981  # LDG.E.64 R4, desc[UR4][R2.64]
ADD_INDEX = 0x78E0204_00000004_06047825  # IMAD.WIDE R4, R6, 0x4, R4
ADD_UNSIGNED_INDEX = 0x78E0004_00000004_06047825  # IMAD.WIDE.U32 R4, R6, 0x4, R4
SCALE_INDEX = 0x78E02FF_00010000_06067824  # IMAD R6, R6, 0x10000, RZ
STEP = 0x7FFE0FF_00000040_04047810  # IADD3 R4, R4, 0x40, RZ
STEP_INDEX = 0x7FFE0FF_00000001_06067810  # IADD3 R6, R6, 0x1, RZ
FIVE_ROUNDS = 0xF00_00000005_000F7802  # MOV R15, 0x5
COUNT_DOWN = 0x7FFE0FF_FFFFFFFF_0F0F7810  # IADD3 R15, R15, -0x1, RZ
TEST_INDEX = 0x3F05270_000000FF_0600720C  # ISETP.NE.AND P0, PT, R6, RZ, PT
LEAVE_LOOP = 0x3C00000_00000000_00040944  # @P0 CALL.REL.NOINC over the next instruction
GET_THREAD = 0x2100_00000000_00067919  # S2R R6, SR_TID.X
TEST_R8 = 0x3F25270_000000FF_0800720C  # ISETP.NE.AND P1, PT, R8, RZ, PT
RETURN = 0x3C3FFFF_FFFFFFFC_14747950  # RET.REL.NODEC R20
FORGET_ADDRESS = s.move_to(4), s.move_to(5)
FORGOTTEN = 1 << 32 | 1
TABLE, INDICES = s.ARGUMENTS
START = GET_TABLE, GET_INDICES, LOAD_INDEX


def words_of(pointer):
    return struct.unpack("<2I", struct.pack("<Q", pointer))


def looking_up(*code, after=(), address, index=0, sample="misaligned-bare"):
    """The code, then a load from R4:R5 that faults, then `after`. In the end R4:R5 and R6 hold these."""
    snippet = Snippet(*code, s.LOAD, *after, s.NOP, sample=sample)
    for lane in snippet.add_fault(lambda _: address, error=len(code), stop=len(code) + 1 + len(after)).lanes:
        lane.registers[2:4] = words_of(INDICES)
        lane.registers[6] = index % 2**32
    return snippet


def access_of(snippet, folder):
    return first_fault(snippet.save(folder))["access"]


def verdict(snippet, folder):
    access = access_of(snippet, folder)
    return access["confidence"], access["lanes"][0]["address"]


def call(instructions_on):
    return s.CALL & ~0x3FFFF_FFFFFFFF_FFFF0000 | s.branch(instructions_on) & 0x3FFFF_FFFFFFFF_FFFF0000


def with_callee(*kernel, callee):
    """The callee follows the kernel's code, under its symbol."""
    code = [call(len(kernel) - i) if one == s.CALL else one for i, one in enumerate(kernel)]
    snippet = Snippet(*code, s.EXIT, *callee, RETURN)
    snippet.image.replace(snippet.image.by_name[".debug_frame"], b"")  # it describes the sample's own code
    return snippet
