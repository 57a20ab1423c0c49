// An assembler's back end that notes where in the text each byte came from.
#pragma once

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
  MCInst Inst;
};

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
    if (raw_string_ostream OS(Messages); !Outermost)
      D.print(nullptr, OS, false);
    else
      *Outermost = D.getLoc();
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
    return &Statements.emplace_back(
        Statement{Kind, Start, mark(), At, useOf(At), {}});
  }

  Statement::Mark mark() { return {getCurrentFragment(), getCurFragSize()}; }

  // The parser shows the macros that it is in only as notes on a message.
  SMLoc useOf(SMLoc At) {
    unsigned ID = bufferOf(At);
    if (Parser->getSourceManager().getMemoryBuffer(ID)->getBufferIdentifier() !=
        "<instantiation>")
      return At;
    SMLoc &Use = Uses[ID];
    if (!Use.isValid()) {
      Parser->printPendingErrors();
      SaveAndRestore Asking(Outermost, &Use);
      Parser->Note(SMLoc(), "");
    }
    return Use.isValid() ? Use : At;
  }

  MCAsmParser *Parser = nullptr;
  std::map<const char *, unsigned> Buffers; // by their starts
  DenseMap<unsigned, SMLoc> Uses;           // of the expansions
  SMLoc *Outermost = nullptr;
  bool Busy = false;
};

} // namespace rewrite
