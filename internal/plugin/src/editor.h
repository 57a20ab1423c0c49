// Applies the engine's edits to a function. edits.go describes each of them.
#pragma once

#include "names.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/SlotIndexes.h"

namespace rewrite {
using namespace llvm;

class Editor {
public:
  Editor(MachineFunction &MF, const Listing &Seen, Names &Known, Message &In,
         SlotIndexes *Indexes)
      : MF(MF), MRI(MF.getRegInfo()), Seen(Seen), Known(Known), In(In),
        Indexes(Indexes) {}

  void apply() {
    while (!In.ended()) {
      StringRef Verb = In.text();
      if (Verb == "register")
        declare();
      else if (Verb == "insert")
        insert();
      else if (Verb == "erase")
        Erased.push_back(original());
      else if (Verb == "set")
        set();
      else if (Verb == "bundles")
        Bundles.push_back({block(), In.text()});
      else if (Verb == "edges")
        edges();
      else if (Verb == "number")
        number(*original());
      else if (Verb == "substitute")
        MF.DebugValueSubstitutions.emplace_back(
            MachineFunction::DebugSubstitution{numbered(), numbered(), 0});
      else if (Verb == "live-in")
        liveIn();
      else if (Verb == "remove")
        Removed.push_back(block());
      else
        fail("the rule engine asks for the unknown edit " + Verb);
    }
    // Until here, new instructions could still take things from those that go.
    for (MachineInstr *MI : Erased)
      erase(*MI);
    for (auto [MBB, Members] : Bundles)
      bundle(*MBB, Members);
    for (MachineBasicBlock *MBB : Removed)
      remove(*MBB);
    if (RemovedBlocks) // some passes count on dense numbers
      MF.RenumberBlocks();
  }

  SmallVector<MachineInstr *> Written; // new or changed
  SetVector<MachineBasicBlock *> Touched;
  bool ChangedGraph = false, RemovedBlocks = false, ChangedBundles = false;

private:
  MachineInstr *original() {
    int64_t Index = In.number();
    return Index < 0 ? nullptr : Seen.Instrs[Index];
  }
  MachineBasicBlock *block() { return Seen.Blocks[In.number()]; }

  Register virtualRegister(int64_t Number) {
    if (Number >= 0)
      return Register::index2VirtReg(Number);
    Register &Made = NewRegisters[Number];
    return Made ? Made : Made = MRI.createIncompleteVirtualRegister();
  }

  void declare() {
    unsigned Count = MRI.getNumVirtRegs();
    Register R = virtualRegister(In.number());
    StringRef Name = In.text();
    if (const TargetRegisterClass *Class = Known.Parser.getRegClass(Name))
      MRI.setRegClass(R, Class);
    else if (const RegisterBank *Bank = Known.Parser.getRegBank(Name);
             Bank || Name.empty())
      MRI.setRegClassOrRegBank(R, Bank);
    else
      fail("LLVM does not know the class " + Name + ", which a rule used");
    int64_t Bits = In.number(), Space = In.number(), Lanes = In.number();
    bool Scalable = In.number();
    LLT Type = Space >= 0
                   ? LLT::pointer(
                         Space, MF.getDataLayout().getPointerSizeInBits(Space))
               : Bits ? LLT::scalar(Bits)
                      : LLT();
    if (Type.isValid() || MRI.getType(R).isValid())
      MRI.setType(R, Lanes
                         ? LLT::vector(ElementCount::get(Lanes, Scalable), Type)
                         : Type);
    if (MRI.getNumVirtRegs() > Count) {
      MRI.noteNewVirtualRegister(R);
      MF.getProperties().resetNoVRegs();
    }
  }

  MachineOperand operand() {
    StringRef Kind = In.text();
    if (Kind == "immediate")
      return MachineOperand::CreateImm(In.number());
    if (Kind == "block")
      return MachineOperand::CreateMBB(block());
    if (Kind == "same") {
      MachineInstr *From = original();
      return From->getOperand(In.number());
    }
    if (Kind == "text") {
      MachineInstr *Parsed = Known.parse(MF, Seen, In.text());
      MachineOperand MO = Parsed->getOperand(0);
      MF.deleteMachineInstr(Parsed);
      return MO;
    }
    Register R = Kind == "virtual" ? virtualRegister(In.number())
                                   : Register(Known.physical(In.text()));
    StringRef Sub = In.text();
    auto Has = [Flags = In.number()](int Bit) {
      return (Flags >> Bit & 1) != 0;
    };
    // The bits are those of mir.RegFlags.
    return MachineOperand::CreateReg(
        R, Has(0), Has(1), Has(3), Has(2), Has(4), Has(6),
        Sub.empty() ? 0 : Known.Parser.getSubRegIndex(Sub), false, Has(5),
        Has(8) && R.isPhysical());
  }

  MachineMemOperand *access() {
    if (In.text() == "same") {
      MachineInstr *From = original();
      return From->memoperands()[In.number()];
    }
    MachineInstr *Parsed = Known.parse(MF, Seen, ":: " + In.text());
    MachineMemOperand *Access = Parsed->memoperands().front();
    MF.deleteMachineInstr(Parsed);
    return Access;
  }

  void number(MachineInstr &MI) {
    MI.setDebugInstrNum(In.number());
    MF.setDebugInstrNumberingCount(
        std::max(MF.DebugInstrNumberingCount, MI.peekDebugInstrNum()));
  }

  MachineFunction::DebugInstrOperandPair numbered() {
    unsigned Number = In.number();
    MF.setDebugInstrNumberingCount(
        std::max(MF.DebugInstrNumberingCount, Number));
    return {Number, In.number()};
  }

  void attribute(MachineInstr &MI) {
    StringRef Name = In.text();
    if (Name == "debug-instr-number")
      return number(MI);
    const MachineInstr *Source = original();
    if (!Source)
      fail("a rule built a " + Name + " that no instruction had");
    const MachineInstr &From = *Source;
    if (Name == "pre-instr-symbol")
      MI.setPreInstrSymbol(MF, From.getPreInstrSymbol());
    else if (Name == "post-instr-symbol")
      MI.setPostInstrSymbol(MF, From.getPostInstrSymbol());
    else if (Name == "heap-alloc-marker")
      MI.setHeapAllocMarker(MF, From.getHeapAllocMarker());
    else if (Name == "pcsections")
      MI.setPCSections(MF, From.getPCSections());
    else if (Name == "mmra")
      MI.setMMRAMetadata(MF, From.getMMRAMetadata());
    else if (Name == "cfi-type")
      MI.setCFIType(MF, From.getCFIType());
    else if (Name == "deactivation-symbol")
      MI.setDeactivationSymbol(MF, From.getDeactivationSymbol());
    else
      MI.setDebugLoc(From.getDebugLoc());
  }

  MachineInstr &instruction() {
    MachineInstr &MI =
        *MF.CreateMachineInstr(Known.opcode(In.text()), DebugLoc(), true);
    int64_t Flags = In.number();
    for (auto [Bit, Flag] : enumerate(InstrFlags))
      if (Flags >> Bit & 1)
        MI.setFlag(Flag.first);
    for (int64_t K = 0, Count = In.number(); K < Count; ++K) {
      MI.addOperand(MF, operand());
      if (int64_t Def = In.number(); Def >= 0 && !MI.getOperand(K).isTied())
        MI.tieOperands(Def, K);
    }
    for (int64_t Count = In.number(); Count > 0; --Count)
      MI.addMemOperand(MF, access());
    for (int64_t Count = In.number(); Count > 0; --Count)
      attribute(MI);
    return MI;
  }

  void insert() {
    MachineBasicBlock &MBB = *block();
    MachineInstr *Before = original(), *Ancestor = original();
    MachineInstr &MI = instruction();
    MBB.insert(Before ? Before->getIterator() : MBB.instr_end(), &MI);
    if (MI.isPHI())
      MF.getProperties().resetNoPHIs();
    Written.push_back(&MI);
    Touched.insert(&MBB);
    if (!Ancestor)
      return;
    // MIR has no words for these.
    if (Ancestor->getOpcode() == MI.getOpcode()) {
      MI.setAsmPrinterFlag(Ancestor->getAsmPrinterFlags());
      MI.setFlags(MI.getFlags() |
                  (Ancestor->getFlags() & MachineInstr::LRSplit));
    }
    if (Ancestor->isCandidateForAdditionalCallInfo() &&
        MI.isCandidateForAdditionalCallInfo())
      MF.copyAdditionalCallInfo(Ancestor, &MI);
    if (Indexes && Ancestor == Before && !MI.isDebugOrPseudoInstr())
      Indexes->replaceMachineInstrInMaps(*Ancestor, MI);
  }

  void set() {
    MachineInstr &MI = *original();
    MachineOperand &MO = MI.getOperand(In.number());
    MachineOperand To = operand();
    Written.push_back(&MI);
    if (To.isImm())
      return MO.ChangeToImmediate(To.getImm());
    MO.setReg(To.getReg());
    MO.setSubReg(To.getSubReg());
    MO.isDef() ? MO.setIsDead(To.isDead()) : MO.setIsKill(To.isKill());
    MO.setIsUndef(To.isUndef());
    MO.setIsInternalRead(To.isInternalRead());
    if (To.getReg().isPhysical())
      MO.setIsRenamable(To.isRenamable());
  }

  void erase(MachineInstr &MI) {
    Touched.insert(MI.getParent());
    if (Indexes)
      Indexes->removeMachineInstrFromMaps(MI, true);
    if (MI.isCandidateForAdditionalCallInfo())
      MF.eraseAdditionalCallInfo(&MI);
    MI.eraseFromBundle();
  }

  void bundle(MachineBasicBlock &MBB, StringRef Members) {
    ChangedBundles = true;
    Touched.insert(&MBB);
    for (auto [MI, IsMember] : zip_equal(MBB.instrs(), Members))
      if (IsMember && !MI.isBundledWithPred())
        MI.bundleWithPred();
      else if (!IsMember && MI.isBundledWithPred())
        MI.unbundleFromPred();
  }

  // An edge that stays keeps its probability, and the new ones take those of
  // the ones that go, in order.
  void edges() {
    MachineBasicBlock &MBB = *block();
    SetVector<MachineBasicBlock *> Wanted;
    for (int64_t Count = In.number(); Count > 0; --Count)
      Wanted.insert(block());
    SmallVector<MachineBasicBlock *> Going(
        make_filter_range(MBB.successors(), [&](MachineBasicBlock *To) {
          return !Wanted.contains(To);
        }));
    Wanted.remove_if(
        [&](MachineBasicBlock *To) { return MBB.isSuccessor(To); });
    if (Going.empty() && Wanted.empty())
      return;
    std::reverse(Going.begin(), Going.end());
    for (MachineBasicBlock *To : Wanted)
      Going.empty() ? MBB.addSuccessor(To)
                    : MBB.replaceSuccessor(Going.pop_back_val(), To);
    for (MachineBasicBlock *To : Going)
      MBB.removeSuccessor(To);
    MBB.normalizeSuccProbs();
    ChangedGraph = true;
  }

  void remove(MachineBasicBlock &MBB) {
    Touched.remove(&MBB);
    // Where debug information expects the value of a PHI that has been lowered.
    for (auto &[Number, Position] : make_early_inc_range(MF.DebugPHIPositions))
      if (Position.MBB == &MBB)
        MF.DebugPHIPositions.erase(Number);
    MBB.eraseFromParent();
    ChangedGraph = RemovedBlocks = true;
  }

  void liveIn() {
    MachineBasicBlock &MBB = *block();
    MCRegister R = Known.physical(In.text());
    In.number() ? MBB.addLiveIn(R) : MBB.removeLiveIn(R);
  }

  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  const Listing &Seen;
  Names &Known;
  Message &In;
  SlotIndexes *Indexes;
  std::map<int64_t, Register> NewRegisters;
  SmallVector<MachineInstr *> Erased;
  SmallVector<MachineBasicBlock *> Removed;
  SmallVector<std::pair<MachineBasicBlock *, StringRef>> Bundles;
};

} // namespace rewrite
