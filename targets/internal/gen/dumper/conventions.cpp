// Asks a code generator which registers each calling convention preserves.

#include "machine.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"

using namespace llvm;

// The word that IR has for a function's convention, which is empty for C.
static std::string conventionName(const Function &F) {
  std::string Text;
  raw_string_ostream(Text) << F;
  StringRef Words = StringRef(Text).split("declare ").second;
  return Words.split("void").first.split('(').first.trim().str();
}

json::Object llvm::calleeSavedRegisters(Machine &M) {
  // A target ends the program over a convention that its system lacks.
  recoverFromCrashes();
  json::Object Conventions;
  for (unsigned CC = 0; CC <= CallingConv::AMDGPU_Gfx_WholeWave; CC++) {
    M.F->setCallingConv(CC);
    MachineModuleInfo MMI(M.TM.get());
    CrashRecoveryContext().RunSafely([&] {
      const MachineFunction &MF = MMI.getOrCreateMachineFunction(*M.F);
      json::Array Saved;
      for (const MCPhysReg *R = M.TRI->getCalleeSavedRegs(&MF); *R; R++)
        Saved.push_back(M.name(*R));
      Conventions[conventionName(*M.F)] = std::move(Saved);
    });
  }
  return Conventions;
}
