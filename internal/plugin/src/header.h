// What the engine is told about a function besides its instructions.
#pragma once

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <map>

namespace rewrite {
using namespace llvm;

// Replaces what would need quotes. Names are only shown, and never looked up.
inline std::string plainName(StringRef Name) {
  std::string Plain = Name.empty() ? "_" : Name.str();
  for (char &C : Plain)
    if (!isAlnum(C) && C != '.' && C != '$')
      C = '_';
  return Plain;
}

// Prints the heading of a function's IR, and the keys of its MIR header that
// the engine needs. It keeps the texts that functions share.
class HeaderPrinter {
public:
  void print(raw_ostream &OS, const MachineFunction &MF) {
    TRI = MF.getSubtarget().getRegisterInfo();
    const Function &F = MF.getFunction();
    std::string Name = plainName(F.getName());
    OS << "--- |\n  target triple = \""
       << MF.getTarget().getTargetTriple().str() << '"';
    declarations(OS, MF, Name);
    OS << "\n  attributes #0 = { " << attributes(F, MF.getTarget())
       << " }\n...\n---\nname: " << Name;
    const MachineFunctionProperties &Is = MF.getProperties();
    for (auto [Key, Value] : {std::pair{"legalized", Is.hasLegalized()},
                              {"regBankSelected", Is.hasRegBankSelected()},
                              {"selected", Is.hasSelected()},
                              {"tracksRegLiveness", Is.hasTracksLiveness()},
                              {"noPhis", Is.hasNoPHIs()},
                              {"isSSA", Is.hasIsSSA()},
                              {"noVRegs", Is.hasNoVRegs()},
                              {"tiedOpsRewritten", Is.hasTiedOpsRewritten()},
                              {"exposesReturnsTwice", MF.exposesReturnsTwice()},
                              {"debugInstrRef", MF.useDebugInstrRef()}})
      OS << '\n' << Key << ": " << toStringRef(Value);
    OS << "\ndebugInstrNumberingCount: " << MF.DebugInstrNumberingCount;
    frame(OS, MF.getFrameInfo());
    const MachineRegisterInfo &MRI = MF.getRegInfo();
    std::vector<MCPhysReg> Kept;
    for (const MCPhysReg *R = MRI.getCalleeSavedRegs(); R && *R; ++R)
      Kept.push_back(*R);
    std::string &Saved = CalleeSaved[Kept];
    OS << "\ncalleeSavedRegisters: [ "
       << (Saved.empty() ? Saved = runs(Kept) : Saved);
    OS << " ]\nreservedRegisters: [ "
       << reserved(MRI.reservedRegsFrozen() ? MRI.getReservedRegs()
                                            : TRI->getReservedRegs(MF))
       << " ]\n";
  }

  // The name of a physical register of the function that was printed last.
  StringRef name(MCRegister R) {
    Names.resize(TRI->getNumRegs());
    if (Names[R].empty())
      Names[R] = R ? "$" + StringRef(TRI->getName(R)).lower() : "$noreg";
    return Names[R];
  }

private:
  static StringRef extension(AttributeSet Own) {
    if (Own.hasAttribute(Attribute::SExt))
      return " signext";
    return Own.hasAttribute(Attribute::ZExt) ? " zeroext" : "";
  }

  // Declares the function, and those of its callees that extend their result.
  void declarations(raw_ostream &OS, const MachineFunction &MF,
                    StringRef Name) {
    const Function &F = MF.getFunction();
    // Under another name, its result could be taken for that of a callee.
    result(OS, F, Name == F.getName());
    OS << " @" << Name << '(';
    for (const Argument &A : F.args()) {
      AttributeSet Own = F.getAttributes().getParamAttrs(A.getArgNo());
      OS << (A.getArgNo() ? ", " : "");
      A.getType()->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
      OS << extension(Own);
      for (auto Kind : {Attribute::Nest, Attribute::InReg, Attribute::SwiftSelf,
                        Attribute::SwiftAsync, Attribute::SwiftError})
        if (Own.hasAttribute(Kind))
          OS << ' ' << Attribute::getNameFromAttrKind(Kind);
    }
    OS << ") #0";
    SmallPtrSet<const Function *, 8> Declared;
    for (const MachineBasicBlock &Block : MF)
      for (const MachineInstr &I : Block.instrs()) {
        if (!I.getDesc().isCall() || !I.getNumOperands() ||
            !I.getOperand(0).isGlobal())
          continue;
        const auto *Callee = dyn_cast<Function>(I.getOperand(0).getGlobal());
        if (!Callee || !Callee->hasName() || Callee->getName() == Name ||
            extension(Callee->getAttributes().getRetAttrs()).empty() ||
            !Declared.insert(Callee).second)
          continue;
        result(OS, *Callee, true);
        OS << " @\"";
        printEscapedString(Callee->getName(), OS);
        OS << "\"()";
      }
  }

  // Starts the declaration of a function, as far as the type of its result.
  void result(raw_ostream &OS, const Function &F, bool WithExtension) {
    OS << "\n  " << declaration(F);
    if (WithExtension)
      OS << extension(F.getAttributes().getRetAttrs());
    F.getReturnType()->print(OS << ' ', /*IsForDebug=*/false,
                             /*NoDetails=*/true);
  }

  // Only the IR printer knows how calling conventions are spelt.
  StringRef declaration(const Function &F) {
    std::string &Text = Declarations[F.getCallingConv()];
    if (Text.empty()) {
      Module Scratch("", F.getContext());
      Function *Like = Function::Create(
          FunctionType::get(Type::getVoidTy(F.getContext()), false),
          Function::ExternalLinkage, 0, "f", &Scratch);
      Like->setCallingConv(F.getCallingConv());
      raw_string_ostream(Text) << *Like;
      Text = StringRef(Text).split(" void @").first.ltrim().str();
    }
    return Text;
  }

  StringRef attributes(const Function &F, const TargetMachine &TM) {
    AttributeSet Own = F.getAttributes().getFnAttrs();
    std::string &Text = Attributes[Own];
    if (Text.empty()) {
      AttrBuilder All(F.getContext());
      All.addAttribute("target-cpu", TM.getTargetCPU());
      All.addAttribute("target-features", TM.getTargetFeatureString());
      All.merge(AttrBuilder(F.getContext(), Own));
      Text = AttributeSet::get(F.getContext(), All).getAsString(true);
    }
    return Text;
  }

  void frame(raw_ostream &OS, const MachineFrameInfo &Frame) {
    OS << "\nframeInfo:\n  stackSize: " << Frame.getStackSize()
       << "\n  adjustsStack: " << toStringRef(Frame.adjustsStack())
       << "\n  hasCalls: " << toStringRef(Frame.hasCalls())
       << "\n  isCalleeSavedInfoValid: "
       << toStringRef(Frame.isCalleeSavedInfoValid());
    for (auto [Key, Points] : {std::pair{"savePoint", &Frame.getSavePoints()},
                               {"restorePoint", &Frame.getRestorePoints()}}) {
      if (!Points->empty())
        OS << "\n  " << Key << ':';
      for (const auto &Point : *Points)
        OS << "\n    - point: '%bb." << Point.first->getNumber() << '\'';
    }
    OS << "\nfixedStack:";
    objects(OS, Frame, Frame.getObjectIndexBegin(), 0);
    OS << "\nstack:";
    objects(OS, Frame, 0, Frame.getObjectIndexEnd());
  }

  void objects(raw_ostream &OS, const MachineFrameInfo &Frame, int From,
               int To) {
    for (int Slot = From; Slot < To; ++Slot) {
      if (Frame.isDeadObjectIndex(Slot))
        continue;
      OS << "\n  - { id: " << Slot - From << ", type: "
         << (Frame.isSpillSlotObjectIndex(Slot)       ? "spill-slot"
             : Frame.isVariableSizedObjectIndex(Slot) ? "variable-sized"
                                                      : "default")
         << ", offset: " << Frame.getObjectOffset(Slot)
         << ", size: " << Frame.getObjectSize(Slot);
      for (const CalleeSavedInfo &Saved : Frame.getCalleeSavedInfo())
        if (!Saved.isSpilledToReg() && Saved.getFrameIdx() == Slot)
          OS << ", callee-saved-register: '" << name(Saved.getReg())
             << "', callee-saved-restored: " << toStringRef(Saved.isRestored());
      OS << " }";
    }
  }

  // LLVM also reserves each tuple that holds a reserved register, and some
  // halves of registers that are free. This lists neither.
  StringRef reserved(const BitVector &Set) {
    std::string &Text = Reserved[Set.getData().vec()];
    if (!Text.empty())
      return Text;
    auto IsWhole = [&](MCRegister R) {
      return !hasNItemsOrMore(TRI->regunits(R), 3) &&
             all_of(TRI->subregs_inclusive(R),
                    [&](MCPhysReg Part) { return Set[Part]; });
    };
    std::vector<MCPhysReg> Listed;
    for (unsigned R : Set.set_bits())
      if (IsWhole(R) && !TRI->isArtificial(R) &&
          (TRI->superregs(R).empty() || !IsWhole(*TRI->superregs(R).begin())))
        Listed.push_back(R);
    return Text = runs(Listed);
  }

  // Writes $v4, $v5, $v6 as '$v4..6', for a GPU has thousands of registers.
  std::string runs(ArrayRef<MCPhysReg> Registers) {
    std::string Text;
    raw_string_ostream OS(Text);
    for (ListSeparator Comma; !Registers.empty();) {
      StringRef First = name(Registers.consume_front()),
                Stem = First.rtrim("0123456789");
      OS << Comma << '\'' << First;
      unsigned From = 0, To = 0;
      if (!First.drop_front(Stem.size()).getAsInteger(10, From))
        for (To = From; !Registers.empty() &&
                        name(Registers.front()) == (Stem + Twine(To + 1)).str();
             ++To)
          Registers.consume_front();
      if (To > From)
        OS << ".." << To;
      OS << '\'';
    }
    return Text;
  }

  const TargetRegisterInfo *TRI = nullptr;
  std::vector<std::string> Names;
  std::map<CallingConv::ID, std::string> Declarations;
  DenseMap<AttributeSet, std::string> Attributes;
  std::map<std::vector<uintptr_t>, std::string> Reserved;
  std::map<std::vector<MCPhysReg>, std::string> CalleeSaved;
};

} // namespace rewrite
