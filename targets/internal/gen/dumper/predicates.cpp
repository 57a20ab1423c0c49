// Learns how the assembler's predicates follow from the features.

#include "machine.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/SourceMgr.h"

#include <map>
#include <random>

using namespace llvm;

FeatureBitset llvm::assemblerPredicates(const Machine &M,
                                        const FeatureBitset &On) {
  const Target &T = M.TM->getTarget();
  MCSubtargetInfo STI(*M.ST);
  // RISC-V's parser refuses to start with features that conflict, so it gets
  // them later, and a directive makes it look at them again.
  const bool Late = M.TM->getTargetTriple().isRISCV();
  if (!Late)
    STI.setFeatureBits(On);
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(".option norelax\n.option relax\n"), SMLoc());
  MCContext Context(M.TM->getTargetTriple(), M.TM->getMCAsmInfo(),
                    M.TM->getMCRegisterInfo(), &STI, &Sources);
  std::unique_ptr<MCObjectFileInfo> Files(
      T.createMCObjectFileInfo(Context, false));
  Context.setObjectFileInfo(Files.get());
  std::unique_ptr<MCStreamer> Streamer(createNullStreamer(Context));
  T.createNullTargetStreamer(*Streamer);
  std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, Context, *Streamer, *M.TM->getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> Own(
      T.createMCAsmParser(STI, *Parser, *M.TII, MCTargetOptions()));
  if (Late) {
    STI.setFeatureBits(On);
    Parser->setTargetParser(*Own);
    if (Parser->Run(true, true))
      reportFatalUsageError("the parser refused its directives");
  }
  return Own->getAvailableFeatures();
}

namespace {

// One way for a predicate to hold.
struct Alternative {
  FeatureBitset On, Off;
  bool covers(const FeatureBitset &Bits) const {
    return (Bits & On) == On && (Bits & Off).none();
  }
};

// Learns from sets of features. Each that makes a predicate hold in a way not
// yet known is cut down to the features that matter.
class Learner {
public:
  explicit Learner(const Machine &M) : M(M) {
    for (const SubtargetFeatureKV &Feature : M.ST->getAllProcessorFeatures())
      if (StringRef(Feature.Key) != "all") // it turns every predicate on
        Features.push_back(Feature.Value);
  }

  void learnFrom(const FeatureBitset &Bits) {
    for (unsigned P = 0; P < MAX_SUBTARGET_FEATURES; P++) {
      bool Known = any_of(Ways[P], [&](auto &A) { return A.covers(Bits); });
      if (Known && !holds(P, Bits))
        reportFatalUsageError("a predicate is not what it seemed");
      if (!Known && holds(P, Bits))
        Ways[P].push_back(cutDown(P, Bits));
    }
  }

  std::vector<unsigned> Features;
  std::map<unsigned, std::vector<Alternative>> Ways; // by predicate

private:
  bool holds(unsigned P, const FeatureBitset &Bits) {
    auto [At, IsNew] = Answers.try_emplace(Bits);
    if (IsNew)
      At->second = assemblerPredicates(M, Bits);
    return std::as_const(At->second)[P];
  }

  Alternative cutDown(unsigned P, FeatureBitset On) {
    for (unsigned F : Features)
      if (On.test(F) && holds(P, FeatureBitset(On).reset(F)))
        On.reset(F);
    FeatureBitset Off;
    for (unsigned F : Features)
      if (!holds(P, FeatureBitset(On).set(F)))
        Off.set(F);
    return {On, Off};
  }

  const Machine &M;
  std::map<FeatureBitset, FeatureBitset> Answers;
};

} // namespace

json::Object llvm::predicateConditions(const Machine &M) {
  Learner L(M);
  L.learnFrom({});
  for (unsigned F : L.Features)
    L.learnFrom({F});
  std::mt19937 Random; // NOLINT: the tables must be the same each time
  for (unsigned Sample = 0; Sample < 3000; Sample++) {
    FeatureBitset Bits;
    for (unsigned F : L.Features)
      if (Random() % 8 <= Sample % 7)
        Bits.set(F);
    L.learnFrom(Bits);
  }
  json::Object Conditions;
  for (const auto &[P, Ways] : L.Ways) {
    json::Array All;
    for (const Alternative &A : Ways) {
      json::Array Words = M.features(A.On);
      for (const json::Value &Name : M.features(A.Off))
        Words.push_back("!" + Name.getAsString().value_or("").str());
      All.push_back(std::move(Words));
    }
    if (!All.empty())
      Conditions[std::to_string(P)] = std::move(All);
  }
  return Conditions;
}
