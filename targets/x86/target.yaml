# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
dump: x86_64-unknown-linux
triples: ["x86_64*", amd64, "i[3-9]86"]
defaultCPU: generic
ambient: [mxcsr, fpcw]
reserved: [rsp, rip, ssp, mxcsr, fpcw, fpsw, cs, ds, es, fs, gs, ss, fs_base, gs_base,
           st0, st1, st2, st3, st4, st5, st6, st7]
frame: [rsp, rbp, rbx, esi] # the base pointer is $esi in 32-bit mode
preserveAll: [no_caller_saved_registers]
systems:
  - {dump: i686-unknown-linux, triples: ["i[3-9]86*"], machines: [i386, core2, haswell, diamondrapids]}
  - dump: x86_64-pc-windows-msvc
    triples: ["*-windows*", "*-win32*", "*-mingw*", "*-cygwin*", "*-uefi*"]
    machines: &machines64 [x86-64, haswell, diamondrapids]
  - {dump: x86_64-unknown-linux, machines: *machines64}

properties:
  - {name: isPosition, opcodes: ["SEH_*", KCFI_CHECK]}
  - {name: maySplitBlock, opcodes: ["CMOV*"]}
  - {name: isFrameAdjustment, opcodes: ["ADJCALLSTACK*"]}
  - {name: isLandingMarker, opcodes: [ENDBR32, ENDBR64]}
  # It has a REX, VEX or EVEX prefix whatever its registers.
  - {name: AlwaysPrefixed, with: [REXW]}
  - {name: AlwaysPrefixed, without: [Legacy]}
  # Its prefix has no room for $r16 to $r31.
  - {name: NoExtendedRegisters, without: [Legacy, EVEX]}
  - {name: NoExtendedRegisters, with: [Legacy, Map38]}
  - {name: NoExtendedRegisters, with: [Legacy, Map3A]}

# LLVM's flag also marks opcodes that need more than a swap, such as CMOV and
# SHLD, so these are listed.
commutes:
  - with: [isCommutable]
    opcodes: ["ADD[0-9]*rr", "ADC[0-9]*rr", "AND[0-9]*rr", "OR[0-9]*rr", "XOR[0-9]*rr", "IMUL[0-9]*rr", "TEST[0-9]*rr",
              "PADD[BWDQ]rr", "PMULL[WD]rr", PANDrr, PORrr, PXORrr,
              "VPADD[BWDQ]rr", "VPMULL[WD]rr", VPANDrr, VPORrr, VPXORrr,
              "VPADD[BWDQ]Yrr", "VPMULL[WD]Yrr", VPANDYrr, VPORYrr, VPXORYrr]

# With these sources swapped, the condition has to change too.
mirrors:
  - opcodes: ["CMOV[136]?rr", "CMOV[136]?rr_ND", "CMOV_*"]
    swap: [1, 2]
    at: 3
    exchanged: [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9], [10, 11], [12, 13], [14, 15]]
  - {opcodes: &integerCompares ["VPCMP[BWDQ]Z*rri", "VPCMPU[BWDQ]Z*rri"], swap: [1, 2], at: 3, exchanged: [[1, 6], [2, 5]], kept: [0, 3, 4, 7]}
  - opcodes: &floatCompares ["VCMP*rri"]
    swap: [1, 2]
    at: 3
    exchanged: [[1, 14], [2, 13], [5, 10], [6, 9], [17, 30], [18, 29], [21, 26], [22, 25]]
    kept: [0, 3, 4, 7, 8, 11, 12, 15, 16, 19, 20, 23, 24, 27, 28, 31]

# The five operands of an address are found by their classes.
roles:
  - {type: 14, as: [cond]}
  - {opcodes: ["CMOV_*"], as: [cond]}
  - {opcodes: *integerCompares, as: [cond]}
  - {opcodes: *floatCompares, as: [cond]}
groups: {address: base scale index disp segment}

files:
  - {name: gpr, classes: [gr8, gr16, gr32, gr64], numbered: [gr8, gr16, gr32, gr64], except: [ah, bh, ch, dh, rip]}
  - {name: vector, classes: &vectors [vr128x, vr256x, vr512], numbered: *vectors}
  - {name: mask, classes: &masks [vk64, vk16pair], numbered: *masks}
  - {name: mmx, classes: [vr64], numbered: [vr64]}

clearsUpperBits: true
keepsUpperBits: [gr8, gr16]
aliases: {native: generic} # which CPU that is, only the machine that ran llc knows
assembler: {source: X86AsmParser.cpp, entrySize: 16}
modeFeatures: [32bit-mode, 64bit-mode]
tripleFeatures:
  - {name: x32, to: "+64bit-mode,+x32,+sse2", when: ["x86_64*x32"]}
  - {name: long, to: "+64bit-mode,+sse2", when: ["x86_64*", "amd64*"]}
  - {name: protected, to: +32bit-mode, when: ["i[3-9]86*"]}
# LLVM's hardware modes, which choose the classes of address registers.
modes:
  - {name: "2", when: [x32]}
  - {name: "1", when: [64bit-mode]}
  - {name: "0", when: [32bit-mode]}
# The class of the last of an address's five operands.
segments: segment_reg

# Values in TSFlags, each with an opcode that must have it.
fields:
  - {name: REXW, shift: 17, bits: 1, value: 1, witness: ADD64rr}
  - {name: Legacy, shift: 29, bits: 2, value: 0, witness: ADD8rr}
  - {name: VEX, shift: 29, bits: 2, value: 1, witness: VADDPSrr}
  - {name: XOP, shift: 29, bits: 2, value: 2, witness: VPPERMrrr}
  - {name: EVEX, shift: 29, bits: 2, value: 3, witness: VADDPSZrr}
  - {name: Prefix66, shift: 11, bits: 2, value: 1, witness: ADDPDrr}
  - {name: Map0F, shift: 13, bits: 4, value: 1, witness: ADDPSrr}
  - {name: Map38, shift: 13, bits: 4, value: 2, witness: PSHUFBrr}
  - {name: Map3A, shift: 13, bits: 4, value: 3, witness: PALIGNRrri}
  - {name: Map4, shift: 13, bits: 4, value: 8, witness: ADD32rr_ND}
  - {name: Map5, shift: 13, bits: 4, value: 9, witness: VADDPHZrr}
  - {name: Map6, shift: 13, bits: 4, value: 10, witness: VRCPPHZr}
  - {name: Imm8, shift: 18, bits: 4, value: 1, witness: ADD8ri}
  - {name: Imm4, shift: 18, bits: 4, value: 3, witness: VPERMIL2PSrr}
  - {name: Imm16, shift: 18, bits: 4, value: 4, witness: ADD16ri}
  - {name: Imm32, shift: 18, bits: 4, value: 6, witness: ADD32ri}
  - {name: Imm32Signed, shift: 18, bits: 4, value: 8, witness: ADD64ri32}

# The first entry that fits counts. Operand type 1 is an immediate, 13 a rounding
# mode and 14 a condition. A field as wide as its operation takes either sign.
immediates:
  - {type: 13, values: "0:3"}
  - {type: 14, values: "0:15"}
  - {opcodes: ["CCMP*", "CTEST*"], at: -2, values: "0:15"}
  - {opcodes: ["CMOV_*"], at: -1, values: "0:17"} # with two conditions that take a pair of branches
  - {opcodes: [ENTER], at: 1, values: "-128:255"}
  - {opcodes: ["FARJMP*", "FARCALL*"], type: 1, at: 1, values: "-32768:65535"}
  - {opcodes: ["BT*", "SH[LR]D*"], with: [Imm8], type: 1, values: "-128:255"}
  - {opcodes: ["*i8", "*i8_*", "*i8Locked"], with: [Imm8], type: 1, values: "-128:127"}
  - {opcodes: ["MOV*ImmSExti8"], values: "-128:127"}
  # llc turns a permute into these, with its negative byte as 32 unsigned bits.
  - {opcodes: ["VSHUFP[SD]*"], type: 1, values: "-128:255 4294967168:4294967295"}
  - {opcodes: ["*MSR*"], type: 1, values: "-2147483648:2147483647"}
  - {with: [Imm4], type: 1, values: "0:15"}
  - {with: [Imm8], type: 1, values: "-128:255"}
  - {with: [Imm16], type: 1, values: "-32768:65535"}
  - {with: [Imm32], type: 1, values: "-2147483648:4294967295"}
  - {with: [Imm32Signed], type: 1, values: "-2147483648:2147483647"}

# Pseudos that have the needs and the last immediates of another opcode.
like:
  - {pattern: 'ADD(.*)_DB', is: OR$1}
  - {pattern: MOV32ri64, is: MOV32ri}
  - {pattern: '(SH[LR]D)ROT(..)ri', is: '$1${2}rri8'}
  - {pattern: 'MULX(..)H(r.)', is: MULX$1$2}

# Features with which llc uses an opcode that its assembler refuses.
alsoWith:
  - {name: x32, opcodes: [CALLpcrel32, LEA32r]}

# LLVM's assembler takes every extension, and knows only which mode an opcode is
# for. So the extensions are listed; an opcode needs each entry that fits it.
needs:
  - {name: 64bit-mode, with: [REXW, Legacy]}
  - {name: 64bit-mode, with: [Map4]}
  - {name: 64bit-mode, with: [REXW], opcodes: ["[A-UW-Z]*64r*", "V*SI64*", "V*64to*", "V*to64*"]}
  - {name: 64bit-mode, opcodes: [MOV32ri64, "ADD64*_DB", SETB_C64r, MOV64ImmSExti8, "REP_*_64",
                                 "TLS_*64", "TLS_*X32"]}
  - {name: 32bit-mode, opcodes: ["PUSH32*", "POP32*", "*[A-Z]8[rm]i8"]}
  # LLVM has dropped the features of 3DNow! and of the Xeon Phi, so no CPU has them.
  - name: discontinued
    opcodes: [FEMMS, "PAVGUSB*", "PF*", "PI2F*", "PMULHRWr*", "PSWAPD*", "VEXP2*", "VRCP28*", "VRSQRT28*", "V4F*", "VP4DP*",
              "VGATHERPF*", "VSCATTERPF*"]

  # Integer extensions
  - {name: cmov|sse|64bit-mode, opcodes: ["CMOV[136]*", "CMOV*_F", "CMOV*_Fp*"]}
  - {name: sahf|32bit-mode, opcodes: [LAHF, SAHF]}
  - {name: cx16, opcodes: ["*CMPXCHG16B*"]}
  - {name: popcnt, opcodes: ["POPCNT*"]}
  - {name: lzcnt, opcodes: ["LZCNT*"]}
  - {name: bmi, opcodes: ["TZCNT*", "ANDN[36]*", "BEXTR[36]*", "BLSI[36]*", "BLSMSK*", "BLSR*"]}
  - {name: bmi2, opcodes: ["BZHI*", "MULX*", "PDEP*", "PEXT[36]*", "RORX*", "SARX*", "SH[LR]X*"]}
  - {name: tbm, opcodes: ["BEXTRI*", "BLC*", "BLSFILL*", "BLSIC*", "T1MSKC*", "TZMSK*"]}
  - {name: adx, opcodes: ["AD[CO]X*"]}
  - {name: movbe, opcodes: ["MOVBE*"]}
  - {name: crc32|sse4.2, opcodes: ["CRC32*"]}
  - {name: cmpccxadd, opcodes: ["CMPCCXADD*"]}
  - {name: raoint, opcodes: ["AADD*", "AAND*", "AOR*", "AXOR*"]}
  - {name: movrs, opcodes: ["MOVRS*", "VMOVRS*", PREFETCHRST2]}
  - {name: ndd, opcodes: ["*_ND", "*_ND_REV"], except: ["CFCMOV*"]}
  - {name: nf, opcodes: ["*_NF", "*_NF_*"]}
  - {name: cf, opcodes: ["CFCMOV*"]}
  - {name: ccmp, opcodes: ["CCMP*", "CTEST*"]}
  - {name: zu, opcodes: ["SETZUCC*", "IMULZU*"]}
  - {name: push2pop2, opcodes: ["PUSH2*", "POP2*"]}
  - {name: ppx, opcodes: ["P*P64r", "P*2P"], except: ["POP64r"]}
  - {name: egpr, opcodes: ["*_EVEX", "*_EVEX_REV", "JMPABS*"]}

  # System extensions
  - {name: prfchw, opcodes: [PREFETCHW]}
  - {name: sse, opcodes: [SFENCE]}
  - {name: sse|prfchw, opcodes: ["PREFETCHT?", PREFETCHNTA]}
  - {name: sse2|64bit-mode, opcodes: [LFENCE, MFENCE]}
  - {name: sse3, opcodes: ["MONITOR[36]*", MWAITrr]}
  - {name: pku, opcodes: ["??PKRUr"]}
  - {name: sgx, opcodes: ["ENCL?"]}
  - {name: shstk, opcodes: ["WRSS*", "WRUSS*", "*SSBSY", SAVEPREVSSP, RSTORSSP]}
  - {name: hreset, opcodes: [HRESET]}
  - {name: pconfig, opcodes: [PCONFIG]}
  - {name: wbnoinvd, opcodes: [WBNOINVD]}
  - {name: invpcid, opcodes: ["INVPCID*"]}
  - {name: rdrnd, opcodes: ["RDRAND*"]}
  - {name: rdseed, opcodes: ["RDSEED*"]}
  - {name: rdpid, opcodes: ["RDPID*"]}
  - {name: rdpru, opcodes: [RDPRU]}
  - {name: fsgsbase, opcodes: ["RD[FG]SBASE*", "WR[FG]SBASE*"]}
  - {name: rtm, opcodes: ["XBEGIN*", XEND, XABORT, XTEST]}
  - {name: xsave, opcodes: ["XSAVE*", "XRSTOR*"]}
  - {name: xsaveopt, opcodes: ["XSAVEOPT*"]}
  - {name: xsavec, opcodes: ["XSAVEC*"]}
  - {name: xsaves, opcodes: ["XSAVES*", "XRSTORS*"]}
  - {name: clflushopt, opcodes: [CLFLUSHOPT]}
  - {name: clwb, opcodes: [CLWB]}
  - {name: clzero, opcodes: ["CLZERO*"]}
  - {name: mwaitx, opcodes: ["MWAITX*", "MONITORX*"]}
  - {name: waitpkg, opcodes: ["UMONITOR*", UMWAIT, TPAUSE]}
  - {name: movdiri, opcodes: ["MOVDIRI*"]}
  - {name: movdir64b, opcodes: ["MOVDIR64B*"]}
  - {name: enqcmd, opcodes: ["ENQCMD*"]}
  - {name: serialize, opcodes: [SERIALIZE]}
  - {name: tsxldtrk, opcodes: ["X*LDTRK"]}
  - {name: ptwrite, opcodes: ["PTWRITE*"]}
  - {name: uintr, opcodes: [CLUI, STUI, TESTUI, UIRET, SENDUIPI]}
  - {name: usermsr, opcodes: ["URDMSR*", "UWRMSR*"]}
  - {name: lwp, opcodes: ["LWP*", "[LS]LWPCB*"]}
  - {name: kl, opcodes: ["AES*KL", "ENCODEKEY*", LOADIWKEY]}
  - {name: widekl, opcodes: ["AES*WIDE*"]}
  - {name: amx-tile, opcodes: ["TILE*", "PTILE*", "*TILECFG*"]}
  - {name: amx-int8, opcodes: ["TDPB[SU]*", "PTDPB[SU]*"]}
  - {name: amx-bf16, opcodes: ["*TDPBF16*"]}
  - {name: amx-fp16, opcodes: ["*TDPFP16*"]}
  - {name: amx-fp8, opcodes: ["*TDP*F8PS*"]}
  - {name: amx-complex, opcodes: ["*TCMM*"]}
  - {name: amx-tf32, opcodes: ["*TMMULTF32*"]}
  - {name: amx-avx512, opcodes: ["*TCVTROW*", "*TILEMOVROW*"]}
  - {name: amx-movrs, opcodes: ["*TILELOADDRS*"]}

  # SSE, and its forms with a VEX prefix
  - {name: mmx, opcodes: ["MMX_*"]}
  - name: sse
    with: [Legacy, Map0F]
    opcodes: ["*[PS]S[rm]*", "*SS2*", "*2SS*", "*MXCSR", "MMX_CVT*", "MOVNTSS"]
    except: ["LSS*"]
  - {name: sse, opcodes: [V_SET0, FsFLD0SS, FsFLD0F128]}
  - name: sse2
    with: [Legacy, Map0F]
    opcodes: ["*[PS]D[rm]*", "*[PS]D2*", "*2[PS]D*", "*DQ*", "MOV*DI*", "MOV*QI*", "MOVNTI*", "MASKMOV*", "PSHUF*"]
    except: ["MMX_P*", "MMX_MASKMOVQ*"]
  - {name: sse2, with: [Legacy, Prefix66], opcodes: ["P*"], except: ["PUSH*", "POP*"]}
  - {name: sse, opcodes: ["MMX_PAVG*", "MMX_P*RWr*", "MMX_PM[AI][XN]*", "MMX_PMOVMSKB*", "MMX_PMULHUW*", "MMX_PSADBW*", "MMX_PSHUFW*",
                          "MMX_MASKMOVQ*", "MMX_MOVNTQ*"]}
  - {name: sse2, opcodes: ["MMX_PADDQ*", "MMX_PSUBQ*", "MMX_PMULUDQ*", V_SETALLONES, FsFLD0SD, FsFLD0SH]}
  - {name: sse3, opcodes: ["ADDSUBP*", "HADDP*", "HSUBP*", "LDDQU*", "MOVDDUP*", "MOVS[HL]DUP*", "ISTT_*"]}
  - name: ssse3
    opcodes: ["PABS*", "PALIGNR*", "PHADD*", "PHSUB*", "PMADDUBSW*", "PMULHRSW*", "PSHUFB*", "PSIGN*", "MMX_PALIGNR*"]
  - {name: ssse3, with: [Map38], opcodes: ["MMX_*"]}
  - name: sse4.1
    with: [Legacy, Map38]
    opcodes: ["*BLEND*", "MOVNTDQA*", "PACK*", "PCMP*", "PHMIN*", "PM[AI][XN]*", "PMOV*", "PMUL[DL]*", "PTEST*"]
  - {name: sse4.1, with: [Legacy, Map3A], except: ["*PALIGNR*", "AES*", "SHA*", "PCLMUL*", "GF2P8*", HRESET]}
  - {name: sse4.2, opcodes: ["PCMP[EI]STR*", "PCMPGTQ*"]}
  - {name: sse4a, opcodes: ["EXTRQ*", "INSERTQ*", "MOVNTS[SD]"]}
  - {name: aes, opcodes: ["AES*", "VAES*"], except: ["*KL*"]}
  - {name: vaes, opcodes: ["VAES*[YZ]*"], except: ["VAESKEY*"]}
  - {name: pclmul, opcodes: ["*PCLMUL*"]}
  - {name: vpclmulqdq, opcodes: ["VPCLMULQDQ[YZ]*"]}
  - {name: sha, opcodes: ["SHA1*", "SHA256*"]}
  - {name: sha512, opcodes: ["VSHA512*"]}
  - {name: sm3, opcodes: ["VSM3*"]}
  - {name: sm4, opcodes: ["VSM4*"]}
  - {name: gfni, opcodes: ["*GF2P8*"]}
  - {name: xop, with: [XOP], opcodes: ["V*"]}
  - {name: xop, opcodes: ["VPERMIL2*"]}
  - {name: avx, with: [VEX], opcodes: ["V*"]}
  - {name: avx, opcodes: [AVX_SET0, AVX1_SETALLONES]}
  - name: avx2
    with: [VEX]
    opcodes: ["VP*Y*", "VPBROADCAST*", "VPBLENDD*", "VPMASKMOV*", "VPS[LR][LA]V*", "V*GATHER*", "V*I128*",
              "VBROADCASTS[SD]*rr", "VMOVNTDQAY*", "VMPSADBWY*"]
    except: ["VPERMIL*", "VPTEST*", "VPCLMUL*"]
  - {name: avx2, opcodes: [AVX2_SETALLONES]}
  - {name: fma, with: [VEX], opcodes: ["VF*132*", "VF*213*", "VF*231*"]}
  - {name: fma4, opcodes: ["VF*[PS][SD]4*"]}
  - {name: f16c, with: [VEX], opcodes: ["VCVTPH2PS*", "VCVTPS2PH*"]}
  - {name: avxvnni, with: [VEX], opcodes: ["VPDPBUSD*", "VPDPWSSD*"]}
  - {name: avxvnniint8, with: [VEX], opcodes: ["VPDPBS[SU]D*", "VPDPBUUD*"]}
  - {name: avxvnniint16, with: [VEX], opcodes: ["VPDPWU[SU]D*", "VPDPWSUD*"]}
  - {name: avxifma, with: [VEX], opcodes: ["VPMADD52*"]}
  - {name: avxneconvert, with: [VEX], opcodes: ["VBCSTNE*", "VCVTNE*"]}

  # AVX-512
  - {name: avx512f, with: [EVEX], opcodes: ["V*"]}
  - {name: avx512f, opcodes: ["AVX512_*", "K[A-Z]*", "*_NOVLX"], except: [KCFI_CHECK]}
  - {name: avx512vl, with: [EVEX], opcodes: ["V*Z128*", "V*Z256*"], except: ["VMOV[HL]P[SD]Z128*"]}
  - name: avx512bw
    with: [EVEX]
    opcodes: ["VP*[BW]Z*", "VP*[BW]rZ*", "VPMOV[BW]2M*", "VPACK*", "VPALIGNR*", "VPMADDWD*", "VPS[LR]LDQ*", "VPUNPCK?WD*",
              "VDBPSADBW*", "VMOVDQU8*", "VMOVDQU16*"]
    except: ["VPMOV*[DQ][BW]Z*"]
  - {name: avx512bw, opcodes: ["K*[DQ]k*", "K*[DQ][mr]k*", "KSET?[DQ]"], except: ["K*ANDk*"]}
  - name: avx512dq
    with: [EVEX]
    opcodes: ["VAND*", "VOR*", "VXOR*", "V*32[xX]2*", "V*32[xX]8*", "VBROADCAST?64[xX]2*", "VEXTRACT?64[xX]2*", "VINSERT?64[xX]2*",
              "VCVT*P[SD]2*QQZ*", "VCVT*QQ2P[SD]*", "VFPCLASS[PS][SD]*", "VRANGE*", "VREDUCE[PS][SD]*", "VPMULLQ*",
              "VPMOV[DQ]2M*", "VPMOVM2[DQ]*", "VPEXTR[DQ]*", "VPINSR[DQ]*"]
  - {name: avx512dq, opcodes: ["K*Bk*", "K*B[mr]k*", "KADDW*", "KTESTW*"]}
  - {name: avx512cd, opcodes: ["VPCONFLICT*", "VPLZCNT*", "VPBROADCASTM*"]}
  - {name: avx512ifma, with: [EVEX], opcodes: ["VPMADD52*"]}
  - {name: avx512vbmi, opcodes: ["VPERMB*", "VPERM[IT]2B*", "VPMULTISHIFT*"]}
  - {name: avx512vbmi2, opcodes: ["VPCOMPRESS[BW]*", "VPEXPAND[BW]*", "VPSH[LR]D*Z*"]}
  - {name: avx512vnni, with: [EVEX], opcodes: ["VPDPBUSD*", "VPDPWSSD*"]}
  - {name: avx512bitalg, opcodes: ["VPOPCNT[BW]*", "VPSHUFBITQMB*"]}
  - {name: avx512vpopcntdq, opcodes: ["VPOPCNT[DQ]*"]}
  - {name: avx512vp2intersect, opcodes: ["VP2INTERSECT*"]}
  - {name: avx512bf16, with: [EVEX], opcodes: ["VCVTNE*PS2BF16*", "VDPBF16PS*"]}
  - {name: avx512fp16, with: [Map5], opcodes: ["V*"]}
  - {name: avx512fp16, with: [Map6], opcodes: ["V*"]}
  - {name: avx512fp16, with: [EVEX, Map3A], opcodes: ["V*[PS]HZ*"], except: ["VCVTPS2PH*"]}
  - name: avx10.2
    with: [EVEX]
    opcodes: ["V*BF16*", "V*F8*", "VMINMAX*", "V*COMX*", "V*IBS*", "V*IUBS*", "VCVTT*QSZ*", "VCVTT*2*SI*S[rm]*", "VCVT2PS2PHX*",
              "VDPPHPS*", "VMPSADBW*", "VPDPB[SU][SU]D*", "VPDPW[SU][SU]D*", "VSM4*", "VMOVRS*", "VMOVZP[DW]ILo*"]
    except: ["VCVTNE*PS2BF16*", "VDPBF16PS*", "VPDPBUSD*", "VPDPWSSD*"]
