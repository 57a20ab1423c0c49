// A function's body as MIR text. LLVM's own printer numbers the whole module
// for each function, which can take longer than compiling it.
#pragma once

#include "header.h"

#include "llvm/ADT/UniqueVector.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/MC/MCSymbol.h"

namespace rewrite {
using namespace llvm;

// A function as the engine saw it. Equal text means an equal operand.
struct Listing {
  std::string Text;
  // In layout order. The engine names each by its index.
  std::vector<MachineInstr *> Instrs;
  std::vector<MachineBasicBlock *> Blocks;
  // What the text calls !N and %ir.N.
  UniqueVector<const MDNode *> Nodes;
  UniqueVector<const Value *> Values;
};

// The flags that MIR has words for, in the order of mir.InstrFlagNames.
constexpr std::pair<MachineInstr::MIFlag, StringLiteral> InstrFlags[] = {
    {MachineInstr::FrameSetup, "frame-setup"},
    {MachineInstr::FrameDestroy, "frame-destroy"},
    {MachineInstr::FmNoNans, "nnan"},
    {MachineInstr::FmNoInfs, "ninf"},
    {MachineInstr::FmNsz, "nsz"},
    {MachineInstr::FmArcp, "arcp"},
    {MachineInstr::FmContract, "contract"},
    {MachineInstr::FmAfn, "afn"},
    {MachineInstr::FmReassoc, "reassoc"},
    {MachineInstr::NoUWrap, "nuw"},
    {MachineInstr::NoSWrap, "nsw"},
    {MachineInstr::IsExact, "exact"},
    {MachineInstr::NoFPExcept, "nofpexcept"},
    {MachineInstr::NoMerge, "nomerge"},
    {MachineInstr::Unpredictable, "unpredictable"},
    {MachineInstr::NoConvergent, "noconvergent"},
    {MachineInstr::NonNeg, "nneg"},
    {MachineInstr::Disjoint, "disjoint"},
    {MachineInstr::NoUSWrap, "nusw"},
    {MachineInstr::SameSign, "samesign"},
    {MachineInstr::InBounds, "inbounds"}};

class Printer {
public:
  Printer(Listing &Out, MachineFunction &MF, HeaderPrinter &Header,
          ModuleSlotTracker &Globals)
      : Out(Out), OS(Out.Text), MF(MF), MRI(MF.getRegInfo()),
        TRI(*MF.getSubtarget().getRegisterInfo()),
        TII(*MF.getSubtarget().getInstrInfo()), Header(Header),
        Globals(Globals) {}

  void print(StringRef MoreKeys) {
    OS.SetBufferSize(1 << 14);
    Header.print(OS, MF);
    OS << MoreKeys << "body: |\n";
    for (MachineBasicBlock &MBB : MF)
      block(MBB);
    OS << "...\n";
    OS.flush();
  }

private:
  void block(MachineBasicBlock &MBB) {
    Out.Blocks.push_back(&MBB);
    MBB.printName(OS << "  ", MachineBasicBlock::PrintNameAttributes);
    OS << ":\n    successors: ";
    interleaveComma(MBB.successors(), OS,
                    [&](auto *To) { OS << "%bb." << To->getNumber(); });
    if (!MBB.livein_empty())
      interleaveComma(MBB.liveins_dbg(), OS << "\n    liveins: ",
                      [&](const auto &In) { OS << Header.name(In.PhysReg); });
    for (MachineInstr &MI : MBB.instrs()) {
      Out.Instrs.push_back(&MI);
      OS << (MI.isBundledWithPred() ? "\n      " : "\n    ");
      instruction(MI);
      if (MI.isBundledWithPred() != MI.isBundledWithSucc())
        OS << (MI.isBundledWithSucc() ? " {" : "\n    }");
    }
    OS << '\n';
  }

  void instruction(const MachineInstr &MI) {
    unsigned K = 0;
    for (; K < MI.getNumOperands() && MI.getOperand(K).isReg() &&
           MI.getOperand(K).isDef() && !MI.getOperand(K).isImplicit();
         ++K)
      reg(OS << (K ? ", " : ""), MI.getOperand(K));
    OS << (K ? " = " : "");
    for (auto [Flag, Word] : InstrFlags)
      if (MI.getFlag(Flag))
        OS << Word << ' ';
    OS << TII.getName(MI.getOpcode());
    bool First = true;
    auto Next = [&]() -> raw_ostream & {
      return std::exchange(First, false) ? OS << ' ' : OS << ", ";
    };
    for (bool Ties = MI.hasComplexRegisterTies(); K < MI.getNumOperands();
         ++K) {
      const MachineOperand &MO = MI.getOperand(K);
      if (!MO.isReg()) {
        operand(Next(), MO, K);
        continue;
      }
      reg(Next() << (MO.isImplicit()
                         ? (MO.isDef() ? "implicit-def " : "implicit ")
                         : (MO.isDef() ? "def " : "")),
          MO);
      if (Ties && MO.isTied() && MO.isUse())
        OS << "(tied-def " << MI.findTiedOperandIdx(K) << ')';
    }
    if (MCSymbol *Label = MI.getPreInstrSymbol())
      symbol(Next() << "pre-instr-symbol ", Label);
    if (MCSymbol *Label = MI.getPostInstrSymbol())
      symbol(Next() << "post-instr-symbol ", Label);
    for (auto [Word, Node] :
         {std::pair{"heap-alloc-marker !", MI.getHeapAllocMarker()},
          {"pcsections !", MI.getPCSections()},
          {"mmra !", MI.getMMRAMetadata()}})
      if (Node)
        Next() << Word << Out.Nodes.insert(Node);
    if (MI.getCFIType())
      Next() << "cfi-type " << MI.getCFIType();
    if (Value *Global = MI.getDeactivationSymbol())
      Global->printAsOperand(Next() << "deactivation-symbol ", false, Globals);
    if (MI.peekDebugInstrNum())
      Next() << "debug-instr-number " << MI.peekDebugInstrNum();
    if (MI.getDebugLoc())
      Next() << "debug-location !"
             << Out.Nodes.insert(MI.getDebugLoc().getAsMDNode());
    if (!MI.memoperands_empty())
      interleaveComma(MI.memoperands(),
                      OS << " :: ", [&](auto *Access) { memory(*Access); });
  }

  void reg(raw_ostream &OS, const MachineOperand &MO) {
    Register R = MO.getReg();
    for (auto [Has, Word] :
         {std::pair{MO.isInternalRead(), "internal "},
          {MO.isDead(), "dead "},
          {MO.isKill(), "killed "},
          {MO.isUndef(), "undef "},
          {MO.isEarlyClobber(), "early-clobber "},
          {R.isPhysical() && MO.isRenamable(), "renamable "}})
      if (Has)
        OS << Word;
    if (!R.isVirtual()) {
      OS << Header.name(R.asMCReg());
      return;
    }
    OS << '%' << R.virtRegIndex();
    if (MO.getSubReg())
      OS << '.' << TRI.getSubRegIndexName(MO.getSubReg());
    if (MO.isUse() && !MRI.def_empty(R))
      return;
    std::string &Class = Classes[MRI.getRegClassOrRegBank(R).getOpaqueValue()];
    if (Class.empty())
      raw_string_ostream(Class) << ':' << printRegClassOrBank(R, MRI, &TRI);
    OS << Class;
    if (LLT Type = MRI.getType(R);
        Type.isValid() && !(MO.isUse() && MO.isTied()))
      OS << '(' << Type << ')';
  }

  void operand(raw_ostream &OS, const MachineOperand &MO, unsigned K) {
    auto Flagged = [&]() -> raw_ostream & {
      MachineOperand::printTargetFlags(OS, MO);
      return OS;
    };
    if (MO.isImm() && MO.getParent()->isOperandSubregIdx(K))
      MachineOperand::printSubRegIdx(Flagged(), MO.getImm(), &TRI);
    else if (MO.isImm())
      Flagged() << MO.getImm();
    else if (MO.isFI())
      slot(Flagged(), MO.getIndex());
    else if (MO.isMetadata())
      OS << '!' << Out.Nodes.insert(MO.getMetadata());
    else if (MO.isMCSymbol()) {
      symbol(Flagged(), MO.getMCSymbol());
      MachineOperand::printOperandOffset(OS, MO.getOffset());
    } else if (MO.isRegMask())
      mask(MO.getRegMask());
    else
      MO.print(OS, Globals, LLT(), std::nullopt, false, false, false, 0, &TRI);
  }

  // An object file's temporary symbols have no names.
  void symbol(raw_ostream &OS, MCSymbol *Label) {
    OS << "<mcsymbol " << plainName(Label->getName());
    if (plainName(Label->getName()) != Label->getName())
      OS << '.' << Symbols.insert(Label);
    OS << '>';
  }

  void slot(raw_ostream &OS, int Index) {
    int Fixed = Index - MF.getFrameInfo().getObjectIndexBegin();
    MachineOperand::printStackObjectReference(OS, Index < 0 ? Fixed : Index,
                                              Index < 0, "");
  }

  // Tuples are left out, since their names would take a megabyte on a GPU.
  void mask(const uint32_t *Kept) {
    for (auto [Known, Name] : zip(TRI.getRegMasks(), TRI.getRegMaskNames()))
      if (Known == Kept) {
        OS << StringRef(Name).lower();
        return;
      }
    OS << "CustomRegMask(";
    ListSeparator Comma;
    for (unsigned R = 1; R < TRI.getNumRegs(); ++R)
      if (!MachineOperand::clobbersPhysReg(Kept, R) &&
          (range_size(TRI.regunits(R)) < 4 || !strchr(TRI.getName(R), '_')))
        OS << Comma << Header.name(R);
    OS << ')';
  }

  void memory(const MachineMemOperand &Access) {
    OS << '(' << (Access.isVolatile() ? "volatile " : "")
       << (Access.isNonTemporal() ? "non-temporal " : "")
       << (Access.isDereferenceable() ? "dereferenceable " : "")
       << (Access.isInvariant() ? "invariant " : "");
    for (auto [Flag, Name] : TII.getSerializableMachineMemOperandTargetFlags())
      if (Access.getFlags() & Flag)
        OS << '"' << Name << "\" ";
    OS << (Access.isLoad() ? "load " : "")
       << (Access.isStore() ? "store " : "");
    if (Access.getSyncScopeID() != SyncScope::System)
      OS << "syncscope(\""
         << plainName(MF.getFunction()
                          .getContext()
                          .getSyncScopeName(Access.getSyncScopeID())
                          .value_or(""))
         << "\") ";
    for (AtomicOrdering Order :
         {Access.getSuccessOrdering(), Access.getFailureOrdering()})
      if (Order != AtomicOrdering::NotAtomic)
        OS << toIRString(Order) << ' ';
    if (Access.getMemoryType().isValid())
      OS << '(' << Access.getMemoryType() << ')';
    else
      OS << "unknown-size";
    address(OS << (!Access.isStore() ? " from "
                   : Access.isLoad() ? " on "
                                     : " into "),
            Access);
    MachineOperand::printOperandOffset(OS, Access.getOffset());
    OS << ", basealign " << Access.getBaseAlign().value();
    AAMDNodes Alias = Access.getAAInfo();
    for (auto [Word, Node] :
         {std::pair<StringRef, const MDNode *>{"tbaa", Alias.TBAA},
          {"alias.scope", Alias.Scope},
          {"noalias", Alias.NoAlias},
          {"noalias.addrspace", Alias.NoAliasAddrSpace},
          {"range", Access.getRanges()}})
      if (Node)
        OS << ", !" << Word << " !" << Out.Nodes.insert(Node);
    if (Access.getAddrSpace())
      OS << ", addrspace " << Access.getAddrSpace();
    OS << ')';
  }

  void address(raw_ostream &OS, const MachineMemOperand &Access) {
    const PseudoSourceValue *Pseudo = Access.getPseudoValue();
    if (const auto *Global = dyn_cast_or_null<GlobalValue>(Access.getValue());
        Global && Global->hasName())
      Global->printAsOperand(OS, false, Globals);
    else if (Access.getValue())
      OS << "%ir." << Out.Values.insert(Access.getValue());
    else if (!Pseudo)
      OS << "unknown-address";
    else if (const auto *Slot = dyn_cast<FixedStackPseudoSourceValue>(Pseudo))
      slot(OS, Slot->getFrameIndex());
    else if (Pseudo->isStack() || Pseudo->isGOT())
      OS << (Pseudo->isStack() ? "stack" : "got");
    else if (Pseudo->isJumpTable() || Pseudo->isConstantPool())
      OS << (Pseudo->isJumpTable() ? "jump-table" : "constant-pool");
    else
      OS << "custom \"" << Pseudos.insert(Pseudo) << '"';
  }

  Listing &Out;
  raw_string_ostream OS;
  MachineFunction &MF;
  const MachineRegisterInfo &MRI;
  const TargetRegisterInfo &TRI;
  const TargetInstrInfo &TII;
  HeaderPrinter &Header;
  ModuleSlotTracker &Globals;
  DenseMap<void *, std::string> Classes;
  UniqueVector<const MCSymbol *> Symbols;
  UniqueVector<const PseudoSourceValue *> Pseudos;
};

} // namespace rewrite
