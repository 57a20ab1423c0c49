// From the engine's words to LLVM's objects.
#pragma once

#include "channel.h"
#include "printer.h"

#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/CodeGen/MIRParser/MIParser.h"
#include "llvm/Support/SourceMgr.h"

namespace rewrite {
using namespace llvm;

// The names of one subtarget.
class Names {
public:
  explicit Names(const TargetSubtargetInfo &STI) : Parser(STI), STI(STI) {}

  const MCInstrDesc &opcode(StringRef Name) {
    const TargetInstrInfo &TII = *STI.getInstrInfo();
    return TII.get(find(Opcodes, Name, TII.getNumOpcodes(),
                        [&](unsigned K) { return TII.getName(K) == Name; }));
  }

  MCRegister physical(StringRef Name) {
    const TargetRegisterInfo &TRI = *STI.getRegisterInfo();
    return Name.empty()
               ? 0
               : find(Registers, Name, TRI.getNumRegs(), [&](unsigned K) {
                   return Name.equals_insensitive(TRI.getName(K));
                 });
  }

  // Has LLVM read the operands of an instruction that the rules spelt out.
  // The caller deletes the result, which is in no block.
  MachineInstr *parse(MachineFunction &MF, const Listing &Seen,
                      const Twine &Operands) {
    SourceMgr Sources;
    SlotMapping Slots;
    std::string Text =
        ("bb." + Twine(MF.getNumBlockIDs()) + ":\nKILL " + Operands).str();
    Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text), SMLoc());
    PerFunctionMIParsingState State(MF, Sources, Slots, Parser);
    for (StringRef Rest = Text; !(Rest = Rest.split('%').second).empty();)
      declare(State, Seen, Rest);
    for (StringRef Rest = Text; !(Rest = Rest.split('!').second).empty();)
      if (unsigned N = 0;
          !Rest.consumeInteger(10, N) && N - 1 < Seen.Nodes.size())
        Slots.MetadataNodes[N].reset(const_cast<MDNode *>(Seen.Nodes[N]));
    MachineBasicBlock *Scratch = State.MBBSlots[MF.getNumBlockIDs()] =
        MF.CreateMachineBasicBlock();
    SMDiagnostic Error;
    if (parseMachineInstructions(State, Text, Error))
      fail("LLVM cannot read `" + Operands + "`, which a rule built in " +
           MF.getName() + ": " + Error.getMessage());
    MachineInstr *Parsed = Scratch->remove(&Scratch->front());
    MF.deleteMachineBasicBlock(Scratch);
    return Parsed;
  }

  PerTargetMIParsingState Parser;

private:
  // A run needs few names, and a table of all would take milliseconds to fill.
  static unsigned find(StringMap<unsigned> &Known, StringRef Name,
                       unsigned Count, function_ref<bool(unsigned)> Is) {
    auto [Entry, IsNew] = Known.try_emplace(Name, 0);
    while (IsNew && !Is(Entry->second))
      if (++Entry->second == Count)
        fail("LLVM does not know " + Name + ", which a rule built");
    return Entry->second;
  }

  // Tells the parser about the numbered object that Text starts with.
  static void declare(PerFunctionMIParsingState &State, const Listing &Seen,
                      StringRef Text) {
    auto [Kind, Digits] = Text.split('.');
    const MachineFrameInfo &Frame = State.MF.getFrameInfo();
    unsigned N = 0;
    if (Digits.consumeInteger(10, N))
      return;
    if (Kind == "ir" && N - 1 < Seen.Values.size())
      State.Slots2Values[N] = Seen.Values[N];
    else if (Kind == "stack" &&
             N < static_cast<unsigned>(Frame.getObjectIndexEnd()))
      State.StackObjectSlots[N] = static_cast<int>(N);
    else if (Kind == "fixed-stack" && N < Frame.getNumFixedObjects())
      State.FixedStackObjectSlots[N] =
          Frame.getObjectIndexBegin() + static_cast<int>(N);
  }

  const TargetSubtargetInfo &STI;
  StringMap<unsigned> Opcodes, Registers;
};

} // namespace rewrite
