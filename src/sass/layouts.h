// Where opcodes keep their sources, modifiers and addresses. opcodes.c says which opcode has which.
#ifndef SASS_LAYOUTS_H
#define SASS_LAYOUTS_H

#include "sass/encoding.h"

extern const struct layout layouts_mov[], layouts_umov[], layouts_hfma2[], layouts_r2ur[], layouts_s2r[],
    layouts_cs2r[], layouts_sel[], layouts_usel[], layouts_iadd3[], layouts_uiadd3_64[], layouts_iadd[],
    layouts_viadd[], layouts_imad[], layouts_imad_wide[], layouts_imad_high[], layouts_lea[], layouts_imnmx[],
    layouts_vimnmx[], layouts_vimnmx3[], layouts_viaddmnmx[], layouts_iabs[], layouts_lop3[], layouts_shf[],
    layouts_prmt[], layouts_sgxt[], layouts_bmsk[], layouts_popc[], layouts_flo[], layouts_brev[],
    layouts_isetp[], layouts_plop3[], layouts_p2r[], layouts_r2p[], layouts_vote[], layouts_shfl[],
    layouts_match[], layouts_redux[], layouts_warpsync[], layouts_bar[], layouts_syncs[],
    layouts_syncs_exchange[], layouts_utcatomsws[], layouts_fsetp[], layouts_dsetp[], layouts_fsel[],
    layouts_fmnmx[], layouts_fadd[], layouts_fmul[], layouts_ufadd[], layouts_bra[], layouts_exit[],
    layouts_nanosleep[], layouts_ffma[], layouts_dadd[], layouts_dmul[], layouts_dfma[], layouts_i2f[],
    layouts_i2f_wide[], layouts_mufu[], layouts_f2i[], layouts_f2i_wide[], layouts_load[],
    layouts_load_constant[], layouts_store[], layouts_store_generic[], layouts_ldsm[], layouts_stsm[],
    layouts_ldgsts[], layouts_atomic[], layouts_reduction[], layouts_atomic_shared[], layouts_atomic_float[],
    layouts_compare_and_swap[], layouts_ublkcp[], layouts_utmaldg[], layouts_utmastg[], layouts_utmapf[],
    layouts_ldgmc[];

extern const struct addressing addressing_ld, addressing_ldg, addressing_st, addressing_stg,
    addressing_ldg_256, addressing_stg_256, addressing_atom, addressing_atomg, addressing_red,
    addressing_atom_float, addressing_atomg_float, addressing_red_float, addressing_ldgsts, addressing_local,
    addressing_shared, addressing_atoms, addressing_matrix, addressing_ldc, addressing_uldc_indexed,
    addressing_ldcu, addressing_ldgmc, addressing_ldgmc_float, addressing_mbarrier, addressing_remote,
    addressing_bulk, addressing_bulk_prefetch, addressing_tensor_map, addressing_tensor_load,
    addressing_tensor_store, addressing_uldc_unknown;

#endif
