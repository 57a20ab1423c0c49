// An assembler's back end that notes where in the text each byte came from.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCELFStreamer.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCSection.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

#include <deque>
#include <map>
#include <set>

namespace rewrite {
using namespace llvm;

// What one statement has put into a section of code.
struct Statement {
  enum Kinds { Instruction, Data, Alignment, Label } Kind;
  // Offsets are known only once the section has been laid out.
  struct Mark {
    const MCFragment *Fragment;
    uint64_t Offset;
  } Start, End;
  SMLoc At;   // perhaps in the expansion of a macro
  SMLoc Used; // in a file: At, or where the outermost macro was used
  // For one in an expansion, the line that it is a copy of, or 0 if that is not
  // in the same file.
  unsigned Written;
  MCInst Inst;
};

// SourceMgr's list of buffers is private, but an explicit instantiation may
// name it.
inline auto buffersField();
template <auto Field> struct ExposeBuffers {
  friend auto buffersField() { return Field; }
};
template struct ExposeBuffers<&SourceMgr::Buffers>;

class Recorder : public MCELFStreamer {
public:
  using MCELFStreamer::MCELFStreamer;

  // From here on, the parser's messages go to Messages.
  void listen(MCAsmParser &P) {
    Parser = &P;
    P.getSourceManager().setDiagHandler(
        [](const SMDiagnostic &D, void *Self) {
          static_cast<Recorder *>(Self)->hear(D);
        },
        this);
  }

  void hear(const SMDiagnostic &D) {
    if (raw_string_ostream OS(Messages); !Asked)
      D.print(nullptr, OS, false);
    else if (D.getLoc().isValid())
      Asked->push_back(D.getLoc());
  }

  // The buffer that holds a place. SourceMgr's own search is linear, and each
  // use of a macro adds a buffer.
  unsigned bufferOf(SMLoc At) {
    SourceMgr &Sources = Parser->getSourceManager();
    while (Buffers.size() < Sources.getNumBuffers()) {
      unsigned ID = Buffers.size() + 1;
      Buffers[Sources.getMemoryBuffer(ID)->getBufferStart()] = ID;
    }
    return std::prev(Buffers.upper_bound(At.getPointer()))->second;
  }

  void emitInstruction(const MCInst &Inst,
                       const MCSubtargetInfo &STI) override {
    if (Statement *S = record(Statement::Instruction, [&] {
          MCELFStreamer::emitInstruction(Inst, STI);
        }))
      S->Inst = Inst;
  }
  void emitLabel(MCSymbol *Symbol, SMLoc At) override {
    MCELFStreamer::emitLabel(Symbol, At);
    if (At.isValid()) // others serve debug information
      record(Statement::Label, [] {});
  }
  void emitCodeAlignment(Align To, const MCSubtargetInfo *STI,
                         unsigned Most) override {
    record(Statement::Alignment,
           [&] { MCELFStreamer::emitCodeAlignment(To, STI, Most); });
  }
  void emitBytes(StringRef Bytes) override {
    record(Statement::Data, [&] { MCELFStreamer::emitBytes(Bytes); });
  }
  void emitValueImpl(const MCExpr *Value, unsigned Size, SMLoc At) override {
    record(Statement::Data,
           [&] { MCELFStreamer::emitValueImpl(Value, Size, At); });
  }
  void emitFill(const MCExpr &Size, uint64_t Value, SMLoc At) override {
    record(Statement::Data, [&] { MCELFStreamer::emitFill(Size, Value, At); });
  }
  void emitFill(const MCExpr &Count, int64_t Size, int64_t Value,
                SMLoc At) override {
    record(Statement::Data,
           [&] { MCELFStreamer::emitFill(Count, Size, Value, At); });
  }
  void emitValueToAlignment(Align To, int64_t Value, uint8_t Size,
                            unsigned Most) override {
    record(Statement::Data,
           [&] { MCELFStreamer::emitValueToAlignment(To, Value, Size, Most); });
  }
  void emitValueToOffset(const MCExpr *To, unsigned char Value,
                         SMLoc At) override {
    record(Statement::Data,
           [&] { MCELFStreamer::emitValueToOffset(To, Value, At); });
  }

  std::deque<Statement> Statements;
  std::string Messages;

private:
  struct Expansion {
    SMLoc Used;
    // Where its body starts, and how many lines that has; 0 if that is unknown.
    unsigned File = 0, Line = 0, Rows = 0;
  };

  Statement *record(Statement::Kinds Kind, function_ref<void()> Emit) {
    SMLoc At = getStartTokLoc();
    if (Busy || !At.isValid() || !getCurrentSectionOnly() ||
        !getCurrentSectionOnly()->isText()) {
      Emit();
      return nullptr;
    }
    SaveAndRestore Nested(Busy, true);
    Statement::Mark Start = mark();
    Emit();
    Statement &S =
        Statements.emplace_back(Statement{Kind, Start, mark(), At, At, 0, {}});
    if (isExpansion(bufferOf(At))) {
      if (!Expansions.contains(bufferOf(At)))
        learnExpansions(At);
      S.Used = Expansions[bufferOf(At)].Used;
      auto [File, Line] = origin(At);
      S.Written = File == bufferOf(S.Used) ? Line : 0;
    }
    return &S;
  }

  Statement::Mark mark() { return {getCurrentFragment(), getCurFragSize()}; }

  bool isExpansion(unsigned ID) {
    return Parser->getSourceManager()
               .getMemoryBuffer(ID)
               ->getBufferIdentifier() == "<instantiation>";
  }

  // The buffer and line of the file that a place was copied from, or zeros.
  std::pair<unsigned, unsigned> origin(SMLoc At) {
    unsigned ID = bufferOf(At);
    unsigned Line = Parser->getSourceManager().FindLineNumber(At, ID);
    if (!isExpansion(ID))
      return {ID, Line};
    Expansion E = Expansions.lookup(ID);
    return {E.File, E.Rows ? E.Line + (Line - 1) % E.Rows : 0};
  }

  // The parser shows the macros that it is in only as notes on a message.
  void learnExpansions(SMLoc At) {
    SmallVector<SMLoc> Places{At}; // and then each use, from the innermost on
    Parser->printPendingErrors();
    SaveAndRestore Asking(Asked, &Places);
    // It searches all buffers for each note. So those that can be in use, which
    // were so last time or are new, stand behind the main file meanwhile.
    while (Newest < Buffers.size())
      InUse.insert(++Newest);
    SmallVector<unsigned> Likely(InUse.upper_bound(1), InUse.end());
    for (size_t K = 0; K < Likely.size(); ++K)
      exchangeBuffers(K + 2, Likely[K]);
    Parser->Note(SMLoc(), "");
    for (size_t K = Likely.size(); K-- > 0;)
      exchangeBuffers(K + 2, Likely[K]);
    InUse.clear();
    for (SMLoc Place : Places)
      InUse.insert(bufferOf(Place));
    for (size_t K = Places.size() - 1; K > 0; --K)
      if (auto [E, IsNew] = Expansions.try_emplace(bufferOf(Places[K - 1]));
          IsNew) {
        E->second.Used = Places.back();
        findBody(Places[K], E->second);
      }
    Expansions.try_emplace(bufferOf(At), Expansion{At});
  }

  void exchangeBuffers(unsigned ID, unsigned Other) {
    auto &All = Parser->getSourceManager().*buffersField();
    std::swap(All[ID - 1].Buffer, All[Other - 1].Buffer);
    std::swap(All[ID - 1].OffsetCache, All[Other - 1].OffsetCache);
  }

  // A macro knows its body. That of a repetition follows the directive.
  void findBody(SMLoc Use, Expansion &E) {
    const MemoryBuffer *Buffer =
        Parser->getSourceManager().getMemoryBuffer(bufferOf(Use));
    StringRef Rest(Use.getPointer(), Buffer->getBufferEnd() - Use.getPointer());
    if (const MCAsmMacro *Macro = getContext().lookupMacro(
            Rest.take_until([](char C) { return isSpace(C) || C == ';'; }))) {
      std::tie(E.File, E.Line) =
          origin(SMLoc::getFromPointer(Macro->Body.begin()));
      E.Rows = E.Line ? UINT_MAX : 0;
      return;
    }
    std::tie(E.File, E.Line) = origin(Use);
    unsigned Rows = 0;
    for (int Depth = 0; E.Line && !Rest.empty();
         Rest = Rest.split('\n').second, ++Rows) {
      StringRef Row = Rest.ltrim(" \t");
      Depth += Row.starts_with(".rep") + Row.starts_with(".irp") -
               Row.starts_with(".endr");
      if (Depth == 0) {
        E.Rows = Rows ? Rows - 1 : 0;
        break;
      }
    }
    ++E.Line;
  }

  MCAsmParser *Parser = nullptr;
  std::map<const char *, unsigned> Buffers; // by their starts
  DenseMap<unsigned, Expansion> Expansions; // by their buffers
  std::set<unsigned> InUse;
  unsigned Newest = 0; // of the buffers when InUse was made
  SmallVector<SMLoc> *Asked = nullptr;
  bool Busy = false;
};

} // namespace rewrite
