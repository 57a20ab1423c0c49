// Finds the values that immediates can take, by trying them.

#include "machine.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"

using namespace llvm;

namespace {

using Test = function_ref<bool(int64_t)>;

// Up to this many bits, each value is tried. Beyond, only the powers of two
// are.
constexpr int DenseBits = 20;

// Lists the accepted values in a window around 0, which grows until none lies
// in its outer half.
std::vector<int64_t> acceptedValues(Test Accepts) {
  int Bits = 9;
  for (int B = Bits; B <= DenseBits; B++)
    if (Accepts(maxIntN(B + 1)))
      Bits = B;
  for (;; Bits++) {
    std::vector<int64_t> Values;
    const int64_t Limit = maxIntN(Bits + 1);
    for (int64_t V = -Limit - 1; V <= Limit; V++)
      if (Accepts(V))
        Values.push_back(V);
    if (Values.empty() || Bits == DenseBits ||
        std::max(-Values.front(), Values.back()) <= Limit / 2)
      return Values;
  }
}

json::Array runsOf(ArrayRef<int64_t> Values, Test Accepts) {
  json::Array Runs;
  while (!Values.empty()) {
    int64_t Step = Values.size() > 1 ? Values[1] - Values[0] : 1;
    size_t Count = 1;
    while (Count < Values.size() && Values[Count] - Values[Count - 1] == Step)
      Count++;
    if (Count == 2 && Values.size() > 3 &&
        Values[3] - Values[2] == Values[2] - Values[1])
      Count = 1; // the second value starts a longer run
    int64_t First = Values[0], Last = Values[Count - 1];
    for (int B = DenseBits + 1; B <= 64; B++) {
      if (First == minIntN(B) && B < 64 && Accepts(minIntN(B + 1)))
        First = minIntN(B + 1);
      if (Last == maxIntN(B) && B < 64 && Accepts(maxIntN(B + 1)))
        Last = maxIntN(B + 1);
    }
    Runs.push_back(json::Array{First, Last, Count > 1 ? Step : 1});
    Values = Values.drop_front(Count);
  }
  return Runs;
}

SmallVector<int64_t> immediatesOf(const MCInst &I) {
  SmallVector<int64_t> Values;
  for (const MCOperand &O : I)
    if (O.isImm())
      Values.push_back(O.getImm());
  return Values;
}

// Sends instructions through the encoder and the decoder.
class Codec {
public:
  explicit Codec(const Machine &M)
      : M(M), STI(M.TM->getTarget().createMCSubtargetInfo(
                  M.TM->getTargetTriple(), "", "+all")),
        Context(M.TM->getTargetTriple(), M.TM->getMCAsmInfo(),
                M.TM->getMCRegisterInfo(), STI.get()),
        Encoder(M.TM->getTarget().createMCCodeEmitter(*M.TII, Context)),
        Decoder(M.TM->getTarget().createMCDisassembler(*STI, Context)) {}

  // An instruction whose immediates all survive. It decodes to the same opcode
  // if one can, and else to a twin that shares the encoding.
  std::optional<MCInst> example(unsigned Op) const {
    for (bool Twin : {false, true})
      for (int64_t Others : {0, 1, 2, 4, 8, 16}) {
        MCInst I = filled(Op, Others);
        for (MCOperand &O : I) {
          for (int64_t V = 0; O.isImm() && V < 512; V++) {
            O.setImm(V);
            std::optional<MCInst> Back = roundTrip(I);
            if (Back && (Twin || Back->getOpcode() == Op) &&
                immediatesOf(*Back) == immediatesOf(I))
              return I;
          }
          if (O.isImm())
            O.setImm(Others);
        }
      }
    return std::nullopt;
  }

  // The values of operand K of an example.
  json::Array values(MCInst I, unsigned K) const {
    const unsigned Op = roundTrip(I).value_or(I).getOpcode();
    auto Survives = [&](int64_t V) {
      I.getOperand(K).setImm(V);
      std::optional<MCInst> Back = roundTrip(I);
      return Back && isFormOf(Back->getOpcode(), Op) &&
             immediatesOf(*Back) == immediatesOf(I);
    };
    return runsOf(acceptedValues(Survives), Survives);
  }

private:
  // A value may have an opcode of its own, as lane 0 has in UMOVvi8_idx0.
  bool isFormOf(unsigned Form, unsigned Op) const {
    return Form == Op ||
           M.TII->getName(Form).rsplit('_').first == M.TII->getName(Op);
  }

  // An instruction with different registers, and one value in each immediate.
  MCInst filled(unsigned Op, int64_t Value) const {
    const MCInstrDesc &D = M.TII->get(Op);
    MCInst I;
    I.setOpcode(Op);
    for (auto [K, Info] : enumerate(D.operands())) {
      if (int Tied = D.getOperandConstraint(K, MCOI::TIED_TO); Tied >= 0) {
        I.addOperand(I.getOperand(Tied));
      } else if (Info.RegClass < 0) {
        I.addOperand(MCOperand::createImm(Value));
      } else {
        const TargetRegisterClass *C = M.TRI->getRegClass(Info.RegClass);
        I.addOperand(MCOperand::createReg(C->getRegister(K % C->getNumRegs())));
      }
    }
    return I;
  }

  std::optional<MCInst> roundTrip(const MCInst &I) const {
    std::optional<MCInst> Result;
    CrashRecoveryContext().RunSafely([&] {
      SmallString<16> Bytes;
      SmallVector<MCFixup> Fixups;
      Encoder->encodeInstruction(I, Bytes, Fixups, *STI);
      MCInst Back;
      uint64_t Size = 0;
      if (Decoder->getInstruction(Back, Size, arrayRefFromStringRef(Bytes), 0,
                                  nulls()) == MCDisassembler::Success)
        Result = Back;
    });
    return Result;
  }

  const Machine &M;
  std::unique_ptr<MCSubtargetInfo> STI;
  MCContext Context;
  std::unique_ptr<MCCodeEmitter> Encoder;
  std::unique_ptr<MCDisassembler> Decoder;
};

} // namespace

json::Object llvm::encodedImmediates(const Machine &M) {
  recoverFromCrashes();
  const Codec C(M);
  json::Object Opcodes;
  for (unsigned Op = 0; Op < M.TII->getNumOpcodes(); Op++) {
    const MCInstrDesc &D = M.TII->get(Op);
    std::optional<MCInst> Example = D.isPseudo() ? std::nullopt : C.example(Op);
    if (!Example)
      continue;
    json::Object Operands;
    for (auto [K, Info] : enumerate(D.operands()))
      if (Example->getOperand(K).isImm() &&
          Info.OperandType != MCOI::OPERAND_PCREL)
        Operands[std::to_string(K)] = C.values(*Example, K);
    Opcodes[std::to_string(Op)] = std::move(Operands);
  }
  return Opcodes;
}

json::Object llvm::verifiedImmediates(Machine &M, ArrayRef<char *> Types) {
  MachineModuleInfo MMI(M.TM.get());
  MachineFunction &MF = MMI.getOrCreateMachineFunction(*M.F);
  MachineBasicBlock *Block = MF.CreateMachineBasicBlock();
  MF.push_back(Block);
  json::Object Sets;
  for (const char *Type : Types) {
    // An opcode with that operand alone. LLVM finds the operands of opcode 0
    // right behind its description.
    struct {
      MCInstrDesc Desc;
      MCOperandInfo Operand;
    } Only{};
    Only.Desc.NumOperands = 1;
    Only.Operand.RegClass = -1;
    Only.Operand.OperandType = std::stoi(Type);
    MachineInstr *I = BuildMI(Block, DebugLoc(), Only.Desc).addImm(0);
    auto Verifies = [&](int64_t V) {
      StringRef Complaint;
      I->getOperand(0).setImm(V);
      return M.TII->verifyInstruction(*I, Complaint);
    };
    Sets[Type] = runsOf(acceptedValues(Verifies), Verifies);
    I->eraseFromParent();
  }
  return Sets;
}
