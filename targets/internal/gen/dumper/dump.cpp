// Prints what LLVM's libraries know about one target, as JSON, for the Go
// program in the folder above. It interprets nothing.
//
// Usage: dump TRIPLE
//        dump TRIPLE conventions CPU FEATURES
//        dump TRIPLE predicates|encoded
//        dump TRIPLE verified TYPE...

#include "machine.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSchedule.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

// The static libraries define these, but no installed header declares them.
namespace llvm {
class SIInstrInfo {
public:
  int pseudoToMCOpcode(int) const;
};
namespace AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t, int16_t);
int getVOPe32(uint16_t), getVOPe64(uint16_t), getDPPOp32(uint16_t),
    getDPPOp64(uint16_t);
int getCommuteRev(uint16_t), getCommuteOrig(uint16_t), getSDWAOp(uint16_t);
int getMFMAEarlyClobberOp(uint16_t);
bool isTrue16Inst(unsigned), getWMMAIsXDL(unsigned), getMAIIsDGEMM(unsigned);
bool getMAIIsGFX940XDL(unsigned), isDPALU_DPP32BitOpc(unsigned);
bool isDPALU_DPP(const MCInstrDesc &, const MCInstrInfo &,
                 const MCSubtargetInfo &);
} // namespace AMDGPU
namespace AArch64 {
int getSVEPseudoMap(uint16_t), getSMEPseudoMap(uint16_t);
} // namespace AArch64
namespace RISCV {
unsigned getRVVMCOpcode(unsigned);
} // namespace RISCV
} // namespace llvm

#define TARGETS(X) X(AMDGPU) X(SPIRV) X(AArch64) X(X86) X(RISCV)
#define DECLARE(T)                                                             \
  extern "C" void LLVMInitialize##T##TargetInfo(),                             \
      LLVMInitialize##T##Target(), LLVMInitialize##T##TargetMC();
#define INITIALIZE(T)                                                          \
  LLVMInitialize##T##TargetInfo(), LLVMInitialize##T##Target(),                \
      LLVMInitialize##T##TargetMC();
TARGETS(DECLARE)
extern "C" void LLVMInitializeAMDGPUAsmParser(),
    LLVMInitializeAArch64AsmParser(), LLVMInitializeX86AsmParser(),
    LLVMInitializeRISCVAsmParser(), LLVMInitializeAArch64Disassembler();

using namespace llvm;
using json::Array;
using json::Object;

namespace {

void addAMDGPUFacts(Object &Opcode, unsigned Op, const Machine &M) {
  using namespace AMDGPU;
  Object Related;
  for (auto [Name, Map] : {std::pair{"e32", &getVOPe32},
                           {"e64", getVOPe64},
                           {"dpp32", getDPPOp32},
                           {"dpp64", getDPPOp64},
                           {"sdwa", getSDWAOp},
                           {"reversed", getCommuteRev},
                           {"reversed", getCommuteOrig},
                           {"earlyClobber", getMFMAEarlyClobberOp}})
    if (int Other = Map(Op); Other >= 0 && Other != 0xffff)
      Related[Name] = Other;
  Opcode["related"] = std::move(Related);
  Array Holds;
  for (auto [Name, Test] : {std::pair{"True16", &isTrue16Inst},
                            {"XDLWMMA", getWMMAIsXDL},
                            {"DGEMM", getMAIIsDGEMM},
                            {"XDL", getMAIIsGFX940XDL},
                            {"DPALU32", isDPALU_DPP32BitOpc}})
    if (Test(Op))
      Holds.push_back(Name);
  if (isDPALU_DPP(M.TII->get(Op), *M.TII, *M.ST))
    Holds.push_back("DPALU");
  Opcode["predicates"] = std::move(Holds);
}

// The real opcode that a vector or matrix pseudo becomes, or 0.
int realOpcode(const Triple &TT, unsigned Op) {
  if (TT.isAArch64())
    return std::max(
        {0, AArch64::getSVEPseudoMap(Op), AArch64::getSMEPseudoMap(Op)});
  return TT.isRISCV() ? static_cast<int>(RISCV::getRVVMCOpcode(Op)) : 0;
}

Array opcodes(const Machine &M, bool IsAMDGPU) {
  Array All;
  for (unsigned Op = 0; Op < M.TII->getNumOpcodes(); Op++) {
    const MCInstrDesc &D = M.TII->get(Op);
    Array Operands, Flags;
    for (auto [K, Info] : enumerate(D.operands()))
      Operands.push_back(Object{
          {"type", Info.OperandType},
          {"class", Info.RegClass},
          {"byMode", Info.isLookupRegClassByHwMode()},
          {"tiedTo", D.getOperandConstraint(K, MCOI::TIED_TO)},
          {"earlyClobber", D.getOperandConstraint(K, MCOI::EARLY_CLOBBER) >= 0},
          {"name", IsAMDGPU ? int(AMDGPU::getOperandIdxName(Op, K)) : -1}});
    for (auto [Name, Bit] : {std::pair{"isMeta", MCID::Meta},
                             {"isPseudo", MCID::Pseudo},
                             {"isVariadic", MCID::Variadic},
                             {"isCommutable", MCID::Commutable},
                             {"isTerminator", MCID::Terminator},
                             {"isBranch", MCID::Branch},
                             {"isBarrier", MCID::Barrier},
                             {"isCall", MCID::Call},
                             {"isReturn", MCID::Return},
                             {"isCompare", MCID::Compare},
                             {"isMoveImmediate", MCID::MoveImm},
                             {"isConvergent", MCID::Convergent},
                             {"isGeneric", MCID::PreISelOpcode},
                             {"mayLoad", MCID::MayLoad},
                             {"mayStore", MCID::MayStore},
                             {"mayRaiseFPException", MCID::MayRaiseFPException},
                             {"hasSideEffects", MCID::UnmodeledSideEffects},
                             {"isIndirectBranch", MCID::IndirectBranch},
                             {"isMoveRegister", MCID::MoveReg}})
      if (D.getFlags() >> Bit & 1)
        Flags.push_back(Name);
    Object Opcode{{"name", M.TII->getName(Op)},
                  {"numDefs", D.getNumDefs()},
                  {"shared", Op <= TargetOpcode::GENERIC_OP_END},
                  {"size", D.getSize()},
                  {"flags", std::move(Flags)},
                  {"targetFlags", D.TSFlags},
                  {"operands", std::move(Operands)},
                  {"defs", M.names(D.implicit_defs())},
                  {"uses", M.names(D.implicit_uses())}};
    Opcode["becomes"] = realOpcode(M.TM->getTargetTriple(), Op);
    if (IsAMDGPU)
      addAMDGPUFacts(Opcode, Op, M);
    All.push_back(std::move(Opcode));
  }
  return All;
}

void addRegisters(Object &Out, const Machine &M) {
  const TargetRegisterInfo &TRI = *M.TRI;
  Array Registers, Classes, Indices, Banks;
  for (unsigned R = 1; R < TRI.getNumRegs(); R++) {
    Array Units;
    Object Subs;
    for (MCRegUnit Unit : TRI.regunits(R))
      Units.push_back(unsigned(Unit));
    for (MCSubRegIndexIterator Sub(R, &TRI); Sub.isValid(); ++Sub)
      if (M.name(R).size() < 32 || !M.TM->getTargetTriple().isAMDGCN() ||
          M.name(R)[0] == 't') // long tuples are regular
        Subs[StringRef(TRI.getSubRegIndexName(Sub.getSubRegIndex())).lower()] =
            M.name(Sub.getSubReg());
    Registers.push_back(Object{{"name", M.name(R)},
                               {"units", std::move(Units)},
                               {"subs", std::move(Subs)},
                               {"encoding", TRI.getEncodingValue(R)},
                               {"constant", TRI.isConstantPhysReg(R)}});
  }
  for (const TargetRegisterClass *C : TRI.regclasses()) {
    Array Subclasses;
    for (const TargetRegisterClass *D : TRI.regclasses())
      if (C->hasSubClassEq(D))
        Subclasses.push_back(D->getID());
    Classes.push_back(
        Object{{"name", StringRef(TRI.getRegClassName(C)).lower()},
               {"bits", TRI.getRegSizeInBits(*C).getKnownMinValue()},
               {"targetFlags", C->TSFlags},
               {"members", M.names(*C)},
               {"subclasses", std::move(Subclasses)}});
  }
  for (unsigned I = 1; I < TRI.getNumSubRegIndices(); I++)
    Indices.push_back(
        Object{{"name", StringRef(TRI.getSubRegIndexName(I)).lower()},
               {"offset", int16_t(TRI.getSubRegIdxOffset(I))},
               {"bits", int16_t(TRI.getSubRegIdxSize(I))},
               {"lanes", TRI.getSubRegIndexLaneMask(I).getAsInteger()}});
  Object Masks;
  for (auto [Name, Mask] : zip(TRI.getRegMaskNames(), TRI.getRegMasks())) {
    Array Preserved;
    for (unsigned R = 1; R < TRI.getNumRegs(); R++)
      if (!MachineOperand::clobbersPhysReg(Mask, R))
        Preserved.push_back(M.name(R));
    Masks[StringRef(Name).lower()] = std::move(Preserved);
  }
  if (const RegisterBankInfo *RBI = M.ST->getRegBankInfo())
    for (unsigned B = 0; B < RBI->getNumRegBanks(); B++)
      Banks.push_back(StringRef(RBI->getRegBank(B).getName()).lower());
  Out["registers"] = std::move(Registers), Out["classes"] = std::move(Classes),
  Out["indices"] = std::move(Indices);
  Out["masks"] = std::move(Masks), Out["banks"] = std::move(Banks);
}

// For each hardware mode, the class behind each index that depends on it.
Array modeClasses(const Machine &M, unsigned NumModes) {
  Array Modes;
  for (unsigned Mode = 0; Mode < NumModes; Mode++) {
    Object Classes;
    for (unsigned Op = 0; Op < M.TII->getNumOpcodes(); Op++)
      for (const MCOperandInfo &Info : M.TII->get(Op).operands())
        if (Info.isLookupRegClassByHwMode())
          Classes[std::to_string(Info.RegClass)] =
              M.TII->MCInstrInfo::getOpRegClassID(Info, Mode);
    Modes.push_back(std::move(Classes));
  }
  return Modes;
}

// The latency of each matrix opcode with every immediate 0, and with every
// one 2.
Object matrixLatencies(Machine &M) {
  MachineModuleInfo MMI(M.TM.get());
  MachineFunction &MF = MMI.getOrCreateMachineFunction(*M.F);
  MachineBasicBlock *Block = MF.CreateMachineBasicBlock();
  MF.push_back(Block);
  TargetSchedModel Model;
  Model.init(M.ST);
  const uint64_t MatrixFlags =
      1ull << 54 | 1ull << 59 | 1ull << 63; // MAI, WMMA, SWMMAC
  Object Latencies;
  for (unsigned Op = 0; Op < M.TII->getNumOpcodes(); Op++) {
    const MCInstrDesc &D = M.TII->get(Op);
    if (!D.isPseudo() || !(D.TSFlags & MatrixFlags) ||
        !Model.hasInstrSchedModel())
      continue;
    Array Both;
    for (int Immediate : {0, 2}) {
      MachineInstrBuilder I = BuildMI(Block, DebugLoc(), D);
      for (auto [K, Info] : enumerate(D.operands())) {
        int Class = M.TII->getOpRegClassID(Info);
        if (Class < 0)
          I.addImm(Immediate);
        else
          I.add(MachineOperand::CreateReg(
              M.TRI->getRegClass(Class)->getRegister(0), K < D.getNumDefs()));
      }
      Both.push_back(Model.computeInstrLatency(I.getInstr()));
    }
    Latencies[std::to_string(Op)] = std::move(Both);
  }
  return Latencies;
}

// The assembler's predicates that hold on the CPU: as it is (key ""), and with
// each feature flipped.
Object predicatesByFlip(const Machine &M) {
  auto Holding = [&](int Flip) {
    FeatureBitset Bits = M.ST->getFeatureBits();
    const FeatureBitset Holds =
        assemblerPredicates(M, Flip < 0 ? Bits : Bits.flip(Flip));
    Array Predicates;
    for (unsigned Bit = 0; Bit < MAX_SUBTARGET_FEATURES; Bit++)
      if (Holds[Bit])
        Predicates.push_back(Bit);
    return Predicates;
  };
  Object Variants{{"", Holding(-1)}};
  for (const SubtargetFeatureKV &Feature : M.ST->getAllProcessorFeatures())
    Variants[Feature.Key] = Holding(Feature.Value);
  return Variants;
}

Object amdgpuCPU(const Triple &TT, StringRef CPU) {
  Machine M(TT, CPU);
  Array Encodings;
  for (unsigned Op = 0;
       Op < M.TII->getNumOpcodes() && M.TII->get(Op).isPseudo(); Op++)
    Encodings.push_back(
        reinterpret_cast<const SIInstrInfo *>(M.TII)->pseudoToMCOpcode(Op));
  return Object{{"name", CPU},
                {"features", M.features(M.ST->getFeatureBits())},
                {"mode", M.ST->getHwMode(MCSubtargetInfo::HwMode_RegInfo)},
                {"encodings", std::move(Encodings)},
                {"latencies", matrixLatencies(M)},
                {"predicates", predicatesByFlip(M)}};
}

} // namespace

int main(int Argc, char **Argv) {
  if (Argc < 2)
    reportFatalUsageError("usage: dump TRIPLE [QUESTION ...]");
  TARGETS(INITIALIZE)
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAArch64AsmParser();
  LLVMInitializeX86AsmParser();
  LLVMInitializeRISCVAsmParser();
  LLVMInitializeAArch64Disassembler();
  Triple TT(Argv[1]);
  if (Argc == 5 && StringRef(Argv[2]) == "conventions") {
    Machine M(TT, Argv[3], Argv[4]);
    outs() << json::Value(calleeSavedRegisters(M));
    return 0;
  }
  Machine M(TT, TT.isAMDGCN() ? "gfx90a" : "");
  if (Argc >= 3) {
    StringRef Question = Argv[2];
    outs() << json::Value(
        Question == "predicates" ? predicateConditions(M)
        : Question == "verified"
            ? verifiedImmediates(M, ArrayRef(Argv + 3, Argv + Argc))
            : encodedImmediates(M));
    return 0;
  }
  Object Out{{"opcodes", opcodes(M, TT.isAMDGCN())}}, Features;
  addRegisters(Out, M);
  for (const SubtargetFeatureKV &Feature : M.ST->getAllProcessorFeatures())
    Features[Feature.Key] = M.features(Feature.Implies.getAsBitset());
  Out["features"] = std::move(Features);
  Array CPUs;
  for (const SubtargetSubTypeKV &CPU : M.ST->getAllProcessorDescriptions())
    CPUs.push_back(
        TT.isAMDGCN()
            ? amdgpuCPU(TT, CPU.Key)
            : Object{{"name", CPU.Key},
                     {"features", M.features(CPU.Implies.getAsBitset())}});
  Out["cpus"] = std::move(CPUs);
  if (TT.isAMDGCN())
    Out["modes"] = modeClasses(M, 5);
  if (TT.isX86())
    Out["modes"] = modeClasses(M, 3);
  Object Aliases;
  if (TT.isAArch64())
    for (const AArch64::Alias &Alias : AArch64::CpuAliases)
      Aliases[Alias.AltName] = Alias.Name;
  Out["aliases"] = std::move(Aliases);
  outs() << json::Value(std::move(Out));
}
