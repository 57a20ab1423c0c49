// LLVM's analyses that live across a stop. A stop claims to preserve them all,
// since computing one anew can change the output although no rule has fired.
#pragma once

#include "editor.h"

#include "llvm/CodeGen/EdgeBundles.h"
#include "llvm/CodeGen/GlobalISel/CSEInfo.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/LiveDebugVariables.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveStacks.h"
#include "llvm/CodeGen/LiveVariables.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineCycleAnalysis.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachinePostDominators.h"
#include "llvm/CodeGen/MachineTraceMetrics.h"
#include "llvm/CodeGen/MachineUniformityAnalysis.h"
#include "llvm/CodeGen/ReachingDefAnalysis.h"
#include "llvm/CodeGen/VirtRegMap.h"

namespace rewrite {
using namespace llvm;

// Those that cannot be mended after an edit, so that no stop may stand there.
inline const std::pair<AnalysisID, StringLiteral> Unmendable[] = {
    {&LiveVariablesWrapperPass::ID,
     "the live variables that leaving SSA form needs"},
    {&VirtRegMapWrapperLegacy::ID, "the register allocator's assignment"},
    {&MachineUniformityAnalysisPass::ID, "the uniformity of each register"}};

inline void mendGraphAnalyses(const Pass &P, MachineFunction &MF) {
  if (auto *Tree = P.getAnalysisIfAvailable<MachineDominatorTreeWrapperPass>())
    Tree->runOnMachineFunction(MF);
  if (auto *Tree =
          P.getAnalysisIfAvailable<MachinePostDominatorTreeWrapperPass>())
    Tree->runOnMachineFunction(MF);
  if (auto *Cycles = P.getAnalysisIfAvailable<MachineCycleInfoWrapperPass>())
    Cycles->runOnMachineFunction(MF);
  if (FunctionPass *Edges =
          P.getAnalysisIfAvailable<EdgeBundlesWrapperLegacy>())
    Edges->runOnFunction(MF.getFunction());
  if (auto *Lazy =
          P.getAnalysisIfAvailable<LazyMachineBlockFrequencyInfoPass>())
    Lazy->releaseMemory();
  auto *Held = P.getAnalysisIfAvailable<MachineLoopInfoWrapperPass>();
  MachineLoopInfo Own;
  MachineLoopInfo &Loops = Held ? Held->getLI() : Own;
  MachineDominatorTree Dominators(MF);
  Loops.calculate(Dominators);
  if (auto *Counts =
          P.getAnalysisIfAvailable<MachineBlockFrequencyInfoWrapperPass>())
    Counts->getMBFI().calculate(MF, *Counts->getMBFI().getMBPI(), Loops);
}

// Removing a block takes new indexes, which the debug values that are set aside
// between two rounds of register allocation could not follow.
inline bool pinsBlocks(const Pass &P) {
  return P.getAnalysisIfAvailable<LiveDebugVariablesWrapperLegacy>();
}

// Only the first instruction of a bundle has an index.
inline void mendIndexes(SlotIndexes &Indexes, MachineBasicBlock &MBB) {
  for (MachineInstr &MI : MBB.instrs())
    if (MI.isBundledWithPred())
      Indexes.removeMachineInstrFromMaps(MI, true);
    else if (!MI.isDebugOrPseudoInstr() && !Indexes.hasIndex(MI))
      Indexes.insertMachineInstrInMaps(MI);
}

inline void widen(LiveInterval &Life, SlotIndexes &Indexes) {
  if (Life.empty())
    return;
  VNInfo *Value = Life.begin()->valno;
  Value->def = Indexes.getZeroIndex();
  Life.segments.assign(1, {Value->def, Indexes.getLastIndex(), Value});
}

// Spill slots whose lives do not meet will share memory. One that is now
// accessed outside its life is given the whole function.
inline void mendSpillSlots(LiveStacks &Stacks, SlotIndexes &Indexes,
                           MachineInstr &MI) {
  for (const MachineOperand &MO : MI.operands()) {
    if (!MO.isFI() || MO.getIndex() < 0 || MI.isDebugInstr() ||
        !Stacks.hasInterval(MO.getIndex()))
      continue;
    LiveInterval &Life = Stacks.getInterval(MO.getIndex());
    SlotIndex At = Indexes.getInstructionIndex(MI);
    if (!Life.liveAt(MI.mayLoad() ? At : At.getRegSlot()))
      widen(Life, Indexes);
  }
}

inline SlotIndexes *indexesOf(const Pass &P) {
  auto *Wrapper = P.getAnalysisIfAvailable<SlotIndexesWrapperPass>();
  return Wrapper ? &Wrapper->getSI() : nullptr;
}

inline void mendAnalyses(const Pass &P, MachineFunction &MF,
                         const Editor &Edits) {
  if (Edits.ChangedGraph)
    mendGraphAnalyses(P, MF);
  SlotIndexes *Indexes = indexesOf(P);
  auto *Stacks = P.getAnalysisIfAvailable<LiveStacksWrapperLegacy>();
  if (Indexes && Edits.RemovedBlocks) {
    Indexes->reanalyze(MF);
  } else if (Indexes) {
    for (MachineBasicBlock *MBB : Edits.Touched)
      mendIndexes(*Indexes, *MBB);
  }
  if (Indexes && Stacks && Edits.ChangedGraph) {
    for (auto &[Slot, Life] : Stacks->getLS())
      widen(Life, *Indexes);
  } else if (Indexes && Stacks) {
    for (MachineInstr *MI : Edits.Written)
      mendSpillSlots(Stacks->getLS(), *Indexes, *MI);
  }
  if (auto *Intervals = P.getAnalysisIfAvailable<LiveIntervalsWrapperPass>())
    Intervals->getLIS().reanalyze(MF);
  if (auto *Common = P.getAnalysisIfAvailable<GISelCSEAnalysisWrapperPass>())
    Common->getCSEWrapper().setComputed(false);
  if (auto *Traces = P.getAnalysisIfAvailable<MachineTraceMetricsWrapperPass>())
    for (MachineBasicBlock &MBB : MF)
      Traces->getMTM().invalidate(&MBB);
  if (auto *Reaching = P.getAnalysisIfAvailable<ReachingDefInfoWrapperPass>())
    Reaching->getRDI().reset();
}

} // namespace rewrite
