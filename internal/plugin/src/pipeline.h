// Seeing a code generator's passes, and putting others among them.
#pragma once

#include "analyses.h"

#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"

namespace rewrite {
using namespace llvm;

// TargetPassConfig can add a pass only after every instance of another, and
// replace only some. Standing in for its pass manager can do both anywhere.
// The pointer to that is private, but an explicit instantiation may name it.
using ManagerField = legacy::PassManagerBase *TargetPassConfig::*;
ManagerField managerField();
template <ManagerField Field> struct ExposeManager {
  friend ManagerField managerField() { return Field; }
};
template struct ExposeManager<&TargetPassConfig::PM>;

// A pass manager that only shows each pass to a function.
class Tap : public legacy::PassManagerBase {
public:
  explicit Tap(std::function<void(Pass *)> See) : See(std::move(See)) {}
  void add(Pass *P) override { See(P); }

private:
  std::function<void(Pass *)> See;
};

// The name that -debug-pass=Arguments gives a pass, or "".
inline StringRef nameOf(const Pass &P) {
  const PassInfo *Info =
      PassRegistry::getPassRegistry()->getPassInfo(P.getPassID());
  return Info ? Info->getPassArgument() : "";
}

// A pass of the pipeline.
struct Step {
  StringRef Name;
  AnalysisID ID;
  AnalysisUsage Usage;
  StringRef Held; // the unmendable analysis that lives on after it, if any

  bool keeps(AnalysisID Other) const {
    return ID == Other || Usage.getPreservesAll() ||
           is_contained(Usage.getPreservedSet(), Other);
  }
  bool needs(AnalysisID Other) const {
    return is_contained(Usage.getRequiredSet(), Other);
  }
};

// Builds the pipeline once without running it, as a plan needs all of it.
inline std::vector<Step> listPasses(TargetMachine &TM) {
  std::vector<Step> Steps;
  Tap Lister([&](Pass *P) {
    if (StringRef Name = nameOf(*P); !Name.empty())
      P->getAnalysisUsage(
          Steps.emplace_back(Step{Name, P->getPassID(), {}, ""}).Usage);
    delete P;
  });
  std::unique_ptr<TargetPassConfig> Config(TM.createPassConfig(Lister));
  if (!Config->addISelPasses())
    Config->addMachinePasses();
  for (auto [ID, What] : Unmendable) {
    size_t Since = Steps.size(); // the step from which it has been alive
    for (auto [K, S] : enumerate(Steps)) {
      if (S.needs(ID) || is_contained(S.Usage.getUsedSet(), ID))
        for (size_t Earlier = Since; Earlier < K; ++Earlier)
          Steps[Earlier].Held = What;
      Since = !S.keeps(ID)                ? Steps.size()
              : S.needs(ID) || S.ID == ID ? std::min(Since, K)
                                          : Since;
    }
  }
  return Steps;
}

} // namespace rewrite
