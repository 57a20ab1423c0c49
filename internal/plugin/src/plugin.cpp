// The plug-in that brings rewrite's rules into LLVM 22. It tells the engine
// what passes there are, stops where the engine says, shows it each function
// there and applies the edits that come back. It decides nothing.

#include "inline_asm.h"
#include "pipeline.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MIRYamlMapping.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace rewrite;

namespace {

// A place where the engine is to see each function.
struct Stop {
  StringRef Pass;
  int64_t Earlier; // instances of that pass that are yet to come before it
  bool Replaces;   // it stands in place of the pass, and not after it
  bool Verifies;   // LLVM's verifier is to judge the edits
  bool Screens; // the engine wants only functions with some opcodes or classes
  std::string Keys;        // that the engine wants in each header
  StringMap<bool> Matters; // what it has said of those
  int64_t Functions = 0;   // that have come here
};

// The talk with the engine about one module. Its pass manager owns it.
class Session : public ImmutablePass {
public:
  static inline char ID = 0;

  Session(TargetMachine &TM, legacy::PassManagerBase &PM)
      : ImmutablePass(ID), Interposer([this, &PM](Pass *P) { add(PM, P); }) {
    std::vector<Step> Steps = listPasses(TM);
    Message Request("pipeline");
    Request << REWRITE_SOURCE << TM.getTargetTriple().str()
            << TM.getTargetCPU();
    for (const Step &S : Steps)
      Request << S.Name << S.Held;
    for (Message Plan = ask(Request); !Plan.ended();) {
      ArrayRef<Step> UpTo = ArrayRef(Steps).take_front(Plan.number() + 1);
      auto Earlier = count_if(UpTo.drop_back(), [&](const Step &S) {
        return S.Name == UpTo.back().Name;
      });
      Stops.push_back({UpTo.back().Name,
                       Earlier,
                       Plan.number() != 0,
                       Plan.number() != 0,
                       Plan.number() != 0,
                       Plan.text().str(),
                       {}});
    }
  }

  bool doFinalization(Module &) override {
    for (const Stop &S : Stops)
      if (S.Earlier >= 0)
        fail("the compiler never ran " + S.Pass + ", where rules belong");
    ask(Message("end") << (Stops.empty() ? 0 : Stops.back().Functions));
    Engine.close();
    return false;
  }

  bool rewrite(const Pass &P, int64_t Number, MachineFunction &MF) {
    // The engine checks its phases against the first function.
    if (Stops[Number].Functions++ > 0 && Stops[Number].Screens &&
        !matters(Number, MF))
      return false;
    const Module &M = *MF.getFunction().getParent();
    if (!Globals)
      Globals.emplace(&M, false);
    Listing Seen;
    Printer(Seen, MF, Header, *Globals)
        .print(Stops[Number].Keys +
               (pinsBlocks(P) ? "blocksPinned: true\n" : ""));
    Message Edits =
        ask(Message("function") << Number << M.getSourceFileName() << Seen.Text,
            [&](StringRef Verb, Message &Question) {
              if (Verb == "module-asm")
                return Message(M.getModuleInlineAsm());
              if (Verb == "warn")
                return warnInSource(*Seen.Instrs[Question.number()], Question);
              return Verb == "source" ? source(*Seen.Instrs[Question.number()])
                                      : header(P, MF, Seen, Question.text());
            });
    if (Edits.ended())
      return false;
    // Not all that LLVM's own passes make would pass its verifier.
    bool Verifies =
        Stops[Number].Verifies && MF.verify(nullptr, nullptr, &nulls(), false);
    const TargetSubtargetInfo &STI = MF.getSubtarget();
    Editor Changes(MF, Seen, Known.try_emplace(&STI, STI).first->second, Edits,
                   indexesOf(P));
    Changes.apply();
    std::string Complaint;
    if (raw_string_ostream OS(Complaint);
        Verifies && !MF.verify(nullptr, nullptr, &OS, false))
      ask(Message("refused") << Number << Complaint);
    mendAnalyses(P, MF, Changes);
    if (Changes.ChangedBundles)
      Bundled.insert(&MF.getFunction());
    return true;
  }

  Tap Interposer;

private:
  void add(legacy::PassManagerBase &PM, Pass *P);

  // Returns the reply, after answering the engine's questions on the way.
  Message ask(const Message &Request,
              function_ref<Message(StringRef, Message &)> Answer = {}) {
    for (Message Reply = Engine.exchange(Request);;) {
      StringRef Verb = Reply.text();
      if (Verb == "reply")
        return Reply;
      if (Verb == "fail")
        fail(Reply.text());
      Reply = Engine.exchange(Verb == "has-pass"
                                  ? Message() << hasPass(Reply.text())
                                  : Answer(Verb, Reply));
    }
  }

  bool matters(int64_t Number, const MachineFunction &MF) {
    StringMap<bool> &Matters = Stops[Number].Matters;
    Message Question("matters");
    Question << Number;
    SmallVector<StringRef> Unknown;
    auto IsKnownTo = [&](StringRef Name) {
      auto Known = Matters.find(Name);
      if (Known == Matters.end() && !is_contained(Unknown, Name))
        Question << Unknown.emplace_back(Name);
      return Known != Matters.end() && Known->second;
    };
    for (const MachineBasicBlock &MBB : MF)
      for (const MachineInstr &MI : MBB.instrs())
        if (IsKnownTo(
                MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode())))
          return true;
    const MachineRegisterInfo &MRI = MF.getRegInfo();
    for (unsigned K = 0; K < MRI.getNumVirtRegs(); ++K)
      if (const auto *Class = MRI.getRegClassOrNull(Register::index2VirtReg(K)))
        if (IsKnownTo(MRI.getTargetRegisterInfo()->getRegClassName(Class)))
          return true;
    Message Verdicts = Unknown.empty() ? Message() : ask(Question);
    return count_if(Unknown, [&](StringRef Name) {
             return Matters[Name] = Verdicts.number() != 0;
           }) > 0;
  }

  static bool hasPass(StringRef Name) {
    return PassRegistry::getPassRegistry()->getPassInfo(Name);
  }

  static Message source(const MachineInstr &MI) {
    if (const DILocation *At = MI.getDebugLoc(); At && At->getLine())
      return Message(At->getFilename()) << At->getLine() << At->getColumn();
    return Message("") << 0 << 0;
  }

  // A line for each %ir.N, which names what it points into.
  static std::string objects(const Listing &Seen) {
    std::string Text;
    raw_string_ostream OS(Text);
    UniqueVector<const Value *> Numbered;
    for (const Value *Pointer : Seen.Values) {
      const Value *Object = getUnderlyingObject(Pointer);
      if (isa<GlobalValue>(Object) && Object->hasName())
        Object->printAsOperand(OS, false);
      else if (!isa<UndefValue>(Object))
        OS << '%' << Numbered.insert(Object);
      OS << '\n';
    }
    return Text;
  }

  // A MIR document that has the key, if LLVM prints it.
  static Message header(const Pass &P, const MachineFunction &MF,
                        const Listing &Seen, StringRef Key) {
    std::string Text;
    raw_string_ostream OS(Text);
    if (Key == "irObjects")
      return Message("name: f\nirObjects: \"" + yaml::escape(objects(Seen)) +
                     "\"\n");
    if (Key != "machineFunctionInfo") {
      printMIR(OS, P.getAnalysis<MachineModuleInfoWrapperPass>().getMMI(), MF);
      return Message(Text);
    }
    yaml::MachineFunction Only;
    Only.Name = "f";
    Only.MachineFuncInfo.reset(MF.getTarget().convertFuncInfoToYAML(MF));
    yaml::Output Writer(OS);
    Writer.setWriteDefaultValues(true);
    Writer << Only;
    return Message(Text);
  }

  Channel Engine;
  std::vector<Stop> Stops;
  DenseSet<const Function *> Bundled; // those whose bundles rules have changed
  HeaderPrinter Header;
  std::optional<ModuleSlotTracker> Globals;
  std::map<const TargetSubtargetInfo *, Names> Known;
};

class StopPass : public MachineFunctionPass {
public:
  static inline char ID = 0;

  StopPass(Session &Talk, int64_t Number)
      : MachineFunctionPass(ID), Talk(Talk), Number(Number) {}
  StringRef getPassName() const override { return "Apply rewrite rules"; }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  // What GlobalISel has given up on is half made, and will be made again.
  bool runOnMachineFunction(MachineFunction &MF) override {
    return !MF.getProperties().hasFailedISel() && !MF.empty() &&
           Talk.rewrite(*this, Number, MF);
  }

private:
  Session &Talk;
  int64_t Number;
};

void Session::add(legacy::PassManagerBase &PM, Pass *P) {
  SmallVector<Pass *> Passes{P};
  StringRef Name = nameOf(*P);
  for (auto [Number, S] : enumerate(Stops))
    if (S.Pass == Name && S.Earlier-- == 0) {
      Passes.push_back(new StopPass(*this, static_cast<int64_t>(Number)));
      if (S.Replaces)
        delete std::exchange(Passes.front(), nullptr);
    }
  // Such a target cannot print a bundle, and unpacks only where it expects one.
  if (Name == "unpack-mi-bundles")
    Passes.push_back(
        createUnpackMachineBundles([this](const MachineFunction &MF) {
          return Bundled.contains(&MF.getFunction());
        }));
  for (Pass *Next : Passes)
    if (Next)
      PM.add(Next);
}

const RegisterTargetPassConfigCallback
    Registration([](TargetMachine &TM, legacy::PassManagerBase &PM,
                    TargetPassConfig *Config) {
      auto *Talk = new Session(TM, PM);
      PM.add(Talk);
      Config->*managerField() = &Talk->Interposer;
    });

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rewrite", REWRITE_SOURCE,
          [](PassBuilder &) {}};
}

// GNU ld, gold and mold cannot load a pass plug-in for LTO. They load this as
// one of their own, beside LLVM's, and that registers the callback above.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT int onload(void *) { return 0; }
