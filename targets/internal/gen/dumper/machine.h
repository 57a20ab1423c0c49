// What the parts of the dumper share.

#ifndef REWRITE_DUMPER_MACHINE_H
#define REWRITE_DUMPER_MACHINE_H

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

namespace llvm {

// The code generator for one CPU, with an empty function to ask about.
struct Machine {
  LLVMContext Context;
  Module M{"", Context};
  std::unique_ptr<TargetMachine> TM;
  Function *F;
  const TargetSubtargetInfo *ST;
  const TargetInstrInfo *TII;
  const TargetRegisterInfo *TRI;

  Machine(const Triple &TT, StringRef CPU, StringRef Features = "") {
    std::string Error;
    const Target *T = TargetRegistry::lookupTarget(TT, Error);
    if (!T)
      reportFatalUsageError(StringRef(Error));
    TM.reset(T->createTargetMachine(TT, CPU, Features, TargetOptions(),
                                    std::nullopt));
    M.setDataLayout(TM->createDataLayout());
    F = Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                         Function::ExternalLinkage, "f", M);
    ST = TM->getSubtargetImpl(*F);
    TII = ST->getInstrInfo();
    TRI = ST->getRegisterInfo();
  }
  std::string name(MCRegister R) const {
    return StringRef(TRI->getName(R)).lower();
  }
  template <class Range> json::Array names(const Range &Registers) const {
    json::Array Names;
    for (MCRegister R : Registers)
      Names.push_back(name(R));
    return Names;
  }
  json::Array features(const FeatureBitset &Bits) const {
    json::Array Names;
    for (const SubtargetFeatureKV &Feature : ST->getAllProcessorFeatures())
      if (Bits[Feature.Value])
        Names.push_back(Feature.Key);
    return Names;
  }
};

// The callee-saved registers of each calling convention, by its name in IR.
json::Object calleeSavedRegisters(Machine &M);

// The values that immediates can take. Each set is a list of runs, and a run is
// its first value, its last and its step.
//
// By operand type, those that the target's verifier accepts. The verifier must
// know each of these types, or it crashes.
json::Object verifiedImmediates(Machine &M, ArrayRef<char *> Types);
// By opcode and operand, those that survive being encoded and decoded.
json::Object encodedImmediates(const Machine &M);

// The assembler's predicates that hold with these features on, and no others.
FeatureBitset assemblerPredicates(const Machine &M, const FeatureBitset &On);
// For each of the assembler's predicates, the alternatives under which it
// holds. One lists features that must be on, or off if they follow a "!".
json::Object predicateConditions(const Machine &M);

// Makes a crash or a fatal error leave the CrashRecoveryContext around it.
inline void recoverFromCrashes() {
  CrashRecoveryContext::Enable();
  install_fatal_error_handler([](void *, const char *, bool) {
    CrashRecoveryContext::GetCurrent()->HandleExit(1);
  });
}

} // namespace llvm

#endif
